package fit_test

import (
	"encoding/json"
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/api/labels"
	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/test/fixture"
)

var spotTaint = corev1.Taint{Key: "kubernetes.azure.com/scalesetpriority", Value: "spot", Effect: "NoSchedule"}

// FACTS.md, "Nodes through generally available APIs".
func TestScaleSetsOfferSpotOnlyWithItsTaint(t *testing.T) {
	const undeclared = "a Spot node has the taint kubernetes.azure.com/scalesetpriority=spot:NoSchedule, " +
		"which the NodePool does not declare"
	tainted := func(value string, effect corev1.TaintEffect) scenario {
		return scenario{provider: fit.ScaleSets, taints: []corev1.Taint{{Key: spotTaint.Key, Value: value, Effect: effect}}}
	}
	testGate(t, fit.GateAKS, []gateCase{
		{name: "no taint", given: scenario{provider: fit.ScaleSets}, spot: true, refused: undeclared},
		{name: "on demand", given: scenario{provider: fit.ScaleSets}},
		{name: "the taint", given: tainted("spot", "NoSchedule"), spot: true},
		{name: "another value", given: tainted("true", "NoSchedule"), spot: true, refused: undeclared},
		{name: "another effect", given: tainted("spot", "NoExecute"), spot: true, refused: undeclared},
		{name: "the Machines API", given: scenario{provider: fit.Nodefit}, spot: true},
	})
}

func TestLabelsOfANodeInAnAgentPool(t *testing.T) {
	requiring := func(key string, operator corev1.NodeSelectorOperator, values ...string) scenario {
		required := []requirement{require(key, operator, values...)}
		return scenario{provider: fit.ScaleSets, requirements: required, taints: []corev1.Taint{spotTaint}}
	}
	onDemand := requiring(karpv1.CapacityTypeLabelKey, "In", "on-demand")
	onDemand.taints = nil
	const priority = labels.ScaleSetPriority
	testGate(t, fit.GateRequirements, []gateCase{
		{name: "Spot has the priority", given: requiring(priority, "In", "spot"), spot: true},
		{
			name:    "on demand is not regular",
			given:   requiring(priority, "In", "regular"),
			refused: "it has no scalesetpriority",
		},
		{name: "on demand is not Spot", given: requiring(priority, "NotIn", "spot")},
		{name: "on demand has none", given: requiring(priority, "DoesNotExist")},
		{
			name:    "Spot has one",
			given:   requiring(priority, "DoesNotExist"),
			spot:    true,
			refused: "its scalesetpriority is spot",
		},
		{name: "no system node", given: requiring(labels.Mode, "In", "system"), refused: "its mode is user"},
		{name: "unwanted Spot needs no taint", given: onDemand, spot: true, refused: "its capacity-type is spot"},
	})
}

func TestScaleSetsCannotStreamArtifacts(t *testing.T) {
	var streaming classSpec
	fixture.NoError(t, json.Unmarshal([]byte(`{"artifactStreaming": {"enabled": true}}`), &streaming))
	testGate(t, fit.GateNodeClass, []gateCase{
		{name: "the Machines API", given: scenario{provider: fit.Nodefit, class: streaming}},
		{
			name:    "scale sets",
			given:   scenario{provider: fit.ScaleSets, class: streaming},
			refused: "the scale-sets launcher cannot turn artifact streaming on",
		},
	})
}

func TestANodeInAnAgentPoolTakesAnAddressBesideThoseOfItsPods(t *testing.T) {
	for mode, want := range map[string]int{"": 30 + 1, "overlay": 1} {
		text := fmt.Appendf(nil, `{"networkProfile": {"networkPlugin": "azure", "networkPluginMode": %q}}`, mode)
		network := aks.ReadCluster(fixture.Must(doc.FromJSON(text))(t)).Network
		v := scenario{provider: fit.ScaleSets, cluster: newCluster(network)}.judge(t)
		equal(t, "addresses in the mode "+mode, v.Site.AddressesPerNode(v.Class), want)
	}
}

func TestOwnLabelsAreThoseWithAChoice(t *testing.T) {
	v := scenario{
		requirements: []requirement{
			require("two", "In", "a", "b"),
			require("any", "Exists"),
			require("one", "In", "a"),
			require("none", "DoesNotExist"),
			require(labels.SKUFamily, "In", "D", "E"),
		},
		templateLabels: map[string]string{"fixed": "a"},
	}.judge(t)
	equal(t, "keys", fit.OwnLabelKeys(v.NodePool), []string{"any", "two"})
}
