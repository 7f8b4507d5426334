package report

import (
	"github.com/nodefit/nodefit/internal/finding"
)

// Saved says what a snapshot holds of a cluster and of regions, and what it lacks.
func (p *Page) Saved(folder string, parts, regions []string, s *finding.Summary) {
	if len(parts) > 0 {
		p.paragraph("", "Saved in "+folder+": "+finding.List(parts, len(parts))+".")
	}
	if len(regions) > 0 {
		count := finding.Count(len(regions), "region")
		p.paragraph("", "Saved "+count+" in "+folder+", a folder each: "+finding.List(regions, len(regions))+".")
	}
	p.summary(s)
}
