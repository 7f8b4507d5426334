package scalesets

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/nodefit/nodefit/internal/controller/launcher"
)

// Scale implements launcher.Pools. It gives each pool's worker its next call, and waits for none of them.
func (l *Launcher) Scale(ctx context.Context, requestOf launcher.RequestOf) error {
	wishErr := l.recallWishes(ctx, requestOf)

	l.mu.Lock()
	defer l.mu.Unlock()
	l.listPoolsIfDue(ctx)
	if !l.clusterIsRead {
		return nil
	}
	for _, p := range l.pools {
		l.noteTime(p)
	}
	l.failClaimsOfFailedInstances()
	faults := map[string]error{}
	queues := l.queues()
	if l.listing.hasSucceeded { // until then, what is on its way is not known
		for _, shape := range slices.Sorted(maps.Keys(queues)) {
			faults[shape] = l.serve(ctx, queues[shape])
		}
		l.dismissLeavers(queues)
	}
	for _, p := range l.sortedPools() {
		l.keepUp(ctx, p, queues[p.shape()] != nil)
		faults[p.name] = errors.Join(p.writeFault, p.stallFault())
	}
	return errors.Join(wishErr, joinByName(faults))
}

// work has a pool's worker make a call. A pool has one at a time.
func (l *Launcher) work(p *pool, call func()) {
	p.isWorking = true
	go func() {
		call()
		l.mu.Lock()
		defer l.mu.Unlock()
		p.isWorking = false
	}()
}

// place has a pool's worker send an order.
func (l *Launcher) place(ctx context.Context, p *pool, o *order) {
	p.order = o
	p.hasJustGrown = o.grows
	l.work(p, func() { l.write(ctx, p, o) })
}

// noteTime starts and stops the clocks of a pool.
func (l *Launcher) noteTime(p *pool) {
	now := l.Clock.Now()
	switch {
	case p.isReady(now) && len(p.live()) >= p.count():
		p.unreadySince = time.Time{}
	case p.unreadySince.IsZero():
		p.unreadySince = now
	}
	switch {
	case len(p.live()) > 0 || p.coming() > 0:
		p.emptySince = time.Time{}
	case p.emptySince.IsZero():
		p.emptySince = now
	}
	switch {
	case p.owed() == 0:
		p.stillSince = time.Time{}
	case p.stillSince.IsZero():
		p.stillSince = now
	}
	p.isStalled = !p.stillSince.IsZero() && l.since(p.stillSince) >= stallPatience
	if l.since(p.tagsAskedAt) >= tagsMemory {
		p.wantedTags = nil
	}
}

func (p *pool) stallFault() error {
	if !p.isStalled {
		return nil
	}
	const message = "the agent pool %s, which is %s, is short of its count, and has made no machine for %.0f minutes"
	return fmt.Errorf(message, p.name, p.state(), stallPatience.Minutes())
}

// failClaimsOfFailedInstances fails the NodeClaims that waited for a failed operation's instances, once those are given up.
func (l *Launcher) failClaimsOfFailedInstances() {
	for _, p := range l.pools {
		for _, i := range p.live() {
			if i.hasFailed(l.Clock.Now()) && !i.isGivenUp {
				i.isGivenUp = true
				l.failUnserved(p.shape(), i.doubt)
			}
		}
	}
}

// dismissLeavers lets go of the NodeClaims that are being deleted, but for as many as there are machines to come beyond
// those that others want.
func (l *Launcher) dismissLeavers(queues map[string]*queue) {
	for _, w := range l.waiting {
		w.isDismissed = w.isDismissed || w.isLeaving() && w.failure != nil
	}
	for _, q := range queues {
		surplus := max(q.supply(l.Clock.Now())-len(q.wanting), 0)
		for _, w := range q.leaving[min(surplus, len(q.leaving)):] {
			w.isDismissed = true
		}
	}
}
