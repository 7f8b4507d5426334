package scalesets

import (
	"context"
	"errors"
	"fmt"
	"time"

	sdk "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/containerservice/armcontainerservice/v9"

	"github.com/nodefit/nodefit/internal/controller/aksapi"
	"github.com/nodefit/nodefit/internal/controller/launcher"
)

// How often the cluster's pools are listed. One list tells the state of them all.
const (
	// listInterval holds while there is anything to wait for.
	listInterval = 10 * time.Second
	// restingListInterval holds while every pool is at rest.
	restingListInterval = time.Minute
	// idleListInterval holds while the launcher has neither a pool nor a NodeClaim.
	idleListInterval = 5 * time.Minute
)

// listing is how the list of the cluster's pools stands.
type listing struct {
	triedAt      time.Time
	isUnderWay   bool
	hasSucceeded bool
	fault        error
	// others counts the pools that do not have a name of ours.
	others int
	// samples names a pool for each family of node images.
	samples map[string]string
}

var errNoPools = errors.New("the list is empty, though every cluster has a pool")

// listPoolsIfDue starts a list, and does not wait for it: its retries must hold up no pool's worker.
func (l *Launcher) listPoolsIfDue(ctx context.Context) {
	if l.listing.isUnderWay || l.since(l.listing.triedAt) < l.timeBetweenLists() {
		return
	}
	l.listing.isUnderWay = true
	l.listing.triedAt = l.Clock.Now()
	go l.listPools(ctx, l.writes)
}

func (l *Launcher) timeBetweenLists() time.Duration {
	if len(l.waiting) > 0 || l.listing.fault != nil {
		return listInterval
	}
	if len(l.pools) == 0 {
		return idleListInterval
	}
	for _, p := range l.pools {
		if !p.isAtRest(l.Clock.Now()) {
			return listInterval
		}
	}
	return restingListInterval
}

// isAtRest reports whether a pool has nothing to do, and each of its machines is at work for a NodeClaim. Spot machines are
// never at rest, for an eviction may show in the list before it does in the Node.
func (p *pool) isAtRest(now time.Time) bool {
	live := p.live()
	for _, i := range live {
		isAtWork := i.isWanted && i.node.isReady && i.node.isOpen
		if !isAtWork || p.isSpot() {
			return false
		}
	}
	return p.isReady(now) && len(live) == p.count() && p.wantedTags == nil
}

// listPools takes the number of writes that have ended. The list says nothing of a pool that has a later one.
func (l *Launcher) listPools(ctx context.Context, writes uint64) {
	listed, err := l.azure.listPools(ctx)
	if err == nil && len(listed) == 0 {
		err = errNoPools
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.listing.isUnderWay = false
	if err != nil {
		l.listing.fault = fmt.Errorf("listing the agent pools: %w", err)
		for _, p := range l.pools { // those that wait for news are read one by one, so that deletions go on
			p.isUnlisted = !p.isWorking && (p.isStale || !p.isIdle())
		}
		return
	}
	l.takePools(writes, listed)
}

func (l *Launcher) takePools(writes uint64, listed []*sdk.AgentPool) {
	l.listing = listing{triedAt: l.listing.triedAt, hasSucceeded: true, samples: map[string]string{}}
	shown := map[string]properties{}
	for _, source := range listed {
		name := aksapi.Value(source.Name)
		spec := aksapi.Value(source.Properties)
		if image := aksapi.Value(spec.NodeImageVersion); image != "" && aksapi.Value(spec.OSType) != sdk.OSTypeWindows {
			l.listing.samples[launcher.Family(image)] = name
		}
		if !poolName.MatchString(name) {
			l.listing.others++
			continue
		}
		shown[name] = spec
		l.poolNamed(name)
	}
	for name, p := range l.pools {
		if p.isWorking || p.lastWrite > writes {
			continue
		}
		spec, isListed := shown[name]
		p.isUnlisted = !isListed
		if isListed {
			p.show(spec)
		}
	}
}

func (p *pool) show(spec properties) {
	countBefore := p.count()
	p.spec = spec
	p.reviewOrder(countBefore)
	p.mayHaveSurge = p.mayHaveSurge || p.isUpgrading()
	p.isShown = true
	p.isStale = false
	p.isUnlisted = false
	p.isGone = false
}

// askAboutPool asks Azure about one pool of which no list tells.
func (l *Launcher) askAboutPool(ctx context.Context, p *pool) {
	source, err := l.azure.getPool(ctx, p.name)
	l.mu.Lock()
	defer l.mu.Unlock()
	p.readFault = nil
	switch {
	case aksapi.IsAbsent(err):
		l.markGone(p)
	case err != nil:
		p.readFault = fmt.Errorf("reading the agent pool %s: %w", p.name, err)
		p.notBefore = l.Clock.Now().Add(listInterval)
		p.census.outdate() // where a list shows the pool again, it is the next census that ends the fault
	default:
		p.show(aksapi.Value(source.Properties))
	}
}

// markGone takes in Azure's word that a pool does not exist, and so none of its machines.
func (l *Launcher) markGone(p *pool) {
	for _, i := range p.live() {
		i.goneAt = l.Clock.Now()
	}
	p.isGone = true
	p.order = nil
	p.deleteFault = nil
}
