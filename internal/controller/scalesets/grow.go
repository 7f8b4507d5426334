package scalesets

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/nodefit/nodefit/internal/controller/aksapi"
	"github.com/nodefit/nodefit/internal/controller/launcher"
	"github.com/nodefit/nodefit/internal/finding"
)

const (
	// NodeClaims are gathered until none has come for gatherQuiet, and for at most gatherLimit.
	gatherQuiet = 3 * time.Second
	gatherLimit = 15 * time.Second
	// siblingPatience is how long a pool may be busy before its shape gets another. A new pool takes about three minutes,
	// so it would gain little on an ordinary operation.
	siblingPatience = 4 * time.Minute
	// stallPatience is how long a pool may owe machines and make none. It leaves a sibling the time to serve a NodeClaim,
	// which Karpenter gives up after 15 minutes.
	stallPatience = 10 * time.Minute
	// mostMachines is what AKS allows in a pool.
	mostMachines = 1000
)

// serve orders the machines that a queue lacks, from a pool that is free or from a new one.
func (l *Launcher) serve(ctx context.Context, q *queue) error {
	now := l.Clock.Now()
	unserved := q.unserved(now)
	if len(unserved) == 0 || q.isGathering(now, unserved) {
		return nil
	}
	wanted := q.wish()
	if wanted == nil {
		failOutdated(unserved)
		return nil
	}
	fitting := slices.DeleteFunc(slices.Clone(q.pools), func(p *pool) bool { return !l.canServe(p, wanted) })
	for _, p := range fitting {
		if o := p.growth(now, wanted, len(unserved)); o != nil {
			l.place(ctx, p, o)
			return nil
		}
	}
	if slices.ContainsFunc(fitting, l.isWorthAwaiting) {
		return nil
	}
	return l.create(ctx, wanted, len(unserved), len(fitting) > 0)
}

func (q *queue) isGathering(now time.Time, unserved []*waiter) bool {
	newest := unserved[len(unserved)-1]
	moreAreComing := len(q.arriving) > 0 || now.Sub(newest.since) < gatherQuiet
	return moreAreComing && now.Sub(unserved[0].since) < gatherLimit
}

// wish is the newest for the queue's shape, which has the latest tags and versions. It is nil where there is none.
func (q *queue) wish() *wish {
	for _, w := range slices.Backward(q.wanting) {
		if w.wish != nil && w.wish.shape == w.shape {
			return w.wish
		}
	}
	return nil
}

// failOutdated fails the NodeClaims whose wishes have come out otherwise than at their launch.
func failOutdated(waiters []*waiter) {
	for _, w := range waiters {
		if w.wish != nil {
			w.failure = classHasChanged
		}
	}
}

// canServe reports whether a pool's next machines would be as wished. One with an old version would only be drifted.
func (l *Launcher) canServe(p *pool, wanted *wish) bool {
	_, hasOldImage := l.images.Since(aksapi.Value(p.spec.NodeImageVersion), p.tags()[launcher.TagImages])
	isOutdated := hasOldImage || launcher.IsBehind(p.kubernetesVersion(), aksapi.Value(wanted.pool.OrchestratorVersion))
	isFull := len(p.live())+p.coming() >= mostMachines
	return !isOutdated && !isFull && !p.isSteeredByOthers() && !p.isBeingRemoved()
}

// isWorthAwaiting reports whether a pool is likely to be free before a sibling could be made. An upgrade can take hours.
// A pool that is refused for what no pool can escape, such as a missing role, gets no sibling either.
func (l *Launcher) isWorthAwaiting(p *pool) bool {
	if p.isUpgrading() {
		return false
	}
	wasNeverMade := !p.isShown
	return wasNeverMade || p.unreadySince.IsZero() || l.since(p.unreadySince) < siblingPatience
}

// growth is the order for so many more machines, or nil if the pool cannot take it now.
func (p *pool) growth(now time.Time, wanted *wish, more int) *order {
	live := len(p.live())
	count := min(live+more, mostMachines)
	deletionsGoFirst := p.hasJustGrown && len(p.deletable()) > 0
	if !p.isReady(now) || deletionsGoFirst || !p.mayHaveCount(count) {
		return nil
	}
	o := p.updateTo(count)
	o.grows = true
	if o.tags == nil { // a policy may ask for a tag that the node class has got since the pool was last written
		o.spec.Tags = tagsWithShape(p.tagsFor(wanted), p.shape())
	}
	return o
}

// tagsFor is the pool's own tags where they hold all the wished ones. Otherwise the wished ones replace them, so that a tag
// which the node class has lost goes too.
func (p *pool) tagsFor(wanted *wish) map[string]string {
	own := p.tags()
	wished := map[string]string{}
	maps.Copy(wished, wanted.machine.Tags)
	if imagesThen := own[launcher.TagImages]; imagesThen != "" {
		wished[launcher.TagImages] = imagesThen
	}
	for name, value := range wished {
		if held, has := own[name]; !has || held != value {
			return wished
		}
	}
	return own
}

// mayHaveCount reports whether a count is safe to set. Below the number of its machines, AKS would choose some to delete.
func (p *pool) mayHaveCount(count int) bool { return count >= p.count() || p.isCertain() }

// create orders a new pool.
func (l *Launcher) create(ctx context.Context, wanted *wish, count int, isSibling bool) error {
	if !l.mayCreate(isSibling) {
		if isSibling { // the busy pool will serve them
			return nil
		}
		const message = "%s wait for a pool of %s: %w"
		return fmt.Errorf(message, finding.Count(count, "NodeClaim"), wanted.offering.Size, launcher.ErrNoRoom)
	}
	names := poolNames(
		wanted.shape,
		aksapi.Value(wanted.pool.OrchestratorVersion),
		wanted.machine.Tags[launcher.TagImages],
	)
	free := slices.IndexFunc(names, l.isFreeName)
	if free < 0 {
		return fmt.Errorf("every name for a pool of %s is taken", wanted.offering.Size)
	}
	count = min(count, mostMachines)
	p := l.poolNamed(names[free])
	*p = pool{name: p.name, instances: p.instances, writeFault: p.writeFault} // a fault stands until a try has worked
	p.spec = wanted.pool
	p.spec.Count = new(int32(count))
	p.census.takenAt = l.Clock.Now() // a new pool has no machines that are older than this
	what := fmt.Sprintf("creating the agent pool %s with %s", p.name, finding.Count(count, "machine"))
	l.place(ctx, p, &order{kind: creation, what: what, spec: p.spec, count: count, grows: true})
	return nil
}

func (l *Launcher) isFreeName(name string) bool {
	p := l.pools[name]
	return p == nil || p.isGone && len(p.instances) == 0 && !p.isWorking
}
