package packer

import "slices"

// Budget is what is left of each thing that nodes use up.
type Budget []float64

// Use is what a machine takes of one item of a budget.
type Use struct {
	Item   int
	Amount float64
}

// Allows reports whether there is enough left of each item.
func (b Budget) Allows(uses []Use) bool {
	for _, use := range uses {
		if use.Amount > b[use.Item] {
			return false
		}
	}
	return true
}

// Take uses up some of the budget.
func (b Budget) Take(uses []Use) {
	for _, use := range uses {
		b[use.Item] -= use.Amount
	}
}

// after is what a fleet leaves of the budget.
func (b Budget) after(f fleet) Budget {
	left := slices.Clone(b)
	for _, m := range f {
		left.Take(m.Uses)
	}
	return left
}

// fleet is machines to buy, each as often as it is wanted.
type fleet []*Machine

func (f fleet) cost() float64 {
	total := 0.0
	for _, m := range f {
		total += m.Price
	}
	return total
}

func (f fleet) vCPUs() int {
	total := 0
	for _, m := range f {
		total += m.VCPUs
	}
	return total
}

func (f fleet) nodes() []Node {
	nodes := make([]Node, len(f))
	for i, m := range f {
		nodes[i] = m.Node
	}
	return nodes
}
