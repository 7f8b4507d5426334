package karpenter

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/quota"
)

// usageLag is the longest that Azure's usage figures are taken to trail a launch or a deletion.
const usageLag = 3 * time.Minute

// Accounts is how a provider keeps track of quota. Machines are known by name.
type Accounts interface {
	// View is quota as it stands.
	View() quota.Ledger
	// Reserve takes a machine's vCPUs from every quota that pays for it, or from none.
	Reserve(machine string, c quota.Charge) bool
	// Confirm records that Azure has had a machine since some time.
	Confirm(machine string, c quota.Charge, since time.Time)
	Release(machine string)
	// Square takes in a reading of Azure's usage.
	Square(usage quota.Ledger)
}

// Ledger counts our own machines exactly, and takes from Azure's lagging figures only what others use.
type Ledger struct {
	now func() time.Time
	lag time.Duration

	mu     sync.Mutex
	others quota.Ledger
	ours   map[quota.Key]int
	holds  map[string]hold
	ended  []hold
}

type hold struct {
	quota.Charge
	// since is zero while the launch is in flight.
	since, until time.Time
}

// NewLedger refuses nothing until it has been squared.
func NewLedger(scale aks.TimeScale) *Ledger {
	return &Ledger{now: time.Now, lag: scale.Real(usageLag), ours: map[quota.Key]int{}, holds: map[string]hold{}}
}

func (l *Ledger) book(c quota.Charge, sign int) {
	for _, key := range c.Keys() {
		l.ours[key] += sign * c.VCPUs
	}
}

// View is quota as it stands.
func (l *Ledger) View() quota.Ledger {
	l.mu.Lock()
	defer l.mu.Unlock()
	view := l.others.Clone()
	for key, entry := range view {
		entry.Used += l.ours[key]
		view[key] = entry
	}
	return view
}

// Reserve takes a machine's vCPUs from every quota that pays for it, or from none. It replaces an earlier reservation.
func (l *Ledger) Reserve(machine string, c quota.Charge) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.release(machine)
	for _, key := range c.Keys() {
		if l.others.Lacks(key, l.ours[key]+c.VCPUs) {
			return false
		}
	}
	l.holds[machine] = hold{Charge: c}
	l.book(c, 1)
	return true
}

// Confirm records that Azure has had a machine since some time.
func (l *Ledger) Confirm(machine string, c quota.Charge, since time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if old := l.holds[machine]; old.since.IsZero() {
		l.book(old.Charge, -1)
		l.book(c, 1)
		l.holds[machine] = hold{Charge: c, since: since}
	}
}

// Release gives a machine's vCPUs back.
func (l *Ledger) Release(machine string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.release(machine)
}

func (l *Ledger) release(machine string) {
	h := l.holds[machine]
	l.book(h.Charge, -1)
	if delete(l.holds, machine); !h.since.IsZero() {
		h.until = l.now()
		l.ended = append(l.ended, h)
	}
}

// Square takes in a reading of Azure's usage. The reading holds our old machines for certain, and may or may not hold
// those that came or went within the lag. That bounds what others use, and the last estimate stands if it is within
// the bounds. So a launch is not counted twice when it shows up, nor a deletion credited twice.
func (l *Ledger) Square(usage quota.Ledger) {
	l.mu.Lock()
	defer l.mu.Unlock()
	horizon := l.now().Add(-l.lag)
	l.ended = slices.DeleteFunc(l.ended, func(h hold) bool { return h.until.Before(horizon) })
	certain, possible := map[quota.Key]int{}, map[quota.Key]int{}
	for _, h := range slices.AppendSeq(slices.Clone(l.ended), maps.Values(l.holds)) {
		for _, key := range h.Keys() {
			if possible[key] += h.VCPUs; h.until.IsZero() && !h.since.IsZero() && h.since.Before(horizon) {
				certain[key] += h.VCPUs
			}
		}
	}
	others := quota.Ledger{}
	for key, entry := range usage {
		least, most := max(entry.Used-possible[key], 0), max(entry.Used-certain[key], 0)
		if entry.Used = most; l.others[key].Name != "" {
			entry.Used = min(max(l.others[key].Used, least), most)
		}
		others[key] = entry
	}
	l.others = others
}
