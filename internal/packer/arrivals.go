package packer

import (
	"cmp"
	"slices"
)

// landAtWorst is the landing that leaves most pods, of three: with all nodes there at once, or with each filled as it comes,
// the largest first or the smallest first.
func (b batch) landAtWorst(nodes []Node) landing {
	worst := b.land(nodes)
	smallestFirst := slices.SortedStableFunc(slices.Values(nodes), func(x, y Node) int {
		return cmp.Compare(bulkOf(x.Room), bulkOf(y.Room))
	})
	largestFirst := slices.Clone(smallestFirst)
	slices.Reverse(largestFirst)
	for _, arrivals := range [][]Node{smallestFirst, largestFirst} {
		if left := b.leftAfterArrivals(arrivals); len(left.pods) > len(worst.left.pods) {
			worst.left = left
		}
	}
	return worst
}

func (b batch) leftAfterArrivals(nodes []Node) batch {
	s := newScheduler(b, nodes)
	s.left.pods = b.pods
	for s.arrived = 1; s.arrived <= len(nodes); s.arrived++ {
		s.placeAll(s.left.pods)
	}
	return s.left
}
