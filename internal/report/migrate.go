package report

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/migrate"
)

// obstacleSections are the parts of the report of migrate check, the heaviest first.
var obstacleSections = []struct {
	weight  migrate.Weight
	heading string
}{
	{weight: migrate.NewCluster, heading: "Blockers that need a new cluster"},
	{weight: migrate.Removable, heading: "Blockers that can be removed"},
	{weight: migrate.Consequence, heading: "Consequences to accept"},
	{weight: notAnObstacle, heading: "About the inputs"},
}

const notAnObstacle migrate.Weight = ""

// Eligibility writes the report of migrate check.
func (p *Page) Eligibility(r *migrate.Checked) {
	byWeight := map[migrate.Weight][]finding.Finding{}
	for _, f := range r.Findings {
		weight := r.Obstacles[f.Rule]
		byWeight[weight] = append(byWeight[weight], f)
	}
	inputsInDoubt := slices.ContainsFunc(byWeight[notAnObstacle], func(f finding.Finding) bool {
		return f.Severity != finding.Info
	})
	switch {
	case r.NeedsNewCluster:
		p.spans(span{p.bad, moveTitle(r, "needs a new cluster")})
	case r.Fails(finding.Error):
		p.spans(span{p.wary, moveTitle(r, "not yet; nodefit migrate plan gives the steps")})
	case inputsInDoubt:
		p.spans(span{p.wary, moveTitle(r, "no obstacle in what could be read")})
	default:
		p.spans(span{p.good, moveTitle(r, "ready")})
	}
	for _, section := range obstacleSections {
		if findings := byWeight[section.weight]; len(findings) > 0 {
			p.heading(section.heading)
			p.findings(findings)
		}
	}
	rest := r.Summary
	rest.Findings = nil
	p.summary(&rest)
}

func moveTitle(r *migrate.Checked, verdict string) string {
	target := string(r.Target)
	if r.Launcher != "" {
		target += " with the launcher " + r.Launcher
	}
	return fmt.Sprintf("%s, for the target %s: %s", r.Cluster, target, verdict)
}

func reversibility(step migrate.Step) string {
	if step.Reversible {
		return "can be undone"
	}
	return "cannot be undone"
}

// Runbook writes the steps of a move.
func (p *Page) Runbook(r *migrate.Runbook) {
	rows := [][]string{{"target", "for", "against"}}
	for _, choice := range r.Choices {
		rows = append(rows, []string{string(choice.Target), choice.Good, choice.Price})
	}
	p.table(rows)
	p.paragraph("", r.Recommendation)
	p.line("")
	if r.NeedsNewCluster {
		p.Eligibility(r.Checked)
		return
	}
	p.spans(span{p.bold, moveTitle(r.Checked, finding.Count(len(r.Steps), "step"))})
	for i, step := range r.Steps {
		p.heading(fmt.Sprintf("%d. %s (%s)", i+1, step.Title, reversibility(step)))
		for _, line := range step.Lines {
			p.line("     " + line)
		}
		p.paragraph("   ", "Disrupts: "+step.Effect)
		p.paragraph("   ", step.Note)
		p.line("   Verify: " + step.Verify)
	}
	warnings := slices.DeleteFunc(slices.Clone(r.Findings), func(f finding.Finding) bool {
		return f.Severity != finding.Warning
	})
	p.summary(&finding.Summary{Findings: warnings})
}

// Converted writes what there is to know beside the converted manifests.
func (p *Page) Converted(r *migrate.Converted) {
	p.spans(span{p.bold, "Quota that the move needs while old and new nodes overlap"})
	rows := [][]string{{"NodePool", "capacity", "vCPUs", "headroom"}}
	for _, overlap := range r.Overlap {
		capacity := "on-demand"
		if overlap.Spot {
			capacity = "spot"
		}
		headroom := orUnknown(overlap.Headroom, "%d")
		rows = append(rows, []string{overlap.NodePool, capacity, strconv.Itoa(overlap.VCPUs), headroom})
	}
	p.table(rows)
	p.summary(&r.Summary)
}
