package buyer

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"
	"sigs.k8s.io/karpenter/pkg/controllers/state"

	"github.com/nodefit/nodefit/internal/allocator"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/packer"
)

// budget numbers the quotas, subnets and limits that are known, and holds what is left of each.
type budget struct {
	allocator *allocator.Allocator
	cluster   *state.Cluster
	left      packer.Budget
	// items has unlimited for a resource of which no limit is known.
	items map[item]int
}

const unlimited = -1

// item is one of the allocator's resources, or one limit of a pool.
type item struct {
	resource allocator.Resource
	pool     *pool
	limit    corev1.ResourceName
}

func newBudget(a *allocator.Allocator, cluster *state.Cluster) *budget {
	return &budget{allocator: a, cluster: cluster, items: map[item]int{}}
}

// usesOf lists what one node takes.
func (b *budget) usesOf(p *pool, instanceType *cloudprovider.InstanceType, offering *fit.Offering) []packer.Use {
	uses := b.usesOfLimits(p, instanceType)
	need := allocator.NodeNeed(p.verdict.Site, offering.Charge(), p.verdict.Class)
	for _, resource := range slices.SortedFunc(maps.Keys(need), allocator.Compare) {
		if i := b.itemOfResource(resource); i != unlimited && need[resource] > 0 {
			uses = append(uses, packer.Use{Item: i, Amount: float64(need[resource])})
		}
	}
	return uses
}

func (b *budget) usesOfLimits(p *pool, instanceType *cloudprovider.InstanceType) []packer.Use {
	var uses []packer.Use
	for _, name := range slices.Sorted(maps.Keys(p.Spec.Limits)) {
		capacity := instanceType.Capacity[name]
		amount := capacity.AsApproximateFloat64()
		if name == fit.ResourceNodes {
			amount = 1
		}
		if amount > 0 {
			uses = append(uses, packer.Use{Item: b.itemOfLimit(p, name), Amount: amount})
		}
	}
	return uses
}

func (b *budget) itemOfResource(resource allocator.Resource) int {
	key := item{resource: resource}
	if i, seen := b.items[key]; seen {
		return i
	}
	balance, known := b.allocator.Balance(resource)
	if !known {
		b.items[key] = unlimited
		return unlimited
	}
	return b.add(key, float64(balance.Others.Free()-balance.Reserved))
}

func (b *budget) itemOfLimit(p *pool, name corev1.ResourceName) int {
	key := item{pool: p, limit: name}
	if i, seen := b.items[key]; seen {
		return i
	}
	limit := p.Spec.Limits[name]
	used := b.cluster.NodePoolResourcesFor(p.Name)[name]
	return b.add(key, limit.AsApproximateFloat64()-used.AsApproximateFloat64())
}

func (b *budget) add(key item, left float64) int {
	b.items[key] = len(b.left)
	b.left = append(b.left, left)
	return b.items[key]
}

// places picks the items that limit the number of nodes, and counts the nodes that have taken from each. All of the
// cluster's are taken to be in each subnet, for a node does not name its own.
func (b *budget) places(nodes state.StateNodes) map[int]int {
	inPool := map[string]int{}
	for _, n := range nodes {
		inPool[n.Labels()[karpv1.NodePoolLabelKey]]++
	}
	places := map[int]int{}
	for key, i := range b.items {
		switch {
		case i == unlimited:
		case key.limit == fit.ResourceNodes:
			places[i] = inPool[key.pool.Name]
		case key.resource.Nodes || key.resource.Subnet != "":
			places[i] = len(nodes)
		}
	}
	return places
}
