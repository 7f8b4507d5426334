package machines

import (
	"context"
	"fmt"
	"sync/atomic"

	sdk "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/containerservice/armcontainerservice/v9"

	"github.com/nodefit/nodefit/internal/arm"
	"github.com/nodefit/nodefit/internal/controller/aksapi"
	"github.com/nodefit/nodefit/internal/controller/launcher"
)

// Leftovers is the launcher where another has taken its place. It calls the Machines API only while the cluster has a pool
// of that mode, which a stable call tells.
type Leftovers struct {
	*Launcher
	// ended is set once Azure has said that there is no such pool. Nothing makes it again.
	ended atomic.Bool
}

func (l *Leftovers) hasPool(ctx context.Context) (bool, error) {
	if l.ended.Load() {
		return false, nil
	}
	pool, err := arm.GetAs[sdk.AgentPool](ctx, l.client, arm.Path(l.pool, arm.AKSVersion))
	switch {
	case aksapi.IsAbsent(err):
	case err != nil:
		return false, fmt.Errorf("reading the agent pool %s: %w", Pool, err)
	case !isOrdinary(pool):
		return true, nil
	}
	l.ended.Store(true)
	return false, nil
}

// isOrdinary is true of a pool that only shares the name. How a stable version spells the mode Machines is not documented.
func isOrdinary(pool *sdk.AgentPool) bool {
	properties := aksapi.Value(pool.Properties)
	mode := aksapi.Value(properties.Mode)
	hasOrdinaryMode := mode == sdk.AgentPoolModeUser || mode == sdk.AgentPoolModeSystem
	return hasOrdinaryMode && aksapi.Value(properties.Type) == sdk.AgentPoolTypeVirtualMachineScaleSets
}

// List implements launcher.Launcher.
func (l *Leftovers) List(ctx context.Context) ([]*launcher.Machine, error) {
	if has, err := l.hasPool(ctx); !has {
		return nil, err
	}
	return l.Launcher.List(ctx)
}

// Find implements launcher.Launcher.
func (l *Leftovers) Find(ctx context.Context, claim string) (*launcher.Machine, error) {
	has, err := l.hasPool(ctx)
	switch {
	case err != nil:
		return nil, err
	case !has:
		return nil, launcher.ErrNotFound
	}
	return l.Launcher.Find(ctx, claim)
}
