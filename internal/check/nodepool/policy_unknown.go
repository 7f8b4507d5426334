package nodepool

import (
	"fmt"
	"slices"

	"github.com/nodefit/nodefit/internal/check/rule"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/policy"
	"github.com/nodefit/nodefit/internal/survey"
)

var policyUnknown = &rule.Rule{
	Name:     "policy-unknown",
	Severity: "warning",
	Description: "nodefit cannot tell whether a policy denies the launch: a definition is missing, " +
		"or the rule reads something that only Azure has.",
	Remedy: "Give what is missing, or check live with `-g` and `-n`.",
	Inputs: checkUndecidedPolicies,
}

// undecidedRule is a policy rule that may deny the nodes of some pools.
type undecidedRule struct {
	rule   *policy.Rule
	reason string
	pools  []string
	// ofAgentPool is set where it is undecided on an agent pool, about which Azure is never asked.
	ofAgentPool bool
	// alike counts the rules that follow it in its initiative, and are undecided for the same reason.
	alike int
}

func checkUndecidedPolicies(s *survey.Survey, found *rule.Findings) {
	for _, undecided := range foldInitiatives(undecidedRules(s)) {
		found.Add(finding.Warning, rule.AssignmentPlace(undecided.rule.Assignment), undecided.message(), undecided.remedy())
		found.Because(rule.CauseOf(undecided.rule, undecided.reason))
	}
}

// undecidedRules lists each rule once, in the order in which the pools meet them.
func undecidedRules(s *survey.Survey) []*undecidedRule {
	var all []*undecidedRule
	byRule := map[ruleKey]*undecidedRule{}
	for _, pool := range s.Judged() {
		for _, match := range pool.Verdict.Matches {
			if match.Outcome != policy.Unknown || isDeniedAnyway(pool.Verdict, match) {
				continue
			}
			undecided, seen := byRule[keyOfRule(match.Rule)]
			if !seen {
				undecided = &undecidedRule{rule: match.Rule, reason: match.Example().Reason}
				byRule[keyOfRule(match.Rule)] = undecided
				all = append(all, undecided)
			}
			undecided.ofAgentPool = undecided.ofAgentPool || match.Request.InClusterGroup()
			undecided.pools = appendNew(undecided.pools, pool.Title())
		}
	}
	return all
}

// isDeniedAnyway reports whether the rule of an undecided match is known to deny another resource of each of its nodes.
func isDeniedAnyway(verdict *fit.Verdict, undecided *fit.Match) bool {
	var denials []*fit.Match
	for _, match := range verdict.Matches {
		if sameRule(match.Rule, undecided.Rule) && match.Outcome == policy.Denied {
			denials = append(denials, match)
		}
	}
	isOpen := func(offering *fit.Offering) bool {
		denies := func(denial *fit.Match) bool { return denial.Covers(offering) }
		return undecided.Covers(offering) && !slices.ContainsFunc(denials, denies)
	}
	return !slices.ContainsFunc(undecided.Sizes, func(size *fit.Size) bool {
		return slices.ContainsFunc(size.Offerings, isOpen)
	})
}

// foldInitiatives lets one rule speak for those like it. An initiative whose definitions are all missing would
// otherwise fill the screen.
func foldInitiatives(all []*undecidedRule) []*undecidedRule {
	var folded []*undecidedRule
	var first *undecidedRule
	for _, next := range all {
		if first != nil && first.rule.Assignment == next.rule.Assignment && first.reason == next.reason {
			first.alike++
			continue
		}
		first = next
		folded = append(folded, first)
	}
	return folded
}

func (u *undecidedRule) message() string {
	pools := finding.List(u.pools, 3)
	message := fmt.Sprintf("nodefit cannot tell whether %s denies the nodes of %s: %s.", u.rule, pools, u.reason)
	if u.alike > 0 {
		message += fmt.Sprintf(" The same holds for %s of its initiative.", finding.Count(u.alike, "more definition"))
	}
	return message
}

func (u *undecidedRule) remedy() string {
	if u.rule.Definition != nil && u.ofAgentPool {
		return "Read the rule: nodefit does not ask Azure about agent pools."
	}
	if u.rule.Definition != nil {
		return "Read the rule, or check live with -g and -n, which asks Azure."
	}
	export := finding.Command("az", "rest", "--url", u.rule.DefinitionID+"?api-version=2023-04-01")
	return "Give the definition too, or take a snapshot. To export it: " + export
}
