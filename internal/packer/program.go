package packer

import (
	"cmp"
	"context"
	"slices"

	"github.com/nodefit/nodefit/internal/linear"
)

// option is a machine with the mix that it is expected to get.
type option struct {
	machine *Machine
	shape   int
	mix     int
}

// portion is how many of an option the program buys, in fractions.
type portion struct {
	option
	nodes float64
}

// program finds the cheapest machines, in fractions, that meet all demands within the budget:
//
//	minimise  the sum over options of nodes × price, plus a penalty for each share of a demand that is unmet,
//	so that   for each demand, the sum of nodes × the share that one such node meets is at least 1,
//	and       for each item of the budget, the sum of nodes × the share that one such node uses is at most 1.
//
// There are thousands of options and of rows, and few of either matter. So it solves a small program, and adds the rows
// that the answer breaks and the options that would lower its cost, until there are none.
type program struct {
	budget     Budget
	allDemands []*demand
	allOptions []option
	// penalty is the cost of leaving a whole demand unmet.
	penalty float64

	// The small program has a row for each of these demands, and then one for each of these items of the budget.
	demands []*demand
	items   []int
	options []option
	// basis is where the next solve starts, or nil for one that starts with nothing bought.
	basis []int
}

const (
	maxRounds = 200
	// optionsPerRound is how many options a round adds.
	optionsPerRound = 12
	// slack is the share by which a row may be broken, or an option better, without another round.
	slack = 1e-3
	// penaltyFactor makes an unmet demand dearer than the dearest way of meeting it that is likely.
	penaltyFactor = 100
)

// relax solves the program. It gives the last answer that it had if the solver fails, or time runs out.
func (s *shop) relax(ctx context.Context, lots []lot, g guess, budget Budget) []portion {
	p := &program{budget: budget, allDemands: s.demandsOf(lots, g), allOptions: s.options(lots, g, budget)}
	for _, l := range lots {
		p.penalty += penaltyFactor * s.worth[l.group] * float64(l.pods)
	}
	var portions []portion
	if !p.addBrokenRows(nil) {
		return nil
	}
	for range maxRounds {
		optimum, solved := linear.Minimize(p.columns(), p.rows(), p.start())
		if !solved || ctx.Err() != nil {
			break
		}
		portions = p.portionsOf(optimum)
		p.basis = optimum.Basis
		if !p.addBetterOptions(optimum.Duals) && !p.addBrokenRows(portions) {
			break
		}
	}
	return portions
}

func (s *shop) options(lots []lot, g guess, budget Budget) []option {
	leastRoom := g.leastRoom(s.Problem, lots)
	var options []option
	for i, shape := range s.shapes {
		for _, m := range shape.machines {
			if !budget.Allows(m.Uses) || !leastRoom.FitsIn(m.Room) {
				continue
			}
			for mix := range g.mixes {
				options = append(options, option{machine: m, shape: i, mix: mix})
			}
		}
	}
	return options
}

func (p *program) rows() int { return len(p.demands) + len(p.items) }

// columns has one for each row, which leaves its demand unmet or its item unused. Then it has one for each demand, which
// exceeds it, and then the options.
func (p *program) columns() []linear.Column {
	var columns []linear.Column
	for row := range p.demands {
		columns = append(columns, linear.UnitColumn(row, p.penalty))
	}
	for i := range p.items {
		columns = append(columns, linear.UnitColumn(len(p.demands)+i, 0))
	}
	for row := range p.demands {
		columns = append(columns, linear.Column{Entries: map[int]float64{row: -1}})
	}
	for _, o := range p.options {
		c := linear.Column{Cost: priceOf(o.machine), Entries: map[int]float64{}}
		p.eachEntry(o, func(row int, value float64) { c.Entries[row] = value })
		columns = append(columns, c)
	}
	return columns
}

func (p *program) eachEntry(o option, visit func(row int, value float64)) {
	for row, d := range p.demands {
		visit(row, d.shareMetBy(o))
	}
	for _, use := range o.machine.Uses {
		if i := slices.Index(p.items, use.Item); i >= 0 {
			visit(len(p.demands)+i, use.Amount/p.budget[use.Item])
		}
	}
}

func (p *program) start() []int {
	if p.basis != nil {
		return p.basis
	}
	nothingBought := make([]int, p.rows())
	for row := range nothingBought {
		nothingBought[row] = row
	}
	return nothingBought
}

func (p *program) portionsOf(optimum linear.Solution) []portion {
	var portions []portion
	ofOptions := optimum.Weights[len(optimum.Weights)-len(p.options):]
	for i, nodes := range ofOptions {
		if nodes > 0 {
			portions = append(portions, portion{option: p.options[i], nodes: nodes})
		}
	}
	return portions
}

// addBetterOptions adds those that are worth most for their price at the duals, if they are worth more than it.
func (p *program) addBetterOptions(duals []float64) (addedAny bool) {
	type gain struct {
		option
		yield float64
	}
	var gains []gain
	for _, o := range p.allOptions {
		worth := 0.0
		p.eachEntry(o, func(row int, value float64) { worth += duals[row] * value })
		if yield := worth / priceOf(o.machine); yield > 1+slack && !slices.Contains(p.options, o) {
			gains = append(gains, gain{option: o, yield: yield})
		}
	}
	slices.SortStableFunc(gains, func(a, b gain) int { return cmp.Compare(b.yield, a.yield) })
	for _, g := range gains[:min(len(gains), optionsPerRound)] {
		p.options = append(p.options, g.option)
	}
	return len(gains) > 0
}

// addBrokenRows adds the items that some portions overdraw, and some of the demands that they do not meet.
func (p *program) addBrokenRows(portions []portion) (addedAny bool) {
	before := p.rows()
	p.demands = append(p.demands, p.unmetDemands(portions)...)
	used := make([]float64, len(p.budget))
	for _, bought := range portions {
		for _, use := range bought.machine.Uses {
			used[use.Item] += use.Amount * bought.nodes
		}
	}
	for item, amount := range used {
		if amount > 0 && amount > p.budget[item] && !slices.Contains(p.items, item) {
			p.items = append(p.items, item)
		}
	}
	p.basis = nil
	return p.rows() > before
}

// unmetDemands gives the first few. The demands of all pods and of the zones are listed first, and often settle the others.
func (p *program) unmetDemands(portions []portion) []*demand {
	const demandsPerRound = 6
	var unmet []*demand
	for _, d := range p.allDemands {
		met := 0.0
		for _, bought := range portions {
			met += d.shareMetBy(bought.option) * bought.nodes
		}
		if met < 1-slack && len(unmet) < demandsPerRound && !slices.Contains(p.demands, d) {
			unmet = append(unmet, d)
		}
	}
	return unmet
}
