package pools

import (
	"context"
	"strings"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/arm"
	"github.com/nodefit/nodefit/internal/doc"
)

// The tags by which nodefit knows its own pools. The commands have no other state.
const (
	TagSet     = "nodefit-set"
	tagStandIn = "nodefit-stand-in-for"
)

// Azure's provisioning states.
const (
	stateCreating  = "Creating"
	stateUpdating  = "Updating"
	stateScaling   = "Scaling"
	stateDeleting  = "Deleting"
	stateSucceeded = "Succeeded"
	stateFailed    = "Failed"
	stateCanceled  = "Canceled"
)

// Observed holds a cluster's agent pools by name, from one LIST.
type Observed map[string]*doc.Node

// Observe reads all of a cluster's pools at once.
func Observe(ctx context.Context, client *arm.Client, cluster aks.ID) (Observed, error) {
	list, err := client.List(ctx, arm.Path(cluster+"/agentPools", arm.AKSVersion))
	observed := Observed{}
	for _, pool := range list {
		observed[pool.Get("name").Str()] = pool
	}
	return observed, err
}

// isLastSystemPool reports whether the cluster would be without a working system pool if one were gone.
func (o Observed) isLastSystemPool(name string) bool {
	for other, pool := range o {
		if other != name && aks.ReadAgentPool(pool).System && working(pool) {
			return false
		}
	}
	return aks.ReadAgentPool(o[name]).System
}

// providerPoolName is the name of the pool in which nodefit's provider keeps its machines.
const providerPoolName = "nodefit"

// IsProviderPool reports whether a pool is a Karpenter provider's, by its name, mode or tags. The pool may be nil.
func IsProviderPool(name string, pool *doc.Node) bool {
	return strings.EqualFold(name, providerPoolName) || aks.ReadAgentPool(pool).IsKarpenters()
}

func setOf(pool *doc.Node) string { return pool.Prop("tags", TagSet).Str() }

func standsInFor(pool *doc.Node) string { return pool.Prop("tags", tagStandIn).Str() }

func stateOf(resource *doc.Node) string { return resource.Prop("provisioningState").Str() }

func failed(resource *doc.Node) bool {
	state := stateOf(resource)
	return state == stateFailed || state == stateCanceled
}

// busy reports whether an operation on a resource is in progress.
func busy(resource *doc.Node) bool {
	state := stateOf(resource)
	return state != "" && state != stateSucceeded && !failed(resource)
}

// working reports whether a pool can be relied on to run pods.
func working(pool *doc.Node) bool {
	state := stateOf(pool)
	return state != stateCreating && state != stateDeleting && !failed(pool)
}
