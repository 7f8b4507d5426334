package nodepool

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nodefit/nodefit/api/labels"
	"github.com/nodefit/nodefit/internal/check/rule"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/policy"
	"github.com/nodefit/nodefit/internal/survey"
	"github.com/nodefit/nodefit/test/fixture"
	"github.com/nodefit/nodefit/test/fixture/checktest"
)

var onScaleSetsOptions = fit.Options{Provider: fit.ScaleSets}

const declaredSpotTaint = "taints: [{key: kubernetes.azure.com/scalesetpriority, value: spot, effect: NoSchedule}]"

// inTemplate adds a field to the spec of a pool's template.
func inTemplate(field string, pool input.File) []input.File {
	return files(edited(pool, "      requirements:", "      "+field+"\n      requirements:"))
}

// runOnScaleSets also sees to it that the rule finds nothing for the other launcher, or for NAP.
func runOnScaleSets(t *testing.T, tested *rule.Rule, cases []checktest.Case) {
	t.Helper()
	for i, c := range cases {
		cases[i].Options = onScaleSetsOptions
		for _, other := range fit.Providers {
			if found := rule.Apply(checktest.Survey(t, fit.Options{Provider: other}, c.Inputs...), tested); len(found) > 0 {
				t.Errorf("%s: found for %s: %v", c.Name, other.Name, found)
			}
		}
	}
	checktest.Run(t, tested, cases)
}

// FACTS.md, "Nodes through generally available APIs".
func TestSpotNeedsItsTaint(t *testing.T) {
	const edit = "the taint kubernetes.azure.com/scalesetpriority=spot:NoSchedule in spec.template.spec.taints"
	spot := require(capacityKey, "In", "spot")
	onlySpot := wants(checktest.Error("allows only Spot", edit, "needs a toleration"))
	runOnScaleSets(t, spotTaint, []checktest.Case{
		{Name: "only Spot", Inputs: requiring(spot), Want: onlySpot},
		{Name: "anything but on-demand", Inputs: requiring(require(capacityKey, "NotIn", "on-demand")), Want: onlySpot},
		{Name: "by AKS's label", Inputs: requiring(require(labels.ScaleSetPriority, "In", "spot")), Want: onlySpot},
		{
			Name:   "the taint with another value",
			Inputs: inTemplate(strings.Replace(declaredSpotTaint, "spot", "low", 1), checktest.Pool(spot)),
			Want:   onlySpot,
		},
		{
			Name:   "no Spot quota either",
			Inputs: files(checktest.Pool(spot), checktest.Quota{Regional: 10}.File()),
			Want:   wants(checktest.Error(edit, "hides no-usable-size")),
		},
		{
			Name:   "beside on-demand",
			Inputs: requiring(require(capacityKey, "In", "spot", "on-demand")),
			Want:   wants(checktest.Warning("on-demand nodes only", edit, `or remove "spot"`)),
		},
		{Name: "no capacity type", Inputs: requiring(), Want: wants(checktest.Info("If you want Spot nodes", edit))},
		{Name: "no capacity type and no Spot quota", Inputs: files(checktest.Pool(), checktest.Quota{Regional: 10}.File())},
		{Name: "on-demand", Inputs: requiring(checktest.OnDemand)},
		{Name: "declared", Inputs: inTemplate(declaredSpotTaint, checktest.Pool(spot))},
	})
}

