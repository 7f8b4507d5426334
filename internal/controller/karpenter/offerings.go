package karpenter

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/allocator"
	"github.com/nodefit/nodefit/internal/controller/launcher"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/instancetype"
	"github.com/nodefit/nodefit/internal/quota"
	"github.com/nodefit/nodefit/internal/unit"
	"github.com/nodefit/nodefit/internal/vmsize"
)

// offerings holds the site, and each NodePool's verdict and instance types there.
type offerings struct {
	config    Config
	allocator *allocator.Allocator
	// opened is set once the allocator has been told what is in use.
	opened atomic.Bool

	mu sync.Mutex
	// source is what current was made from.
	source        *unit.Unit
	current       *fit.Site
	subnetsReadAt time.Time
	observed      *fit.Site
	observedAt    time.Time
	pools         map[string]*judged
	// noEphemeral holds, by size, the smallest ephemeral disk that AKS has refused. It is replaced, and never changed.
	noEphemeral map[string]int
	// lackedCapacity holds when each zone last did.
	lackedCapacity map[string]time.Time
}

type judged struct {
	verdict *fit.Verdict
	version string
	menu    *instancetype.Menu
}

func newOfferings(config Config, a *allocator.Allocator) *offerings {
	return &offerings{config: config, allocator: a, lackedCapacity: map[string]time.Time{}}
}

func (o *offerings) open()        { o.opened.Store(true) }
func (o *offerings) isOpen() bool { return o.opened.Load() }

// site is nil until the subscription's own sizes have been read. The catalogue never stands in for them: Karpenter would
// replace every node of a size that it lacks.
func (o *offerings) site() *fit.Site {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.catchUp()
}

func (o *offerings) catchUp() *fit.Site {
	reading := o.config.Azure.Reading()
	if reading.Unit == nil || len(reading.Unit.Estate.Sizes) == 0 {
		return o.current
	}
	if reading.Unit != o.source {
		options := fit.Options{Provider: withoutRefusedDisks(o.config.Gates, o.noEphemeral), Now: o.config.Clock.Now()}
		site, err := fit.NewSite(reading.Unit.Estate, reading.Unit.Where(""), options)
		if err != nil { // the listing is not of the cluster's region, so the last good site stands
			return o.current
		}
		o.source = reading.Unit
		o.current = site
		o.pools = map[string]*judged{}
	}
	o.subnetsReadAt = reading.SubnetsReadAt
	return o.current
}

// withoutRefusedDisks is a provider that does not ask again for the ephemeral disks that AKS has refused.
func withoutRefusedDisks(gates *fit.Provider, refused map[string]int) *fit.Provider {
	wiser := *gates
	wiser.OSDisk = func(s *vmsize.Size, class *v1beta1.AKSNodeClass) fit.OSDisk {
		disk := gates.OSDisk(s, class)
		smallest, ever := refused[s.Name]
		switch {
		case !ever || class.OSDiskGiB() < smallest || disk.Type != fit.Ephemeral:
			return disk
		case class.Annotations[v1beta1.OSDiskAnnotation] == fit.Ephemeral:
			return fit.OSDisk{Type: fit.Ephemeral} // with no place, which the gate refuses
		}
		return fit.OSDisk{Type: fit.Managed}
	}
	return &wiser
}

// refuseEphemeral notes that AKS has refused an ephemeral disk on a size.
func (o *offerings) refuseEphemeral(size string, diskGiB int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	refused := map[string]int{}
	maps.Copy(refused, o.noEphemeral)
	refused[size] = diskGiB
	o.noEphemeral = refused
	o.source = nil
}

// observeNetwork tells the allocator of a new reading of the cluster or its subnets.
func (o *offerings) observeNetwork() {
	o.mu.Lock()
	defer o.mu.Unlock()
	site := o.catchUp()
	if site == o.observed && o.subnetsReadAt.Equal(o.observedAt) {
		return
	}
	o.observed = site
	o.observedAt = o.subnetsReadAt
	withoutOurs := *site
	for _, pool := range site.Cluster.Pools {
		if pool.IsKarpenters() {
			withoutOurs.Nodes -= pool.Count
		}
	}
	o.allocator.ObserveNetwork(&withoutOurs, o.subnetsReadAt)
}

