package buyer

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"
	scheduler "sigs.k8s.io/karpenter/pkg/controllers/provisioning/scheduling"
	"sigs.k8s.io/karpenter/pkg/scheduling"
	"sigs.k8s.io/karpenter/pkg/utils/resources"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/packer"
)

// orderOf turns the packer's result into NodeClaims, or names the kinds that it does not serve whole.
func (s *statement) orderOf(packed packer.Result) (order Order, unserved []*kind) {
	order.Taken = s.pods
	unserved = s.kindsOf(packed.Unserved)
	for i, pods := range packed.OnNodes {
		if len(pods) > 0 {
			s.existing[i].Pods = s.podsAt(pods)
			order.ExistingNodes = append(order.ExistingNodes, s.existing[i])
		}
	}
	spare := slices.Clone(s.Budget)
	for _, purchase := range packed.Purchases {
		spare.Take(purchase.Machine.Uses)
	}
	for _, purchase := range packed.Purchases {
		claim := s.claimFor(purchase, spare)
		if claim == nil {
			return Order{}, s.kindsOf(purchase.Pods)
		}
		order.NewNodeClaims = append(order.NewNodeClaims, claim)
	}
	return order, unserved
}

func (s *statement) podsAt(places []int) []*corev1.Pod {
	pods := make([]*corev1.Pod, len(places))
	for i, place := range places {
		pods[i] = s.pods[place]
	}
	return pods
}

func (s *statement) kindsOf(places []int) []*kind {
	var kinds []*kind
	for _, place := range places {
		if k := s.kinds[s.Queue[place]]; !slices.Contains(kinds, k) {
			kinds = append(kinds, k)
		}
	}
	return kinds
}

// claimFor is nil if too few sizes would do for the pool's minValues. It takes from the spare budget what a stand-by may add.
func (s *statement) claimFor(purchase packer.Purchase, spare packer.Budget) *scheduler.NodeClaim {
	o := s.offers[purchase.Machine]
	kinds := s.kindsOf(purchase.Pods)
	claim := &scheduler.NodeClaim{NodeClaimTemplate: *o.pool.template, Pods: s.podsAt(purchase.Pods)}
	claim.Requirements = requirementsOf(o.pool, kinds, purchase.Machine.Zone)
	requests := corev1.ResourceList{}
	for _, place := range purchase.Pods {
		requests = resources.MergeInto(requests, s.kinds[s.Queue[place]].data.Requests)
	}
	claim.Spec.Resources.Requests = resources.Merge(requests, o.size.daemons)
	claim.InstanceTypeOptions = s.sizesFor(o, kinds, packer.AmountsOf(requests), spare)
	if !meetsMinValues(claim) {
		return nil
	}
	askFor(claim, s.market.shapes.nameOf(o.offering))
	claim.Annotations[karpv1.NodeClaimMinValuesRelaxedAnnotationKey] = "false"
	return claim
}

// askFor has the provider try an offering first. A requirement of one size would break minValues, and leave no second try.
func askFor(claim *scheduler.NodeClaim, offering string) {
	claim.Annotations = maps.Clone(claim.Annotations) // it is the template's
	claim.Annotations[v1beta1.OfferingAnnotation] = offering
}

// meetsMinValues also asks what the API server does: a requirement must list as many values as its minValues.
func meetsMinValues(claim *scheduler.NodeClaim) bool {
	for _, requirement := range claim.Requirements {
		if requirement.MinValues != nil && requirement.Len() < *requirement.MinValues {
			return false
		}
	}
	_, _, err := claim.InstanceTypeOptions.SatisfiesMinValues(claim.Requirements)
	return err == nil
}

// requirementsOf is the pool's, narrowed to what the kinds accept. It names the zone only for pods that spread, so that the
// provider can otherwise keep away from a zone that lacks capacity.
func requirementsOf(p *pool, kinds []*kind, zone string) scheduling.Requirements {
	requirements := scheduling.NewRequirements(p.template.Requirements.Values()...)
	for _, k := range kinds {
		for key, requirement := range k.places[p].requirements {
			if karpv1.WellKnownLabels.Has(key) && key != corev1.LabelHostname {
				requirements.Add(requirement)
			}
		}
		if k.group.Spread != nil {
			requirements.Add(scheduling.NewRequirement(corev1.LabelTopologyZone, corev1.NodeSelectorOpIn, zone))
		}
	}
	return requirements
}

// standBys is how many other sizes a NodeClaim allows, in case Azure refuses the chosen one. minValues can ask for more.
const standBys = 20

// sizesFor lists an offer's size, and the cheapest others that hold the same pods and keep within the pool's limits.
func (s *statement) sizesFor(
	o offer,
	kinds []*kind,
	pods packer.Amounts,
	spare packer.Budget,
) cloudprovider.InstanceTypes {
	types := cloudprovider.InstanceTypes{o.size.InstanceType}
	// Whichever is launched, the pool's limits must hold, so the claim keeps the most that any would take.
	kept := s.market.budget.usesOfLimits(o.pool, o.size.InstanceType)
	for _, other := range o.pool.sizes {
		if _, _, err := types.SatisfiesMinValues(o.pool.template.Requirements); len(types) > standBys && err == nil {
			break
		}
		isRefused := func(k *kind) bool { return !k.places[o.pool].sizes[other.index] }
		if other == o.size || !pods.FitsIn(other.room) || slices.ContainsFunc(kinds, isRefused) {
			continue
		}
		excess := excessOver(kept, s.market.budget.usesOfLimits(o.pool, other.InstanceType))
		if spare.Allows(excess) {
			spare.Take(excess)
			kept = append(kept, excess...)
			types = append(types, other.InstanceType)
		}
	}
	return types
}

// excessOver lists what some uses take beyond those that are kept.
func excessOver(kept, uses []packer.Use) []packer.Use {
	var excess []packer.Use
	for _, use := range uses {
		for _, k := range kept {
			if k.Item == use.Item {
				use.Amount -= k.Amount
			}
		}
		if use.Amount > 0 {
			excess = append(excess, use)
		}
	}
	return excess
}
