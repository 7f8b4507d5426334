package machines

import (
	"cmp"
	"encoding/json"

	sdk "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/containerservice/armcontainerservice/v9"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/controller/aksapi"
	"github.com/nodefit/nodefit/internal/controller/launcher"
	"github.com/nodefit/nodefit/internal/explain"
)

// read turns Azure's record of a NodeClaim's machine into the provider's.
func (l *Launcher) read(claim string, source *sdk.Machine) (*launcher.Machine, error) {
	record, err := json.Marshal(source)
	if err != nil {
		return nil, err
	}
	properties := aksapi.Value(source.Properties)
	status := aksapi.Value(properties.Status)
	system := aksapi.Value(properties.OperatingSystem)
	kubernetes := aksapi.Value(properties.Kubernetes)
	machine := &launcher.Machine{
		Claim:      claim,
		ProviderID: providerID(aks.ID(aksapi.Value(properties.ResourceID))),
		State:      stateOf(aksapi.Value(properties.ProvisioningState), aksapi.Value(status.VMState)),
		Outdated:   aksapi.Value(status.DriftAction) == sdk.DriftActionRecreate,
		Size:       aksapi.Value(aksapi.Value(properties.Hardware).VMSize),
		Spot:       aksapi.Value(properties.Priority) == sdk.ScaleSetPrioritySpot,
		DiskGiB:    int(aksapi.Value(system.OSDiskSizeGB)),
		Ephemeral:  aksapi.Value(system.OSDiskType) == sdk.OSDiskTypeEphemeral,
		SubnetID:   aksapi.Value(aksapi.Value(properties.Network).VnetSubnetID),
		MaxPods:    int(aksapi.Value(kubernetes.MaxPods)),
		KubernetesVersion: cmp.Or(
			aksapi.Value(kubernetes.OrchestratorVersion),
			aksapi.Value(kubernetes.CurrentOrchestratorVersion),
		),
		Image:  aksapi.Value(properties.NodeImageVersion),
		Tags:   aksapi.TextMap(properties.Tags),
		Source: record,
	}
	if len(source.Zones) > 0 {
		machine.Zone = aksapi.Value(source.Zones[0])
	}
	machine.Labels = aksapi.NodeLabels(l.region, machine, kubernetes.NodeLabels)
	if status.CreationTimestamp != nil {
		machine.Age = max(l.client.Time.Since(*status.CreationTimestamp), 0)
	}
	if machine.State == launcher.Failed {
		machine.HasVM = aksapi.Value(status.VMState) == sdk.VMStateRunning
		machine.Failure = causeOf(status.ProvisioningError)
	}
	return machine, nil
}

func stateOf(provisioning string, vm sdk.VMState) launcher.State {
	switch provisioning {
	case "Creating":
		return launcher.Creating
	case "Deleting":
		return launcher.Deleting
	case "Failed":
		return launcher.Failed
	case "Succeeded", "Updating":
		if vm == sdk.VMStateDeleted {
			return launcher.Evicted
		}
		return launcher.Running
	}
	// A state that is new to us is no reason to destroy a machine.
	if vm == sdk.VMStateRunning {
		return launcher.Running
	}
	return launcher.Creating
}

func causeOf(failure *sdk.ErrorDetail) *explain.Cause {
	text, err := json.Marshal(failure)
	if failure == nil || err != nil {
		return &explain.Cause{Kind: explain.Unknown, Summary: "The machine has failed, and Azure does not say why."}
	}
	return explain.Of(string(text))
}
