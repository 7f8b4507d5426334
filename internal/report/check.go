package report

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/nodefit/nodefit/internal/check"
	"github.com/nodefit/nodefit/internal/finding"
)

const mostSkippedKinds = 6

// Check writes the verdict on each pool, its funnel, and the findings. With several units it leaves the funnels out.
func (p *Page) Check(r *check.Result) {
	p.launcher(launcherOf(r))
	if len(r.Units) == 0 {
		p.onlyUnit(r)
	} else {
		p.units(r.Units)
	}
	p.summary(&r.Summary)
	p.skippedKinds(r.Skipped)
	if len(r.Units) > 0 && len(r.NodePools) > 0 {
		p.paragraph("", "For each pool's funnel of sizes, choose a unit with --unit.")
	}
}

// launcher heads a report that predicts nodefit's provider. NAP has no launcher.
func (p *Page) launcher(name string) {
	if name != "" {
		p.styledLine(p.faint, "For nodefit's provider, with the launcher "+name)
	}
}

// launcherOf is empty where no NodePool has been judged.
func launcherOf(r *check.Result) string {
	for _, pool := range r.NodePools {
		if pool.Pool != nil && pool.Pool.Verdict != nil {
			return pool.Pool.Verdict.Site.Provider.Launcher
		}
	}
	return ""
}

func (p *Page) onlyUnit(r *check.Result) {
	failing := failingObjects(r)
	for i, pool := range r.NodePools {
		if i > 0 {
			p.line("")
		}
		p.poolVerdict("", pool, verdictOf(pool, r.Region, failing))
		p.funnel(r, pool)
	}
	if !showsAgentPools(r) {
		return
	}
	if len(r.NodePools) > 0 {
		p.line("")
	}
	p.styledLine(p.bold, preflightText(r))
	p.agentPools(r.AgentPoolChanges)
}

// units writes the verdicts of each unit, and names together those that have none.
func (p *Page) units(units []check.UnitResult) {
	var withoutPools []string
	written := 0
	for _, u := range units {
		if u.Result != nil && len(u.Result.NodePools)+u.AgentPools == 0 {
			withoutPools = append(withoutPools, u.Name)
			continue
		}
		if written > 0 {
			p.line("")
		}
		p.unit(u)
		written++
	}
	if len(withoutPools) == 0 {
		return
	}
	if written > 0 {
		p.line("")
	}
	p.paragraph("", "There is no pool that can be checked in "+finding.List(withoutPools, mostUnits)+".")
}

// unit writes one of several units, with a line for each of its pools.
func (p *Page) unit(u check.UnitResult) {
	p.spans(
		span{style: p.bold, text: "Unit " + u.Name},
		span{style: p.faint, text: "  " + siteText(u)},
	)
	r := u.Result
	if r == nil {
		return
	}
	failing := failingObjects(r)
	for _, pool := range r.NodePools {
		p.poolVerdict("  ", pool, verdictOf(pool, r.Region, failing))
	}
	if showsAgentPools(r) {
		p.line("  " + preflightText(r))
		p.agentPools(r.AgentPoolChanges)
	}
}

// siteText says what a unit was checked against.
func siteText(u check.UnitResult) string {
	switch {
	case u.Result == nil:
		return "not checked"
	case u.Cluster != "":
		return "cluster " + u.Cluster + " in " + u.Region
	case len(u.Result.NodePools) == 0:
		return ""
	case u.Result.Survey.Site.RegionAssumed:
		return "no cluster; " + u.Region + " is assumed"
	}
	return "no cluster; " + u.Region
}

func (p *Page) poolVerdict(indent string, pool check.PoolResult, v verdict) {
	p.verdictLine(indent, v.severity, "NodePool/"+pool.Name+" "+v.text)
}

func (p *Page) funnel(r *check.Result, pool check.PoolResult) {
	if len(pool.Funnel) == 0 {
		return
	}
	allSizes := len(r.Survey.Site.Sizes)
	rows := [][]string{{"gate", "", "sizes", "offerings", ""}}
	for _, row := range pool.Funnel {
		note := row.Title
		if slices.Contains(r.NotChecked, string(row.Gate)) {
			note = "not checked"
		}
		rows = append(rows, []string{
			string(row.Gate),
			textBar(row.Sizes, allSizes),
			strconv.Itoa(row.Sizes),
			strconv.Itoa(row.Offerings),
			note,
		})
	}
	p.table(rows)
}

// skippedKinds counts the documents that nodefit has no use for.
func (p *Page) skippedKinds(countByKind map[string]int) {
	if len(countByKind) == 0 {
		return
	}
	var kinds []string
	for _, kind := range slices.Sorted(maps.Keys(countByKind)) {
		kinds = append(kinds, fmt.Sprintf("%d %s", countByKind[kind], kind))
	}
	p.paragraph("", "Skipped: "+finding.List(kinds, mostSkippedKinds)+".")
}
