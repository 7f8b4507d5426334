package scalesets

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	sdk "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/containerservice/armcontainerservice/v9"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/nodefit/nodefit/internal/controller/aksapi"
)

// A list of machines costs two calls for each pool, so a pool is counted only when it has changed, and at these intervals.
const (
	censusInterval = 10 * time.Minute
	// unreadyInterval holds while a NodeClaim's Node is missing or not ready, which is how a lost machine shows.
	unreadyInterval = time.Minute
	// doubtInterval holds while the pool's count and its machines disagree. It is also how long two lists must have agreed
	// before a count is lowered or a pool removed.
	doubtInterval = 20 * time.Second
)

// questionsPerCensus is how many machines that a list leaves out are asked about after it.
const questionsPerCensus = 10

// census is what the last list of a pool's machines has shown.
type census struct {
	// version is the pool's at that time.
	version string
	takenAt time.Time
	// agreedSince is when the lists began to show just the machines that are known. It is zero while they do not.
	agreedSince time.Time
	// hasOpenQuestions is set while a machine that it left out has yet to be asked about.
	hasOpenQuestions bool
	isFaultTold      bool
}

func (c census) isTaken() bool { return !c.takenAt.IsZero() }

// outdate has the pool's machines listed again.
func (c *census) outdate() {
	c.version = ""
	c.agreedSince = time.Time{}
}

// isCertain reports whether a pool has no machines beyond the known ones. A list that comes back empty does not show that of
// a pool whose count says otherwise, unless something explains it.
func (p *pool) isCertain() bool {
	c := p.census
	hasAgreed := !c.agreedSince.IsZero() && c.takenAt.Sub(c.agreedSince) >= doubtInterval
	isExplained := len(p.instances) > 0 || p.count() == 0 || p.hasFailed() || p.isSpot()
	return hasAgreed && isExplained
}

func (l *Launcher) needsCensus(p *pool) bool {
	switch {
	case !p.census.isTaken():
		return true
	case !p.isIdle():
		return false
	case p.order != nil || p.census.version != p.version():
		return true
	}
	return l.since(p.census.takenAt) >= p.censusInterval()
}

func (p *pool) censusInterval() time.Duration {
	live := p.live()
	isInDoubt := len(live) != p.count() || len(live) == 0
	switch {
	case p.census.hasOpenQuestions, isInDoubt && !p.isCertain():
		return doubtInterval
	case slices.ContainsFunc(live, func(i *instance) bool { return i.isNamed && !i.node.isReady }):
		return unreadyInterval
	}
	return censusInterval
}

// takeCensus learns how a pool's last write has ended, and which machines it has.
func (l *Launcher) takeCensus(ctx context.Context, p *pool, last *order) {
	ended, hasEnded := l.outcomeOf(ctx, last)
	if !hasEnded {
		l.putOffCensus(p, nil)
		return
	}
	began := l.Clock.Now()
	listed, err := l.azure.listMachines(ctx, p.name)
	if err != nil {
		l.putOffCensus(p, fmt.Errorf("listing the machines of the agent pool %s: %w", p.name, err))
		return
	}
	if ended.order != nil && !ended.isKnown {
		ended.failure = l.failureShownBy(p)
	}
	missing := l.takeMachines(p, began, listed, ended)
	answered, err := l.askAboutMachines(ctx, p, missing)

	l.mu.Lock()
	defer l.mu.Unlock()
	p.readFault = err
	p.census.hasOpenQuestions = !answered
	p.census.takenAt = began
	if p.isStale { // an upgrade is suspected, so it is counted again after its next reading
		return
	}
	if answered && p.isIdle() {
		p.mayHaveSurge = false
	}
	isUnlisted := func(i *instance) bool { return i.isUnlisted }
	switch {
	case slices.ContainsFunc(p.live(), isUnlisted):
		p.census.agreedSince = time.Time{}
	case p.census.agreedSince.IsZero() || p.census.version != p.version():
		p.census.agreedSince = began
	}
	p.census.version = p.version()
	l.conclude(ctx, p, ended)
}

// putOffCensus has a census wait for the next reading of its pool.
func (l *Launcher) putOffCensus(p *pool, fault error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	p.readFault = fault
	p.isStale = true
}

// takeMachines takes in a list, and names the machines that it leaves out.
func (l *Launcher) takeMachines(p *pool, began time.Time, listed []*sdk.Machine, ended outcome) (missing []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	shown := map[string]bool{}
	for _, machine := range listed {
		providerID := "azure://" + aksapi.Value(aksapi.Value(machine.Properties).ResourceID)
		at, found := l.locate(providerID)
		if !found { // it has no VM yet
			at = address{pool: p.name, machine: strings.ToLower(aksapi.Value(machine.Name))}
			providerID = ""
		}
		shown[at.machine] = true
		i := l.takeMachine(p, at, providerID, ended)
		i.listedName = aksapi.Value(machine.Name)
	}
	for _, i := range p.live() {
		i.isUnlisted = !shown[i.name] && !i.madeAt.After(began)
		switch {
		case !i.isUnlisted:
		case ended.hasDeleted(i):
			i.goneAt = l.Clock.Now()
		default:
			missing = append(missing, i.nameInAKS())
		}
	}
	return missing
}

func (l *Launcher) takeMachine(p *pool, at address, providerID string, ended outcome) *instance {
	isNew := p.instances[at.machine] == nil
	i := l.instanceIn(at, providerID)
	if i.providerID == "" {
		i.providerID = providerID
	}
	if i.isGone() && l.since(i.goneAt) >= staleListTime {
		i.goneAt = time.Time{}
	}
	if isNew {
		i.doubt = ended.finalCause()
	}
	return i
}

// askAboutMachines asks about machines one by one, and reports whether that has settled them all. One that exists shows the
// list to be at fault, so the rest are taken to exist too.
func (l *Launcher) askAboutMachines(ctx context.Context, p *pool, names []string) (answered bool, err error) {
	for _, name := range names[:min(len(names), questionsPerCensus)] {
		exists, err := l.azure.hasMachine(ctx, p.name, name)
		if err != nil {
			return false, err
		}
		if exists {
			l.tellUnlisted(ctx, p, name)
			return true, nil
		}
		l.mu.Lock()
		if i := p.instances[strings.ToLower(name)]; i != nil {
			i.goneAt = l.Clock.Now()
		}
		l.mu.Unlock()
	}
	return len(names) <= questionsPerCensus, nil
}

// tellUnlisted tells, once for a pool, that its list is at fault.
func (l *Launcher) tellUnlisted(ctx context.Context, p *pool, machine string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !p.census.isFaultTold {
		p.census.isFaultTold = true
		const message = "Azure's list leaves out a machine that exists."
		ctrllog.FromContext(ctx).Info(message, "reason", "Unlisted", "pool", p.name, "machine", machine)
	}
}
