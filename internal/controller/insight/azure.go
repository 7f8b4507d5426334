// Package insight keeps what is known of Azure fresh, and publishes what follows from it as events and metrics.
package insight

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/utils/clock"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/arm"
	"github.com/nodefit/nodefit/internal/controller/loop"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/quota"
	"github.com/nodefit/nodefit/internal/unit"
)

// How long each part is trusted.
const (
	UsageInterval    = 30 * time.Second
	settingsInterval = 5 * time.Minute
	listingsInterval = 6 * time.Hour
	// standbyUsageInterval is for a replica that launches nothing, and only warns of quota.
	standbyUsageInterval = 3 * time.Minute
)

// Reading is the last good reading of a cluster's surroundings, but for usage.
type Reading struct {
	// Unit is the cluster and its estate, with no NodePools yet. It is nil before the cluster has been read, and another
	// value whenever anything has changed.
	Unit *unit.Unit
	// SubnetsReadAt is when the subnets were last found to be as the unit has them.
	SubnetsReadAt time.Time
}

// Azure reads a cluster's surroundings. A part that cannot be read keeps its last good value. It is safe for concurrent use.
type Azure struct {
	Client  *arm.Client
	Cluster aks.ID
	Clock   clock.Clock

	mu      sync.Mutex
	reading Reading
	usage   quota.Ledger
	faults  map[string]error
	readAt  map[string]time.Time
	// confirmedAt is like readAt, but only for what has come to count, and nothing expires it.
	confirmedAt map[string]time.Time
	// subnets are those that node classes named at the last refresh.
	subnets []aks.ID

	// publishing guards parts, and is held for as long as it takes to decode them.
	publishing sync.Mutex
	parts      map[string]*doc.Node
}

// NewAzure knows nothing until it is refreshed.
func NewAzure(client *arm.Client, cluster aks.ID, c clock.Clock) *Azure {
	return &Azure{
		Client:      client,
		Cluster:     cluster,
		Clock:       c,
		faults:      map[string]error{},
		readAt:      map[string]time.Time{},
		parts:       map[string]*doc.Node{},
		confirmedAt: map[string]time.Time{},
	}
}

// Reading is what is known now.
func (a *Azure) Reading() Reading {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.reading
}

// Usage is Azure's own figure for quota, which lags.
func (a *Azure) Usage() quota.Ledger {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.usage.Clone()
}

// ReadAt says when each part was last found to be as the reading, or the usage, has it.
func (a *Azure) ReadAt() map[string]time.Time {
	a.mu.Lock()
	defer a.mu.Unlock()
	return maps.Clone(a.confirmedAt)
}

// Faults says which parts could not be read the last time, and why.
func (a *Azure) Faults() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	var errs []error
	for _, part := range slices.Sorted(maps.Keys(a.faults)) {
		errs = append(errs, fmt.Errorf("%s: %w", part, a.faults[part]))
	}
	return errors.Join(errs...)
}

// Expire has the next refresh read the cluster, policy and subnets again.
func (a *Azure) Expire() {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.readAt, estate.PartCluster)
}

// note records how the reading of a part went.
func (a *Azure) note(part string, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if err != nil {
		a.faults[part] = err
		return
	}
	delete(a.faults, part)
	a.readAt[part] = a.Clock.Now()
}

func (a *Azure) due(part string, interval time.Duration) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	at, ever := a.readAt[part]
	return !ever || a.Clock.Since(at) >= interval
}

var errEmpty = errors.New("the listing is empty, which no region's is")

// fetch reads some parts, and gives those that it got whole. The error names the others.
func (a *Azure) fetch(ctx context.Context, target arm.Target, parts ...string) (map[string]*doc.Node, error) {
	fetched, err := a.Client.Fetch(ctx, target, parts...)
	if err != nil {
		return nil, err
	}
	faults := map[string]error{}
	for _, missing := range fetched.Record.Missing {
		faults[missing.Part] = errors.New(missing.Reason)
	}
	var errs []error
	for _, part := range parts {
		neverEmpty := part == estate.PartSizes || part == estate.PartUsage
		if faults[part] == nil && neverEmpty && len(fetched.Parts[part].Get("value").Elements()) == 0 {
			faults[part] = errEmpty
		}
		a.note(part, faults[part])
		if faults[part] != nil {
			delete(fetched.Parts, part)
			errs = append(errs, fmt.Errorf("%s: %w", part, faults[part]))
		}
	}
	return fetched.Parts, errors.Join(errs...)
}

