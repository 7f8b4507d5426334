package packer

import (
	"maps"
	"slices"
)

// partFor sorts the pods into those that the machines of one tier are to hold, and the others. Where a group spreads into
// zones that only later tiers have, the tier gets the share of its own zones, and its batch knows of no others.
func (b batch) partFor(machines, later []*Machine) (held, others batch) {
	held = b.with(nil)
	toHold := b.counts()
	for group, pods := range toHold {
		if pods == 0 || !anyHolds(machines, lot{group: group}) {
			toHold[group] = 0
			continue
		}
		for _, l := range b.spreadOutFor(machines, group, pods) {
			if !anyHolds(machines, l) && anyHolds(later, l) {
				toHold[group] -= l.pods
				delete(held.inZones[group], l.zone)
			}
		}
	}
	others = b.with(nil)
	held.pods, others.pods = partBy(b.pods, func(pod int) bool {
		toHold[b.Queue[pod]]--
		return toHold[b.Queue[pod]] >= 0
	})
	return held, others
}

// spreadOutFor is spreadOut that prefers, of equal zones, those of some machines. It is empty for a group that does not spread.
func (b batch) spreadOutFor(machines []*Machine, group, pods int) []lot {
	zones := slices.SortedFunc(maps.Keys(b.inZones[group]), b.compareZones)
	own, foreign := partBy(zones, func(zone string) bool { return anyHolds(machines, lot{group: group, zone: zone}) })
	return spreadOver(slices.Concat(own, foreign), group, pods, b.inZones[group])
}

func anyHolds(machines []*Machine, l lot) bool {
	return slices.ContainsFunc(machines, func(m *Machine) bool { return m.holds(l) })
}

// joinedBy adds the pods that a tier has left, and takes over its counts for the zones that it knows of.
func (b batch) joinedBy(left batch) batch {
	joined := b.with(slices.Sorted(slices.Values(slices.Concat(b.pods, left.pods))))
	for group, counts := range left.inZones {
		maps.Copy(joined.inZones[group], counts)
	}
	return joined
}
