package karpenter

import (
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/arm"
	"github.com/nodefit/nodefit/internal/buyer"
	"github.com/nodefit/nodefit/internal/controller/launcher"
	"github.com/nodefit/nodefit/internal/controller/machines"
	"github.com/nodefit/nodefit/internal/controller/scalesets"
)

// WithLaunchers adds both launchers. The settings say which is in use, and the other looks after the nodes that it has made
// until they have been replaced.
func (c Config) WithLaunchers(azure *arm.Client, cluster *aks.Cluster) Config {
	single := machines.New(azure, cluster)
	pools := scalesets.New(scalesets.Config{
		Azure:      azure,
		Cluster:    cluster,
		ClusterUID: c.ClusterUID,
		Clock:      c.Clock,
		API:        c.API,
		Uncached:   c.Uncached,
		Events:     c.Events,
	})
	c.Pools = pools
	c.API = pools.SparingAKSLabels(c.API)
	c.Launcher = launcher.Handover{Launcher: single, Former: pools}
	if c.Gates.UsesPools {
		c.Launcher = launcher.Handover{Launcher: pools, Former: &machines.Leftovers{Launcher: single}}
	}
	return c
}

// shapeBudget tells the packer how the budget of agent pools stands.
func shapeBudget(room launcher.Room) buyer.ShapeBudget {
	budget := buyer.ShapeBudget{Existing: sets.New[buyer.Shape](), New: room.Free}
	for offering := range room.Pooled {
		budget.Existing.Insert(buyer.Shape(offering))
	}
	return budget
}
