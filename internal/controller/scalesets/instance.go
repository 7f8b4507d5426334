package scalesets

import (
	"cmp"
	"time"

	"github.com/nodefit/nodefit/internal/explain"
)

const (
	// sparePatience is how long a NodeClaim waits for the Node of an instance that is listed, before another is ordered.
	sparePatience = 5 * time.Minute
	// joinPatience is how long the instances of an operation that has failed have to bring their Nodes.
	joinPatience = 2 * time.Minute
	// evictionNewsTime outlasts two of the provider's calls of List.
	evictionNewsTime = 30 * time.Second
	// staleListTime is how long after its end a list may still show a machine.
	staleListTime = 2 * time.Minute
)

// instance is one machine of a pool. A list, a Node or a NodeClaim tells of it, and only Azure's word on that one ends it.
type instance struct {
	pool *pool
	// name is in lower case, as its Node has it. listedName is AKS's own spelling, once a list has shown that.
	name, listedName string
	// providerID is spelt as its Node has it, once that has been seen.
	providerID string
	// madeAt is when it is first known to have existed, and newsAt when it appeared here.
	madeAt, newsAt time.Time

	// claim names its NodeClaim, and stays when that is lost.
	claim string
	// isNamed is set while that NodeClaim has its provider ID, and isWanted while it is not being deleted either.
	isNamed, isWanted bool

	node    nodeState
	hadNode bool
	// isUnlisted is set while the last list leaves it out.
	isUnlisted bool
	// doubt is why the operation that made it has failed. It holds until a Node joins.
	doubt *explain.Cause
	// isGivenUp is set once a NodeClaim has been failed for it.
	isGivenUp bool
	// wasToDelete stays set when a Node that joins late puts its deletion off, for the deletion may be under way.
	wasToDelete bool

	deleteAskedAt, goneAt time.Time
	isDeletionSent        bool
}

// nodeState is how an instance's Node stands.
type nodeState struct {
	exists, isReady bool
	// isOpen is set where pods may land: it is neither cordoned nor being deleted.
	isOpen bool
	// isRegistered is set once Karpenter has given it to a NodeClaim.
	isRegistered bool
}

// instanceIn finds an instance, or takes in a new one. A NodeClaim or a Node may name one that is long gone, so its pool
// is counted again before it is written.
func (l *Launcher) instanceIn(at address, providerID string) *instance {
	p := l.poolNamed(at.pool)
	if p.instances[at.machine] == nil {
		now := l.Clock.Now()
		i := &instance{pool: p, name: at.machine, providerID: providerID, madeAt: now, newsAt: now}
		if p.isGone {
			i.goneAt = now
		}
		p.instances[i.name] = i
		p.census.outdate()
		p.stillSince = time.Time{}
		p.suspectUpgrade()
	}
	return p.instances[at.machine]
}

// suspectUpgrade has a pool read again that has got a machine for no known reason. An upgrade may have begun since its reading.
func (p *pool) suspectUpgrade() {
	if p.census.isTaken() && p.isIdle() && p.order == nil {
		p.mayHaveSurge = true
		p.isStale = true
	}
}

// instanceAt gives nil for a provider ID that is not known.
func (l *Launcher) instanceAt(providerID string) *instance {
	at, found := l.locate(providerID)
	if !found || l.pools[at.pool] == nil {
		return nil
	}
	return l.pools[at.pool].instances[at.machine]
}

// own gives an instance to a NodeClaim, in place of any other that either had.
func (l *Launcher) own(claim string, i *instance) {
	l.disown(claim)
	l.disown(i.claim)
	i.claim = claim
	l.owned[claim] = i
	delete(l.waiting, claim)
}

func (l *Launcher) disown(claim string) {
	if i := l.owned[claim]; i != nil {
		i.claim = ""
		delete(l.owned, claim)
	}
}

func (i *instance) isGone() bool      { return !i.goneAt.IsZero() }
func (i *instance) isToDelete() bool  { return !i.deleteAskedAt.IsZero() }
func (i *instance) shownName() string { return cmp.Or(i.claim, i.name) }

// nameInAKS is the name to give in a call.
func (i *instance) nameInAKS() string { return cmp.Or(i.listedName, i.name) }

// isEvicted is true of a Spot instance that has gone by itself, while its NodeClaim still wants it. Kubernetes may notice
// first, and have the NodeClaim deleted. Then it is true for long enough to be told.
func (i *instance) isEvicted(now time.Time) bool {
	hasGoneByItself := i.isGone() && i.pool.isSpot() && !i.isDeletionSent && !i.pool.isGone
	isNews := i.isNamed && now.Sub(i.goneAt) < evictionNewsTime
	return hasGoneByItself && (isNews || i.isWanted && !i.isToDelete())
}

func (i *instance) hasFailed(now time.Time) bool {
	return i.doubt != nil && now.Sub(i.newsAt) >= joinPatience
}

// isSpare reports whether a NodeClaim can have the instance, now or when its Node joins.
func (i *instance) isSpare(now time.Time) bool {
	isFree := i.claim == "" && !i.node.isRegistered && !i.wasToDelete && !i.isGivenUp
	mayYetJoin := !i.hadNode && !i.hasFailed(now) && now.Sub(i.newsAt) < sparePatience
	return isFree && !i.isGone() && (i.node.isOpen || mayYetJoin)
}
