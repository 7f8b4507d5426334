package packer

import (
	"cmp"
	"context"
	"slices"
)

// outcome is a fleet to buy now, and what follows from it.
type outcome struct {
	now fleet
	// podsOn has the pods that land on each of those machines.
	podsOn [][]int
	// later is what the last wave is expected to buy.
	later fleet
	// unserved has the pods that land on neither.
	unserved batch
}

func (o outcome) all() fleet { return slices.Concat(o.now, o.later) }

func (o outcome) cost() float64 { return o.now.cost() + o.later.cost() }

// beats reports whether an outcome holds more pods than another, or as many for less than a share of its cost.
func (o outcome) beats(other outcome, share float64) bool {
	if len(o.unserved.pods) != len(other.unserved.pods) {
		return len(o.unserved.pods) < len(other.unserved.pods)
	}
	return o.cost() < other.cost()*share
}

const (
	// leftToLastWave is the largest share of a batch that a first wave may leave.
	leftToLastWave = 0.1
	// fewNodes is how many are bought in one wave whatever it costs.
	fewNodes = 2
	// worthWaiting is the share of one wave's cost that two must stay below.
	worthWaiting = 0.99
)

// search tries each way of starting a fleet, and gives the best.
func (s *shop) search(ctx context.Context, b batch, budget Budget, wave Wave) outcome {
	var outcomes []outcome
	for _, start := range s.starts(ctx, b, budget) {
		outcomes = append(outcomes, s.try(ctx, b, start, budget, wave))
	}
	best := s.improveBest(ctx, b, outcomes, budget, wave)
	if wave == LastWave {
		return s.withSpareRoom(ctx, b, best, budget)
	}
	return best
}

// bestFirst sorts outcomes, and keeps only the first of equals.
func bestFirst(outcomes []outcome) []outcome {
	compare := func(a, b outcome) int {
		return cmp.Or(cmp.Compare(len(a.unserved.pods), len(b.unserved.pods)), cmp.Compare(a.cost(), b.cost()))
	}
	sorted := slices.SortedStableFunc(slices.Values(outcomes), compare)
	return slices.CompactFunc(sorted, func(a, b outcome) bool { return compare(a, b) == 0 })
}

// try completes a fleet, in two waves where that is allowed and saves something.
func (s *shop) try(ctx context.Context, b batch, start fleet, budget Budget, wave Wave) outcome {
	inTwo := s.inTwoWaves(ctx, b, start, budget)
	all := inTwo.all()
	if wave == LastWave {
		return s.inLastWave(ctx, b, all, budget)
	}
	if len(inTwo.later) == 0 {
		return inTwo
	}
	inOne := s.grow(ctx, b, all, budget, aim{land: batch.land})
	mayWait := len(all) > fewNodes && len(inTwo.unserved.pods) == 0
	if mayWait && inTwo.beats(inOne, worthWaiting) {
		return inTwo
	}
	return inOne
}

// startingShares are the parts of the program's fleet that are tried. A smaller first wave is filled more tightly, and leaves
// more to the last, which knows the shape of its pods.
var startingShares = []float64{1, 0.9}

// starts proposes fleets: the program's, for each guess at how pods mix, and those that are bought a machine at a time.
func (s *shop) starts(ctx context.Context, b batch, budget Budget) []fleet {
	lots := s.shareOutZones(b.lots())
	var starts []fleet
	for _, g := range s.guesses(lots) {
		portions := s.relax(ctx, lots, g, budget)
		for _, share := range startingShares {
			starts = append(starts, s.roundDown(portions, share, budget))
		}
	}
	if len(s.Zones) > 1 {
		starts = append(starts, s.coverEachZone(ctx, lots, budget))
	}
	return append(starts, s.cover(ctx, b.lots(), budget))
}

// inTwoWaves grows a fleet until it holds nearly all pods, and works out what the others will cost.
func (s *shop) inTwoWaves(ctx context.Context, b batch, start fleet, budget Budget) outcome {
	first := s.grow(ctx, b, start, budget, aim{land: batch.land, mayBeLeft: leftToLastWave})
	leftOver := first.unserved
	budget = budget.after(first.now)
	last := s.inLastWave(ctx, leftOver, s.cover(ctx, leftOver.lots(), budget), budget)
	return outcome{now: first.now, podsOn: first.podsOn, later: last.now, unserved: last.unserved}
}

// inLastWave grows a fleet until it holds all pods, in whichever order its nodes come if the budget allows that.
func (s *shop) inLastWave(ctx context.Context, b batch, start fleet, budget Budget) outcome {
	if sure := s.grow(ctx, b, start, budget, aim{land: batch.landAtWorst}); len(sure.unserved.pods) == 0 {
		return sure
	}
	return s.grow(ctx, b, start, budget, aim{land: batch.land})
}
