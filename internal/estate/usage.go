package estate

import (
	"cmp"

	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/quota"
)

// Usage is one reading of the quotas of a subscription in a region.
type Usage struct {
	Ledger quota.Ledger
	// Snapshot is the record of the reading, and is nil for an export, whose age is not known.
	Snapshot *Snapshot
	// Disputed is set where it is made of readings that differ, and nothing says which is the newest.
	Disputed bool
}

// UnplacedUsage is usage of which nothing says the region.
type UnplacedUsage struct {
	Usage
	// Warning is for a command that does not use it.
	Warning finding.Finding
}

// UsageOf dates a ledger of the estate.
func (e *Estate) UsageOf(ledger quota.Ledger) Usage {
	usage := Usage{Ledger: ledger}
	if e.Fetched(PartUsage) {
		usage.Snapshot = e.Snapshot
	}
	return usage
}

// Merge makes one reading of two. The newer counts, or else for each quota the one that leaves less room.
func (u Usage) Merge(other Usage) Usage {
	bothDated := u.Snapshot != nil && other.Snapshot != nil
	switch {
	case len(other.Ledger) == 0:
		return u
	case len(u.Ledger) == 0, bothDated && other.Snapshot.TakenAt.After(u.Snapshot.TakenAt):
		return other
	case bothDated && u.Snapshot.TakenAt.After(other.Snapshot.TakenAt):
		return u
	}
	merged := Usage{
		Ledger:   u.Ledger.Clone(),
		Snapshot: cmp.Or(u.Snapshot, other.Snapshot),
		Disputed: u.Disputed || other.Disputed,
	}
	for key, theirs := range other.Ledger {
		ours, known := merged.Ledger[key]
		if known && (ours.Used != theirs.Used || ours.Limit != theirs.Limit) {
			merged.Disputed = true
		}
		if !known || theirs.Limit-theirs.Used < ours.Limit-ours.Used {
			merged.Ledger[key] = theirs
		}
	}
	return merged
}
