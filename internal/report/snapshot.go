package report

import (
	"github.com/nodefit/nodefit/internal/finding"
)

// Saved says what a snapshot holds, and what it lacks.
func (p *Page) Saved(folder string, parts []string, s *finding.Summary) {
	p.paragraph("", "Saved in "+folder+": "+finding.List(parts, len(parts))+".")
	p.summary(s)
}
