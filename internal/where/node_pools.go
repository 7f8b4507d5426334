package where

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/internal/allocator"
	"github.com/nodefit/nodefit/internal/check/nodepool"
	"github.com/nodefit/nodefit/internal/check/rule"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/survey"
)

// checkNodePools refuses the region if a NodePool could launch nothing there, however much quota it had.
func (t *trial) checkNodePools(surveyed *survey.Survey) {
	t.keep(rule.Apply(surveyed, nodepool.Caveats...)...)
	for _, pool := range surveyed.Pools {
		switch verdict := pool.Verdict; {
		case pool.Implied:
		case verdict == nil:
			t.cannotTell(fit.GateRequirements, pool.Title()+" or its node class is invalid or missing.")
		case len(verdict.Shapes) == 0:
			t.refuseEmptyPool(pool)
		default:
			t.checkUsablePool(pool)
		}
	}
}

func (t *trial) refuseEmptyPool(pool *survey.Pool) {
	verdict := pool.Verdict
	culprits := slices.Collect(verdict.Each(verdict.Culprits()))
	reason := pool.Title() + " cannot launch anything. " + nodepool.ExplainCulprits(verdict, culprits)
	for _, culprit := range culprits {
		t.refuse(culprit.Gate, reason)
	}
}

func (t *trial) checkUsablePool(pool *survey.Pool) {
	verdict := pool.Verdict
	t.choosesSizes = t.choosesSizes || len(verdict.Sizes(verdict.Usable)) > 1
	if short, unmet := verdict.MinValuesShortfall(); unmet {
		const format = "%s asks for %d values of %s, and the region has %d"
		t.refuse(fit.GateRequirements, fmt.Sprintf(format, pool.Title(), short.Need, fit.ShortKey(short.Key), short.Have))
	}
	if traps := verdict.Offerings(verdict.Trap); len(traps) > 0 {
		const format = "%s can get stuck, for %s may pick sizes that Azure would refuse: %s."
		t.note(format, pool.Title(), t.site.Provider.Title, verdict.First(traps[0]).Why(traps[0]))
	}
}

// fillNodePools counts each NodePool at its limits. Those with the fewest quotas to draw on choose first.
func (t *trial) fillNodePools(surveyed *survey.Survey) {
	pools := slices.DeleteFunc(surveyed.Judged(), func(pool *survey.Pool) bool { return len(pool.Verdict.Shapes) == 0 })
	slices.SortStableFunc(
		pools,
		func(a, b *survey.Pool) int { return cmp.Compare(len(a.Verdict.Shapes), len(b.Verdict.Shapes)) },
	)
	for _, pool := range pools {
		if !pool.Implied {
			t.fill(pool)
		}
	}
}

// filling is a NodePool on its way to its limits.
type filling struct {
	*trial
	pool      *survey.Pool
	allowance *fit.Allowance
	// nodesLeft is 1 for a pool that no limit bounds, until it has its node.
	nodesLeft int
}

// fill gives a pool the cheapest nodes that quota pays for. What is left of its limits then goes where the fewest quotas
// have to be raised: to families with room, for which only the regional total is short, or else to the cheapest.
func (t *trial) fill(pool *survey.Pool) {
	verdict := pool.Verdict
	f := filling{trial: t, pool: pool, allowance: verdict.Allowance(), nodesLeft: fit.Unlimited}
	choices := choicesOf(decidedIfAny(verdict, verdict.Offerings(verdict.Usable), 1))
	isUnbounded := func(c choice) bool { return f.allowance.Nodes(c.Size) == fit.Unlimited }
	if slices.ContainsFunc(choices, isUnbounded) {
		f.nodesLeft = 1
		t.note("%s has no limit on its vCPUs, so just one node is counted for it.", pool.Title())
	}
	_, limitsVCPUs := pool.Value.Spec.Limits[corev1.ResourceCPU]
	if limitsVCPUs && pool.Value.Spec.Replicas == nil {
		slices.SortStableFunc(choices, cheapestByVCPU)
	} else {
		slices.SortStableFunc(choices, func(a, b choice) int { return fit.Preference(a.Offering, b.Offering) })
	}

	known := slices.DeleteFunc(slices.Clone(choices), func(c choice) bool { return !t.knowsQuotaOf(c) })
	onDemand := slices.DeleteFunc(slices.Clone(known), func(c choice) bool { return c.Spot })
	f.take(known, func(c choice) int { return t.room.Room(c.need()) })
	f.take(onDemand, func(c choice) int {
		return t.room.Room(allocator.Need{allocator.OfQuota(c.Size.Family): c.Size.VCPUs})
	})
	granted := slices.DeleteFunc(
		slices.Clone(onDemand),
		func(c choice) bool { return t.site.Quota[c.Size.Family].Limit == 0 },
	)
	f.takeRest(slices.Concat(granted, onDemand, known, choices))
}

// cheapestByVCPU puts the larger of two sizes first, where they differ by no more than the rounding of their prices.
func cheapestByVCPU(a, b choice) int {
	perVCPU := func(c choice) float64 {
		price, known := c.Price()
		if !known {
			return unpriced
		}
		return math.Round(1e4 * price / float64(c.Size.VCPUs))
	}
	return cmp.Or(cmp.Compare(perVCPU(a), perVCPU(b)), cmp.Compare(b.Size.VCPUs, a.Size.VCPUs))
}

// take launches as many nodes of each choice in turn as the limits allow, and as there is room for.
func (f *filling) take(choices []choice, room func(choice) int) {
	for _, c := range choices {
		count := min(f.allowance.Nodes(c.Size), f.nodesLeft, room(c))
		if count == 0 {
			continue
		}
		f.allowance.Take(c.Size, count)
		f.nodesLeft -= count
		f.launch(f.pool.Name(), c, count)
		f.doubtPolicyOn(f.pool.Verdict, c.Offering)
	}
}

// takeRest fills the limits whatever quota there is, from the first family that has a size which they allow.
func (f *filling) takeRest(choices []choice) {
	first := slices.IndexFunc(choices, func(c choice) bool { return f.allowance.Nodes(c.Size) > 0 })
	if first < 0 {
		return
	}
	chosen := choices[first]
	isOther := func(c choice) bool { return c.Size.Family != chosen.Size.Family || c.Spot != chosen.Spot }
	f.take(slices.DeleteFunc(choices, isOther), func(choice) int { return fit.Unlimited })
}
