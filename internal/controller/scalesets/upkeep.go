package scalesets

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/nodefit/nodefit/internal/finding"
)

const (
	// emptyPatience is how long an empty pool is kept. To scale one is quicker than to make one.
	emptyPatience = 10 * time.Minute
	// deletionsQuiet outlasts the pause between two of the provider's calls of Delete.
	deletionsQuiet = 6 * time.Second
	// deletionPatience is how long a deletion may take before that is a fault.
	deletionPatience = 15 * time.Minute
	// tagsMemory is how long wanted tags are kept. The provider asks for them every two minutes while it wants them.
	tagsMemory = 5 * time.Minute
)

// keepUp gives the worker of a pool that is not growing its next call. isWanted is set while a NodeClaim waits for its shape.
func (l *Launcher) keepUp(ctx context.Context, p *pool, isWanted bool) {
	now := l.Clock.Now()
	switch {
	case p.isGone && !isWanted:
		p.writeFault = nil
	case p.isWorking || p.isGone || now.Before(p.notBefore):
	case p.isUnlisted:
		p.isUnlisted = false // until the next list
		p.isStale = true
		l.work(p, func() { l.askAboutPool(ctx, p) })
	case p.isStale || !p.isShown:
	case l.needsCensus(p):
		last := p.order
		l.work(p, func() { l.takeCensus(ctx, p, last) })
	case p.isReady(now):
		if o := l.upkeepOrder(p, isWanted); o != nil {
			l.place(ctx, p, o)
		}
	}
}

// upkeepOrder is the order that a free pool needs, or nil.
func (l *Launcher) upkeepOrder(p *pool, isWanted bool) *order {
	if machines := p.deletable(); len(machines) > 0 {
		if l.isGatheringDeletions(machines) {
			return nil
		}
		return p.deletionOf(machines)
	}
	p.deleteFault = nil
	if p.isSteeredByOthers() {
		return nil
	}
	if !isWanted && l.isDueForRemoval(p) {
		return &order{kind: removal, what: "removing the empty agent pool " + p.name, spec: p.spec}
	}
	live := len(p.live())
	// A count above the machines has AKS make more at its next operation, and one below has it delete some.
	needsCount := l.isOurs(p) && (live != p.count() || p.mustReconcile && p.hasFailed())
	needsTags := p.wantedTags != nil && !maps.Equal(p.wantedTags, p.tags())
	if !needsCount && !needsTags {
		p.wantedTags = nil
		if !isWanted {
			p.writeFault = nil
		}
		return nil
	}
	if live != p.count() && !p.isCertain() {
		return nil
	}
	p.mustReconcile = false
	return p.updateTo(live)
}

// deletable lists the machines that are to be deleted, and on which no pod can have landed since their drain.
func (p *pool) deletable() []*instance {
	return slices.DeleteFunc(p.live(), func(i *instance) bool { return !i.isToDelete() || i.node.isOpen })
}

func (p *pool) deletionOf(machines []*instance) *order {
	what := fmt.Sprintf("deleting %s of the agent pool %s", finding.Count(len(machines), "machine"), p.name)
	o := &order{kind: machineDeletion, what: what, machines: machines}
	for _, i := range machines {
		o.machineNames = append(o.machineNames, i.nameInAKS())
	}
	return o
}

// deletionFault is why a machine that is to be deleted is still there, or nil while that is to be expected.
func (l *Launcher) deletionFault(i *instance) error {
	p := i.pool
	if p.deleteFault != nil || l.since(i.deleteAskedAt) < deletionPatience {
		return p.deleteFault
	}
	const message = "the agent pool %s, which is %s, still has machines that were drained more than %.0f minutes ago"
	return fmt.Errorf(message, p.name, p.state(), deletionPatience.Minutes())
}

// isGatheringDeletions reports whether more may follow soon. Each call keeps the pool busy for a minute.
func (l *Launcher) isGatheringDeletions(machines []*instance) bool {
	var waits []time.Duration
	for _, i := range machines {
		waits = append(waits, l.since(i.deleteAskedAt))
	}
	return slices.Min(waits) < deletionsQuiet && slices.Max(waits) < gatherLimit
}

// isDueForRemoval reports whether a pool of ours is surely empty, and has been for long enough. One that has failed, or
// that takes up scarce room, is not kept.
func (l *Launcher) isDueForRemoval(p *pool) bool {
	isEmpty := len(p.live()) == 0 && p.isCertain() && (p.count() == 0 || p.hasFailed())
	if !l.isOurs(p) || !isEmpty || p.emptySince.IsZero() {
		return false
	}
	return p.hasFailed() || l.since(p.emptySince) >= emptyPatience || l.room().Free == 0
}

// updateTo is the order that sets a pool's count, and its tags if others are wanted.
func (p *pool) updateTo(count int) *order {
	what := fmt.Sprintf("setting the agent pool %s to %s", p.name, finding.Count(count, "machine"))
	o := &order{kind: update, what: what, spec: p.spec, count: count, tags: p.wantedTags}
	o.spec.Count = new(int32(count))
	if o.tags != nil {
		o.spec.Tags = tagsWithShape(o.tags, p.shape())
	}
	return o
}
