package scalesets

import (
	"context"
	"fmt"
	"net/http"

	sdk "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/containerservice/armcontainerservice/v9"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/arm"
	"github.com/nodefit/nodefit/internal/controller/aksapi"
)

// azure is every call that the launcher makes. Each write gives the link to its operation, which may be empty.
type azure struct {
	client  *arm.Client
	cluster aks.ID
}

func link(id aks.ID) string { return arm.Path(id, arm.AKSVersion) }

func (a azure) poolID(name string) aks.ID { return a.cluster.Child("agentPools", name) }

func (a azure) listPools(ctx context.Context) ([]*sdk.AgentPool, error) {
	return arm.ListAs[sdk.AgentPool](ctx, a.client, link(a.cluster+"/agentPools"))
}

func (a azure) getPool(ctx context.Context, name string) (*sdk.AgentPool, error) {
	return arm.GetAs[sdk.AgentPool](ctx, a.client, link(a.poolID(name)))
}

func (a azure) listMachines(ctx context.Context, pool string) ([]*sdk.Machine, error) {
	return arm.ListAs[sdk.Machine](ctx, a.client, link(a.poolID(pool)+"/machines"))
}

// hasMachine is false only where Azure says that the machine does not exist.
func (a azure) hasMachine(ctx context.Context, pool, machine string) (bool, error) {
	_, err := a.client.Get(ctx, link(a.poolID(pool).Child("machines", machine)))
	if aksapi.IsAbsent(err) {
		return false, nil
	}
	if err != nil {
		return true, fmt.Errorf("reading the machine %s: %w", machine, err)
	}
	return true, nil
}

// newestImage is the node image that an upgrade would give a pool.
func (a azure) newestImage(ctx context.Context, pool string) (string, error) {
	id := a.poolID(pool).Child("upgradeProfiles", "default")
	profile, err := arm.GetAs[sdk.AgentPoolUpgradeProfile](ctx, a.client, link(id))
	if err != nil {
		return "", err
	}
	return aksapi.Value(aksapi.Value(profile.Properties).LatestNodeImageVersion), nil
}

func (a azure) createPool(ctx context.Context, name string, pool properties) (string, error) {
	body := &sdk.AgentPool{Properties: &pool}
	return arm.Start(ctx, a.client, http.MethodPut, link(a.poolID(name)), body, "If-None-Match", "*")
}

// updatePool writes a pool that was read, unless it has changed since. A PUT replaces the whole pool, so it repeats all but
// the fields that are Azure's to write.
func (a azure) updatePool(ctx context.Context, name string, pool properties) (string, error) {
	eTag := eTagOf(pool)
	pool.ETag = nil
	pool.ProvisioningState = nil
	pool.CurrentOrchestratorVersion = nil
	pool.NodeImageVersion = nil
	pool.Status = nil
	body := &sdk.AgentPool{Properties: &pool}
	return arm.Start(ctx, a.client, http.MethodPut, link(a.poolID(name)), body, "If-Match", eTag)
}

func (a azure) deletePool(ctx context.Context, name string, pool properties) (string, error) {
	reply, err := a.client.Call(ctx, http.MethodDelete, link(a.poolID(name)), nil, "If-Match", eTagOf(pool))
	return reply.Operation, err
}

func (a azure) deleteMachines(ctx context.Context, pool string, names []string) (string, error) {
	parameters := &sdk.AgentPoolDeleteMachinesParameter{MachineNames: aksapi.PointerList(names)}
	return arm.Start(ctx, a.client, http.MethodPost, link(a.poolID(pool)+"/deleteMachines"), parameters)
}

// eTagOf is a pool's ETag. Where Azure gives none, a write must at least not make anew a pool that has been deleted.
func eTagOf(pool properties) string {
	if aksapi.Value(pool.ETag) == "" {
		return "*"
	}
	return *pool.ETag
}
