package nodepool

import (
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/api/labels"
	"github.com/nodefit/nodefit/internal/check/rule"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/quota"
)

var quotaTraps = &rule.Rule{
	Name:     quotaTrapsName,
	Severity: "error for the regional total; warning for Spot",
	Description: "NAP checks family quota only, so it may pick a size that regional or Spot quota cannot pay for. " +
		"It learns nothing from the regional total, and can loop.",
	Remedy: "Raise the quota, or keep the pool to smaller sizes.",
	Pool:   onJudged(checkQuotaTraps),
}

func checkQuotaTraps(r review, found *rule.Findings) {
	checkRegionalTraps(r, found)
	checkSpotTraps(r, found)
}

// quotaTrapSizes lists those that the provider may pick, and that one of the quota gate's constraints refuses.
func quotaTrapSizes(verdict *fit.Verdict, constraint string) []*fit.Size {
	return verdict.Sizes(verdict.Traps(verdict.ConstraintsOf(fit.GateQuota, constraint)))
}

func hasNoQuotaTraps(constraint string) goal {
	return func(after review) bool { return len(quotaTrapSizes(after.Verdict, constraint)) == 0 }
}

func checkRegionalTraps(r review, found *rule.Findings) {
	traps := quotaTrapSizes(r.Verdict, fit.QuotaRegional)
	if len(traps) == 0 {
		return
	}
	ledger := r.Verdict.Site.Quota
	regional := ledger[quota.Regional]
	message := fmt.Sprintf("NAP may pick %s, but %s, which leaves %d. NAP never learns from that refusal, so it can loop.",
		rule.SomeSizes(traps), regional, regional.Free())
	ways := r.proved(
		hasNoQuotaTraps(fit.QuotaRegional),
		r.keepWithinRegionalTotal(),
		raiseQuota(ledger, quota.Regional, slices.MaxFunc(traps, byVCPUs).VCPUs),
	)
	found.Add(finding.Error, r.At("spec.limits"), message, anyOf(ways, askForQuota))
}

// keepWithinRegionalTotal rules out the sizes of which the regional total cannot pay for one node.
func (r review) keepWithinRegionalTotal() way {
	free := r.Verdict.Site.Quota[quota.Regional].Free()
	// A static pool can have no CPU limit, and a pool with nodes would count those against it.
	if isStatic(r.Pool) || r.VCPUsInUse > 0 {
		return r.keepToVCPUs(free)
	}
	return way{r.setCPULimit(free)}
}

func (r review) keepToVCPUs(most int) way {
	return way{r.addRequirement(labels.SKUCPU, corev1.NodeSelectorOpLt, strconv.Itoa(most+1))}
}

func checkSpotTraps(r review, found *rule.Findings) {
	traps := quotaTrapSizes(r.Verdict, fit.QuotaSpot)
	if len(traps) == 0 {
		return
	}
	ledger := r.Verdict.Site.Quota
	message := fmt.Sprintf("NAP may pick %s as Spot, but %s. After one refusal it uses no Spot for an hour.",
		rule.SomeSizes(traps), ledger[quota.Spot])
	onDemandOnly := way{
		r.addRequirement(karpv1.CapacityTypeLabelKey, corev1.NodeSelectorOpIn, karpv1.CapacityTypeOnDemand),
	}
	isGone := hasNoQuotaTraps(fit.QuotaSpot)
	ways := slices.Concat(
		r.firstProved(isGone, onDemandOnly, r.keepToVCPUs(ledger[quota.Spot].Free())),
		r.proved(isGone, raiseQuota(ledger, quota.Spot, slices.MaxFunc(traps, byVCPUs).VCPUs)),
	)
	found.Add(finding.Warning, r.At(requirementsPath), message, anyOf(ways, askForQuota))
}