func TestAnEmptyPoolHasOneErrorOnScaleSets(t *testing.T) {
	onlySpotQuota := checktest.Quota{Spot: 100}.File()
	for name, c := range map[string]struct {
		inputs     []input.File
		rule, says string
	}{
		"only Spot":          {inputs: requiring(require(capacityKey, "In", "spot")), rule: "spot-taint"},
		"system nodes":       {inputs: requiring(require(labels.Mode, "In", "system")), rule: "system-mode"},
		"no user nodes":      {inputs: requiring(require(labels.Mode, "NotIn", "user")), rule: "system-mode"},
		"artifact streaming": {inputs: withClass("artifactStreaming: {enabled: true}"), rule: "artifact-streaming"},
		"regular": {
			inputs: requiring(require(labels.ScaleSetPriority, "In", "regular")),
			rule:   "regular-priority",
			says:   "add the requirement karpenter.sh/capacity-type In [on-demand]",
		},
		"regular or Spot":      {inputs: requiring(require(labels.ScaleSetPriority, "In", "regular", "spot")), rule: "regular-priority"},
		"quota for Spot alone": {inputs: files(checktest.Pool(), onlySpotQuota), rule: "no-usable-size", says: "declare the taint"},
		"on-demand without quota": {
			inputs: files(checktest.Pool(checktest.OnDemand), onlySpotQuota),
			rule:   "no-usable-size",
			says:   "After capacity-type In [on-demand]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			findings := rule.Apply(checktest.Survey(t, onScaleSetsOptions, c.inputs...), Rules...)
			checktest.Expect(t, findings, c.rule, checktest.Error(c.says))
			checktest.Expect(t, findings, valueNeverMatchesName)
			if finding.Tally(findings, finding.Error) != 1 {
				t.Errorf("there is more than one error: %+v", findings)
			}
		})
	}
}

func TestRegularBesideDeclaredSpotIsAWarning(t *testing.T) {
	runOnScaleSets(t, regularPriority, []checktest.Case{
		{
			Name:   "both values",
			Inputs: inTemplate(declaredSpotTaint, checktest.Pool(require(labels.ScaleSetPriority, "In", "regular", "spot"))),
			Want:   wants(checktest.Warning("no on-demand node")),
		},
		{Name: "not Spot", Inputs: requiring(require(labels.ScaleSetPriority, "NotIn", "spot"))},
	})
}

func TestStartupTaintsArriveLate(t *testing.T) {
	runOnScaleSets(t, lateStartupTaints, []checktest.Case{
		{
			Name:   "Cilium's",
			Inputs: inTemplate("startupTaints: [{key: node.cilium.io/agent-not-ready, effect: NoExecute}]", checktest.Pool()),
			Want:   wants(checktest.Warning("node.cilium.io/agent-not-ready:NoExecute", "evicts")),
		},
		{Name: "a permanent taint", Inputs: inTemplate(declaredSpotTaint, checktest.Pool())},
	})
}

func TestSomeLabelsArriveLate(t *testing.T) {
	chosen := wants(checktest.Warning("chosen for each node"))
	runOnScaleSets(t, lateLabels, []checktest.Case{
		{Name: "two values", Inputs: requiring(require("team", "In", "a", "b")), Want: chosen},
		{Name: "any value", Inputs: requiring(require("team", "Exists")), Want: chosen},
		{
			Name:   "a role",
			Inputs: requiring(require("node-role.kubernetes.io/worker", "In", "a")),
			Want:   wants(checktest.Warning("a domain of Kubernetes")),
		},
		{Name: "one value", Inputs: requiring(require("team", "In", "a"))},
		{Name: "one value in common", Inputs: requiring(require("team", "In", "a", "b"), require("team", "In", "b", "c"))},
		{Name: "no value", Inputs: requiring(require("node-role.kubernetes.io/worker", "DoesNotExist"))},
		{Name: "the provider's", Inputs: requiring(require(zoneKey, "In", "westeurope-1", "westeurope-2"))},
		{Name: "a misspelt one", Inputs: requiring(require("sku-familly", "In", "D", "E"))},
	})
}

func TestLabelsInAKSDomainAreLeftToAKS(t *testing.T) {
	pool := checktest.Pool(require(labels.EBPFDataplane, "In", "cilium"))
	withCilium := edited(cluster, `"networkPlugin"`, `"networkDataplane": "cilium", "networkPlugin"`)
	runOnScaleSets(t, labelLeftToAKS, []checktest.Case{
		{Name: "another data plane", Inputs: files(pool, cluster), Want: wants(checktest.Warning("ebpf-dataplane"))},
		{Name: "no cluster", Inputs: files(pool), Want: wants(checktest.Info("ebpf-dataplane"))},
		{Name: "Cilium", Inputs: files(pool, withCilium)},
		{Name: "one that a gate holds", Inputs: requiring(require(labels.Mode, "In", "user"))},
	})
}

