package nodepool

import (
	"fmt"

	"github.com/nodefit/nodefit/internal/check/rule"
	"github.com/nodefit/nodefit/internal/finding"
)

// NoLimits warns of a pool that can take all the quota.
var NoLimits = &rule.Rule{
	Name:        "no-limits",
	Severity:    "warning",
	Description: "The pool has no limits, so one runaway workload can take all the quota that the subscription has in the region.",
	Remedy:      "Set `spec.limits.cpu`.",
	Pool:        onJudged(checkHasLimits),
}

func checkHasLimits(r review, found *rule.Findings) {
	if len(r.Value.Spec.Limits) > 0 || isStatic(r.Pool) || r.Implied {
		return
	}
	remedy := "Set limits.cpu to the most vCPUs that the pool should ever have."
	onDemand, spot := r.Verdict.Headroom()
	if room := TotalRoom(onDemand, spot); onDemand.Exact && spot.Exact && room > 0 {
		limited := r.proved(launchesSomething, way{r.setCPULimit(r.VCPUsInUse + room)})
		remedy = anyOf(
			limited,
			remedy,
		) + fmt.Sprintf(
			" Quota pays for %d more vCPUs; a lower limit leaves some for others.",
			room,
		)
	}
	message := "The pool has no limits, so it can take the quota that upgrades and other clusters need."
	found.Add(finding.Warning, r.At("spec"), message, remedy)
}
