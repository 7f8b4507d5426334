package packer

import (
	"cmp"
	"context"
	"maps"
	"slices"
)

// worthVariety is how much more a fleet of fewer new machines may cost, as a share of the cheapest. It is also the share of
// the running nodes that such a fleet may leave idle, for later pods to take.
const worthVariety = 0.02

// narrow gives a fleet of as few new machines as costs nearly the same as the best, and never of more than the most.
func (t tier) narrow(ctx context.Context, best outcome, most int) outcome {
	wanted := best.newMachines()
	withinLimit := len(wanted) <= most
	var narrowed []outcome
	for _, added := range t.menus(wanted, most) {
		o := t.withOnly(added).choose(ctx)
		if t.isNearly(o, best) {
			return o
		}
		narrowed = append(narrowed, o)
	}
	if withinLimit {
		return best
	}
	return bestFirst(narrowed)[0]
}

// menus lists the sets of new machines to try in place of those that are wanted, from the fewest that hold every pod upwards.
func (t tier) menus(wanted []*Machine, most int) [][]*Machine {
	needed := t.neededOf(wanted, t.machines)
	inOrder := slices.Concat(needed, without(wanted, needed))
	longest := min(most, len(wanted)-1)
	var menus [][]*Machine
	for length := len(needed); length < longest; length += 1 + length/4 {
		menus = append(menus, inOrder[:length])
	}
	if len(needed) <= longest {
		menus = append(menus, inOrder[:longest])
	}
	if len(wanted) > most { // other machines may each hold more kinds of pod
		versatile := t.neededOf(slices.Concat(wanted, cheapestPerVCPU(t.machines)), t.machines)
		menus = append(menus, versatile[:min(len(versatile), most)])
	}
	return menus
}

// neededOf picks a few candidates that hold the lots that no machine in use holds. Of equals it takes the first.
func (b batch) neededOf(candidates, machines []*Machine) []*Machine {
	lots := b.lots()
	for _, m := range machines {
		if !m.IsNew {
			lots = slices.DeleteFunc(lots, m.holds)
		}
	}
	var needed []*Machine
	for next := holdingMost(candidates, lots); next != nil; next = holdingMost(candidates, lots) {
		needed = append(needed, next)
		lots = slices.DeleteFunc(lots, next.holds)
	}
	return needed
}

// holdingMost is nil if none of the machines holds any of the lots.
func holdingMost(machines []*Machine, lots []lot) *Machine {
	var best *Machine
	most := 0
	for _, m := range machines {
		held := 0
		for _, l := range lots {
			if m.holds(l) {
				held++
			}
		}
		if held > most {
			best = m
			most = held
		}
	}
	return best
}

func cheapestPerVCPU(machines []*Machine) []*Machine {
	return slices.SortedStableFunc(slices.Values(machines), func(a, b *Machine) int {
		return cmp.Compare(a.Price/float64(a.VCPUs), b.Price/float64(b.VCPUs))
	})
}

func without(machines, others []*Machine) []*Machine {
	return slices.DeleteFunc(slices.Clone(machines), func(m *Machine) bool { return slices.Contains(others, m) })
}

// withOnly keeps the machines that are in use, and some new ones.
func (t tier) withOnly(added []*Machine) tier {
	isLeftOut := func(m *Machine) bool { return m.IsNew && !slices.Contains(added, m) }
	t.machines = slices.DeleteFunc(slices.Clone(t.machines), isLeftOut)
	return t
}

// isNearly reports whether an outcome holds as many pods as the best, and costs little more.
func (t tier) isNearly(o, best outcome) bool {
	if len(o.unserved.pods) != len(best.unserved.pods) {
		return len(o.unserved.pods) < len(best.unserved.pods)
	}
	runningCost := float64(t.RunningVCPUs) * best.cost() / float64(best.all().vCPUs())
	forLaterPods := min(max(t.idleCost(o)-t.idleCost(best), 0), worthVariety*runningCost)
	return o.cost()-forLaterPods <= best.cost()*(1+worthVariety)
}

// idleCost is the part of an outcome's cost that pays for room of which the pods use no resource.
func (t tier) idleCost(o outcome) float64 {
	var room Amounts
	for _, m := range o.all() {
		room = room.Plus(m.Room)
	}
	return o.cost() * max(1-t.total(t.lots()).largestShareOf(room), 0)
}

// newMachines lists each once, that on which most is spent first.
func (o outcome) newMachines() []*Machine {
	all := o.all()
	spent := map[*Machine]float64{}
	for _, m := range all {
		if m.IsNew {
			spent[m] += priceOf(m)
		}
	}
	return slices.SortedFunc(maps.Keys(spent), func(a, b *Machine) int {
		return cmp.Or(cmp.Compare(spent[b], spent[a]), cmp.Compare(slices.Index(all, a), slices.Index(all, b)))
	})
}
