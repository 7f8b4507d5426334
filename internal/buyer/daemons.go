package buyer

import (
	"cmp"
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/karpenter/pkg/scheduling"
	"sigs.k8s.io/karpenter/pkg/utils/daemonset"
	"sigs.k8s.io/karpenter/pkg/utils/resources"
)

// daemon is what a DaemonSet takes of each node that it runs on.
type daemon struct {
	pod      *corev1.Pod
	requests corev1.ResourceList
	// terms has the requirements of which a node must meet one.
	terms []scheduling.Requirements
}

func (b *Buyer) listDaemons(ctx context.Context) ([]daemon, error) {
	list := &appsv1.DaemonSetList{}
	if err := b.API.List(ctx, list); err != nil {
		return nil, err
	}
	var daemons []daemon
	for i := range list.Items {
		template := daemonset.PodForDaemonSet(&list.Items[i])
		// A running pod has the requests that admission has added, but an affinity for its own node.
		running := cmp.Or(b.Cluster.GetDaemonSetPod(&list.Items[i]), template)
		daemons = append(
			daemons,
			daemon{pod: running, requests: resources.RequestsForPods(running), terms: termsOf(template)},
		)
	}
	return daemons, nil
}

func termsOf(pod *corev1.Pod) []scheduling.Requirements {
	affinity := cmp.Or(pod.Spec.Affinity, &corev1.Affinity{})
	required := cmp.Or(affinity.NodeAffinity, &corev1.NodeAffinity{}).RequiredDuringSchedulingIgnoredDuringExecution
	if required == nil || len(required.NodeSelectorTerms) == 0 {
		return []scheduling.Requirements{scheduling.NewLabelRequirements(pod.Spec.NodeSelector)}
	}
	var terms []scheduling.Requirements
	for _, term := range required.NodeSelectorTerms {
		requirements := scheduling.NewLabelRequirements(pod.Spec.NodeSelector)
		requirements.Add(scheduling.NewNodeSelectorRequirements(term.MatchExpressions...).Values()...)
		terms = append(terms, requirements)
	}
	return terms
}

// overhead adds up the daemons that tolerate some taints, and have a term that passes a test.
func overhead(daemons []daemon, taints []corev1.Taint, isMet func(scheduling.Requirements) bool) corev1.ResourceList {
	hardTaints := HardTaints(taints)
	total := corev1.ResourceList{}
	for _, d := range daemons {
		if hardTaints.ToleratesPod(d.pod) == nil && slices.ContainsFunc(d.terms, isMet) {
			total = resources.MergeInto(total, d.requests)
		}
	}
	return total
}

// HardTaints leaves out those that a pod need not tolerate.
func HardTaints(taints []corev1.Taint) scheduling.Taints {
	isSoft := func(taint corev1.Taint) bool { return taint.Effect == corev1.TaintEffectPreferNoSchedule }
	return slices.DeleteFunc(slices.Clone(taints), isSoft)
}
