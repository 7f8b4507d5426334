package packer

import (
	"context"
	"math/rand/v2"
	"slices"
)

const (
	// shuffles is how many orders of pods and nodes a last wave is tried in.
	shuffles = 10
	// shuffleEffort bounds the shuffles times the pods times the nodes. In a large fleet the orders even out.
	shuffleEffort = 200_000
	// mostSpareRoom is the share of all nodes' vCPUs that may be bought for those orders.
	mostSpareRoom = 0.02
)

// withSpareRoom grows a last wave until it holds its pods in other orders too, if that takes little. A fleet that is full to
// the brim often holds them in the order of the queue alone, and kube-scheduler does not keep to that.
func (s *shop) withSpareRoom(ctx context.Context, b batch, o outcome, budget Budget) outcome {
	roomy := s.grow(ctx, b, o.now, budget, aim{land: batch.landShuffled})
	spare := roomy.now.vCPUs() - o.now.vCPUs()
	all := s.RunningVCPUs + o.now.vCPUs()
	if len(roomy.unserved.pods) > 0 || float64(spare) > mostSpareRoom*float64(all) {
		return o
	}
	return roomy
}

// landShuffled is the first landing that leaves pods, of landAtWorst and some in drawn orders. The draws are always the same.
func (b batch) landShuffled(nodes []Node) landing {
	landed := b.landAtWorst(nodes)
	random := rand.New(rand.NewPCG(0, 0))
	for range min(shuffles, shuffleEffort/max(len(b.pods)*len(nodes), 1)) {
		if len(landed.left.pods) > 0 {
			break
		}
		landed.left = b.with(shuffled(b.pods, random)).leftAfterArrivals(shuffled(nodes, random))
		slices.Sort(landed.left.pods)
	}
	return landed
}

func shuffled[T any](items []T, random *rand.Rand) []T {
	drawn := slices.Clone(items)
	random.Shuffle(len(drawn), func(i, j int) { drawn[i], drawn[j] = drawn[j], drawn[i] })
	return drawn
}
