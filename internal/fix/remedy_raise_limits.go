package fix

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodefit/nodefit/internal/check/nodepool"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/plan"
	"github.com/nodefit/nodefit/internal/quota"
	"github.com/nodefit/nodefit/internal/survey"
	"github.com/nodefit/nodefit/internal/vmsize"
)

const raiseLimitsName = "raise-limits"

var raiseLimits = &Kind{
	Name: raiseLimitsName,
	Description: "Given workloads whose pods stay Pending at a pool's limits, raises those as far as the pods need " +
		"and quota can pay for. It is proved with `plan`.",
	OnlyIfNamed: true,
	propose:     proposeHigherLimits,
}

// beyondAnyPool stands in for a limit while the plan finds out how much the pods need.
var beyondAnyPool = resource.MustParse("1Ei")

func proposeHigherLimits(f *fixer, a *attempt, p *survey.Pool) []Remedy {
	if isStatic(p) || !f.blocks(a, p, plan.AtLimits) {
		return nil
	}
	var remedies []Remedy
	for _, ceiling := range cpuCeilings(f, a, p) {
		if r, found := f.leastLimitsUpTo(a, p, ceiling); found {
			remedies = append(remedies, r)
		}
	}
	return remedies
}

// cpuCeilings lists the CPU limits that quota can pay for, the highest first. The second keeps NAP from the sizes that
// the regional total refuses.
func cpuCeilings(f *fixer, a *attempt, p *survey.Pool) []int {
	unlimited := f.try(a, withLimits(p, liftedLimits(p, fit.Unlimited))).Survey.Pool(p.Name()).Verdict
	room := nodepool.TotalRoom(unlimited.Headroom())
	ceilings := []int{min(p.VCPUsInUse+room, fit.Unlimited)}
	if regional, known := unlimited.Site.Quota[quota.Regional]; known && regional.Free() < ceilings[0] {
		ceilings = append(ceilings, regional.Free())
	}
	return ceilings
}

// leastLimitsUpTo finds low limits that place as many pods as a CPU limit at a ceiling does.
func (f *fixer) leastLimitsUpTo(a *attempt, p *survey.Pool, ceiling int) (r Remedy, found bool) {
	best := f.planOf(f.try(a, withLimits(p, liftedLimits(p, ceiling))))
	if best == nil {
		return Remedy{}, false
	}
	needed := f.leastCapacity(a, p, best)
	// Under a tight limit Karpenter may pack the pods less well, so there are looser ones to fall back on.
	for _, slack := range []float64{1, 1.25, 2} {
		r = withLimits(p, limitsToHold(p, needed, slack, ceiling))
		planned := f.planOf(f.try(a, r))
		if planned == nil || !r.hasEdits() {
			return Remedy{}, false
		}
		r.Caution = cautionOnLimits(planned, ceiling)
		if planned.PendingPods() <= best.PendingPods() {
			break
		}
	}
	return r, true
}

// mostHalvings bounds the search for a lower CPU limit, each step of which plans all the pods again.
const mostHalvings = 6

// leastCapacity looks for smaller nodes than a plan's that place as many pods. With room to spare under its CPU limit,
// Karpenter takes a large size where two smaller ones would do.
func (f *fixer) leastCapacity(a *attempt, p *survey.Pool, best *plan.Result) corev1.ResourceList {
	capacity := best.Capacity(p.Name())
	limit, limitsCPU := p.Value.Spec.Limits[corev1.ResourceCPU]
	if !limitsCPU {
		return capacity
	}
	tooFew := int(limit.Value())
	for range mostHalvings {
		middle := (tooFew + int(capacity.Cpu().Value())) / 2
		if middle <= tooFew {
			break
		}
		planned := f.planOf(f.try(a, withLimits(p, liftedLimits(p, middle))))
		if planned != nil && planned.PendingPods() <= best.PendingPods() {
			capacity = planned.Capacity(p.Name())
		} else {
			tooFew = middle
		}
	}
	return capacity
}

// liftedLimits leaves a pool no limit but one on its vCPUs.
func liftedLimits(p *survey.Pool, vCPUs int) corev1.ResourceList {
	limits := corev1.ResourceList{}
	for name := range p.Value.Spec.Limits {
		limits[name] = beyondAnyPool
	}
	limits[corev1.ResourceCPU] = *resource.NewQuantity(int64(vCPUs), resource.DecimalSI)
	return limits
}

// limitsToHold gives new values to those of a pool's limits that are too low for some nodes. Memory is in whole GiB.
func limitsToHold(p *survey.Pool, nodes corev1.ResourceList, slack float64, cpuCeiling int) corev1.ResourceList {
	limits := corev1.ResourceList{}
	for name, limit := range p.Value.Spec.Limits {
		capacity := nodes[name]
		amount := capacity.AsApproximateFloat64() * slack
		needed := resource.NewQuantity(int64(math.Ceil(amount)), resource.DecimalSI)
		switch name {
		case corev1.ResourceCPU:
			needed.Set(min(needed.Value(), int64(cpuCeiling)))
		case corev1.ResourceMemory, corev1.ResourceEphemeralStorage:
			gib := int64(math.Ceil(amount / float64(vmsize.GiB)))
			needed = resource.NewQuantity(gib*vmsize.GiB, resource.BinarySI)
		}
		if needed.Cmp(limit) > 0 {
			limits[name] = *needed
		}
	}
	return limits
}

func withLimits(p *survey.Pool, limits corev1.ResourceList) Remedy {
	var r Remedy
	var changes []string
	for _, name := range slices.Sorted(maps.Keys(limits)) {
		change := setLimit(p, name, limits[name])
		r.edits = append(r.edits, change)
		old := p.Node.Get("spec", "limits", string(name))
		changes = append(changes, fmt.Sprintf("limits.%s from %s to %s", name, old.Str(), change.value.Text))
	}
	r.Summary = "Raise " + finding.List(changes, len(changes)) + "."
	return r
}

func cautionOnLimits(planned *plan.Result, cpuCeiling int) string {
	var sentences []string
	if cost := planned.CostPerHour; cost != nil {
		sentences = append(sentences, fmt.Sprintf("The new nodes then cost %.4f %s an hour.", *cost, planned.Currency))
	}
	switch {
	case cpuCeiling == fit.Unlimited:
		sentences = append(sentences, "The pool's quota is not among the inputs, so it may not pay for them.")
	case planned.PendingPods() > 0:
		sentences = append(sentences, fmt.Sprintf("Quota allows a CPU limit of %d at most.", cpuCeiling))
	}
	return strings.Join(sentences, " ")
}
