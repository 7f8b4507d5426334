package fit_test

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/policy"
	"github.com/nodefit/nodefit/test/fixture"
	"github.com/nodefit/nodefit/test/fixture/checktest"
)

// FACTS.md, "What Azure Policy sees when a node is launched", on agent pools.
func TestPolicyJudgesTheAgentPoolAndItsScaleSet(t *testing.T) {
	denying := func(resourceType string, conditions ...string) scenario {
		guard := rule(t, "guard", "deny", resourceType, conditions...)
		return scenario{provider: fit.ScaleSets, policies: []*policy.Definition{guard}, taints: []corev1.Taint{spotTaint}}
	}
	denies := func(noun string) string {
		return fmt.Sprintf("%s denies its %s", denying(fit.TypeVM).site(t).Policy.Rules[0], noun)
	}
	spotPools := denying(fit.TypeAgentPool, `{"field": "`+poolAlias+`scaleSetPriority", "equals": "Spot"}`)
	withoutKubelet := denying(fit.TypeAgentPool, `{"field": "`+poolAlias+`kubeletConfig", "exists": false}`)
	withKubelet := withoutKubelet
	withKubelet.class.Kubelet = &v1beta1.Kubelet{}
	tagged := denying(fit.TypeScaleSet, lacksOwner)
	tagged.class.Tags = map[string]string{"team/owner": "shop"}
	askedOfPool := denying(fit.TypeAgentPool, namedByAzure)
	askedOfPool.oracle = func(*doc.Node, *policy.Result) (policy.Outcome, string) { return policy.Denied, "" }

	testGate(t, fit.GatePolicy, []gateCase{
		{name: "the agent pool", given: denying(fit.TypeAgentPool), refused: denies("agent pool")},
		{name: "the scale set", given: denying(fit.TypeScaleSet), refused: denies("scale set")},
		{name: "no VM", given: denying(fit.TypeVM)},
		{name: "no NIC", given: denying(fit.TypeNIC)},
		{name: "no disk", given: denying(fit.TypeDisk)},
		{name: "no extension of a VM", given: denying(fit.TypeExtension)},
		{name: "denied Spot", given: spotPools, spot: true, refused: denies("agent pool")},
		{name: "on demand where Spot is denied", given: spotPools},
		{name: "a setting that the class lacks", given: withoutKubelet, refused: denies("agent pool")},
		{name: "one that it has", given: withKubelet},
		{name: "a missing tag", given: denying(fit.TypeScaleSet, lacksOwner), refused: denies("scale set")},
		{name: "the class's tag", given: tagged},
		{name: "the oracle answers for the node resource group alone", given: askedOfPool},
	})
}

func TestEachRequestMeetsThePolicyOfItsResourceGroup(t *testing.T) {
	everything := checktest.Definition("d", "deny", `{"field": "type", "like": "Microsoft.*"}`)
	for group, want := range map[string][]string{"g": {"agent pool"}, "MC_g_c_westeurope": {"scale set"}, "other": nil} {
		const assignment = `{"name": "a", "scope": "/subscriptions/s/resourceGroups/%s", "policyDefinitionId": "d"}`
		files := checktest.Files(
			checktest.Pool(),
			checktest.Cluster{}.File(),
			everything,
			fixture.Text("a.json", assignment, group),
		)
		var denied []string
		for _, match := range checktest.Survey(t, fit.Options{Provider: fit.ScaleSets}, files...).Pools[0].Verdict.Matches {
			denied = append(denied, match.Request.Noun)
		}
		equal(t, "denied in "+group, denied, want)
	}
}
