package packer

import (
	"cmp"
	"context"
	"slices"
)

// givenBackShares are the parts of a fleet's cost that are given back, to be spent anew. At least one node is.
var givenBackShares = []float64{0, 0.05, 0.1, 0.2, 0.4}

const (
	// fleetsImproved is how many of the best fleets are improved. The second or third often ends up cheaper than the first.
	fleetsImproved = 3
	// improvements is how often a fleet is improved at most.
	improvements = 8
	// effort bounds all improvements times the pods times the nodes. A large fleet has least to gain, and takes longest.
	effort = 600_000
	// worthChanging keeps the search from chasing the accidents of one landing.
	worthChanging = 0.999
)

// improveBest improves the best few of some outcomes while the effort lasts, and gives the best of them. There must be one.
func (s *shop) improveBest(ctx context.Context, b batch, outcomes []outcome, budget Budget, wave Wave) outcome {
	best := bestFirst(outcomes)
	best = best[:min(len(best), fleetsImproved)]
	effortLeft := effort
	for i := range best {
		effortOfRound := max(len(b.pods)*len(best[i].all()), 1)
		for range min(improvements, effortLeft/effortOfRound) {
			effortLeft -= effortOfRound
			better := s.improve(ctx, b, best[i], budget, wave)
			if !better.beats(best[i], 1) {
				break
			}
			best[i] = better
		}
	}
	return bestFirst(best)[0]
}

// improve gives back the nodes that hold least for their price, or swaps them for cheaper ones, and completes the fleet anew.
func (s *shop) improve(ctx context.Context, b batch, best outcome, budget Budget, wave Wave) outcome {
	for _, start := range append(s.thinnedOut(best), s.rightSized(best, budget)) {
		if o := s.try(ctx, b, start, budget, wave); o.beats(best, worthChanging) {
			best = o
		}
	}
	return best
}

// thinnedOut lists fleets that lack ever more of an outcome's worst buys.
func (s *shop) thinnedOut(o outcome) []fleet {
	worstFirst := s.worstBuysFirst(o)
	var fleets []fleet
	givenBack := 0
	for _, share := range givenBackShares {
		if givenBack == len(worstFirst) {
			break
		}
		givenBack++
		for worstFirst[:givenBack].cost() < share*o.now.cost() {
			givenBack++
		}
		fleets = append(fleets, worstFirst[givenBack:])
	}
	return fleets
}

func (s *shop) worstBuysFirst(o outcome) fleet {
	deals := make([]deal, len(o.now))
	for i, m := range o.now {
		deals[i] = deal{machine: m, yield: s.worthOf(o.podsOn[i]) / priceOf(m)}
	}
	slices.SortStableFunc(deals, func(a, b deal) int { return cmp.Compare(a.yield, b.yield) })
	worstFirst := make(fleet, len(deals))
	for i, d := range deals {
		worstFirst[i] = d.machine
	}
	return worstFirst
}

// rightSized has, in place of each of an outcome's machines, the cheapest in its zone that holds the same pods.
func (s *shop) rightSized(o outcome, budget Budget) fleet {
	f := slices.Clone(o.now)
	for i, pods := range o.podsOn {
		left := budget.after(slices.Concat(f[:i], f[i+1:]))
		var used Amounts
		groups := make([]bool, len(s.Groups))
		for _, pod := range pods {
			used = used.Plus(s.Groups[s.Queue[pod]].Needs)
			groups[s.Queue[pod]] = true
		}
		for _, shape := range s.shapes {
			if shape.Zone != f[i].Zone || !used.FitsIn(shape.Room) || !isSubset(groups, shape.Holds) {
				continue
			}
			if m := shape.cheapestWithin(left); m != nil && m.Price < f[i].Price {
				f[i] = m
			}
		}
	}
	return f
}
