package policy_test

import (
	"strings"
	"testing"

	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/policy"
	"github.com/nodefit/nodefit/internal/survey"
	"github.com/nodefit/nodefit/test/fixture"
	"github.com/nodefit/nodefit/test/fixture/checktest"
)

// No built-in definition fails on a node's requests, and one is unknown only for a value that Azure alone has.
func TestEveryBuiltInEvaluates(t *testing.T) {
	t.Run("on a VM", func(t *testing.T) { evaluateEveryBuiltIn(t, fit.NAP, fit.Requests) })
	t.Run("in an agent pool", func(t *testing.T) { evaluateEveryBuiltIn(t, fit.ScaleSets, fit.PoolRequests) })
}

func evaluateEveryBuiltIn(t *testing.T, provider *fit.Provider, requests []*fit.Request) {
	assignments := checktest.AssignEveryBuiltIn(t)
	if initiatives := len(checktest.BuiltIns(t)) - len(assignments); len(assignments) != 3594 || initiatives != 181 {
		t.Fatalf("%d definitions and %d initiatives", len(assignments), initiatives)
	}
	subscription := fixture.Text(
		"s.json",
		`{"id": "/subscriptions/s", "subscriptionId": "s", "displayName": "d", "tenantId": "t"}`,
	)
	files := checktest.Files(checktest.Pool(), checktest.Cluster{}.File(), checktest.NodeGroup(""), subscription)
	u := checktest.UnitWithBuiltIns(t, assignments, files...)
	verdict := fixture.Must(survey.New(u, fit.Options{Provider: provider}))(t).Pools[0].Verdict
	engine := verdict.Site.Policy
	node := verdict.Node(verdict.Site.Size("D2s_v3").Offerings[0])

	rulesByReason := map[string]int{}
	for _, builtIn := range engine.Rules {
		whyUnknown := ""
		for _, request := range requests {
			target := policy.Target{Type: request.Type, Location: checktest.Region, Indexed: true}
			if request.InClusterGroup() {
				target = policy.Target{Type: request.Type}
			}
			outcome, reason := engine.Condition(builtIn, target, request.Build(node))
			switch outcome {
			case "failed":
				t.Errorf("%s fails on the %s: %s", builtIn, request.Noun, reason)
			case "unknown":
				whyUnknown = reason
			}
		}
		rulesByReason[whyUnknown]++
		if whyUnknown != "" && !strings.Contains(whyUnknown, "Azure") {
			t.Errorf("%s is unknown for a reason other than a value that only Azure has: %s", builtIn, whyUnknown)
		}
	}
	t.Logf("definitions by the reason for which they are unknown: %v", rulesByReason)
}
