// Package buyer stands between Karpenter and the packer, for plan and the controller alike. It asks Karpenter's scheduler
// which pods may go where, states that as the packer's problem, and turns the answer into NodeClaims. It creates nothing.
package buyer

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"
	"sigs.k8s.io/karpenter/pkg/controllers/provisioning"
	scheduler "sigs.k8s.io/karpenter/pkg/controllers/provisioning/scheduling"
	"sigs.k8s.io/karpenter/pkg/controllers/state"

	"github.com/nodefit/nodefit/internal/allocator"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/packer"
)

// Buyer is what it takes to choose nodes for one cluster.
type Buyer struct {
	API     client.Client
	Cluster *state.Cluster
	// Provider lists instance types with NodeOverlays applied.
	Provider    cloudprovider.CloudProvider
	Provisioner *provisioning.Provisioner
	Allocator   *allocator.Allocator
	// VerdictOf gives the verdict from which the provider has just listed a NodePool's instance types, or nil.
	VerdictOf func(*karpv1.NodePool) *fit.Verdict
	// Shapes is asked before each purchase. It is nil for a provider to which the number of shapes does not matter.
	Shapes func() ShapeBudget
}

// Request is some pods that Karpenter has found valid.
type Request struct {
	// Nodes is a copy of the active ones, made before the pods were listed. Otherwise a pod that binds between the two would
	// count twice.
	Nodes state.StateNodes
	Pods  []*corev1.Pod
	// Deferred has those of the pods that take their room on the nodes, but are not to be bought for now.
	Deferred sets.Set[types.UID]
	Wave     packer.Wave
	Promised Promises
	// Coming is what the pods need that kube-scheduler has yet to look at. They are not bought for, but places are kept for them.
	Coming packer.Amounts
}

// Promises has other pods for which Karpenter's scheduler has found room, by the NameOf their node.
type Promises map[string][]*corev1.Pod

// NameOf is that of a node's NodeClaim, if it has one, so that it stays the same when the node registers.
func NameOf(n *state.StateNode) string {
	if n.Managed() {
		return n.NodeClaim.Name
	}
	return n.Name()
}

// Order is what to do about a request.
type Order struct {
	// Results has the NodeClaims to create, and the pods that are expected on them and on the nodes that there are.
	scheduler.Results
	// Taken has the pods that the order is for, with those that it leaves for the last wave and those that are deferred.
	Taken []*corev1.Pod
	// Declined has the pods that must take Karpenter's path.
	Declined []*corev1.Pod
}

// patience is how long the packer may take.
const patience = 20 * time.Second

// Buy chooses nodes. After an error, all of the pods must take Karpenter's path.
func (b *Buyer) Buy(ctx context.Context, request Request) (order Order, err error) {
	defer func() {
		if fault := recover(); fault != nil { // a fault of the packer must not keep pods from nodes
			err = fmt.Errorf("the packer has failed: %v", fault)
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()

	order, err = b.orderFor(ctx, request)
	taken := sets.New(order.Taken...)
	order.Declined = slices.DeleteFunc(slices.Clone(request.Pods), taken.Has)
	return order, err
}

// orderFor takes each dear step only if those before it have left the packer something to do.
func (b *Buyer) orderFor(ctx context.Context, request Request) (Order, error) {
	nodePools, err := b.listNodePools(ctx)
	if err != nil || !slices.ContainsFunc(nodePools, isPacked) {
		return Order{}, err
	}
	kinds := modelledKinds(ctx, request.Pods, b.rulesOfPlacedPods(request.Promised))
	if len(kinds) == 0 {
		return Order{}, nil
	}
	m, err := b.newMarket(ctx, nodePools, request.Nodes)
	if err != nil {
		return Order{}, err
	}
	kinds, err = m.probe(ctx, kinds)
	if err != nil {
		return Order{}, err
	}
	return m.buyFor(ctx, kinds, request)
}

// buyFor packs again and again, without the kinds that Karpenter may serve better, until all that are left have nodes.
func (m *market) buyFor(ctx context.Context, kinds []*kind, request Request) (Order, error) {
	for len(kinds) > 0 {
		s := m.newStatement(ctx, kinds, request)
		packed, err := packer.Pack(ctx, &s.Problem, request.Wave)
		if err != nil {
			return Order{}, fmt.Errorf("the packer has run out of time: %w", err)
		}
		order, unserved := s.orderOf(packed)
		if len(unserved) == 0 {
			if cheaper, found := s.secondOpinion(ctx, packed, request); found {
				order.Results = cheaper
			}
			return order, nil
		}
		kinds = withoutRivalsOf(unserved, kinds)
	}
	return Order{}, nil
}

// withoutRivalsOf drops some kinds, and all that would compete with them in a NodePool. Where a limit or quota is short,
// Karpenter decides which pods go without.
func withoutRivalsOf(unserved, kinds []*kind) []*kind {
	contested := sets.New[*pool]()
	for _, k := range unserved {
		for p := range k.places {
			contested.Insert(p)
		}
	}
	return slices.DeleteFunc(slices.Clone(kinds), func(k *kind) bool {
		return contested.HasAny(slices.Collect(maps.Keys(k.places))...)
	})
}
