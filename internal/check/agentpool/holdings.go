package agentpool

import (
	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/allocator"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
)

// Holding is what one agent pool has of quota, and may come to have.
type Holding struct {
	Cluster *aks.Cluster
	// Site is its cluster's, and Estate what that was made from.
	Site   *fit.Site
	Estate *estate.Estate
	// Pool is the pool as it is to be.
	Pool   aks.AgentPool
	Action aks.Action
	Place  finding.Place
	// Size is nil where it is not listed, or not known yet.
	Size *fit.Size
	// Counted is false where a setting on which its quota depends is not known.
	Counted bool
	// Held is what its present nodes take.
	Held allocator.Need
	// Growth is what it takes beyond that at its autoscaler's maximum, with Surge more nodes for an upgrade.
	Growth allocator.Need
	Surge  int
}

// Holdings says what each of the pools takes from quota.
func (r *Result) Holdings() []Holding {
	var holdings []Holding
	for _, cluster := range r.clusters {
		for _, change := range cluster.Changes {
			holdings = append(holdings, holdingOf(cluster, change))
		}
	}
	return holdings
}

func holdingOf(cluster *ClusterChanges, change *PoolChange) Holding {
	holding := Holding{
		Cluster: cluster.Cluster,
		Site:    cluster.site,
		Estate:  cluster.Estate,
		Pool:    change.want,
		Action:  change.Action,
		Place:   change.At("count"),
		Size:    change.size,
		Counted: change.size != nil && change.Knows("count", "maxCount", "scaleSetPriority"),
		Surge:   surgeNodes(change.want, change.want.MostNodes()),
	}
	newNode, presentNode := quotaNeeds(cluster, change)
	if change.Have != nil {
		holding.Held = presentNode.Times(change.Have.Count)
	}
	if change.Action != aks.Delete {
		holding.Growth = change.growth(atPeak, newNode, presentNode)
	}
	return holding
}
