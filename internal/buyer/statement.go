package buyer

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	scheduler "sigs.k8s.io/karpenter/pkg/controllers/provisioning/scheduling"
	"sigs.k8s.io/karpenter/pkg/controllers/state"
	"sigs.k8s.io/karpenter/pkg/scheduling"
	"sigs.k8s.io/karpenter/pkg/utils/resources"

	"github.com/nodefit/nodefit/internal/packer"
)

// statement is a problem for the packer, with what each of its numbers stands for.
type statement struct {
	packer.Problem
	market *market
	// kinds, pods and existing are in the order of the problem's groups, queue and nodes.
	kinds    []*kind
	pods     []*corev1.Pod
	existing []*scheduler.ExistingNode
	offers   map[*packer.Machine]offer
}

// newStatement takes the budget last, for an item joins it when a machine first uses it.
func (m *market) newStatement(ctx context.Context, kinds []*kind, request Request) *statement {
	s := &statement{market: m, kinds: kinds, offers: map[*packer.Machine]offer{}}
	s.addPods(request.Pods, request.Deferred)
	s.addNodes(ctx, request.Promised)
	for _, p := range m.pools {
		s.Tiers = append(s.Tiers, s.machinesOf(p))
	}
	s.settleZones()
	s.Budget = m.budget.left
	s.Places = m.budget.places(m.nodes)
	s.Coming = request.Coming
	s.RunningVCPUs = m.runningVCPUs()
	s.Variety = m.variety()
	return s
}

func (s *statement) addPods(pods []*corev1.Pod, deferred sets.Set[types.UID]) {
	groupOf := map[*corev1.Pod]int{}
	for group, k := range s.kinds {
		s.Groups = append(s.Groups, k.group)
		for _, pod := range k.pods {
			groupOf[pod] = group
		}
	}
	for _, pod := range inQueueOrder(pods) {
		if group, isTaken := groupOf[pod]; isTaken {
			s.pods = append(s.pods, pod)
			s.Queue = append(s.Queue, group)
			s.Deferred = append(s.Deferred, deferred.Has(pod.UID))
		}
	}
}

// addNodes asks Karpenter's scheduler which kinds each node takes, whether it is there or on its way.
func (s *statement) addNodes(ctx context.Context, promised Promises) {
	for _, n := range s.market.nodes {
		daemons := s.market.daemonsOn(n)
		daemonsToCome := packer.AmountsOf(daemons).Minus(packer.AmountsOf(n.DaemonSetRequests()))
		neighbours := promised[NameOf(n)]
		theirRules := antiAffinitiesOf(neighbours)
		spokenFor := packer.AmountsOf(resources.RequestsForPods(neighbours...))
		existing := scheduler.NewExistingNode(n, s.market.topology, n.Taints(), daemons, nil, false)
		node := packer.Node{
			Zone:        zoneOf(n),
			Allocatable: packer.AmountsOf(n.Allocatable()),
			Room:        packer.AmountsOf(n.Available()).Minus(daemonsToCome).Minus(spokenFor),
			Holds:       make([]bool, len(s.kinds)),
			InUse:       packer.AmountsOf(n.PodRequests())[packer.Pods] > packer.AmountsOf(n.DaemonSetRequests())[packer.Pods],
		}
		for group, k := range s.kinds {
			if k.group.Needs.FitsIn(node.Room) && !k.keepsApartFrom(neighbours, theirRules) {
				_, _, err := existing.CanAdd(ctx, k.standIn, k.data, scheduling.Volumes{}, nil)
				node.Holds[group] = err == nil
			}
		}
		if slices.Contains(node.Holds, true) {
			s.existing = append(s.existing, existing)
			s.Nodes = append(s.Nodes, node)
		}
	}
}

func (m *market) daemonsOn(n *state.StateNode) corev1.ResourceList {
	if len(m.daemons) == 0 {
		return corev1.ResourceList{}
	}
	has := scheduling.NewLabelRequirements(n.Labels())
	return overhead(m.daemons, n.Taints(), func(term scheduling.Requirements) bool { return has.IsCompatible(term) })
}
