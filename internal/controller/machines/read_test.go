package machines

import (
	"maps"
	"testing"

	sdk "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/containerservice/armcontainerservice/v9"

	"github.com/nodefit/nodefit/internal/controller/launcher"
	"github.com/nodefit/nodefit/test/fixture"
)

func TestStates(t *testing.T) {
	for _, c := range []struct {
		provisioning string
		vm           sdk.VMState
		want         launcher.State
	}{
		{"Creating", "", launcher.Creating},
		{"Creating", "Deleted", launcher.Creating},
		{"Succeeded", "", launcher.Running},
		{"Succeeded", "Deleted", launcher.Evicted},
		{"Updating", "Running", launcher.Running},
		{"Updating", "Deleted", launcher.Evicted},
		{"Failed", "Running", launcher.Failed},
		{"Deleting", "Deleted", launcher.Deleting},
		{"SomethingNew", "Running", launcher.Running},
		{"", "", launcher.Creating},
	} {
		if got := stateOf(c.provisioning, c.vm); got != c.want {
			t.Errorf("%q with a VM that is %q: got %s, want %s", c.provisioning, c.vm, got, c.want)
		}
	}
}

func TestAFailureWithoutDetailsHasACause(t *testing.T) {
	source := &sdk.Machine{Properties: &sdk.MachineProperties{ProvisioningState: new("Failed")}}
	machine := fixture.Must((&Launcher{}).read("a", source))(t)
	if machine.Failure.Summary == "" || machine.HasVM || machine.ProviderID != "" {
		t.Errorf("%+v", machine)
	}
}

func TestNewestImages(t *testing.T) {
	got := newestImages([]*sdk.NodeImageVersion{
		{OS: new("AKSUbuntu"), FullName: new("AKSUbuntu-2204gen2containerd-202510.03.9")},
		{OS: new("AKSUbuntu"), FullName: new("AKSUbuntu-2204gen2containerd-202510.03.10")},
		{OS: new("AKSUbuntu"), FullName: new("AKSUbuntu-2204gen2containerd-202509.30.0")},
		{OS: new("AKSFlatcar"), FullName: new("AKSFlatcar-flatcargen2-202510.03.0")},
	})
	want := launcher.Images{"AKSUbuntu-2204gen2containerd": "AKSUbuntu-2204gen2containerd-202510.03.10"}
	if !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestAMachineTellsItsNodesLabels(t *testing.T) {
	source := &sdk.Machine{
		Zones: []*string{new("2")},
		Properties: &sdk.MachineProperties{
			Hardware: &sdk.MachineHardwareProfile{VMSize: new("Standard_D4ps_v5")},
			Kubernetes: &sdk.MachineKubernetesProfile{
				NodeLabels: map[string]*string{"karpenter.azure.com/sku-family": new("D")},
			},
		},
	}
	machine := fixture.Must((&Launcher{region: "eastus"}).read("a", source))(t)
	want := map[string]string{
		"kubernetes.io/os":               "linux",
		"kubernetes.io/arch":             "arm64",
		"topology.kubernetes.io/region":  "eastus",
		"topology.kubernetes.io/zone":    "eastus-2",
		"karpenter.azure.com/sku-family": "D",
	}
	if !maps.Equal(machine.Labels, want) {
		t.Errorf("got %v", machine.Labels)
	}
}
