// Package machines launches nodes through AKS's Machines API. AKS builds and joins each node, so there is no bootstrap token.
package machines

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	sdk "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/containerservice/armcontainerservice/v9"
	"k8s.io/utils/ptr"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/arm"
	"github.com/nodefit/nodefit/internal/controller/aksapi"
	"github.com/nodefit/nodefit/internal/controller/launcher"
)

// Pool is the agent pool that holds the machines.
const Pool = "nodefit"

// Launcher makes the machines of one cluster. It keeps no state.
type Launcher struct {
	client    *arm.Client
	pool      aks.ID
	nodeGroup aks.ID
	region    string
}

var _ launcher.Launcher = (*Launcher)(nil)

// New makes a launcher without asking Azure anything.
func New(client *arm.Client, cluster *aks.Cluster) *Launcher {
	return &Launcher{
		client:    client,
		pool:      cluster.ID.Child("agentPools", Pool),
		nodeGroup: cluster.NodeGroupID(),
		region:    cluster.Region,
	}
}

// instanceView is the query without which Azure hides the state of a machine's VM, and so an eviction.
var instanceView = []string{"$expand", "instanceView"}

func link(id aks.ID, query ...string) string { return arm.Path(id, arm.MachinesVersion, query...) }

func (l *Launcher) machineID(claim string) aks.ID {
	return l.pool.Child("machines", machineName(claim))
}

// put writes a machine on a condition. Without the first header, AKS refuses a Spot machine of mode System.
func (l *Launcher) put(
	ctx context.Context,
	claim string,
	machine *sdk.Machine,
	condition, eTag string,
) (*sdk.Machine, error) {
	return arm.PutAs(ctx, l.client, link(l.machineID(claim)), machine, "AllowSpotVMSystemNode", "true", condition, eTag)
}

// Launch implements launcher.Launcher.
func (l *Launcher) Launch(ctx context.Context, request launcher.Request) (*launcher.Machine, error) {
	wanted, err := machineFor(request)
	if err != nil {
		return nil, err
	}
	made, putErr := l.put(ctx, request.Claim, wanted, "If-None-Match", "*")
	if putErr == nil {
		return l.read(request.Claim, made)
	}
	// Even a refusal speaks only of the last try. An earlier one, whose reply was lost, may have made the machine.
	found, err := l.Find(ctx, request.Claim)
	switch {
	case err == nil:
		return found, nil
	case !errors.Is(err, launcher.ErrNotFound):
		return nil, fmt.Errorf("launching the machine: %w; then %w", putErr, err)
	case aksapi.IsRefusal(putErr):
		return nil, &launcher.Refusal{Cause: aksapi.CauseOf(putErr)}
	}
	return nil, fmt.Errorf("launching the machine: %w", putErr)
}

// List implements launcher.Launcher.
func (l *Launcher) List(ctx context.Context) ([]*launcher.Machine, error) {
	listed, err := arm.ListAs[sdk.Machine](ctx, l.client, link(l.pool+"/machines"), instanceView...)
	if aksapi.IsAbsent(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("listing the machines: %w", err)
	}
	var machines []*launcher.Machine
	for _, source := range listed {
		claim := claimOf(source)
		if claim == "" {
			continue
		}
		machine, err := l.read(claim, source)
		if err != nil {
			return nil, err
		}
		machines = append(machines, machine)
	}
	return machines, nil
}

// Find implements launcher.Launcher.
func (l *Launcher) Find(ctx context.Context, claim string) (*launcher.Machine, error) {
	id := l.machineID(claim)
	source, err := arm.GetAs[sdk.Machine](ctx, l.client, link(id, instanceView...))
	switch {
	case aksapi.IsAbsent(err):
		return nil, launcher.ErrNotFound
	case err != nil:
		return nil, fmt.Errorf("reading the machine %s: %w", id.Name(), err)
	}
	// Its name is made from the NodeClaim's, so a machine that has lost the tag is still that NodeClaim's.
	if tagged := taggedClaim(source); tagged != "" && tagged != claim {
		return nil, fmt.Errorf("the machine %s exists, but its tag %s is not %s", id.Name(), launcher.TagClaim, claim)
	}
	return l.read(claim, source)
}

// Delete implements launcher.Launcher. Machines that are gone already are no error.
func (l *Launcher) Delete(ctx context.Context, machines []*launcher.Machine) error {
	if len(machines) == 0 {
		return nil
	}
	var parameters sdk.AgentPoolDeleteMachinesParameter
	for _, machine := range machines {
		parameters.MachineNames = append(parameters.MachineNames, new(machineName(machine.Claim)))
	}
	_, err := arm.Start(ctx, l.client, http.MethodPost, link(l.pool+"/deleteMachines"), &parameters)
	if err == nil || aksapi.IsAbsent(err) || aksapi.IsNothingToDelete(err) {
		return nil
	}
	return fmt.Errorf("deleting machines: %w", err)
}

// Retag implements launcher.Launcher. The machine keeps its claim's tag.
func (l *Launcher) Retag(ctx context.Context, machine *launcher.Machine, tags map[string]string) error {
	var source sdk.Machine
	err := json.Unmarshal(machine.Source, &source)
	if err != nil || source.Properties == nil {
		return fmt.Errorf("the machine of %s was not read by this launcher", machine.Claim)
	}
	// A PUT replaces the whole machine, so it repeats all but the fields that are Azure's to write.
	properties := source.Properties
	eTag := ptr.Deref(properties.ETag, "*")
	properties.ETag = nil
	properties.ProvisioningState = nil
	properties.ResourceID = nil
	properties.Status = nil
	properties.Tags = tagsFor(machine.Claim, tags)
	_, err = l.put(ctx, machine.Claim, &sdk.Machine{Zones: source.Zones, Properties: properties}, "If-Match", eTag)
	if err != nil {
		return fmt.Errorf("tagging the machine %s: %w", machineName(machine.Claim), err)
	}
	return nil
}
