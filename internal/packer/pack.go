package packer

import (
	"context"
	"slices"
)

const (
	// ModestVCPUs is the largest node that is bought without a good reason, for a node that fails takes its pods along.
	ModestVCPUs = 64
	// worthLargerNodes is the share of the modest fleet's cost that one with larger nodes must stay below.
	worthLargerNodes = 1 / 1.02
)

// Pack says what to buy. It fails only if its context ends.
func Pack(ctx context.Context, p *Problem, wave Wave) (Result, error) {
	landed, deferred := newBatch(p).landOnWhatIsThere()
	budget := p.Budget
	if len(budget) > 0 && len(landed.left.pods) > 0 {
		// The deferred pods came first, so what their last wave will need is not spent on others.
		_, budget = deferred.pack(ctx, budget, LastWave)
	}
	r, _ := landed.left.pack(ctx, budget, wave)
	r.OnNodes = landed.on
	return r, ctx.Err()
}

// pack buys from one tier after another. It gives what that and the expected last wave leave of a budget.
func (b batch) pack(ctx context.Context, budget Budget, wave Wave) (r Result, left Budget) {
	waiting := b
	begun := 0
	for i, machines := range b.Tiers {
		later := slices.Concat(b.Tiers[i+1:]...)
		held, others := waiting.partFor(machines, later)
		if len(held.pods) == 0 {
			continue
		}
		t := tier{batch: held, machines: machines, left: budget, wave: wave}
		t, best := t.sparePlaces(ctx, t.choose(ctx))
		if b.Variety != nil {
			keptBack := len(others.joinedBy(best.unserved.with(nil)).neededOf(later, later))
			best = t.narrow(ctx, best, max(b.Variety.MostNew-begun-keptBack, 0))
			begun += len(best.newMachines())
		}
		r.add(best, t.placePrice)
		budget = budget.after(best.all())
		waiting = others.joinedBy(best.unserved)
	}
	r.Unserved = waiting.pods
	return r, budget
}

func (r *Result) add(o outcome, placePrice float64) {
	for i, m := range o.now {
		r.Purchases = append(r.Purchases, Purchase{Machine: m.asListed(), Pods: o.podsOn[i]})
	}
	for _, m := range o.all() {
		r.Cost += m.asListed().Price
		r.Nodes++
	}
	r.PlacePrice = max(r.PlacePrice, placePrice)
}

// tier is the machines of one NodePool, with the pods and the budget that the NodePools before it have left.
type tier struct {
	batch
	machines []*Machine
	left     Budget
	wave     Wave
	// placePrice is part of the price of each machine.
	placePrice float64
}

// choose takes the best fleet of modest nodes, unless one with larger nodes is much better.
func (t tier) choose(ctx context.Context) outcome {
	search := func(machines []*Machine) outcome {
		return newShop(t.Problem, machines).search(ctx, t.batch, t.left, t.wave)
	}
	modest := modestOf(t.machines, t.batch)
	best := search(modest)
	if len(modest) == len(t.machines) {
		return best
	}
	if larger := search(t.machines); larger.beats(best, worthLargerNodes) {
		return larger
	}
	return best
}

// modestOf keeps the modest machines, and for each group that none of them holds, the smallest that do.
func modestOf(machines []*Machine, b batch) []*Machine {
	leastVCPUs := make([]int, len(b.Groups))
	for _, m := range machines {
		for group, holds := range m.Holds {
			if holds && (leastVCPUs[group] == 0 || m.VCPUs < leastVCPUs[group]) {
				leastVCPUs[group] = m.VCPUs
			}
		}
	}
	counts := b.counts()
	isNeeded := func(m *Machine) bool {
		for group, holds := range m.Holds {
			if holds && counts[group] > 0 && m.VCPUs == leastVCPUs[group] {
				return true
			}
		}
		return false
	}
	return slices.DeleteFunc(
		slices.Clone(machines),
		func(m *Machine) bool { return m.VCPUs > ModestVCPUs && !isNeeded(m) },
	)
}
