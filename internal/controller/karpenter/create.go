package karpenter

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"

	"github.com/nodefit/nodefit/internal/controller/launcher"
	"github.com/nodefit/nodefit/internal/controller/loop"
)

// providerIDPatience is how long a new machine waits for a LIST to bring its provider ID, before it is read by itself.
const providerIDPatience = 3 * watchInterval

// creator gives NodeClaims their machines. Karpenter deletes a NodeClaim for "insufficient capacity" and for "node class not
// ready", so neither is said of one that may have a machine. Any other error makes it call again.
type creator struct {
	*parts
	// choosing is held from the choice of an offering to its reservation, so that what was available still is.
	choosing sync.Mutex
}

func (c *creator) create(ctx context.Context, claim *karpv1.NodeClaim) (*karpv1.NodeClaim, error) {
	m, err := c.existing(ctx, claim.Name)
	if err != nil {
		return nil, err
	}
	if m == nil {
		m, err = c.launch(ctx, claim)
		if err != nil {
			return nil, err
		}
	}
	m, err = c.awaitProviderID(ctx, m)
	if err != nil {
		return nil, err
	}
	switch {
	case c.identity.of(m) == theirs:
		return nil, fmt.Errorf(
			"the NodeClaim's machine is not adopted, for its tag %s is another cluster's",
			launcher.TagClusterUID,
		)
	case m.State == launcher.Failed || m.State == launcher.Evicted:
		c.recordFailure(ctx, claim, m)
		return nil, cloudprovider.NewInsufficientCapacityError(errors.New("the NodeClaim's machine has failed"))
	case c.inventory.isGoing(m):
		return nil, cloudprovider.NewInsufficientCapacityError(errors.New("the NodeClaim's machine is being deleted"))
	}
	return c.describe(ctx, claim, m), nil
}

// existing gives the machine that a NodeClaim has already, or nil if it is known to have none.
func (c *creator) existing(ctx context.Context, claim string) (*launcher.Machine, error) {
	loop.Await(ctx, c.Clock, watchInterval, func() bool { return c.inventory.listedSince(time.Time{}) })
	if m := c.inventory.machine(claim); m != nil || !c.inventory.mayExist(claim) {
		return m, nil
	}
	m, err := c.read(ctx, claim)
	if errors.Is(err, launcher.ErrNotFound) {
		return nil, nil
	}
	return m, err
}

func (c *creator) read(ctx context.Context, claim string) (*launcher.Machine, error) {
	reading := c.inventory.mark()
	m, err := c.Launcher.Find(ctx, claim)
	if err != nil {
		return nil, fmt.Errorf("reading the NodeClaim's machine: %w", err)
	}
	c.inventory.see(reading, m)
	return m, nil
}

// awaitProviderID waits for the ID, which the reply to a launch lacks. A machine that has failed may never get one.
func (c *creator) awaitProviderID(ctx context.Context, m *launcher.Machine) (*launcher.Machine, error) {
	isKnown := func(m *launcher.Machine) bool {
		return m.ProviderID != "" || m.State != launcher.Creating && m.State != launcher.Running
	}
	listed := loop.Await(ctx, c.Clock, providerIDPatience, func() bool {
		if newer := c.inventory.machine(m.Claim); newer != nil {
			m = newer
		}
		return isKnown(m)
	})
	if listed {
		return m, nil
	}
	m, err := c.read(ctx, m.Claim)
	if err == nil && !isKnown(m) {
		return nil, errors.New("the NodeClaim's machine has no provider ID yet")
	}
	return m, err
}
