package promises

import (
	"cmp"
	"slices"

	"github.com/nodefit/nodefit/internal/quota"
)

// A NodePool that allows several quotas promises none of them in particular. It is charged to Spot quota as far as that
// has room, since the provider prefers Spot, and then to the regional total. It is charged to a family only if it has no
// other, or if no way of sharing out its families holds all that the pools wish for.

// shareOut turns the NodePools' wishes into growth.
func (a *account) shareOut() {
	s := sharing{room: map[quota.Key]int{}, placed: map[quota.Key]map[*pool]int{}}
	for key, entry := range a.usage.Ledger {
		s.room[key] = entry.Limit - max(entry.Used, a.held(key)) - a.growth(key)
	}
	for _, p := range a.pools() {
		if p.wish.vCPUs > 0 {
			s.pools = append(s.pools, p)
		}
	}
	slices.SortStableFunc(s.pools, func(x, y *pool) int { return cmp.Compare(len(x.wish.families), len(y.wish.families)) })

	for _, p := range s.pools {
		if len(p.wish.families) == 0 {
			s.chargeSpot(p, p.wish.vCPUs)
		}
	}
	for _, p := range s.pools {
		if len(p.wish.families) > 0 {
			s.chargeOnDemand(p)
		}
	}
	for family, byPool := range s.placed {
		mayBeShort := s.room[family] < 0 || len(s.room) > 0 && !s.knows(family)
		for p, vCPUs := range byPool {
			if vCPUs > 0 && (len(p.wish.families) == 1 || mayBeShort) {
				p.growth[family] = vCPUs
			}
		}
	}
}

type sharing struct {
	pools []*pool
	// room is what is left of each known quota. It is negative for one that is promised beyond its limit.
	room map[quota.Key]int
	// placed holds the vCPUs of each pool that each family is to pay for.
	placed map[quota.Key]map[*pool]int
}

func (s *sharing) chargeSpot(p *pool, vCPUs int) {
	p.growth[quota.Spot] = vCPUs
	s.use(quota.Spot, vCPUs)
}

func (s *sharing) chargeOnDemand(p *pool) {
	wanted := p.wish.vCPUs
	if asSpot := min(wanted, s.room[quota.Spot]); p.wish.spot && asSpot > 0 {
		s.chargeSpot(p, asSpot)
		wanted -= asSpot
	}
	p.growth[quota.Regional] = wanted
	for wanted > 0 {
		found := s.place(p, wanted, map[quota.Key]bool{})
		if found == 0 {
			break
		}
		wanted -= found
	}
	isUnknown := func(family quota.Key) bool { return !s.knows(family) }
	rest := max(slices.IndexFunc(p.wish.families, isUnknown), 0) // a family that the usage leaves out may have room
	s.put(p, p.wish.families[rest], wanted)
}

func (s *sharing) knows(key quota.Key) bool {
	_, known := s.room[key]
	return known
}

// place finds room for some of a pool's vCPUs in one of its families, if need be by moving another pool's to a family
// that has not been tried. It gives how many it has placed.
func (s *sharing) place(p *pool, wanted int, tried map[quota.Key]bool) int {
	untried := slices.DeleteFunc(slices.Clone(p.wish.families), func(family quota.Key) bool { return tried[family] })
	for _, family := range untried {
		tried[family] = true
		if free := s.room[family]; free > 0 {
			s.put(p, family, min(wanted, free))
			return min(wanted, free)
		}
	}
	for _, family := range untried {
		for _, other := range s.pools {
			movable := min(wanted, s.placed[family][other])
			if movable == 0 || other == p || s.room[family] < 0 {
				continue
			}
			if moved := s.place(other, movable, tried); moved > 0 {
				s.put(other, family, -moved)
				s.put(p, family, moved)
				return moved
			}
		}
	}
	return 0
}

func (s *sharing) put(p *pool, family quota.Key, vCPUs int) {
	if s.placed[family] == nil {
		s.placed[family] = map[*pool]int{}
	}
	s.placed[family][p] += vCPUs
	s.use(family, vCPUs)
}

func (s *sharing) use(key quota.Key, vCPUs int) {
	if s.knows(key) {
		s.room[key] -= vCPUs
	}
}

func (a *account) pools() []*pool {
	var pools []*pool
	for _, c := range a.clusters {
		pools = append(pools, c.pools...)
	}
	return pools
}

func (a *account) held(key quota.Key) (vCPUs int) {
	for _, p := range a.pools() {
		vCPUs += p.held[key]
	}
	return vCPUs
}

func (a *account) growth(key quota.Key) (vCPUs int) {
	for _, p := range a.pools() {
		vCPUs += p.growth[key]
	}
	return vCPUs
}
