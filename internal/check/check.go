// Package check applies every rule to a repository's units. The rules are in the packages below it, a file each.
package check

import (
	"slices"

	"github.com/nodefit/nodefit/internal/check/agentpool"
	"github.com/nodefit/nodefit/internal/check/evidence"
	"github.com/nodefit/nodefit/internal/check/nodepool"
	"github.com/nodefit/nodefit/internal/check/promises"
	"github.com/nodefit/nodefit/internal/check/rule"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/survey"
	"github.com/nodefit/nodefit/internal/unit"
)

// Rules lists the rules on a unit's inputs and NodePools, causes before their effects.
var Rules = slices.Concat(evidence.OnReading, nodepool.Rules, []*rule.Rule{promises.PromisedTwice}, evidence.OnData)

// Run judges the inputs and applies every rule.
func Run(u *unit.Unit, options fit.Options) (*Result, error) {
	unmuted := func(*unit.Unit, *finding.Summary) error { return nil }
	return RunAll([]*unit.Unit{u}, options, unmuted)
}

// checkSurvey applies every rule to a survey, and adds what the preflight has found of its unit's agent pools.
func checkSurvey(s *survey.Survey, preflight *agentpool.Result) *Result {
	result := &Result{
		Region:           s.Site.Region,
		Provider:         s.Site.Provider.Name,
		Launcher:         s.Site.Provider.Launcher,
		Reference:        s.Site.Reference,
		NodePools:        poolResults(s.Pools),
		AgentPools:       len(preflight.Pools),
		AgentPoolChanges: preflight.Pools,
		Skipped:          map[string]int{},
		Survey:           s,
		preflight:        preflight,
	}
	rules := rulesFor(s)
	notChecked := s.NotChecked()
	if isAboutAgentPools(s, preflight) {
		rules = []*rule.Rule{evidence.AmbiguousUnit, nodepool.InvalidManifest, evidence.UnknownValue}
		notChecked = preflight.NotChecked
		result.Region = regionOf(preflight.Pools)
	}
	ofPreflight := preflight.Findings
	if causes := causesOfNoPools(s, preflight); len(causes) > 0 {
		rules = slices.DeleteFunc(rules, func(r *rule.Rule) bool { return r == nodepool.NoNodePools })
		ofPreflight = causes
	}
	findings := rule.Apply(s, append(rules, agentpool.CrossplaneSerial)...)
	ofSurvey := slices.Clone(findings)
	for _, f := range ofPreflight {
		if !slices.Contains(ofSurvey, f) {
			findings = append(findings, f)
		}
	}
	result.Summary = finding.Summarize(findings, notChecked)
	return result
}

// isAboutAgentPools reports whether a unit needs no NodePool: it declares agent pools, or its cluster does not run NAP.
func isAboutAgentPools(s *survey.Survey, preflight *agentpool.Result) bool {
	if len(s.Pools) > 0 || len(preflight.Pools) == 0 {
		return false
	}
	runsNAP := s.Unit.Cluster != nil && s.Unit.Cluster.NAP
	return preflight.Declares || !runsNAP
}

// causesOfNoPools says why a unit has no pool of either kind, where there is more to say than that it has none.
func causesOfNoPools(s *survey.Survey, preflight *agentpool.Result) []finding.Finding {
	runsNAP := s.Unit.Cluster != nil && s.Unit.Cluster.NAP
	if len(s.Pools)+len(preflight.Pools)+len(s.Unit.NodeClasses) > 0 || runsNAP {
		return nil
	}
	return preflight.WhyNoPools()
}

// regionOf is the region of some pools, and empty if they are in several.
func regionOf(pools []agentpool.Row) string {
	elsewhere := func(pool agentpool.Row) bool { return pool.Region != pools[0].Region }
	if slices.ContainsFunc(pools, elsewhere) {
		return ""
	}
	return pools[0].Region
}

// rulesFor leaves out the rules on data that the report does not use.
func rulesFor(s *survey.Survey) []*rule.Rule {
	return slices.DeleteFunc(slices.Clone(Rules), func(r *rule.Rule) bool {
		switch r {
		case evidence.ReferencePrices:
			return true // check shows no price
		case evidence.ReferenceCatalogue:
			return len(s.Pools) == 0
		}
		return false
	})
}
