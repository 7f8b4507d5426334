package evidence

import (
	"fmt"
	"time"

	"github.com/nodefit/nodefit/internal/check/rule"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/survey"
)

const (
	staleQuotaName = "stale-quota"
	maxQuotaAge    = 24 * time.Hour
)

// StaleQuota warns of a snapshot whose usage may have changed.
var StaleQuota = &rule.Rule{
	Name:        staleQuotaName,
	Severity:    "warning",
	Description: "The snapshot's quota figures are more than a day old.",
	Remedy:      "Take a new snapshot.",
	Inputs:      checkQuotaAge,
}

func checkQuotaAge(s *survey.Survey, found *rule.Findings) {
	usage := estate.Usage{Ledger: s.Site.Quota, Snapshot: s.Unit.Estate.Snapshot}
	found.Include(OnUsage(usage, s.Site.Region, s.Options.Now)...)
}

// OnUsage warns of a region's usage that is old, or that is given twice and differently.
func OnUsage(usage estate.Usage, region string, now time.Time) []finding.Finding {
	found := rule.Findings{Rule: staleQuotaName}
	if snapshot := usage.Snapshot; snapshot != nil && len(usage.Ledger) > 0 && now.Sub(snapshot.TakenAt) > maxQuotaAge {
		message := fmt.Sprintf("The quota figures are from %s, more than a day ago.", snapshot.TakenAt.Format(time.RFC3339))
		found.Add(finding.Warning, snapshot.Place, message, "Take a new snapshot.")
	}
	if usage.Disputed {
		message := "The usage of " + region + " is given twice and differently. For each quota, the one with less room counts."
		found.Add(finding.Warning, finding.Place{}, message, "Leave out the older one.")
	}
	return found.List
}
