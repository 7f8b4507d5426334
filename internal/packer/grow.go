package packer

import (
	"context"
	"math"
	"slices"
)

// aim is what share of a batch a fleet may leave, in one model of how its pods land.
type aim struct {
	land      func(batch, []Node) landing
	mayBeLeft float64
}

// grow adds machines to a fleet until few enough pods are left, or more machines do not help.
func (s *shop) grow(ctx context.Context, b batch, f fleet, budget Budget, goal aim) outcome {
	landed := goal.land(b, f.nodes())
	// A group that spreads may need a new machine in every zone before one more of its pods lands.
	patience := len(s.Zones) + 2
	triesInVain := 0
	fewestLeft := len(landed.left.pods)
	for triesInVain < patience {
		shareLeft := s.shareOf(landed.left, b)
		if shareLeft <= goal.mayBeLeft {
			break
		}
		forAll := s.cover(ctx, landed.left.lots(), budget.after(f))
		if len(forAll) == 0 {
			break
		}
		mustLand := 1 - goal.mayBeLeft/shareLeft
		needed := int(math.Ceil(float64(len(forAll)) * mustLand))
		f = slices.Concat(f, forAll[:needed])
		landed = goal.land(b, f.nodes())
		triesInVain++
		if len(landed.left.pods) < fewestLeft {
			fewestLeft = len(landed.left.pods)
			triesInVain = 0
		}
	}
	return withoutEmptyNodes(f, landed)
}

// shareOf is how much of a batch some of its pods are, by number or by worth, whichever is more. Where the model leaves a few
// large pods, kube-scheduler may place those, and leave many small ones: it fills each node as it comes, and so leaves the end
// of the queue.
func (s *shop) shareOf(part, whole batch) float64 {
	if len(part.pods) == 0 {
		return 0
	}
	worth := s.worthOf(part.pods)
	byWorth := worth / max(s.worthOf(whole.pods), leastPrice)
	pods := max(len(part.pods), s.countFromEnd(worth, whole))
	return max(byWorth, float64(pods)/float64(len(whole.pods)))
}

// countFromEnd is how many of a batch's last pods it takes to make up some worth.
func (s *shop) countFromEnd(worth float64, b batch) int {
	const roundingError = 1e-9
	pods := 0
	for _, pod := range slices.Backward(b.pods) {
		if worth <= roundingError {
			break
		}
		worth -= s.worth[s.Queue[pod]]
		pods++
	}
	return pods
}

func withoutEmptyNodes(f fleet, landed landing) outcome {
	o := outcome{unserved: landed.left}
	for i, pods := range landed.on {
		if len(pods) > 0 {
			o.now = append(o.now, f[i])
			o.podsOn = append(o.podsOn, pods)
		}
	}
	return o
}
