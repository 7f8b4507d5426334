package packer

import (
	"cmp"
	"math"
	"slices"
)

// shop is the machines that one search chooses from.
type shop struct {
	*Problem
	// shapes are in the order of their cheapest machines.
	shapes []*shape
	// worth is, for a pod of each group, the least that its part of a machine costs. It is 0 if no machine holds it.
	worth []float64
}

// shape is machines that are the same to pods.
type shape struct {
	*Node
	// machines has the cheapest first.
	machines []*Machine
}

// cheapestWithin is nil if the budget allows none of the machines.
func (s *shape) cheapestWithin(budget Budget) *Machine {
	for _, m := range s.machines {
		if budget.Allows(m.Uses) {
			return m
		}
	}
	return nil
}

func newShop(p *Problem, machines []*Machine) *shop {
	type look struct {
		zone  string
		room  Amounts
		holds string
	}
	s := &shop{Problem: p, worth: make([]float64, len(p.Groups))}
	byLook := map[look]*shape{}
	cheapestFirst := slices.SortedStableFunc(slices.Values(machines), func(a, b *Machine) int {
		return cmp.Or(cmp.Compare(a.Price, b.Price), p.compareZones(a.Zone, b.Zone))
	})
	for _, m := range cheapestFirst {
		key := look{zone: m.Zone, room: m.Room, holds: keyOf(m.Holds)}
		if byLook[key] == nil {
			byLook[key] = &shape{Node: &m.Node}
			s.shapes = append(s.shapes, byLook[key])
		}
		byLook[key].machines = append(byLook[key].machines, m)
	}
	for group := range p.Groups {
		s.worth[group] = s.leastCostOfPod(group)
	}
	return s
}

// keyOf makes a set comparable.
func keyOf(set []bool) string {
	key := make([]byte, len(set))
	for i, has := range set {
		if has {
			key[i] = 1
		}
	}
	return string(key)
}

// isSubset reports whether all of one set is in another.
func isSubset(part, whole []bool) bool {
	for i, has := range part {
		if has && !whole[i] {
			return false
		}
	}
	return true
}

// leastPrice keeps ratios finite where a NodeOverlay makes a machine free.
const leastPrice = 1e-6

func priceOf(m *Machine) float64 { return max(m.Price, leastPrice) }

func (s *shop) leastCostOfPod(group int) float64 {
	g := &s.Groups[group]
	least := math.Inf(1)
	for _, shape := range s.shapes {
		if shape.Holds[group] {
			share := max(g.Needs.largestShareOf(shape.Room), 1/float64(g.limitOn(shape.Node)))
			least = min(least, share*priceOf(shape.machines[0]))
		}
	}
	if math.IsInf(least, 1) {
		return 0
	}
	return least
}

func (s *shop) worthOf(pods []int) float64 {
	worth := 0.0
	for _, pod := range pods {
		worth += s.worth[s.Queue[pod]]
	}
	return worth
}

// bestBuys lists the machines that the budget allows, less each for which another is no dearer and no worse.
func (s *shop) bestBuys(budget Budget) []*Machine {
	var allowed []*Machine
	for _, shape := range s.shapes {
		if m := shape.cheapestWithin(budget); m != nil {
			allowed = append(allowed, m)
		}
	}
	slices.SortStableFunc(allowed, func(a, b *Machine) int { return cmp.Compare(a.Price, b.Price) })
	var best []*Machine
	for _, m := range allowed {
		isNoWorse := func(other *Machine) bool {
			return other.Zone == m.Zone && m.Room.FitsIn(other.Room) && isSubset(m.Holds, other.Holds)
		}
		if !slices.ContainsFunc(best, isNoWorse) {
			best = append(best, m)
		}
	}
	return best
}
