package scalesets

import (
	"cmp"
	"slices"
	"time"

	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/internal/controller/launcher"
	"github.com/nodefit/nodefit/internal/explain"
)

// waiter is a NodeClaim that has a placeholder.
type waiter struct {
	name     string
	shape    string
	offering launcher.Offering
	since    time.Time
	// wish is nil where an earlier process has launched it, until it has been worked out again.
	wish *wish
	// claim is nil until Karpenter has stored the placeholder. It is the cache's own, and must not be changed.
	claim *karpv1.NodeClaim
	// failure is why it will get no machine.
	failure *explain.Cause
	// isDismissed is set once it is being deleted and no machine is on its way for it.
	isDismissed bool
}

func (w *waiter) isLeaving() bool { return w.claim != nil && w.claim.DeletionTimestamp != nil }

// queue is the NodeClaims that wait for one shape, and the pools that can serve them.
type queue struct {
	// wanting holds those that Karpenter has stored and still wants, the oldest first.
	wanting []*waiter
	// leaving holds those that are being deleted. Each stays for as long as a machine may come for it, so that the machine
	// is drained and deleted, and not left behind.
	leaving []*waiter
	// arriving holds those whose placeholders Karpenter has yet to store.
	arriving []*waiter
	pools    []*pool
}

// queues holds a queue for each shape that a NodeClaim waits for.
func (l *Launcher) queues() map[string]*queue {
	var waiters []*waiter
	for _, w := range l.waiting {
		if w.failure == nil && !w.isDismissed {
			waiters = append(waiters, w)
		}
	}
	slices.SortFunc(
		waiters,
		func(a, b *waiter) int { return cmp.Or(a.since.Compare(b.since), cmp.Compare(a.name, b.name)) },
	)
	queues := map[string]*queue{}
	for _, w := range waiters {
		if queues[w.shape] == nil {
			queues[w.shape] = &queue{}
		}
		queues[w.shape].add(w)
	}
	for _, p := range l.sortedPools() {
		if q := queues[p.shape()]; q != nil && l.isOurs(p) && !p.isGone {
			q.pools = append(q.pools, p)
		}
	}
	return queues
}

func (q *queue) add(w *waiter) {
	switch {
	case w.claim == nil:
		q.arriving = append(q.arriving, w)
	case w.isLeaving():
		q.leaving = append(q.leaving, w)
	default:
		q.wanting = append(q.wanting, w)
	}
}

// supply counts the machines that the queue's pools have to spare, or are making.
func (q *queue) supply(now time.Time) int {
	supply := 0
	for _, p := range q.pools {
		supply += len(p.spares(now)) + p.coming()
	}
	return supply
}

// unserved lists the NodeClaims for which no machine is there or on its way.
func (q *queue) unserved(now time.Time) []*waiter {
	return q.wanting[min(q.supply(now), len(q.wanting)):]
}

// spares lists the instances that a NodeClaim can have. In an upgrade they may be surge nodes, which AKS takes back.
func (p *pool) spares(now time.Time) []*instance {
	if p.mayHaveSurge || p.isBeingRemoved() {
		return nil
	}
	return slices.DeleteFunc(p.live(), func(i *instance) bool { return !i.isSpare(now) })
}

// coming counts the machines that a pool owes, and that NodeClaims can count on.
func (p *pool) coming() int {
	if p.isStalled {
		return 0
	}
	return p.owed()
}

// owed counts the machines that a pool is making, or may have made, and that have not been seen yet.
func (p *pool) owed() int {
	isCounted := p.isIdle() && p.census.version == p.version()
	expected := p.count()
	switch {
	case p.isUpgrading() || p.isBeingRemoved() || p.order.is(machineDeletion):
		return 0
	case p.order != nil:
		expected = p.order.count
	case isCounted || !p.isShown:
		return 0
	}
	return max(expected-len(p.live()), 0)
}
