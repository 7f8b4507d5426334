package promises

import (
	"fmt"
	"slices"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/quota"
	"github.com/nodefit/nodefit/internal/survey"
)

// ownerOf is the kind and name of a node's pool. One of Karpenter's is its NodePool's, whatever agent pool it is in.
func ownerOf(n survey.Node) (kind, name string) {
	if n.NodePool != "" {
		return kindNodePool, n.NodePool
	}
	return kindAgentPool, n.AgentPool
}

// showsKarpentersNodes reports whether the inputs list nodes, or Karpenter has none but in scale sets, which count theirs.
func showsKarpentersNodes(s *survey.Survey) bool {
	if slices.ContainsFunc(s.Nodes, func(n survey.Node) bool { return n.Listed }) {
		return true
	}
	c := s.Unit.Cluster
	if c == nil || c.NAP || slices.ContainsFunc(c.Pools, func(p aks.AgentPool) bool { return p.Machines }) {
		return false
	}
	return slices.ContainsFunc(c.Pools, aks.AgentPool.IsKarpenters)
}

// hold books those of some nodes that are a pool's, and gives their vCPUs.
func (b *books) hold(p *pool, nodes []survey.Node, site *fit.Site) (vCPUs int) {
	for _, n := range nodes {
		if kind, name := ownerOf(n); kind != p.kind || name != p.name {
			continue
		}
		size := site.Size(n.Size)
		if size == nil {
			message := fmt.Sprintf(
				"The size %q is not among those that are listed, so this node is among the other VMs.",
				n.Size,
			)
			b.warn(n.Place, message, "Give the region's whole size listing.")
			continue
		}
		vCPUs += size.VCPUs
		for _, key := range (quota.Charge{Family: size.Family, Spot: n.Spot}).Keys() {
			p.held[key] += size.VCPUs
		}
	}
	return vCPUs
}

// addOtherNodes adds the pools of which only nodes are given. An exported cluster counts its agent pools itself.
func (b *books) addOtherNodes(c *cluster, s *survey.Survey) {
	for _, n := range s.Nodes {
		kind, name := ownerOf(n)
		if c.pool(kind, name) != nil || kind == kindAgentPool && s.Unit.Cluster != nil {
			continue
		}
		p := c.add(kind, name, n.Place, s.Unit)
		p.basis = "limit not seen"
		p.onlyNodes = true
		b.hold(p, s.Nodes, s.Given)
		if kind == kindNodePool && !c.seesKarpenter {
			c.hasKarpenter = true // one warning speaks of all its NodePools
			continue
		}
		message := fmt.Sprintf(
			"Of the %s %s in %s only nodes are given, so how far it may grow is not counted.",
			kind,
			name,
			c.name,
		)
		b.warn(finding.Place{}, message, "Add the pool itself to the inputs.")
	}
}
