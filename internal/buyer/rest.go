package buyer

import (
	"context"
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	scheduler "sigs.k8s.io/karpenter/pkg/controllers/provisioning/scheduling"

	"github.com/nodefit/nodefit/internal/packer"
)

// leftOutOf lists the pods that Karpenter leaves for its next round, as it does near a limit or a quota.
func leftOutOf(results scheduler.Results, pods []*corev1.Pod) []*corev1.Pod {
	placed := sets.New[types.UID]()
	for _, ofPool := range results.NodePoolToPodMapping() {
		for _, pod := range ofPool {
			placed.Insert(pod.UID)
		}
	}
	return slices.DeleteFunc(slices.Clone(pods), func(pod *corev1.Pod) bool { return placed.Has(pod.UID) })
}

// packRest is what some pods cost once a till has paid for Karpenter's results. That is infinite if too little is left.
func (s *statement) packRest(
	ctx context.Context,
	rest []*corev1.Pod,
	results scheduler.Results,
	t *till,
) packer.Result {
	m := *s.market
	m.budget = t.budget
	m.shapes = t.shapes
	m.nodes = nil // Karpenter has filled them
	after := m.newStatement(ctx, s.kinds, Request{Pods: rest})
	groupOf := map[types.UID]int{}
	for i, pod := range s.pods {
		groupOf[pod.UID] = s.Queue[i]
	}
	for _, n := range results.ExistingNodes {
		after.countIn(zoneOf(n.StateNode), n.Pods, groupOf)
	}
	for _, claim := range results.NewNodeClaims {
		after.countIn(t.paidFor[claim].ZoneLabel, claim.Pods, groupOf)
		after.addRoomOf(claim, t, groupOf)
	}
	// The last wave asks Karpenter too, whose exact packing is nearer to a first wave's than to a cautious last one's.
	packed, err := packer.Pack(ctx, &after.Problem, packer.FirstWave)
	if err != nil || len(packed.Unserved) > 0 {
		return packer.Result{Cost: math.Inf(1)}
	}
	return packed
}

// countIn puts a zone ahead by those of some pods that spread.
func (s *statement) countIn(zone string, pods []*corev1.Pod, groupOf map[types.UID]int) {
	for _, pod := range pods {
		group := &s.Groups[groupOf[pod.UID]]
		if group.Spread == nil {
			continue
		}
		lead := maps.Clone(group.Spread.Lead) // it is the kind's
		lead[zone]++
		group.Spread = &packer.Spread{MaxSkew: group.Spread.MaxSkew, Lead: lead}
	}
}

// addRoomOf adds what a NodeClaim's pods leave of its node.
func (s *statement) addRoomOf(claim *scheduler.NodeClaim, t *till, groupOf map[types.UID]int) {
	for m, o := range s.offers {
		if o.offering != t.paidFor[claim] || o.pool.Name != claim.NodePoolName {
			continue
		}
		node := m.Node
		node.Holds = slices.Clone(node.Holds)
		for _, pod := range claim.Pods {
			group := groupOf[pod.UID]
			node.Room = node.Room.Minus(s.Groups[group].Needs)
			node.Holds[group] = node.Holds[group] && s.Groups[group].MaxPerNode == 0
		}
		s.Nodes = append(s.Nodes, node)
	}
}
