package nodepool

import (
	"fmt"
	"slices"

	"github.com/nodefit/nodefit/internal/check/rule"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/quota"
	"github.com/nodefit/nodefit/internal/survey"
)

var limitsExceedQuota = &rule.Rule{
	Name:        limitsExceedQuotaName,
	Severity:    "warning; error for a static pool",
	Description: "The pool's `limits.cpu`, or a static pool's `replicas`, is more than quota can pay for.",
	Remedy:      "Raise the quota, allow more families, or lower the limit.",
	Pool:        onJudged(checkLimitsAgainstQuota),
}

func checkLimitsAgainstQuota(r review, found *rule.Findings) {
	if hasUnpaidReplicas(r.Pool) {
		message := fmt.Sprintf("Quota pays for %s: %s.", staticShare(r.Pool), bindingQuotas(r.Verdict))
		found.Add(finding.Error, r.At("spec.replicas"), message, r.unpaidReplicasRemedy())
	}
	if !hasUnpaidLimit(r.Pool) {
		return
	}
	growth, _ := Growth(r.Pool)
	room := TotalRoom(r.Verdict.Headroom())
	message := fmt.Sprintf("limits.cpu lets the pool add %d vCPUs, but quota pays for %d: %s.",
		growth, room, bindingQuotas(r.Verdict))
	isPaid := func(after review) bool { return !hasUnpaidLimit(after.Pool) }
	ways := slices.Concat(
		r.firstProved(isPaid, r.waysToPayForPool(growth)...),
		r.firstProved(isPaid, r.waysToAddSeries()...),
		r.proved(isPaid, way{r.setCPULimit(r.VCPUsInUse + room)}),
	)
	found.Add(finding.Warning, r.At("spec.limits.cpu"), message, anyOf(ways, askForQuota))
}

func hasUnpaidReplicas(pool *survey.Pool) bool {
	return !launchesNothing(pool.Verdict) && staticPoolStoppedBy(pool, fit.GateQuota)
}

func hasUnpaidLimit(pool *survey.Pool) bool {
	growth, limited := Growth(pool)
	return limited && !launchesNothing(pool.Verdict) && growth > TotalRoom(pool.Verdict.Headroom())
}

func (r review) unpaidReplicasRemedy() string {
	verdict := r.Verdict
	wanted := *r.Value.Spec.Replicas
	if limit, limited := r.Value.Spec.Limits[fit.ResourceNodes]; limited {
		wanted = min(wanted, limit.Value())
	}
	offering := offeringToPayFor(verdict.Offerings(verdict.Usable))
	vCPUs := (len(r.Static) + r.Unpaid) * offering.Size.VCPUs
	isPaid := func(after review) bool { return after.Unpaid == 0 }
	ways := slices.Concat(
		r.firstProved(isPaid, r.waysToPayForPool(vCPUs)...),
		r.firstProved(isPaid, r.waysToAddSeries()...),
		r.proved(isPaid, way{r.setReplicas(wanted - int64(r.Unpaid))}),
	)
	return anyOf(ways, askForQuota)
}

// bindingQuotas lists the known quotas that bound a pool, with their numbers.
func bindingQuotas(verdict *fit.Verdict) string {
	const smallestNodeVCPUs = 2
	ledger := verdict.Site.Quota
	keys := verdict.Shapes.Families()
	onDemand, _ := verdict.Headroom()
	if len(keys) > 0 && ledger.Lacks(quota.Regional, onDemand.AtMost+smallestNodeVCPUs) {
		keys = []quota.Key{quota.Regional} // more family quota would buy no node
	}
	if len(verdict.Shapes[quota.Spot]) > 0 {
		keys = append(keys, quota.Spot)
	}
	var entries []string
	for _, key := range keys {
		if entry, known := ledger[key]; known {
			entries = append(entries, entry.String())
		}
	}
	return finding.List(entries, 3)
}
