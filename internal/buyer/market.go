package buyer

import (
	"cmp"
	"context"
	"slices"

	opstatus "github.com/awslabs/operatorpkg/status"
	corev1 "k8s.io/api/core/v1"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	scheduler "sigs.k8s.io/karpenter/pkg/controllers/provisioning/scheduling"
	"sigs.k8s.io/karpenter/pkg/controllers/state"
	nodepoolutil "sigs.k8s.io/karpenter/pkg/utils/nodepool"

	"github.com/nodefit/nodefit/internal/packer"
)

// market is the cluster and what is for sale, at one moment.
type market struct {
	*Buyer
	// pools are in the order in which Karpenter tries them.
	pools   []*pool
	nodes   state.StateNodes
	daemons []daemon
	budget  *budget
	// shapes is nil where they do not count.
	shapes *ShapeBudget
	// topology is Karpenter's count of the pods in each zone and on each node. It is nil before probe.
	topology *scheduler.Topology
}

// listNodePools lists those in which Karpenter buys for pods, in the order in which it tries them.
func (b *Buyer) listNodePools(ctx context.Context) ([]*karpv1.NodePool, error) {
	nodePools, err := nodepoolutil.ListManaged(ctx, b.API, b.Provider)
	if err != nil {
		return nil, err
	}
	nodepoolutil.OrderByWeight(nodePools)
	return slices.DeleteFunc(nodePools, func(nodePool *karpv1.NodePool) bool {
		isReady := nodePool.StatusConditions().IsTrue(opstatus.ConditionReady) && nodePool.DeletionTimestamp.IsZero()
		return !isReady || nodepoolutil.IsStatic(nodePool)
	}), nil
}

func (b *Buyer) newMarket(ctx context.Context, nodePools []*karpv1.NodePool, nodes state.StateNodes) (*market, error) {
	m := &market{Buyer: b, nodes: slices.Clone(nodes), budget: newBudget(b.Allocator, b.Cluster), shapes: b.shapeBudget()}
	slices.SortFunc(m.nodes, func(a, b *state.StateNode) int { return cmp.Compare(a.Name(), b.Name()) })
	var err error
	m.daemons, err = b.listDaemons(ctx)
	if err != nil {
		return nil, err
	}
	for _, nodePool := range nodePools {
		types, err := b.Provider.GetInstanceTypes(ctx, nodePool)
		if verdict := b.VerdictOf(nodePool); err == nil && verdict != nil { // Karpenter skips such a pool too, and says why
			m.pools = append(m.pools, newPool(nodePool, verdict, types, m.daemons))
		}
	}
	return m, nil
}

// variety is nil where shapes do not count.
func (m *market) variety() *packer.Variety {
	if m.shapes == nil {
		return nil
	}
	return &packer.Variety{MostNew: m.shapes.New}
}

// runningVCPUs adds up those of the nodes that have been bought before.
func (m *market) runningVCPUs() int {
	vCPUs := 0
	for _, n := range m.nodes {
		if capacity := n.Capacity(); n.Managed() {
			vCPUs += int(capacity.Cpu().Value())
		}
	}
	return vCPUs
}

func zoneOf(n *state.StateNode) string { return n.Labels()[corev1.LabelTopologyZone] }
