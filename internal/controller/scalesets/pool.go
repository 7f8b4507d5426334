package scalesets

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	sdk "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/containerservice/armcontainerservice/v9"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/controller/aksapi"
	"github.com/nodefit/nodefit/internal/controller/launcher"
	"github.com/nodefit/nodefit/internal/fit"
)

// pool is all that is known of one agent pool. It is forgotten only when Azure, asked about that one, says that it is gone.
type pool struct {
	name string
	// spec is the pool as Azure last showed it, or as it was asked for. It is empty where only a NodeClaim or a Node names it.
	spec properties
	// isShown is set once Azure has shown it, isUnlisted while no list tells of it, and isGone once it is proved so.
	isShown, isUnlisted, isGone bool
	instances                   map[string]*instance
	census                      census

	// mayHaveSurge is set from the first sign of an upgrade until its machines have been counted after the end.
	mayHaveSurge bool

	// isWorking is set while its worker makes a call.
	isWorking bool
	// order is the last write, until it is known how that has ended.
	order *order
	// lastWrite is its last write's place among all. isStale is set until a reading that began after that has shown the pool.
	lastWrite uint64
	isStale   bool
	// hasJustGrown gives deletions the next turn.
	hasJustGrown bool
	// mustReconcile is set where an operation of ours has left it Failed, which only another write ends.
	mustReconcile bool
	wantedTags    map[string]string
	tagsAskedAt   time.Time

	// unreadySince is when it was first found unable to take a write, and emptySince when to have no machine.
	unreadySince, emptySince time.Time
	// stillSince is when it was first found to owe machines, since the last one appeared. isStalled is set once that is too
	// long ago to count on them.
	stillSince time.Time
	isStalled  bool
	// notBefore ends the pause after a call that has not worked.
	notBefore time.Time
	// The faults are those of the last call of each kind.
	readFault, writeFault, deleteFault error
}

func (l *Launcher) poolNamed(name string) *pool {
	if l.pools[name] == nil {
		l.pools[name] = &pool{name: name, instances: map[string]*instance{}}
	}
	return l.pools[name]
}

func (l *Launcher) sortedPools() []*pool {
	return slices.SortedFunc(maps.Values(l.pools), func(a, b *pool) int { return cmp.Compare(a.name, b.name) })
}

// isOurs reports whether a pool's tags prove it to be this cluster's.
func (l *Launcher) isOurs(p *pool) bool {
	return p.tag(launcher.TagClusterUID) == string(l.ClusterUID) && p.shape() != ""
}

func (p *pool) tag(name string) string { return aksapi.Value(p.spec.Tags[name]) }
func (p *pool) shape() string          { return p.tag(aks.TagShape) }
func (p *pool) count() int             { return int(aksapi.Value(p.spec.Count)) }
func (p *pool) state() string          { return aksapi.Value(p.spec.ProvisioningState) }
func (p *pool) isSpot() bool {
	return aksapi.Value(p.spec.ScaleSetPriority) == sdk.ScaleSetPrioritySpot
}
func (p *pool) hasFailed() bool { return p.state() == "Failed" || p.state() == "Canceled" }
func (p *pool) isIdle() bool    { return p.state() == "Succeeded" || p.hasFailed() }

// tags are the pool's. One that was made before the newest images were known has got the newest of its family.
func (p *pool) tags() map[string]string {
	tags := aksapi.TextMap(p.spec.Tags)
	if image := aksapi.Value(p.spec.NodeImageVersion); image != "" && tags[launcher.TagImages] == "" {
		tags[launcher.TagImages] = launcher.Version(image)
	}
	return tags
}

// isUpgrading is true in an upgrade of Kubernetes or of the node image, which brings surge nodes.
func (p *pool) isUpgrading() bool { return strings.HasPrefix(p.state(), "Upgrading") }

// isBeingRemoved is true of a pool that is being deleted whole.
func (p *pool) isBeingRemoved() bool {
	return p.order.is(removal) || p.state() == "Deleting" && !p.order.is(machineDeletion)
}

// isSteeredByOthers is true where someone has turned the autoscaler on, or stopped the pool. Its count is then not ours.
func (p *pool) isSteeredByOthers() bool {
	return aksapi.Value(p.spec.EnableAutoScaling) || aksapi.Value(aksapi.Value(p.spec.PowerState).Code) == sdk.CodeStopped
}

// version changes whenever the pool's machines may have, but for an eviction.
func (p *pool) version() string { return fmt.Sprint(aksapi.Value(p.spec.ETag), p.state(), p.count()) }

func (p *pool) kubernetesVersion() string {
	return cmp.Or(aksapi.Value(p.spec.CurrentOrchestratorVersion), aksapi.Value(p.spec.OrchestratorVersion))
}

func (p *pool) offering() launcher.Offering {
	o := launcher.Offering{NodePool: p.tag(fit.TagNodePool), Size: aksapi.Value(p.spec.VMSize), Spot: p.isSpot()}
	if len(p.spec.AvailabilityZones) > 0 {
		o.Zone = aksapi.Value(p.spec.AvailabilityZones[0])
	}
	return o
}

// live lists, by name, the instances that are not proved to be gone.
func (p *pool) live() []*instance {
	var live []*instance
	for _, i := range p.instances {
		if !i.isGone() {
			live = append(live, i)
		}
	}
	slices.SortFunc(live, func(a, b *instance) int { return cmp.Compare(a.name, b.name) })
	return live
}

// isReady reports whether a write may be sent: nothing is under way, and its machines have been counted since.
func (p *pool) isReady(now time.Time) bool {
	isQuiet := !p.isWorking && p.order == nil && p.isIdle() && !now.Before(p.notBefore)
	isKnown := p.isShown && !p.isStale && !p.isUnlisted && !p.isGone
	return isQuiet && isKnown && p.census.version == p.version() && !p.census.hasOpenQuestions
}
