package buyer

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/nodefit/nodefit/api/labels"
	"github.com/nodefit/nodefit/internal/packer"
)

// settleZones lists the zones. Where no pod cares, it hides them from the packer instead.
func (s *statement) settleZones() {
	if s.zonesMatter() {
		s.Zones = s.emptiestZonesFirst()
	} else {
		s.dropZones()
	}
}

func (s *statement) emptiestZonesFirst() []string {
	nodesIn := map[string]int{}
	for _, o := range s.offers {
		nodesIn[o.offering.ZoneLabel] = 0
	}
	zones := slices.Sorted(maps.Keys(nodesIn))
	for _, n := range s.market.nodes {
		nodesIn[zoneOf(n)]++
	}
	nodesIn[labels.RegionalZone] = math.MaxInt
	slices.SortStableFunc(zones, func(a, b string) int { return cmp.Compare(nodesIn[a], nodesIn[b]) })
	return zones
}

// anyZone is the same for the offers of one size and capacity type in one pool.
type anyZone struct {
	size *size
	spot bool
}

func (o offer) anyZone() anyZone { return anyZone{size: o.size, spot: o.offering.Spot} }

func (s *statement) zonesMatter() bool {
	holds := map[anyZone][]bool{}
	for m, o := range s.offers {
		if other, seen := holds[o.anyZone()]; seen && !slices.Equal(other, m.Holds) {
			return true
		}
		holds[o.anyZone()] = m.Holds
	}
	return slices.ContainsFunc(s.Groups, func(g packer.Group) bool { return g.Spread != nil })
}

// dropZones keeps, of each size and capacity type, the cheapest machine whose shape exists, and one that is cheaper still.
// Its zone binds the provider only where shapes count, and is then the emptiest.
func (s *statement) dropZones() {
	var zones []string
	if s.market.shapes != nil {
		zones = s.emptiestZonesFirst()
	}
	rank := func(m *packer.Machine) int {
		if m.IsNew {
			return len(zones) + slices.Index(zones, m.Zone)
		}
		return slices.Index(zones, m.Zone)
	}
	for i, machines := range s.Tiers {
		slices.SortStableFunc(machines, func(a, b *packer.Machine) int {
			return cmp.Or(cmp.Compare(a.Price, b.Price), cmp.Compare(rank(a), rank(b)))
		})
		lastKept := map[anyZone]*packer.Machine{}
		s.Tiers[i] = nil
		for _, m := range machines {
			key := s.offers[m].anyZone()
			if last := lastKept[key]; last == nil || last.IsNew && !m.IsNew {
				lastKept[key] = m
				m.Zone = ""
				s.Tiers[i] = append(s.Tiers[i], m)
			}
		}
	}
}
