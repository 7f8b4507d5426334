package packer

import (
	"context"
	"math"
	"slices"
)

// scarcities say what a place for a node is taken to cost, in nodes of the cheapest fleet, while up to some share of all
// places is spoken for. The dearer a place, the fewer and larger the nodes, and the more places are left for later batches.
var scarcities = []struct{ price, upTo float64 }{
	{price: 0, upTo: 0.25},
	{price: 0.25, upTo: 0.4},
	{price: 1, upTo: 0.6},
	{price: 8, upTo: math.Inf(1)},
}

// sparePlaces chooses again at a higher price for places, for as long as the fleet would leave too few of them.
func (t tier) sparePlaces(ctx context.Context, cheapest outcome) (tier, outcome) {
	if len(cheapest.all()) == 0 {
		return t, cheapest
	}
	nodePrice := max(cheapest.cost()/float64(len(cheapest.all())), leastPrice)
	priced := t
	best := cheapest
	for i := 0; t.shareOfPlaces(best.all()) > scarcities[i].upTo; i++ {
		dearer := t.withPlacesAt(scarcities[i+1].price * nodePrice)
		o := dearer.choose(ctx)
		if before := best.at(dearer); !o.beats(before, 1) {
			o = before
		}
		priced = dearer
		best = o
	}
	return priced, best
}

// shareOfPlaces is the part of the scarcest places that is taken once a fleet is bought, and the pods to come have nodes too.
func (t tier) shareOfPlaces(f fleet) float64 {
	nodes := float64(len(f)) + t.nodesToCome(f)
	highest := 0.0
	for _, use := range f[0].Uses {
		if taken, isPlaces := t.Places[use.Item]; isPlaces {
			all := float64(taken) + t.Budget[use.Item]/use.Amount
			left := t.left[use.Item]/use.Amount - nodes
			highest = max(highest, 1-left/all)
		}
	}
	return highest
}

// nodesToCome is the fewest that hold the pods to come, of the modest machines or those of a fleet.
func (t tier) nodesToCome(f fleet) float64 {
	coming := Amounts{CPUs: t.Coming[CPUs], MemoryGiB: t.Coming[MemoryGiB], Pods: t.Coming[Pods]}
	fewest := math.Inf(1)
	for _, m := range slices.Concat(modestOf(t.machines, t.batch), f) {
		fewest = min(fewest, coming.largestShareOf(m.Room))
	}
	return fewest
}

// withPlacesAt has copies of the machines, whose prices include that of a place.
func (t tier) withPlacesAt(price float64) tier {
	t.placePrice = price
	t.machines = slices.Clone(t.machines)
	for i, m := range t.machines {
		dearer := *m
		dearer.Price += price
		dearer.listed = m
		t.machines[i] = &dearer
	}
	return t
}

// asListed is the problem's own machine, whose price is without that of a place.
func (m *Machine) asListed() *Machine {
	if m.listed != nil {
		return m.listed
	}
	return m
}

// at gives the same outcome at the prices of another tier of the same machines.
func (o outcome) at(t tier) outcome {
	repriced := func(f fleet) fleet {
		f = slices.Clone(f)
		for i, m := range f {
			isSame := func(other *Machine) bool { return other.asListed() == m.asListed() }
			f[i] = t.machines[slices.IndexFunc(t.machines, isSame)]
		}
		return f
	}
	o.now = repriced(o.now)
	o.later = repriced(o.later)
	return o
}
