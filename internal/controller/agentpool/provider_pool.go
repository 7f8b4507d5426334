package agentpool

import (
	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/pools"
)

const providerPoolMessage = "The operator never writes to a Karpenter provider's pool: nodefit, any of mode Machines, " +
	"or any with the tag " + aks.TagShape + "."

// namesProviderPool reports whether a manifest asks for the provider's pool, if only as a stand-in.
func namesProviderPool(pool *aks.PoolSpec) bool {
	return pools.IsProviderPool(pool.ID.Name(), pool.Body) || pools.IsProviderPool(pool.StandIn, nil)
}
