package test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nodefit/nodefit/internal/arm"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/sandbox"
	"github.com/nodefit/nodefit/test/fixture"
)

// FACTS.md: a pool's labels and taints can't be changed through Kubernetes.
func TestTheSandboxGuardsAPoolsLabelsAndTaints(t *testing.T) {
	t.Parallel()
	s := newStage(t, stableOnly(sandbox.Options{Time: 200}), operatorOnly, demoCluster(t))
	const pool = `{"properties": {"vmSize": "Standard_D2s_v5", "nodeLabels": {"team": "web"}, "nodeTaints": ["only:NoSchedule"]}}`
	link := arm.Path(s.azure.clusterID().Child("agentPools", "web"), arm.AKSVersion)
	s.putResource(link, fixture.Must(doc.FromJSON([]byte(pool)))(t))
	var nodes corev1.NodeList
	countNodes := func() int {
		fixture.NoError(t, s.List(t.Context(), &nodes))
		return len(nodes.Items)
	}
	s.untilCount("nodes", countNodes, 1)
	refusalOf := func(patch string) string {
		err := s.Patch(
			t.Context(),
			nodes.Items[0].DeepCopy(),
			client.RawPatch(types.MergePatchType, []byte(patch)),
			client.DryRunAll,
		)
		if err == nil {
			return ""
		}
		return err.Error()
	}
	labels := func(members string) string { return `{"metadata": {"labels": {` + members + `}}}` }
	const poolsTaint = `{"key": "only", "effect": "NoSchedule"}`
	const noTaints = `{"spec": {"taints": null}}`
	s.until("the guard", func() string { return refusalOf(noTaints) }, "aks-node-validating-webhook")

	for _, c := range []struct{ patch, words string }{
		{labels(`"mine": "x", "team": "web", "kubernetes.azure.com/mode": "user"`), ""},
		{`{"spec": {"unschedulable": true, "taints": [` + poolsTaint + `, {"key": "mine", "effect": "NoExecute"}]}}`, ""},
		{noTaints, `attempting to delete a taint configured on aks node pool "web"`},
		{labels(`"team": "db"`), `Label update/add request "team:db" refused`},
		{labels(`"team": null`), `attempting to delete a label configured on aks node pool "web"`},
		{labels(`"kubernetes.azure.com/scalesetpriority": "regular"`), "a label that AKS reserves"},
		{labels(`"kubernetes.azure.com/mode": "system"`), "a label that AKS reserves"},
		{labels(`"topology.kubernetes.io/zone": null`), "a label that AKS reserves"},
	} {
		refusal := refusalOf(c.patch)
		if (refusal == "") != (c.words == "") || !strings.Contains(refusal, c.words) {
			t.Errorf("%s: the refusal is %q, want %q", c.patch, refusal, c.words)
		}
	}
}