func TestAPoolOfOneNodeNeedsRoomFor30Pods(t *testing.T) {
	runOnScaleSets(t, tooFewPods, []checktest.Case{
		{Name: "29", Inputs: withClass("maxPods: 29"), Want: wants(checktest.Warning("Set maxPods to 30."))},
		{Name: "30", Inputs: withClass("maxPods: 30")},
	})
}

func TestOtherAgentPoolsLeaveTheLauncherRoom(t *testing.T) {
	withPools := func(count int, tags string) input.File {
		var pools []string
		for i := range count {
			pools = append(pools, fmt.Sprintf(`{"name": "p%d", "tags": {%s}}`, i, tags))
		}
		return checktest.Cluster{Properties: `"agentPoolProfiles": [` + strings.Join(pools, ",") + `]`}.File()
	}
	forTwo := checktest.Warning("leaves the launcher 1, for 2 NodePools")
	runOnScaleSets(t, noRoomForAgentPools, []checktest.Case{
		{Name: "80", Inputs: files(checktest.Pool(), withPools(80, "")), Want: wants(checktest.Error("80 other"))},
		{Name: "79", Inputs: files(checktest.Pool(), withPools(79, ""))},
		{
			Name:   "79 and two",
			Inputs: files(checktest.Pool(), withSpec("b", ""), withPools(79, "")),
			Want:   wants(forTwo, forTwo),
		},
		{Name: "its own", Inputs: files(checktest.Pool(), withPools(80, `"nodefit-shape": "a"`))},
	})
}

// The channels are those of AKS's API. az spells nodeOSUpgradeChannel with a small s.
func TestAutoUpgradeActsOutsideTheBudgets(t *testing.T) {
	with := func(upgrade, nodeOS string) []input.File {
		const profile = `"autoUpgradeProfile": {"upgradeChannel": %q, "nodeOsUpgradeChannel": %q}`
		return files(checktest.Pool(), checktest.Cluster{Properties: fmt.Sprintf(profile, upgrade, nodeOS)}.File())
	}
	const update = "az aks update -g g -n c "
	unknown := wants(checktest.Info("do not give"))
	runOnScaleSets(t, autoUpgrade, []checktest.Case{
		{Name: "both off", Inputs: with("none", "None")},
		{Name: "the OS patches itself", Inputs: with("none", "Unmanaged")},
		{
			Name:   "a new cluster's",
			Inputs: with("none", "NodeImage"),
			Want: wants(
				checktest.Warning("once a week", update+"--node-os-upgrade-channel None", "aksManagedNodeOSUpgradeSchedule"),
			),
		},
		{
			Name:   "both on",
			Inputs: with("stable", "SecurityPatch"),
			Want:   wants(checktest.Warning(update+"--auto-upgrade-channel none --node-os", "aksManagedAutoUpgradeSchedule")),
		},
		{Name: "a channel of the future", Inputs: with("none", "Live"), Want: wants(checktest.Warning("does not know"))},
		{Name: "no profile", Inputs: files(checktest.Pool(), cluster), Want: unknown},
		{Name: "no cluster", Inputs: requiring(), Want: unknown},
	})
}

func TestADenialNamesTheResourceGroupOfItsRequest(t *testing.T) {
	denying := func(condition string) []input.File {
		return files(checktest.Pool(checktest.OnDemand), cluster, checktest.Policy("p", "deny", condition))
	}
	exempting := func(groups string) []checktest.Want { return wants(checktest.Info("have " + groups + " exempted")) }
	checktest.Run(t, policyDeniesLaunch, []checktest.Case{
		{
			Name:    "the agent pool",
			Options: onScaleSetsOptions,
			Inputs:  denying(checktest.OfType(fit.TypeAgentPool)),
			Want:    exempting("the cluster's resource group"),
		},
		{
			Name:    "the scale set",
			Options: onScaleSetsOptions,
			Inputs:  denying(checktest.OfType(fit.TypeScaleSet)),
			Want:    exempting("the node resource group"),
		},
		{
			Name:    "both",
			Options: onScaleSetsOptions,
			Inputs:  denying(`{"field": "type", "like": "Microsoft.Co*"}`),
			Want:    exempting("the cluster's resource group and the node resource group"),
		},
	})
}