func decode(parts map[string]*doc.Node, at time.Time) (*estate.Estate, error) {
	record := estate.NewSnapshot(at)
	record.Parts = slices.Sorted(maps.Keys(parts))
	return (&arm.Fetched{Parts: parts, Record: record}).Estate()
}

// publish makes a new reading of some fresh parts and the rest as they were. began is when the parts were asked for.
func (a *Azure) publish(fresh map[string]*doc.Node, began time.Time) error {
	a.publishing.Lock()
	defer a.publishing.Unlock()
	parts := maps.Clone(a.parts)
	maps.Copy(parts, fresh)
	reading := a.Reading()
	if fresh[estate.PartSubnets] != nil {
		reading.SubnetsReadAt = began
	}
	if !maps.EqualFunc(parts, a.parts, doc.Equal) {
		known, err := decode(parts, began)
		if err == nil {
			reading.Unit, err = unit.New("", nil, known)
		}
		a.note("reading", err)
		if err != nil {
			return err
		}
	}
	a.parts = parts
	a.mu.Lock()
	defer a.mu.Unlock()
	a.reading = reading
	for part := range fresh {
		a.confirmedAt[part] = began
	}
	return nil
}

// wantSubnets notes the subnets that node classes name, and reports whether they have changed.
func (a *Azure) wantSubnets(subnets []aks.ID) (changed bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	changed = !slices.Equal(subnets, a.subnets)
	a.subnets = subnets
	return changed
}

// Refresh reads the parts that are due, but for usage and prices. subnets are those that node classes name.
func (a *Azure) Refresh(ctx context.Context, subnets []aks.ID) error {
	if a.wantSubnets(subnets) {
		a.Expire()
	}
	needsSizes := a.due(estate.PartSizes, listingsInterval)
	if !needsSizes && !a.due(estate.PartCluster, settingsInterval) {
		return nil
	}
	began := a.Clock.Now()
	cluster, err := a.Client.Cluster(ctx, a.Cluster)
	a.note(estate.PartCluster, err)
	if err != nil {
		return err
	}
	wanted := []string{
		estate.PartSubnets,
		estate.PartGroups,
		estate.PartAssignments,
		estate.PartExemptions,
		estate.PartDefinitions,
	}
	if needsSizes {
		wanted = append(wanted, estate.PartSizes)
	}
	if a.due(estate.PartAliases, listingsInterval) {
		wanted = append(wanted, estate.PartAliases)
	}
	parts, err := a.fetch(ctx, arm.Target{Cluster: aks.ReadCluster(cluster), Subnets: subnets}, wanted...)
	if parts == nil {
		return err
	}
	parts[estate.PartCluster] = cluster
	return errors.Join(err, a.publish(parts, began))
}

// RefreshPrices reads prices if they are due. They come from another host, which a firewall may drop, so nothing else waits
// for them. Until they are read the catalogue's stand in.
func (a *Azure) RefreshPrices(ctx context.Context) error {
	known := a.Reading().Unit
	if known == nil || !a.due(estate.PartPrices, listingsInterval) {
		return nil
	}
	began := a.Clock.Now()
	parts, err := a.fetch(ctx, arm.Target{Cluster: known.Cluster}, estate.PartPrices)
	if err != nil {
		return err
	}
	return a.publish(parts, began)
}

// RefreshUsage reads quota if nothing else has lately, as in a replica that is not the leader.
func (a *Azure) RefreshUsage(ctx context.Context) error {
	loop.Await(ctx, a.Clock, standbyUsageInterval, func() bool { return a.Reading().Unit != nil })
	if !a.due(estate.PartUsage, standbyUsageInterval) {
		return nil
	}
	_, err := a.ReadUsage(ctx)
	return err
}

// ReadUsage reads quota. It gives nothing, and no error, before the cluster has been read.
func (a *Azure) ReadUsage(ctx context.Context) (quota.Ledger, error) {
	known := a.Reading().Unit
	if known == nil {
		return nil, nil
	}
	parts, err := a.fetch(ctx, arm.Target{Cluster: known.Cluster}, estate.PartUsage)
	if err != nil {
		return nil, err
	}
	read, err := decode(parts, a.Clock.Now())
	if err != nil {
		a.note(estate.PartUsage, err)
		return nil, err
	}
	usage := quota.Ledger{}
	for _, ledger := range read.Quota {
		maps.Copy(usage, ledger)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.usage = usage
	a.confirmedAt[estate.PartUsage] = a.Clock.Now()
	return usage.Clone(), nil
}
