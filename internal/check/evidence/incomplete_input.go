package evidence

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/nodefit/nodefit/internal/check/rule"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/quota"
	"github.com/nodefit/nodefit/internal/survey"
)

const incompleteInputName = "incomplete-input"

// IncompleteInput reports the Azure data that is only partly there.
var IncompleteInput = &rule.Rule{
	Name:     incompleteInputName,
	Severity: "warning; error for a listing that leaves no pool to check; info for quotas that the usage leaves out",
	Description: "A part of a snapshot could not be fetched, a reply has further pages, " +
		"a listing of agent pools lacks its cluster, or the usage is of another region or subscription or lacks a quota.",
	Remedy: "Fetch what is missing.",
	Inputs: checkCompleteness,
}

// Incomplete is a finding on something that an answer lacks.
func Incomplete(severity finding.Severity, message, remedy string) finding.Finding {
	return finding.Finding{Rule: incompleteInputName, Severity: severity, Message: message, Remedy: remedy}
}

func checkCompleteness(s *survey.Survey, found *rule.Findings) {
	for _, place := range s.Unit.Estate.FirstPages {
		message := "This reply has a next page that is not among the inputs."
		found.Add(finding.Warning, place, message, "Fetch every page, or export it with az, which does.")
	}
	if snapshot := s.Unit.Estate.Snapshot; snapshot != nil {
		found.Include(Missing(snapshot).Findings...)
	}
	if len(s.Site.Quota) == 0 {
		checkUsageIsOfElsewhere(s, found)
	} else {
		checkUsageHasEveryQuota(s, found)
	}
}

// Missing reports the parts that a snapshot lacks.
func Missing(snapshot *estate.Snapshot) finding.Summary {
	found := rule.Findings{Rule: incompleteInputName}
	var parts []string
	for _, missing := range snapshot.Missing {
		parts = append(parts, missing.Part)
		reason := finding.Sentence(missing.Reason)
		message := fmt.Sprintf("Not checked, because it could not be fetched: %s. %s", missing.Part, reason)
		found.Add(finding.Warning, snapshot.Place, message, missing.Remedy)
	}
	return finding.Summarize(found.List, parts)
}

// checkUsageIsOfElsewhere says why usage that was given is not used.
func checkUsageIsOfElsewhere(s *survey.Survey, found *rule.Findings) {
	usage := s.Unit.Estate.Quota
	var elsewhere []string
	here := estate.Location{Region: s.Site.Region}
	for _, location := range usage.Locations() {
		if len(usage[location]) == 0 {
			continue
		}
		if location.Region != s.Site.Region && location.Region != "" {
			location.Subscription = "" // the region says enough
		}
		if location.Subscription != "" {
			here.Subscription = estate.LocationOf(s.Unit.Cluster).Subscription
		}
		elsewhere = append(elsewhere, cmp.Or(location.String(), "one of several clusters, and does not say which"))
	}
	if len(elsewhere) == 0 {
		return
	}
	message := fmt.Sprintf("The usage is of %s, so quota in %s is not checked.", finding.List(elsewhere, 3), here)
	remedy := "Keep that region's usage in a folder with its size listing. Export it with: " + usageCommand(s.Site)
	if here.Subscription != "" {
		remedy += " " + finding.Command("--subscription", here.Subscription)
	}
	found.Add(finding.Warning, finding.Place{}, message, remedy)
}

func checkUsageHasEveryQuota(s *survey.Survey, found *rule.Findings) {
	names := quotaNames(s.Site, unknownQuotas(s))
	if len(names) == 0 {
		return
	}
	message := "Not checked, because the usage leaves them out: " + finding.List(names, 3) + "."
	found.Add(finding.Info, finding.Place{}, message, "Give all the output of: "+usageCommand(s.Site))
}

// unknownQuotas is the set of quotas that some pool draws on, and that the usage lacks.
func unknownQuotas(s *survey.Survey) map[quota.Key]bool {
	unknown := map[quota.Key]bool{}
	for _, pool := range s.Judged() {
		for key := range pool.Verdict.Shapes {
			charge := quota.Charge{Family: key, Spot: key == quota.Spot}
			for _, needed := range charge.Keys() {
				if _, known := s.Site.Quota[needed]; !known {
					unknown[needed] = true
				}
			}
		}
	}
	return unknown
}

// quotaNames names Spot quota and the regional total first, and then the families as the size listing spells them.
func quotaNames(site *fit.Site, keys map[quota.Key]bool) []string {
	unnamed := maps.Clone(keys)
	var families []string
	for _, size := range site.Sizes {
		if unnamed[size.Family] {
			families = append(families, size.QuotaFamily)
			delete(unnamed, size.Family)
		}
	}
	var totals []string
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(unnamed))) {
		totals = append(totals, quota.Entry{Name: string(key)}.Title())
	}
	return append(totals, families...)
}

func usageCommand(site *fit.Site) string {
	return finding.Command("az", "vm", "list-usage", "-l", site.Region)
}