func TestBuiltInPoliciesOnAnAgentPoolAndItsScaleSet(t *testing.T) {
	const (
		deny        = `{"effect": "Deny"}`
		atHost      = "Virtual machines and virtual machine scale sets should have encryption at host enabled"
		requireTag  = "Require a tag on resources"
		team        = `{"tagName": "team"}`
		forbidTypes = "Not allowed resource types"
	)
	forbid := func(resourceType string) string { return `{"listOfResourceTypesNotAllowed": ["` + resourceType + `"]}` }
	taggedCluster := edited(cluster, `"name": "c",`, `"name": "c", "tags": {"team": "a"},`)
	for name, c := range map[string]struct {
		title, parameters, class string
		cluster                  input.File
		want                     policy.Outcome
	}{
		"another region":        {title: "Allowed locations", parameters: `{"listOfAllowedLocations": ["eastus"]}`, want: policy.Denied},
		"its region":            {title: "Allowed locations", parameters: `{"listOfAllowedLocations": ["westeurope"]}`, want: policy.Allowed},
		"no tag":                {title: requireTag, parameters: team, want: policy.Denied},
		"the class's tag":       {title: requireTag, parameters: team, class: "tags: {team: a}", want: policy.Allowed},
		"the cluster's tag":     {title: requireTag, parameters: team, cluster: taggedCluster, want: policy.Allowed},
		"no encryption at host": {title: atHost, parameters: deny, want: policy.Denied},
		"encryption at host":    {title: atHost, parameters: deny, class: "security: {encryptionAtHost: true}", want: policy.Allowed},
		"no scale sets":         {title: forbidTypes, parameters: forbid(fit.TypeScaleSet), want: policy.Denied},
		"no VMs":                {title: forbidTypes, parameters: forbid(fit.TypeVM), want: policy.Allowed},
		"sizes of VMs": {
			title:      "Allowed virtual machine size SKUs",
			parameters: `{"listOfAllowedSKUs": ["Standard_D4s_v3"]}`,
			want:       policy.Allowed,
		},
	} {
		t.Run(name, func(t *testing.T) {
			if c.cluster.Name == "" {
				c.cluster = cluster
			}
			assigned := []*policy.Assignment{checktest.AssignBuiltIn(t, c.title, c.parameters)}
			inputs := append(withClass(c.class, only("Standard_D2s_v3")), c.cluster)
			s := fixture.Must(survey.New(checktest.UnitWithBuiltIns(t, assigned, inputs...), onScaleSetsOptions))(t)
			if got := reportedOutcome(s); got != c.want {
				t.Errorf("got %s, want %s: %+v", got, c.want, rule.Apply(s, policyDeniesLaunch, policyUnknown))
			}
		})
	}
}

func TestARuleThatReachesBothResourceGroupsCountsOnce(t *testing.T) {
	pool := checktest.Pool(checktest.OnDemand)
	audit := checktest.Policy("p", "audit", `{"field": "type", "like": "Microsoft.Co*"}`)
	s := checktest.Survey(t, onScaleSetsOptions, pool, cluster, audit, checktest.Assignment("missing"))
	findings := rule.Apply(s, policyAudits, policyUnknown)
	checktest.Expect(t, findings, policyAudits.Name, checktest.Info("with 1 rule "))
	checktest.Expect(t, findings, policyUnknown.Name, checktest.Warning("Give the definition"))
	if message := findings[1].Message; strings.Contains(message, "initiative") {
		t.Errorf("one definition is taken for several: %s", message)
	}
}
