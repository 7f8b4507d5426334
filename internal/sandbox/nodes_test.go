package sandbox

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/vmsize"
)

// The reservations are from FACTS.md, "What a node leaves for pods".
func TestANodeKeepsWhatAKSReserves(t *testing.T) {
	cases := []struct {
		vCPUs, memoryGiB, maxPods int
		wantMilliCPU, wantMiB     int64
	}{
		{vCPUs: 1, memoryGiB: 16, maxPods: 30, wantMilliCPU: 60, wantMiB: 20*30 + 50 + 100},
		{vCPUs: 2, memoryGiB: 8, maxPods: 250, wantMilliCPU: 60 + 40, wantMiB: 8192/4 + 100},
		{vCPUs: 4, memoryGiB: 32, maxPods: 250, wantMilliCPU: 60 + 40 + 2*20, wantMiB: 20*250 + 50 + 100},
		{vCPUs: 16, memoryGiB: 64, maxPods: 110, wantMilliCPU: 60 + 40 + 2*20 + 12*10, wantMiB: 20*110 + 50 + 100},
	}
	for _, c := range cases {
		status := nodeStatus(&vmsize.Size{VCPUs: c.vCPUs, MemoryGiB: float64(c.memoryGiB)}, c.maxPods, 0)
		milliCPU := status.Capacity.Cpu().MilliValue() - status.Allocatable.Cpu().MilliValue()
		mib := (status.Capacity.Memory().Value() - status.Allocatable.Memory().Value()) >> 20
		if milliCPU != c.wantMilliCPU || mib != c.wantMiB {
			t.Errorf("%+v: it keeps %dm and %d MiB", c, milliCPU, mib)
		}
	}
}

// The provider ID, the zone's label and the taint are from FACTS.md, "The Machines API" and "What NAP launches".
func TestANodeIsLabelledAndTaintedAsItsMachineAsks(t *testing.T) {
	machine, err := doc.FromJSON([]byte(`{"zones": ["3"], "properties": {
		"resourceId": "/subscriptions/s/resourceGroups/MC_Demo/providers/Microsoft.Compute/virtualMachines/aks-m",
		"kubernetes": {"nodeLabels": {"team": "web"}, "nodeInitializationTaints": ["karpenter.sh/unregistered:NoExecute"]}
	}}`))
	if err != nil {
		t.Fatal(err)
	}
	node := nodeOf(machine, &vmsize.Size{VCPUs: 2, Arm: true}, "eastus")

	const wantID = "azure:///subscriptions/s/resourceGroups/mc_demo/providers/Microsoft.Compute/virtualMachines/aks-m"
	if node.Name != "aks-m" || node.Spec.ProviderID != wantID {
		t.Errorf("the node is %s, with the ID %s", node.Name, node.Spec.ProviderID)
	}
	wantLabels := map[string]string{corev1.LabelTopologyZone: "eastus-3", corev1.LabelArchStable: "arm64", "team": "web"}
	for key, want := range wantLabels {
		if node.Labels[key] != want {
			t.Errorf("%s is %q, want %q", key, node.Labels[key], want)
		}
	}
	wantTaint := corev1.Taint{Key: "karpenter.sh/unregistered", Effect: corev1.TaintEffectNoExecute}
	if len(node.Spec.Taints) != 1 || node.Spec.Taints[0] != wantTaint {
		t.Errorf("the taints are %v", node.Spec.Taints)
	}
}
