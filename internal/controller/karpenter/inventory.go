package karpenter

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/utils/clock"

	"github.com/nodefit/nodefit/internal/allocator"
	"github.com/nodefit/nodefit/internal/controller/launcher"
)

const (
	// settleTime is how long after a launch Azure may still not show its machine.
	settleTime = time.Minute
	// goneMemory is how long it is remembered that a machine is gone. After that Azure is asked again.
	goneMemory = time.Hour
)

// inventory is every machine that exists or may exist, by its NodeClaim's name. A machine leaves it only when Azure, asked
// about that one, says that it is gone. It keeps the allocator in step with itself.
type inventory struct {
	clock     clock.PassiveClock
	allocator *allocator.Allocator
	// needOf gives what a machine takes, once its size is known.
	needOf func(*launcher.Machine) (allocator.Need, bool)

	mu      sync.Mutex
	entries map[string]*entry
	gone    map[string]tombstone
	// writes counts the launches that have begun or ended.
	writes mark
	// listBegan is when the last LIST began that has ended, well or not.
	listBegan time.Time
	// inherited names the NodeClaims that an earlier process may have launched. It is nil until they have been read.
	inherited map[string]bool
}

// mark is a moment among the launches. A reading says nothing of a machine that was written after the reading began.
type mark uint64

type entry struct {
	// machine is nil where it may exist, and Azure has yet to show it.
	machine    *launcher.Machine
	providerID string
	// zone is where it is being launched.
	zone      string
	launching bool
	written   mark
	writtenAt time.Time
	askedAt   time.Time

	// toDelete is set once it is to be deleted, and deletionSentAt is when Azure was last told so.
	toDelete       bool
	deletionSentAt time.Time
	// done holds the things that are done once for a machine.
	done map[string]bool
}

type tombstone struct {
	providerID string
	at         time.Time
}

func newInventory(
	c clock.PassiveClock,
	a *allocator.Allocator,
	needOf func(*launcher.Machine) (allocator.Need, bool),
) *inventory {
	return &inventory{clock: c, allocator: a, needOf: needOf, entries: map[string]*entry{}, gone: map[string]tombstone{}}
}

func (v *inventory) entry(claim string) *entry {
	if v.entries[claim] == nil {
		v.entries[claim] = &entry{done: map[string]bool{}}
		delete(v.gone, claim)
	}
	return v.entries[claim]
}

// machine gives a NodeClaim's machine, or nil if Azure has not shown one.
func (v *inventory) machine(claim string) *launcher.Machine {
	v.mu.Lock()
	defer v.mu.Unlock()
	if e := v.entries[claim]; e != nil {
		return e.machine
	}
	return nil
}

// machines lists those that Azure has shown, by name.
func (v *inventory) machines() []*launcher.Machine {
	v.mu.Lock()
	defer v.mu.Unlock()
	var all []*launcher.Machine
	for _, claim := range slices.Sorted(maps.Keys(v.entries)) {
		if m := v.entries[claim].machine; m != nil {
			all = append(all, m)
		}
	}
	return all
}

// isGone reports whether Azure has said that a NodeClaim has no machine.
func (v *inventory) isGone(claim string) bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	_, gone := v.gone[claim]
	return gone
}

// isGoneByID is isGone for a provider ID. A pool's machine may be gone under one name, and live on under another.
func (v *inventory) isGoneByID(providerID string) bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, e := range v.entries {
		if strings.EqualFold(e.providerID, providerID) {
			return false
		}
	}
	for _, t := range v.gone {
		if t.providerID != "" && strings.EqualFold(t.providerID, providerID) {
			return true
		}
	}
	return false
}

// once reports whether this is the first time that something is to be done for a machine.
func (v *inventory) once(claim, thing string) bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	e := v.entries[claim]
	if e == nil || e.done[thing] {
		return false
	}
	e.done[thing] = true
	return true
}

// nodesByZone counts the machines in each zone, with those that are being launched.
func (v *inventory) nodesByZone() map[string]int {
	v.mu.Lock()
	defer v.mu.Unlock()
	counts := map[string]int{}
	for _, e := range v.entries {
		if e.machine != nil {
			counts[e.machine.Zone]++
		} else if e.launching {
			counts[e.zone]++
		}
	}
	return counts
}

// show takes in a machine as Azure has it.
func (v *inventory) show(m *launcher.Machine) {
	e := v.entry(m.Claim)
	e.machine = m
	e.providerID = cmp.Or(m.ProviderID, e.providerID)
	v.account(e)
}

// account tells the allocator what a machine takes.
func (v *inventory) account(e *entry) {
	m := e.machine
	if m.IsWithoutVM() {
		v.allocator.Release(m.Claim)
		e.done[released] = true
		return
	}
	if e.done[released] { // a machine without a VM gets none by being deleted
		return
	}
	switch need, known := v.needOf(m); {
	case !known:
	case m.Placeholder: // Azure may not count it for a long while yet
		v.allocator.ForceReserve(m.Claim, need)
	default:
		v.allocator.Confirm(m.Claim, need, v.clock.Now().Add(-m.Age))
	}
	v.allocator.SetMayBeGone(m.Claim, m.State == launcher.Deleting || e.toDelete)
}

const released = "released"

// accountAll tells the allocator of the machines that were shown before their sizes were known.
func (v *inventory) accountAll() {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, e := range v.entries {
		if e.machine != nil {
			v.account(e)
		}
	}
}
