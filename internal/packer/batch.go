package packer

import (
	"maps"
	"math"
)

// batch is the pods of a problem that are still without a node. It is not changed once it is made.
type batch struct {
	*Problem
	// pods holds places in the queue, in its order.
	pods []int
	// inZones has, for each group that spreads, its count in each zone so far.
	inZones []zoneCounts
}

type zoneCounts map[string]int

func (c zoneCounts) least() int {
	least := math.MaxInt
	for _, count := range c {
		least = min(least, count)
	}
	return least
}

func newBatch(p *Problem) batch {
	b := batch{Problem: p, pods: make([]int, len(p.Queue)), inZones: make([]zoneCounts, len(p.Groups))}
	for pod := range p.Queue {
		b.pods[pod] = pod
	}
	for g, group := range p.Groups {
		if group.Spread != nil {
			b.inZones[g] = group.Spread.Lead
		}
	}
	return b
}

// with gives a batch of other pods, whose counts in the zones start as this one's.
func (b batch) with(pods []int) batch {
	other := batch{Problem: b.Problem, pods: pods, inZones: make([]zoneCounts, len(b.inZones))}
	for g, counts := range b.inZones {
		other.inZones[g] = maps.Clone(counts)
	}
	return other
}

// counts has the number of pods of each group.
func (b batch) counts() []int {
	counts := make([]int, len(b.Groups))
	for _, pod := range b.pods {
		counts[b.Queue[pod]]++
	}
	return counts
}

// partBy keeps the order of the items in both parts.
func partBy[T any](items []T, matches func(T) bool) (matching, others []T) {
	for _, item := range items {
		if matches(item) {
			matching = append(matching, item)
		} else {
			others = append(others, item)
		}
	}
	return matching, others
}

func (b batch) isDeferred(pod int) bool { return b.Deferred != nil && b.Deferred[pod] }
