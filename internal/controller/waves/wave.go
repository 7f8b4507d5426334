package waves

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
)

const (
	// nodePatience is how long a wave waits for its first node, and stragglerPatience how long for the others after that.
	nodePatience      = 5 * time.Minute
	stragglerPatience = time.Minute
	// joinTime is how long a wave takes in further batches, which bounds how long they can keep its own pods waiting.
	joinTime = 30 * time.Second
	// quietTime is how long kube-scheduler must have placed none of a wave's pods, for it to count as done with them.
	quietTime = 4 * time.Second
)

// wave is some pods, for which no more is bought until some nodes have come and kube-scheduler has filled them.
type wave struct {
	// pods has those that still wait.
	pods []types.UID
	// claims has those that are awaited, and bought those of them that were bought for this wave.
	claims   []string
	bought   []string
	openedAt time.Time
	// firstNodeAt is zero until a node has come.
	firstNodeAt time.Time
	// activeAt is when a pod last found a node, or a node was last awaited.
	activeAt time.Time
}

// sight is how the cluster stands at one moment.
type sight struct {
	now time.Time
	// waiting has the pods without a node.
	waiting sets.Set[types.UID]
	claims  func(name string) claimState
}

type claimState int

const (
	coming claimState = iota
	initialised
	gone
)

type ending int

const (
	stillOpen ending = iota
	landed
	lostANode
)

func (w *wave) update(seen sight) ending {
	before := len(w.pods)
	w.pods = slices.DeleteFunc(w.pods, func(pod types.UID) bool { return !seen.waiting.Has(pod) })
	inState := map[claimState]int{}
	for _, name := range w.claims {
		inState[seen.claims(name)]++
	}
	if w.firstNodeAt.IsZero() && w.firstNodeHasCome(seen) {
		w.firstNodeAt = seen.now
	}
	awaitsNodes := inState[coming] > 0 && seen.now.Before(w.deadline())
	if awaitsNodes || len(w.pods) < before || w.activeAt.IsZero() {
		w.activeAt = seen.now
	}
	switch {
	case inState[gone] > 0:
		return lostANode
	case len(w.pods) == 0, seen.now.Sub(w.activeAt) >= quietTime:
		return landed
	}
	return stillOpen
}

// firstNodeHasCome goes by the wave's own nodes, if it has any. An older wave's come too early to tell when these are late.
func (w *wave) firstNodeHasCome(seen sight) bool {
	isInitialised := func(name string) bool { return seen.claims(name) == initialised }
	if len(w.bought) > 0 {
		return slices.ContainsFunc(w.bought, isInitialised)
	}
	return slices.ContainsFunc(w.claims, isInitialised)
}

func (w *wave) deadline() time.Time {
	if w.firstNodeAt.IsZero() {
		return w.openedAt.Add(nodePatience)
	}
	return w.firstNodeAt.Add(stragglerPatience)
}

func (w *wave) takesMore(now time.Time) bool {
	return len(w.claims) > 0 && w.firstNodeAt.IsZero() && now.Sub(w.openedAt) < joinTime
}
