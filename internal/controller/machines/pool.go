package machines

import (
	"context"
	"fmt"
	"net/http"

	sdk "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/containerservice/armcontainerservice/v9"

	"github.com/nodefit/nodefit/internal/arm"
	"github.com/nodefit/nodefit/internal/controller/aksapi"
	"github.com/nodefit/nodefit/internal/controller/launcher"
)

// Prepare implements launcher.Launcher. It makes the pool.
func (l *Launcher) Prepare(ctx context.Context) error {
	pool, err := arm.GetAs[sdk.AgentPool](ctx, l.client, link(l.pool))
	if aksapi.IsAbsent(err) {
		return l.createPool(ctx)
	}
	if err != nil {
		return withAdvice(fmt.Errorf("reading the agent pool %s: %w", Pool, err))
	}
	properties := aksapi.Value(pool.Properties)
	if aksapi.Value(properties.Mode) != sdk.AgentPoolModeMachines {
		return fmt.Errorf("the agent pool %s exists, and its mode is not Machines", Pool)
	}
	switch aksapi.Value(properties.ProvisioningState) {
	case "Failed", "Canceled":
		return l.createPool(ctx)
	case "Creating":
		return fmt.Errorf("the agent pool %s: %w", Pool, launcher.ErrPending)
	case "Deleting":
		return fmt.Errorf("the agent pool %s is being deleted", Pool)
	}
	return nil
}

func (l *Launcher) createPool(ctx context.Context) error {
	pool := &sdk.AgentPool{Properties: &sdk.ManagedClusterAgentPoolProfileProperties{Mode: new(sdk.AgentPoolModeMachines)}}
	_, err := arm.PutAs(ctx, l.client, link(l.pool), pool)
	if err != nil {
		return withAdvice(fmt.Errorf("creating the agent pool %s: %w", Pool, err))
	}
	return fmt.Errorf("the agent pool %s: %w", Pool, launcher.ErrPending)
}

// withAdvice adds the way out to a refusal that a subscription without the preview would get.
func withAdvice(err error) error {
	if !aksapi.IsRefusal(err) || arm.StatusOf(err) == http.StatusUnauthorized ||
		arm.StatusOf(err) == http.StatusForbidden {
		return err
	}
	const advice = "This launcher needs the preview of the Machines API. Without it, switch to --launcher scale-sets " +
		"(in the chart, provider.launcher)"
	return fmt.Errorf("%s: %w", advice, err)
}
