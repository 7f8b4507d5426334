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

// DeclaresSpotTaint reports whether Karpenter knows that a NodePool's nodes have SpotTaint.
func DeclaresSpotTaint(pool *karpv1.NodePool) bool {
	return slices.ContainsFunc(pool.Spec.Template.Spec.Taints, func(t corev1.Taint) bool {
		return t.MatchTaint(&SpotTaint) && t.Value == SpotTaint.Value
	})
}

// spotTaintConstraints keeps Karpenter from launching Spot nodes, one after another, for pods that do not tolerate them.
func spotTaintConstraints(v *Verdict) []Constraint {
	if !v.Site.Provider.UsesPools || DeclaresSpotTaint(v.NodePool) {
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
