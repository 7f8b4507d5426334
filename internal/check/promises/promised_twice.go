package promises

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/nodefit/nodefit/internal/check/agentpool"
	"github.com/nodefit/nodefit/internal/check/rule"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/survey"
	"github.com/nodefit/nodefit/internal/unit"
	"github.com/nodefit/nodefit/internal/vmsize"
)

// PromisedTwice warns where clusters count on the same vCPUs. Among agent pools that are all checked, the preflight does.
var PromisedTwice = &rule.Rule{
	Name:        "quota-promised-twice",
	Severity:    "warning",
	Description: "Another cluster among the inputs has promised the same vCPUs, and the quota cannot pay for both.",
	Remedy:      "Raise the quota, or lower the limits and the autoscalers' maxima. `nodefit quota` shows who has promised what.",
}

// Checked is a unit that has been through the gates.
type Checked struct {
	Survey    *survey.Survey
	Preflight *agentpool.Result
}

// AcrossClusters gives the findings of PromisedTwice, by the unit that each is on.
func AcrossClusters(checked []Checked) map[*unit.Unit][]finding.Finding {
	if !hasSeveralClusters(checked) {
		return nil
	}
	var b books
	for _, c := range checked {
		b.addAgentPools(c.Survey.Unit, c.Preflight)
		if c.Survey.Unit.Cluster != nil && len(c.Survey.Unit.NodePools) > 0 {
			b.addNodePools(c.Survey)
		}
	}
	found := map[*unit.Unit][]finding.Finding{}
	for _, a := range slices.Clone(b.accounts) {
		if a.Subscription == "" || len(a.usage.Ledger) == 0 {
			continue
		}
		b.addNeighbours(a, checked[0].Survey.Unit.AllClusters)
		for _, q := range a.quotas() {
			addPromisedTwice(q, found)
		}
	}
	return found
}

func hasSeveralClusters(checked []Checked) bool {
	keys := map[string]bool{}
	for _, c := range checked {
		for _, row := range c.Preflight.Pools {
			keys[row.Cluster] = true
		}
		if len(c.Survey.Unit.AllClusters) > 1 {
			return true
		}
		for _, cluster := range slices.Concat(c.Survey.Unit.AllClusters, c.Survey.Unit.Estate.Clusters) {
			keys[cluster.Name] = true
		}
	}
	return len(keys) > 1
}

// addNeighbours adds the agent pools of the exported clusters that draw on an account, and that no unit goes to.
func (b *books) addNeighbours(a *account, all []*estate.Cluster) {
	known := (&estate.Region{Location: a.Location, Usage: a.usage}).Estate()
	known.Sizes = nil
	if !a.site.Reference {
		known.Sizes = estate.ByLocation[[]*vmsize.Size]{}
		for _, size := range a.site.Sizes {
			known.Sizes[a.Location] = append(known.Sizes[a.Location], size.Size)
		}
	}
	for _, neighbour := range all {
		isIt := func(c *cluster) bool { return c.key == keyOf(neighbour.Cluster) }
		if estate.LocationOf(neighbour.Cluster) == a.Location && !slices.ContainsFunc(a.clusters, isIt) {
			known.Clusters = append(known.Clusters, neighbour)
		}
	}
	if len(known.Clusters) == 0 {
		return
	}
	preflight, err := agentpool.CheckUnit(&unit.Unit{Estate: known}, fit.Options{})
	if err != nil {
		return // it fails only on manifests, or on sizes of another region, and the unit has neither
	}
	b.addAgentPools(nil, preflight)
}

// addPromisedTwice warns each cluster that is checked, and that may grow in a quota in which another may too.
func addPromisedTwice(q *Quota, found map[*unit.Unit][]finding.Finding) {
	rivals := slices.DeleteFunc(slices.Clone(q.Clusters), func(s *Share) bool { return s.Promised == s.Used })
	if !q.Overpromised || len(rivals) < 2 || !slices.ContainsFunc(rivals, isBeyondPreflight) {
		return
	}
	var claims []string
	for _, rival := range rivals {
		claims = append(claims, fmt.Sprintf("%s (%d more)", rival.Name, rival.Promised-rival.Used))
	}
	const format = "The clusters %s have promised the same vCPUs, and %s is at %d of %d in %s: %d short."
	message := fmt.Sprintf(format, finding.List(claims, 4), q.Title(), q.Used, *q.Limit, q.Region, q.Promised-*q.Limit)
	remedy := fmt.Sprintf("Lower their limits and maxima, or raise it to %d: %s", q.Promised, q.Request.Command)
	for _, rival := range rivals {
		largest := slices.MaxFunc(
			rival.Pools,
			func(a, b *PoolShare) int { return cmp.Compare(a.Promised-a.Used, b.Promised-b.Used) },
		)
		if u := largest.pool.unit; u != nil {
			warning := PromisedTwice.Finding(largest.pool.place, message)
			warning.Remedy = remedy
			found[u] = append(found[u], warning)
		}
	}
}

// isBeyondPreflight reports whether a share grows by a pool that the preflight has not added up with the others.
func isBeyondPreflight(s *Share) bool {
	return slices.ContainsFunc(s.Pools, func(p *PoolShare) bool {
		return p.Promised > p.Used && (p.Kind == kindNodePool || p.pool.unit == nil)
	})
}
