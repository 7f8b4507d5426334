package nodepool

import (
	"fmt"

	"github.com/nodefit/nodefit/internal/check/rule"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/policy"
	"github.com/nodefit/nodefit/internal/survey"
)

var policyAudits = &rule.Rule{
	Name:        "policy-audits",
	Severity:    "info",
	Description: "Policies that audit, or deny without being enforced, match the nodes. They block nothing today.",
	Remedy:      "Look at them before they are turned to deny.",
	Judged:      checkAudits,
}

func checkAudits(pool *survey.Pool, verdict *fit.Verdict, found *rule.Findings) {
	var titles []string
	var previous *policy.Rule // one rule's matches come together
	for _, match := range verdict.Matches {
		if match.Outcome == policy.Audited && (previous == nil || !sameRule(match.Rule, previous)) {
			titles = append(titles, `"`+match.Rule.DefinitionTitle()+`"`)
			previous = match.Rule
		}
	}
	if len(titles) == 0 {
		return
	}
	message := fmt.Sprintf("Its nodes will be non-compliant with %s that only audit or are not enforced: %s.",
		finding.Count(len(titles), "rule"), finding.List(titles, 3))
	found.Add(finding.Info, pool.At("metadata.name"), message, "They block nothing until their effect is Deny.")
}
