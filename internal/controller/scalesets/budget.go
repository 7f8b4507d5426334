package scalesets

import (
	"github.com/nodefit/nodefit/internal/controller/launcher"
	"github.com/nodefit/nodefit/internal/fit"
)

const (
	// mostPools is what AKS allows in a cluster.
	mostPools = 100
	// keptForOthers is how many more pools people can always make themselves.
	keptForOthers = 10
	// keptForSuccessors is how many are kept for offerings that have a pool already, and need another for a new node class,
	// version or image. Without them, nodes that have drifted could not be replaced.
	keptForSuccessors = mostPools - keptForOthers - fit.MostPoolsForNewShapes
)

// Room implements launcher.Pools.
func (l *Launcher) Room() launcher.Room {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.room()
}

func (l *Launcher) room() launcher.Room {
	pooled := map[launcher.Offering]bool{}
	for _, p := range l.pools {
		if l.isOurs(p) && !p.isGone && !p.isBeingRemoved() {
			pooled[p.offering()] = true
		}
	}
	free := l.poolsLeft() - keptForSuccessors
	for _, w := range l.waiting {
		if w.failure == nil && !w.isLeaving() && !pooled[w.offering] {
			pooled[w.offering] = true
			free--
		}
	}
	return launcher.Room{Pooled: pooled, Free: max(free, 0)}
}

// poolsLeft is how many more pools the launcher may make.
func (l *Launcher) poolsLeft() int {
	left := mostPools - keptForOthers - l.listing.others
	for _, p := range l.pools {
		if !p.isGone {
			left--
		}
	}
	return left
}

// mayCreate reports whether the budget has room for a pool. The sibling of a busy one only saves time, so it gives way.
func (l *Launcher) mayCreate(isSibling bool) bool {
	if isSibling {
		return l.room().Free > 0
	}
	return l.poolsLeft() > 0
}
