package buyer

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/sets"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"
	scheduler "sigs.k8s.io/karpenter/pkg/controllers/provisioning/scheduling"
	karpoptions "sigs.k8s.io/karpenter/pkg/operator/options"
	"sigs.k8s.io/karpenter/pkg/scheduling"

	"github.com/nodefit/nodefit/api/labels"
)

// place is what Karpenter's scheduler allows one pod on a new node of one pool.
type place struct {
	requirements scheduling.Requirements
	// sizes tells for each of the pool's whether it would do.
	sizes []bool
}

// probe asks Karpenter's scheduler where each kind may go, and keeps those that the packer can buy for.
func (m *market) probe(ctx context.Context, kinds []*kind) ([]*kind, error) {
	var err error
	m.topology, err = m.newTopology(ctx, kinds)
	if err != nil {
		return nil, err
	}
	for _, k := range kinds {
		k.places = map[*pool]place{}
	}
	waiting := slices.Clone(kinds)
	for _, p := range m.pools {
		waiting = m.probePool(ctx, p, waiting)
	}
	var served []*kind
	for _, k := range kinds {
		if len(k.places) > 0 && (k.group.Spread == nil || m.readSpread(ctx, k)) {
			served = append(served, k)
		}
	}
	return served, ctx.Err()
}

// newTopology shows Karpenter one size for each set of zones, which is all that it needs here and is much quicker.
func (m *market) newTopology(ctx context.Context, kinds []*kind) (*scheduler.Topology, error) {
	var nodePools []*karpv1.NodePool
	types := map[string][]*cloudprovider.InstanceType{}
	for _, p := range m.pools {
		nodePools = append(nodePools, p.NodePool)
		seen := sets.New[*scheduling.Requirement]()
		for _, s := range p.sizes {
			if zones := s.Requirements[corev1.LabelTopologyZone]; !seen.Has(zones) {
				seen.Insert(zones)
				types[p.Name] = append(types[p.Name], s.InstanceType)
			}
		}
	}
	var standIns []*corev1.Pod
	for _, k := range kinds {
		standIns = append(standIns, k.standIn)
	}
	return scheduler.NewTopology(ctx, m.API, m.Cluster, m.nodes, nodePools, types, standIns, schedulerOptions(ctx)...)
}

// probePool notes the kinds' places in a pool, and gives those that may go on to the next. A kind goes no further if
// Karpenter would buy for it in a pool in which the packer cannot.
func (m *market) probePool(ctx context.Context, p *pool, kinds []*kind) (goOn []*kind) {
	claim := p.emptyClaim(m.topology)
	bestEffort := karpoptions.FromContext(ctx).MinValuesPolicy == karpoptions.MinValuesPolicyBestEffort
	relaxes := bestEffort && p.template.Requirements.HasMinValues()
	for _, k := range kinds {
		requirements, types, _, _, err := claim.CanAdd(ctx, k.standIn, k.data, relaxes, nil)
		if err != nil {
			goOn = append(goOn, k)
			continue
		}
		found := place{requirements: requirements, sizes: make([]bool, len(p.sizes))}
		for _, instanceType := range types {
			s := p.sizeNamed[instanceType.Name]
			found.sizes[s.index] = s.permitted
		}
		canBuy := slices.ContainsFunc(p.sizes, func(s *size) bool { return found.sizes[s.index] && s.choosable })
		if canBuy && !relaxes && isPacked(p.NodePool) && p.settlesLabelsOf(k) {
			k.places[p] = found
			goOn = append(goOn, k)
		}
	}
	return goOn
}

// emptyClaim is a NodeClaim that could still become any of a pool's sizes.
func (p *pool) emptyClaim(topology *scheduler.Topology) *scheduler.NodeClaim {
	var types []*cloudprovider.InstanceType
	var groups []scheduler.DaemonOverheadGroup
	for _, s := range p.sizes {
		types = append(types, s.InstanceType)
		isAlike := func(g scheduler.DaemonOverheadGroup) bool {
			return maps.EqualFunc(g.DaemonOverhead, s.daemons, resource.Quantity.Equal)
		}
		i := slices.IndexFunc(groups, isAlike)
		if i < 0 {
			i = len(groups)
			groups = append(
				groups,
				scheduler.DaemonOverheadGroup{DaemonOverhead: s.daemons, HostPortUsage: scheduling.NewHostPortUsage()},
			)
		}
		groups[i].InstanceTypes = append(groups[i].InstanceTypes, s.InstanceType)
	}
	noReservations := scheduler.NewReservationManager(nil)
	return scheduler.NewNodeClaim(
		p.template,
		topology,
		groups,
		types,
		noReservations,
		scheduler.ReservedOfferingModeFallback,
	)
}

// chosenPerNode lists the well-known labels that can differ between two nodes of one offering.
var chosenPerNode = []string{labels.Mode, labels.HyperVGeneration, labels.UltraSSD}

// settlesLabelsOf reports whether each label that a kind asks about follows from the pool and the offering. Otherwise two
// kinds might want different values on one node.
func (p *pool) settlesLabelsOf(k *kind) bool {
	for key := range k.data.Requirements {
		ofPool, isSet := p.template.Requirements[key]
		switch {
		case isSet && ofPool.Len() <= 1:
		case slices.Contains(chosenPerNode, key):
			return false
		case isSet && !karpv1.WellKnownLabels.Has(key):
			return false
		}
	}
	return true
}
