package packer

import (
	"cmp"
	"slices"
)

// filling is the pods on one node.
type filling struct {
	// pods has the number from each lot.
	pods []int
	used Amounts
}

// fill puts pods on one empty node in the proportions of the lots, as kube-scheduler tends to, until no more fit.
func (p *Problem) fill(node *Node, lots []lot) filling {
	f := filling{pods: make([]int, len(lots))}
	var open []int
	var all Amounts
	for i, l := range lots {
		if l.pods > 0 && node.holds(l) {
			open = append(open, i)
			all = all.Plus(p.Groups[l.group].Needs.Times(float64(l.pods)))
		}
	}
	share := min(1/all.largestShareOf(node.Room), 1)
	for _, i := range open {
		group := &p.Groups[lots[i].group]
		f.pods[i] = min(int(share*float64(lots[i].pods)), group.limitOn(node))
		f.used = f.used.Plus(group.Needs.Times(float64(f.pods[i])))
	}
	taken := func(i int) float64 { return float64(f.pods[i]) / float64(lots[i].pods) }
	furthestBehindFirst := func(a, b int) int { return cmp.Or(cmp.Compare(taken(a), taken(b)), cmp.Compare(a, b)) }
	slices.SortFunc(open, furthestBehindFirst)
	for len(open) > 0 {
		i := open[0]
		open = open[1:]
		group := &p.Groups[lots[i].group]
		used := f.used.Plus(group.Needs)
		if f.pods[i] < min(lots[i].pods, group.limitOn(node)) && used.FitsIn(node.Room) {
			f.pods[i]++
			f.used = used
			place, _ := slices.BinarySearchFunc(open, i, furthestBehindFirst)
			open = slices.Insert(open, place, i)
		}
	}
	return f
}

// takesAll reports whether the filling leaves no pod of the lots.
func (f filling) takesAll(lots []lot) bool {
	for i, l := range lots {
		if f.pods[i] < l.pods {
			return false
		}
	}
	return true
}
