// Package scalesets launches nodes in ordinary agent pools, one for each shape of node, through stable calls alone.
//
// A pool makes machines by the count, and does not say which it has made for whom. So a NodeClaim first gets a placeholder
// that names its shape. Scale has the pools of that shape grow, and Bind gives the NodeClaim a Node when one joins. All that
// must outlast a restart is in NodeClaims, Nodes and the pools' tags.
package scalesets

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/record"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/arm"
	"github.com/nodefit/nodefit/internal/controller/launcher"
)

// Config is all that the launcher stands on.
type Config struct {
	Azure   *arm.Client
	Cluster *aks.Cluster
	// ClusterUID marks the pools that the launcher may scale and remove.
	ClusterUID types.UID
	Clock      clock.Clock
	// API reads from a cache, which may lag. Uncached is asked before a NodeClaim is said to have no machine.
	API      client.Client
	Uncached client.Reader
	Events   record.EventRecorder
}

// Launcher makes the machines of one cluster.
type Launcher struct {
	Config
	azure azure
	// firstAskedAt is when a caller first waited for a reading, which on a standby is long after the start.
	firstAskedAt func() time.Time

	// mu guards all below, and is never held during a call.
	mu sync.Mutex
	// pools holds those with a name of ours, whoever owns them.
	pools map[string]*pool
	// waiting holds the NodeClaims that have a placeholder, and owned the instances of the others, by the NodeClaim's name.
	waiting map[string]*waiter
	owned   map[string]*instance
	// clusterIsRead is set once NodeClaims and Nodes have been read.
	clusterIsRead bool
	listing       listing
	// writes counts the writes that have ended.
	writes uint64
	images launcher.Images
}

var (
	_ launcher.Launcher = (*Launcher)(nil)
	_ launcher.Pools    = (*Launcher)(nil)
)

// New makes a launcher without asking Azure anything. It does nothing unless Bind and Scale are called.
func New(config Config) *Launcher {
	return &Launcher{
		Config:       config,
		azure:        azure{client: config.Azure, cluster: config.Cluster.ID},
		firstAskedAt: sync.OnceValue(config.Clock.Now),
		pools:        map[string]*pool{},
		waiting:      map[string]*waiter{},
		owned:        map[string]*instance{},
	}
}

// Prepare implements launcher.Launcher. A launch needs only that the cluster's pools are known.
func (l *Launcher) Prepare(context.Context) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.listing.hasSucceeded:
		return nil
	case l.listing.fault != nil:
		return l.listing.fault
	}
	return fmt.Errorf("the list of agent pools: %w", launcher.ErrPending)
}

// Supports implements launcher.Launcher.
func (l *Launcher) Supports(class *v1beta1.AKSNodeClass) error {
	_, err := classProperties(class)
	return err
}

// Made implements launcher.Launcher.
func (l *Launcher) Made(claim, providerID string) bool {
	if _, isPlaceholder := shapeIn(providerID, claim); isPlaceholder {
		return true
	}
	_, isInstance := l.locate(providerID)
	return isInstance
}

// Launch implements launcher.Launcher. It gives a placeholder at once, and asks Azure nothing.
func (l *Launcher) Launch(_ context.Context, request launcher.Request) (*launcher.Machine, error) {
	wanted, err := wishFor(request)
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	m, err := l.machineOf(request.Claim)
	if !errors.Is(err, errUnknownClaim) && !errors.Is(err, launcher.ErrNotFound) {
		return m, err
	}
	if !l.room().Allows(wanted.offering) {
		return nil, launcher.ErrNoRoom
	}
	l.disown(request.Claim)
	w := &waiter{name: request.Claim, shape: wanted.shape, offering: wanted.offering, wish: wanted, since: l.Clock.Now()}
	l.waiting[w.name] = w
	return l.placeholderOf(w), nil
}

// Delete implements launcher.Launcher. Each pool's worker sends its machines in one call, when the pool is free. The error
// is that of the last such call, or says that they are overdue.
func (l *Launcher) Delete(_ context.Context, machines []*launcher.Machine) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	faults := map[string]error{}
	for _, m := range machines {
		i := l.instanceAt(m.ProviderID)
		if i == nil || i.shownName() != m.Claim { // a NodeClaim has got it since it was read
			continue
		}
		if !i.isToDelete() {
			i.deleteAskedAt = l.Clock.Now()
		}
		i.wasToDelete = true
		if fault := l.deletionFault(i); fault != nil {
			faults[i.pool.name] = fault
		}
	}
	return joinByName(faults)
}

// Retag implements launcher.Launcher. Tags are the pool's, so all its machines get them, when the pool is free.
func (l *Launcher) Retag(_ context.Context, machine *launcher.Machine, tags map[string]string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	i := l.instanceAt(machine.ProviderID)
	if i == nil {
		return fmt.Errorf("the machine of %s was not read by this launcher", machine.Claim)
	}
	i.pool.wantedTags = tags
	i.pool.tagsAskedAt = l.Clock.Now()
	return nil
}

// since is how long ago something was. What has never been is very long ago.
func (l *Launcher) since(at time.Time) time.Duration { return l.Clock.Now().Sub(at) }
