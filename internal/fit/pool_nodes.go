package fit

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/api/labels"
)

// SpotTaint is on every node of a Spot agent pool, and cannot be removed.
var SpotTaint = corev1.Taint{Key: labels.ScaleSetPriority, Value: "spot", Effect: corev1.TaintEffectNoSchedule}

// SpotWithoutTaint is the key of the constraint that refuses Spot to a NodePool which does not declare SpotTaint.
const SpotWithoutTaint = "spot-taint"

// MostPoolsForNewShapes is how many agent pools a cluster may have before no more are made for a new shape of node. AKS
// allows 100. Ten are kept for people, and ten for the replacements of nodes that have drifted.
const MostPoolsForNewShapes = 80

// DeclaresSpotTaint reports whether Karpenter knows that a NodePool's nodes have SpotTaint.
func DeclaresSpotTaint(pool *karpv1.NodePool) bool {
	return slices.ContainsFunc(pool.Spec.Template.Spec.Taints, func(t corev1.Taint) bool {
		return t.MatchTaint(&SpotTaint) && t.Value == SpotTaint.Value
	})
}

// CapacityKeys are the labels that tell a Spot node from an on-demand one.
var CapacityKeys = []string{karpv1.CapacityTypeLabelKey, labels.Priority, labels.ScaleSetPriority}

// AllowsCapacity reports whether the pool's requirements allow Spot nodes, or else on-demand ones.
func (v *Verdict) AllowsCapacity(spot bool) bool {
	offering := &Offering{Spot: spot}
	refuses := func(key string) bool {
		return v.Requirements.Has(key) && refusedValues(v.Requirements.Get(key))(v.Label(offering, key))
	}
	return !slices.ContainsFunc(CapacityKeys, refuses)
}

// spotTaintConstraints keeps Karpenter from launching Spot nodes, one after another, for pods that do not tolerate them.
func spotTaintConstraints(v *Verdict) []Constraint {
	if !v.Site.Provider.UsesPools || DeclaresSpotTaint(v.NodePool) || !v.AllowsCapacity(true) {
		return nil
	}
	return []Constraint{
		{
			Key:      SpotWithoutTaint,
			Title:    "the taint of a Spot agent pool",
			Foreseen: true,
			Why: because(
				"a Spot node has the taint " + SpotTaint.ToString() + ", which the NodePool does not declare",
			),
			refusesOffering: func(o *Offering) bool { return o.Spot },
		},
	}
}

// OwnLabelKeys lists the user's labels whose value Karpenter chooses for each node, so that no agent pool can have them.
func OwnLabelKeys(pool *karpv1.NodePool) []string {
	var keys []string
	for key, requirement := range RequirementsOf(pool) {
		hasChoice := requirement.Len() > 1
		if hasChoice && !isProviderLabel(key) && !karpv1.WellKnownLabels.Has(key) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// scaleSetPriorityLabel is the label as AKS sets it in an agent pool: on Spot nodes alone.
func scaleSetPriorityLabel(o *Offering) string {
	if o.Spot {
		return priorityLabel(o)
	}
	return ""
}
