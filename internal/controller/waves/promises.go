package waves

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	scheduler "sigs.k8s.io/karpenter/pkg/controllers/provisioning/scheduling"

	"github.com/nodefit/nodefit/internal/buyer"
)

// promises is the room that Karpenter's pods have after one run of its scheduling. Nodes go by buyer.NameOf.
type promises struct {
	podsOn buyer.Promises
	nodeOf map[types.UID]string
	// newlyTaken has the nodes on which a pod has room that it did not have after the run before.
	newlyTaken sets.Set[string]
}

// renewed records where Karpenter has put its pods. In each run it may move a pod to a wave's node, which looks empty to it, and
// the pods that this displaces would be bought for again. So the first promise stands until its node is ready.
func (p promises) renewed(nodes []*scheduler.ExistingNode, claims map[string]launchedClaim) promises {
	next := promises{podsOn: buyer.Promises{}, nodeOf: map[types.UID]string{}, newlyTaken: sets.New[string]()}
	for _, n := range nodes {
		for _, pod := range n.Pods {
			name := buyer.NameOf(n.StateNode)
			before := p.nodeOf[pod.UID]
			if claim, exists := claims[before]; exists && claim.state == coming && !n.Initialized() {
				name = before
			}
			next.add(name, pod)
			if name != before {
				next.newlyTaken.Insert(name)
			}
		}
	}
	return next
}

func (p promises) add(node string, pods ...*corev1.Pod) {
	p.podsOn[node] = append(p.podsOn[node], pods...)
	for _, pod := range pods {
		p.nodeOf[pod.UID] = node
	}
}
