package packer

import (
	"cmp"
	"maps"
	"slices"
)

// lot is some pods of one group that are to go to one zone, or to any if that is empty.
type lot struct {
	group int
	zone  string
	pods  int
}

// lots has one for each group, or for each zone of a group that spreads. The largest pods come first.
func (b batch) lots() []lot {
	var lots []lot
	for group, pods := range b.counts() {
		if b.Groups[group].Spread == nil {
			lots = append(lots, lot{group: group, pods: pods})
		} else {
			lots = append(lots, b.spreadOut(group, pods, b.inZones[group])...)
		}
	}
	lots = slices.DeleteFunc(lots, lot.isEmpty)
	slices.SortStableFunc(lots, func(x, y lot) int {
		return cmp.Compare(bulkOf(b.Groups[y.group].Needs), bulkOf(b.Groups[x.group].Needs))
	})
	return lots
}

func (l lot) isEmpty() bool { return l.pods == 0 }

// usualGiBPerCPU is the memory of a general-purpose size.
const usualGiBPerCPU = 4

// bulkOf is the CPUs of a general-purpose size that some needs take up.
func bulkOf(needs Amounts) float64 { return max(needs[CPUs], needs[MemoryGiB]/usualGiBPerCPU) }

// spreadOut puts each pod in the zone that has the fewest, starting from some counts.
func (p *Problem) spreadOut(group, pods int, before zoneCounts) []lot {
	return spreadOver(slices.SortedFunc(maps.Keys(before), p.compareZones), group, pods, before)
}

// spreadOver takes the first of equal zones.
func spreadOver(zones []string, group, pods int, before zoneCounts) []lot {
	if len(zones) == 0 {
		return nil
	}
	lots := make([]lot, len(zones))
	for i, zone := range zones {
		lots[i] = lot{group: group, zone: zone}
	}
	for range pods {
		emptiest := &lots[0]
		for i := range lots {
			if before[lots[i].zone]+lots[i].pods < before[emptiest.zone]+emptiest.pods {
				emptiest = &lots[i]
			}
		}
		emptiest.pods++
	}
	return lots
}

// compareZones puts the zone to prefer first, and one without machines last.
func (p *Problem) compareZones(a, b string) int {
	rank := func(zone string) int {
		if i := slices.Index(p.Zones, zone); i >= 0 {
			return i
		}
		return len(p.Zones)
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b))
}

// holds reports whether the pods of a lot may go to a node.
func (n *Node) holds(l lot) bool { return n.Holds[l.group] && (l.zone == "" || l.zone == n.Zone) }
