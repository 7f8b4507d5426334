package survey_test

import (
	"testing"

	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/repository"
	"github.com/nodefit/nodefit/internal/survey"
	"github.com/nodefit/nodefit/test/fixture"
)

// The scale set has 2 × 4 vCPUs. A Node of 4 adds to them only if it is a VM outside it.
func TestANodeOfKarpentersCountsOnce(t *testing.T) {
	cluster := fixture.Text("cluster.json", `{"name": "c", "location": "eastus", "nodeResourceGroup": "nodes",
		"id": "/subscriptions/s/resourceGroups/g/providers/Microsoft.ContainerService/managedClusters/c",
		"agentPoolProfiles": [{"name": "machines", "mode": "Machines", "count": 1},
		{"name": "set", "mode": "User", "vmSize": "Standard_D4s_v5", "count": 2,
		 "tags": {"nodefit-shape": "x", "karpenter.sh_nodepool": "a"}}]}`)
	const compute = "/providers/Microsoft.Compute/"
	for vm, want := range map[string]int{
		"nodes" + compute + "virtualMachineScaleSets/aks-set-1-vmss/virtualMachines/0": 8,
		"nodes" + compute + "virtualMachines/aks-machines-1":                           12,
		"anothers" + compute + "virtualMachines/aks-machines-1":                        8,
	} {
		node := fixture.Text("node.yaml", `{apiVersion: v1, kind: Node,
  spec: {providerID: "azure:///subscriptions/s/resourceGroups/%s"},
  metadata: {name: x, labels: {karpenter.sh/nodepool: a, node.kubernetes.io/instance-type: Standard_D4s_v5}}}`, vm)
		u := fixture.Must(repository.UnitOf(cluster, node, fixture.Pool("a", "", "", "")))(t)
		if got := fixture.Must(survey.New(u, fit.Options{}))(t).Pool("a").VCPUsInUse; got != want {
			t.Errorf("with a node in %s it has %d vCPUs, want %d", vm, got, want)
		}
	}
}
