package report

import (
	"fmt"

	"github.com/nodefit/nodefit/internal/explain"
	"github.com/nodefit/nodefit/internal/finding"
)

// Explain writes each cause with its remedy, and the findings that lead to it.
func (p *Page) Explain(r *explain.Result) {
	for i, c := range r.Causes {
		if i > 0 {
			p.line("")
		}
		times := ""
		if c.Count > 1 {
			times = fmt.Sprintf("  %d times", c.Count)
		}
		p.spans(span{p.bad.Bold(true), string(c.Kind)}, span{p.plain, times})
		p.paragraph("  ", c.Summary)
		p.paragraph("  ", c.Remedy)
		for _, f := range c.Findings {
			p.line("  It follows from " + f.Rule + " at " + f.Position() + ".")
		}
	}
	if r.Uncounted > 0 {
		p.heading(finding.Count(r.Uncounted, "more error") + " of other causes are not listed.")
	}
	p.summary(&r.Summary)
}