// offer gives a NodePool's verdict, and its instance types as they are available now. Both are nil without a site.
func (o *offerings) offer(
	pool *karpv1.NodePool,
	class *v1beta1.AKSNodeClass,
) (*fit.Verdict, []*cloudprovider.InstanceType) {
	o.mu.Lock()
	defer o.mu.Unlock()
	site := o.catchUp()
	if site == nil {
		return nil, nil
	}
	j := o.pools[pool.Name]
	version := fmt.Sprint(pool.UID, pool.Generation, class.Hash(), class.Spec.Tags)
	if j == nil || j.version != version {
		verdict := fit.Judge(site, pool.DeepCopy(), class.DeepCopy())
		// Every size is listed, for Karpenter replaces a node whose size is not.
		j = &judged{verdict: verdict, version: version, menu: instancetype.NewMenu(verdict, verdict.MayPick, everySize)}
		o.pools[pool.Name] = j
	}
	room := o.room()
	j.menu.Allows = func(each *fit.Offering) bool {
		return room.Allows(launcher.Offering{NodePool: pool.Name, Size: each.Size.Name, Zone: each.Zone, Spot: each.Spot})
	}
	j.menu.Refresh(o.allocator)
	return j.verdict, slices.Clone(j.menu.Types)
}

// room is how the budget of agent pools stands. It has no end for a launcher that needs no pool for a new offering.
func (o *offerings) room() launcher.Room {
	if !o.config.Gates.UsesPools {
		return launcher.Room{Free: math.MaxInt}
	}
	return o.config.Pools.Room()
}

// lastVerdict is the one that a NodePool's last offer was made from, or nil.
func (o *offerings) lastVerdict(pool *karpv1.NodePool) *fit.Verdict {
	o.mu.Lock()
	defer o.mu.Unlock()
	if j := o.pools[pool.Name]; j != nil {
		return j.verdict
	}
	return nil
}

func everySize(*fit.Size) bool { return true }

// of finds the offering that a machine is, or nil.
func (o *offerings) of(m *launcher.Machine) *fit.Offering { return offeringAt(o.site(), m) }

func offeringAt(site *fit.Site, m *launcher.Machine) *fit.Offering {
	if site == nil || site.Size(m.Size) == nil {
		return nil
	}
	for _, offering := range site.Size(m.Size).Offerings {
		if offering.Zone == m.Zone && offering.Spot == m.Spot {
			return offering
		}
	}
	return nil
}

// needOf is what a machine takes, if its size is known.
func (o *offerings) needOf(m *launcher.Machine) (allocator.Need, bool) {
	site := o.site()
	if site == nil || site.Size(m.Size) == nil {
		return nil, false
	}
	size := site.Size(m.Size)
	network := &v1beta1.AKSNodeClass{}
	network.Spec.VNETSubnetID = m.SubnetID
	if m.MaxPods > 0 {
		network.Spec.MaxPods = new(int32(m.MaxPods))
	}
	return allocator.NodeNeed(site, quota.Charge{Family: size.Family, VCPUs: size.VCPUs, Spot: m.Spot}, network), true
}

// avoidZoneInterval is how long a zone that lacked capacity comes last among equals. Being the emptiest, it would come first.
const avoidZoneInterval = 6 * time.Hour

func (o *offerings) noteNoCapacity(zone string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.lackedCapacity[zone] = o.config.Clock.Now()
}

// crowding takes the number of nodes in each zone, and makes a zone that has lacked capacity seem the fullest.
func (o *offerings) crowding(nodes map[string]int) map[string]int {
	o.mu.Lock()
	defer o.mu.Unlock()
	for zone, at := range o.lackedCapacity {
		if o.config.Clock.Since(at) < avoidZoneInterval {
			nodes[zone] = math.MaxInt32
		}
	}
	return nodes
}
