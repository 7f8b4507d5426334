package promises

import (
	"fmt"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/check/agentpool"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/unit"
)

// addAgentPools adds the pools of a preflight. One that is declared takes the place of the same one in an export.
func (b *books) addAgentPools(u *unit.Unit, preflight *agentpool.Result) {
	for _, holding := range preflight.Holdings() {
		if !b.shows(holding.Site.Region) {
			continue
		}
		c := b.accountOf(holding.Site, holding.Estate).clusterOf(holding.Cluster, "")
		if holding.Pool.IsKarpenters() { // its nodes are their NodePools'
			c.hasKarpenter = true
			continue
		}
		if earlier := c.pool(kindAgentPool, holding.Pool.Name); earlier != nil {
			if earlier.declared || holding.Action == aks.Keep {
				continue
			}
			c.remove(earlier)
		}
		p := c.add(kindAgentPool, holding.Pool.Name, holding.Place, u)
		p.declared = holding.Action != aks.Keep
		p.basis = basisOf(holding)
		for resource, vCPUs := range holding.Held {
			p.held[resource.Quota] = vCPUs
		}
		for resource, vCPUs := range holding.Growth {
			p.growth[resource.Quota] = vCPUs
		}
		if !holding.Counted {
			b.warn(holding.Place, whyNotCounted(holding), "Give the region's whole size listing, and fixed values for the pool.")
		}
	}
}

func whyNotCounted(holding agentpool.Holding) string {
	why := "its size or count is not known"
	if holding.Size == nil && holding.Pool.Size != "" {
		why = "its size " + holding.Pool.Size + " is not among those that are listed"
	}
	return "This agent pool is not counted in full: " + why + "."
}

func basisOf(holding agentpool.Holding) string {
	basis := finding.Count(holding.Pool.Count, "node")
	switch {
	case holding.Action == aks.Delete:
		return "to be deleted"
	case holding.Pool.Autoscaled:
		basis = "up to " + finding.Count(holding.Pool.MostNodes(), "node")
	}
	if holding.Surge > 0 {
		basis += fmt.Sprintf(" + %d surge", holding.Surge)
	}
	switch holding.Action {
	case aks.Create:
		basis += ", to be made"
	case aks.Rotate:
		basis += ", to be rotated"
	}
	return basis
}
