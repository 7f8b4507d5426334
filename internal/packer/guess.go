package packer

import (
	"cmp"
	"slices"
)

// guess is one idea of which pods kube-scheduler puts together on a node.
type guess struct {
	mixes []mix
	// exact is set where a node takes its mix in just its proportions, and no other pod fills the room that this leaves.
	exact bool
	// roomy is set where only nodes count that hold several of the largest pods. A smaller node is full only if it gets more
	// than its share of the small pods, and there may not be enough of those for many such nodes.
	roomy bool
}

// mix tells for each group whether it is on a node.
type mix []bool

// guesses go from no sorting at all, which needs nodes of the pods' own shape, to so much that unlike nodes can be mixed.
func (p *Problem) guesses(lots []lot) []guess {
	all := slices.Repeat(mix{true}, len(p.Groups))
	lean, rich := p.halvesByMemory(lots)
	return []guess{
		{mixes: []mix{all}, exact: true},
		{mixes: []mix{all}, roomy: true},
		{mixes: []mix{all, lean, rich}, roomy: true},
	}
}

// halvesByMemory parts the pods into those with less memory for their CPU, and those with more.
func (p *Problem) halvesByMemory(lots []lot) (lean, rich mix) {
	leanestFirst := slices.SortedStableFunc(slices.Values(lots), func(a, b lot) int {
		x := p.Groups[a.group].Needs
		y := p.Groups[b.group].Needs
		return cmp.Compare(x[MemoryGiB]*y[CPUs], y[MemoryGiB]*x[CPUs])
	})
	lean = make(mix, len(p.Groups))
	rich = make(mix, len(p.Groups))
	cpusToGo := p.total(lots)[CPUs] / 2
	for _, l := range leanestFirst {
		lean[l.group] = lean[l.group] || cpusToGo > 0
		cpusToGo -= p.Groups[l.group].Needs[CPUs] * float64(l.pods)
		rich[l.group] = rich[l.group] || cpusToGo < 0
	}
	return lean, rich
}

func (m mix) of(lots []lot) []lot {
	return slices.DeleteFunc(slices.Clone(lots), func(l lot) bool { return !m[l.group] })
}

// usedOn is what some lots use of one node.
func (g guess) usedOn(p *Problem, node *Node, lots []lot) Amounts {
	used := p.fill(node, lots).used
	total := p.total(lots)
	if !g.exact || total[CPUs] == 0 || total[MemoryGiB] == 0 {
		return used
	}
	cpuShare, memoryShare := used.SharesOf(total)
	return total.Times(min(cpuShare, memoryShare, 1/total.largestShareOf(node.Room)))
}

// largestPodsInRoomyNode is how many of the largest pods a node must hold to be roomy.
const largestPodsInRoomyNode = 3

// leastRoom is what a node must have to count.
func (g guess) leastRoom(p *Problem, lots []lot) Amounts {
	var largest Amounts
	if !g.roomy {
		return largest
	}
	for _, l := range lots {
		for _, resource := range []int{CPUs, MemoryGiB} {
			largest[resource] = max(largest[resource], p.Groups[l.group].Needs[resource])
		}
	}
	return largest.Times(largestPodsInRoomyNode)
}
