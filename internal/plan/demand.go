package plan

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"
	scheduler "sigs.k8s.io/karpenter/pkg/controllers/provisioning/scheduling"
	"sigs.k8s.io/karpenter/pkg/scheduling"
	"sigs.k8s.io/karpenter/pkg/utils/resources"

	"github.com/nodefit/nodefit/internal/buyer"
)

// demand is what a pod asks of a node, whatever its neighbours.
type demand struct {
	pod          *corev1.Pod
	requests     corev1.ResourceList
	requirements scheduling.Requirements
}

func demandOf(pod *corev1.Pod) demand {
	d := demand{
		pod:          pod,
		requests:     resources.RequestsForPods(pod),
		requirements: scheduling.NewLabelRequirements(pod.Spec.NodeSelector),
	}
	// Of several terms any may hold, so none of them is sure to be asked for.
	if len(requiredNodeTerms(pod)) == 1 {
		d.requirements = scheduling.NewStrictPodRequirements(pod.DeepCopy())
	}
	return d
}

func requiredNodeTerms(pod *corev1.Pod) []corev1.NodeSelectorTerm {
	if pod.Spec.Affinity == nil || pod.Spec.Affinity.NodeAffinity == nil {
		return nil
	}
	required := pod.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	if required == nil {
		return nil
	}
	return required.NodeSelectorTerms
}

// suits reports whether an offering has the labels that the pod asks for.
func (d demand) suits(instanceType *cloudprovider.InstanceType, offering *cloudprovider.Offering) bool {
	for key, wanted := range d.requirements {
		has := cmp.Or(offering.Requirements[key], instanceType.Requirements[key])
		if has != nil && scheduling.NewRequirements(has).Intersects(scheduling.NewRequirements(wanted)) != nil {
			return false
		}
	}
	return true
}

// mismatch says which of a pool's taints or requirements keeps a pod off all of its nodes, or is nil.
func (p *pool) mismatch(d demand) error {
	if err := buyer.HardTaints(p.taints()).ToleratesPod(d.pod); err != nil {
		return err
	}
	if len(d.requirements) == 0 {
		return nil
	}
	template := scheduler.NewNodeClaimTemplate(p.ready.DeepCopy())
	return template.Requirements.Compatible(d.requirements, scheduling.AllowUndefinedWellKnownLabels)
}

// daemonOverhead tells what DaemonSets take of a pool's nodes. It counts only those that are sure to run there.
type daemonOverhead struct {
	pool    *pool
	daemons []demand
}

func (s *simulation) overheadIn(p *pool) daemonOverhead {
	overhead := daemonOverhead{pool: p}
	for _, pod := range s.in.daemonTemplates() {
		d := demandOf(pod)
		affinityIsKnown := pod.Spec.Affinity == nil || len(d.requirements) > len(pod.Spec.NodeSelector)
		if affinityIsKnown && p.taints().ToleratesPod(pod) == nil {
			overhead.daemons = append(overhead.daemons, d)
		}
	}
	return overhead
}

func (o daemonOverhead) on(instanceType *cloudprovider.InstanceType) corev1.ResourceList {
	total := corev1.ResourceList{}
	for _, daemon := range o.daemons {
		if o.alwaysRunsOn(daemon, instanceType) {
			total = resources.MergeInto(total, daemon.requests)
		}
	}
	return total
}

// alwaysRunsOn reports whether a daemon accepts every value that such a node may have for the labels that it asks about.
func (o daemonOverhead) alwaysRunsOn(daemon demand, instanceType *cloudprovider.InstanceType) bool {
	for key, wanted := range daemon.requirements {
		has := cmp.Or(instanceType.Requirements[key], o.pool.Requirements[key])
		if has == nil || has.Operator() != corev1.NodeSelectorOpIn || has.Intersection(wanted).Len() != has.Len() {
			return false
		}
	}
	return true
}
