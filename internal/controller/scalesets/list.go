package scalesets

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	sdk "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/containerservice/armcontainerservice/v9"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/internal/controller/aksapi"
	"github.com/nodefit/nodefit/internal/controller/launcher"
	"github.com/nodefit/nodefit/internal/controller/loop"
)

// startPatience is how long callers wait for the launcher's first reading. They share one deadline.
const startPatience = 2 * time.Minute

var (
	errNotRead      = errors.New("the agent pools and their NodeClaims have not been read yet")
	errUnknownClaim = errors.New("no pool has a machine for the NodeClaim")
)

// awaitStart waits until the NodeClaims have been read, and Azure has answered a list of the pools in some way.
func (l *Launcher) awaitStart(ctx context.Context) error {
	hasStarted := loop.Await(ctx, l.Clock, startPatience-l.since(l.firstAskedAt()), func() bool {
		l.mu.Lock()
		defer l.mu.Unlock()
		return l.clusterIsRead && (l.listing.hasSucceeded || l.listing.fault != nil)
	})
	if !hasStarted {
		return errNotRead
	}
	return nil
}

// List implements launcher.Launcher. It tells what the workers have found, and makes no call of its own.
func (l *Launcher) List(ctx context.Context) ([]*launcher.Machine, error) {
	if err := l.awaitStart(ctx); err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	var machines []*launcher.Machine
	for _, w := range l.waiting {
		if !w.isDismissed {
			machines = append(machines, l.placeholderOf(w))
		}
	}
	queues := l.queues()
	faults := map[string]error{}
	for _, p := range l.pools {
		faults[p.name] = p.readFault
		for _, i := range p.instances {
			if p.isShown && l.isReported(i, queues) {
				machines = append(machines, l.describe(i))
			}
		}
	}
	return machines, errors.Join(l.listing.fault, joinByName(faults))
}

// isReported is false of an instance that is gone, that a placeholder stands for, or that may be a surge node of AKS.
func (l *Launcher) isReported(i *instance, queues map[string]*queue) bool {
	switch {
	case i.isGone():
		return i.isEvicted(l.Clock.Now())
	case i.claim != "":
		return true
	case i.pool.mayHaveSurge || i.providerID == "":
		return false
	}
	return queues[i.pool.shape()] == nil || !i.isSpare(l.Clock.Now())
}

// Find implements launcher.Launcher. An instance counts as existing until its pool's worker has Azure's word that it is gone.
func (l *Launcher) Find(ctx context.Context, claim string) (*launcher.Machine, error) {
	if err := l.awaitStart(ctx); err != nil {
		return nil, err
	}
	l.mu.Lock()
	m, err := l.machineOf(claim)
	l.mu.Unlock()
	if !errors.Is(err, errUnknownClaim) {
		return m, err
	}
	stored := &karpv1.NodeClaim{}
	err = l.Uncached.Get(ctx, client.ObjectKey{Name: claim}, stored)
	switch {
	case apierrors.IsNotFound(err):
		return nil, launcher.ErrNotFound
	case err != nil:
		return nil, fmt.Errorf("reading the NodeClaim: %w", err)
	case l.Made(claim, stored.Status.ProviderID):
		return nil, errNotRead
	}
	return nil, launcher.ErrNotFound
}

// machineOf finds a machine by the name under which List shows it.
func (l *Launcher) machineOf(name string) (*launcher.Machine, error) {
	if w := l.waiting[name]; w != nil {
		if w.isDismissed {
			return nil, launcher.ErrNotFound
		}
		return l.placeholderOf(w), nil
	}
	i := l.instanceShownAs(name)
	switch {
	case i == nil:
		return nil, errUnknownClaim
	case !l.isReported(i, l.queues()):
		return nil, launcher.ErrNotFound
	case !i.pool.isShown:
		return nil, errNotRead
	}
	return l.describe(i), nil
}

func (l *Launcher) instanceShownAs(name string) *instance {
	if i := l.owned[name]; i != nil {
		return i
	}
	for _, p := range l.pools {
		if i := p.instances[name]; i != nil && i.claim == "" {
			return i
		}
	}
	return nil
}

func (l *Launcher) placeholderOf(w *waiter) *launcher.Machine {
	m := launcher.Machine{Claim: w.name, Size: w.offering.Size, Zone: w.offering.Zone, Spot: w.offering.Spot}
	m.Tags = map[string]string{launcher.TagClusterUID: string(l.ClusterUID)}
	if w.wish != nil {
		m = *w.wish.machine
		m.Tags = maps.Clone(m.Tags)
	}
	m.ProviderID = placeholderID(w.shape, w.name)
	m.Placeholder = true
	m.State = launcher.Creating
	if w.failure != nil {
		m.State = launcher.Failed
		m.Failure = w.failure
	}
	return &m
}

func (l *Launcher) describe(i *instance) *launcher.Machine {
	p := i.pool
	offering := p.offering()
	m := &launcher.Machine{
		Claim:             i.shownName(),
		Unnamed:           i.claim == "",
		ProviderID:        i.providerID,
		State:             l.stateOf(i),
		Age:               l.since(i.madeAt),
		Size:              offering.Size,
		Zone:              offering.Zone,
		Spot:              offering.Spot,
		DiskGiB:           int(aksapi.Value(p.spec.OSDiskSizeGB)),
		Ephemeral:         aksapi.Value(p.spec.OSDiskType) == sdk.OSDiskTypeEphemeral,
		SubnetID:          aksapi.Value(p.spec.VnetSubnetID),
		MaxPods:           int(aksapi.Value(p.spec.MaxPods)),
		KubernetesVersion: p.kubernetesVersion(),
		Image:             aksapi.Value(p.spec.NodeImageVersion),
		Tags:              p.tags(),
	}
	m.Labels = aksapi.NodeLabels(l.Cluster.Region, m, p.spec.NodeLabels)
	if m.State == launcher.Failed {
		m.Failure = i.doubt
	}
	return m
}

// stateOf works a state out, for Azure's list of machines has none.
func (l *Launcher) stateOf(i *instance) launcher.State {
	now := l.Clock.Now()
	switch {
	case i.isGone():
		return launcher.Evicted
	case i.isToDelete() && l.deletionFault(i) == nil:
		return launcher.Deleting
	case i.hasFailed(now):
		return launcher.Failed
	case !i.hadNode && i.isSpare(now):
		return launcher.Creating
	}
	return launcher.Running
}
