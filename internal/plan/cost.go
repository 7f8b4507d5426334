package plan

import (
	"math"

	corev1 "k8s.io/api/core/v1"
)

// HoursPerMonth is the month that Azure prices by.
const HoursPerMonth = 730

// The report gives prices and shares in millionths.
const million = 1e6

func rounded(amount float64) float64 { return math.Round(amount*million) / million }

// roundedDown keeps a price that floating point holds as slightly less than it is.
func roundedDown(amount float64) float64 {
	const noise = 1e-6
	return math.Floor(amount*million+noise) / million
}

func (r *Result) setCosts(s *simulation, offered typesByPool) {
	r.CostPerHour = s.side().CostPerHour
	if r.CostPerHour == nil {
		return
	}
	r.CostPerMonth = new(rounded(*r.CostPerHour * HoursPerMonth))

	// No packing saves a fixed node, so the bound takes its price as it is, and leaves its pods out.
	fixedCost := 0.0
	var otherPods []*corev1.Pod
	for _, n := range s.nodes {
		if n.fixed {
			fixedCost += n.Price
		} else {
			otherPods = append(otherPods, n.pods...)
		}
	}
	bound := fixedCost + s.lowerBound(otherPods, r.Survey.Site.Quota, offered)
	r.LowerBoundPerHour = new(roundedDown(bound))
}
