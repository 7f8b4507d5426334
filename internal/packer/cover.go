package packer

import (
	"context"
	"math"
	"slices"
)

// cover buys for all of some lots, one machine after another: each time the one whose pods are worth most for its price.
// It ends at the step where one machine for all the rest comes cheapest. If the budget runs out, it gives what it has.
func (s *shop) cover(ctx context.Context, lots []lot, budget Budget) fleet {
	budget = slices.Clone(budget)
	lots = slices.Clone(lots)
	var bought, best fleet
	bestCost := math.Inf(1)
	for len(lots) > 0 && bought.cost() < bestCost && ctx.Err() == nil {
		next, last := s.nextToBuy(lots, s.bestBuys(budget), bought)
		if last != nil && bought.cost()+last.Price < bestCost {
			best = append(slices.Clone(bought), last)
			bestCost = best.cost()
		}
		if next.machine == nil {
			break
		}
		for again := true; again; again = next.canRepeat(lots, budget) {
			bought = append(bought, next.machine)
			budget.Take(next.machine.Uses)
			for i := range lots {
				lots[i].pods -= next.pods[i]
			}
		}
		lots = slices.DeleteFunc(lots, lot.isEmpty)
	}
	if best == nil {
		return bought
	}
	return best
}

// coverEachZone covers the lots of one zone after another, so that each can end with one machine for all its rest.
func (s *shop) coverEachZone(ctx context.Context, lots []lot, budget Budget) fleet {
	var bought fleet
	for _, zone := range s.Zones {
		inZone := slices.DeleteFunc(slices.Clone(lots), func(l lot) bool { return l.zone != zone })
		bought = append(bought, s.cover(ctx, inZone, budget.after(bought))...)
	}
	return bought
}

// deal is a machine with the pods that it would take.
type deal struct {
	filling
	machine *Machine
	// yield is the worth of the pods over the price.
	yield float64
}

// canRepeat saves a search while the lots are far from empty.
func (d deal) canRepeat(lots []lot, budget Budget) bool {
	const machinesLeft = 3
	for i, l := range lots {
		if l.pods < machinesLeft*d.pods[i] {
			return false
		}
	}
	return budget.Allows(d.machine.Uses)
}

// nextToBuy gives the best deal, and the cheapest machine that takes all of the lots, or nil.
func (s *shop) nextToBuy(lots []lot, machines []*Machine, bought fleet) (next deal, last *Machine) {
	inZone := zoneCounts{}
	for _, m := range bought {
		inZone[m.Zone]++
	}
	for _, m := range machines {
		d := deal{filling: s.fill(&m.Node, lots), machine: m}
		for i, l := range lots {
			d.yield += float64(d.pods[i]) * s.worth[l.group] / priceOf(m)
		}
		if d.yield == 0 {
			continue
		}
		evensOutZones := d.yield == next.yield && inZone[m.Zone] < inZone[next.machine.Zone]
		if d.yield > next.yield || evensOutZones {
			next = d
		}
		if last == nil && d.takesAll(lots) {
			last = m
		}
	}
	return next, last
}
