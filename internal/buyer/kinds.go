package buyer

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/utils/ptr"
	scheduler "sigs.k8s.io/karpenter/pkg/controllers/provisioning/scheduling"
	karpoptions "sigs.k8s.io/karpenter/pkg/operator/options"
	"sigs.k8s.io/karpenter/pkg/scheduling"
	podutil "sigs.k8s.io/karpenter/pkg/utils/pod"
	"sigs.k8s.io/karpenter/pkg/utils/resources"

	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/packer"
)

// kind is pods that ask the same of a node and of their neighbours.
type kind struct {
	pods  []*corev1.Pod
	data  *scheduler.PodData
	rules []rule
	group packer.Group

	// standIn is one of the pods without its spread over zones, which the packer sees to itself.
	standIn *corev1.Pod
	// places has what Karpenter allows them in each NodePool that takes them.
	places map[*pool]place
}

// kindKey is the same only for pods of one kind.
type kindKey struct {
	namespace string
	needs     packer.Amounts
	// constraints has all that the pod says about nodes and neighbours.
	constraints string
	// shunnedBy tells which anti-affinities of other pods are about it.
	shunnedBy string
	// plain is set if the pod uses nothing of a node that the packer does not count.
	plain bool
}

func ignoresPreferences(ctx context.Context) bool {
	return karpoptions.FromContext(ctx).PreferencePolicy == karpoptions.PreferencePolicyIgnore
}

// modelledKinds sorts pods into kinds, and keeps those that the packer has a model of.
func modelledKinds(ctx context.Context, pods []*corev1.Pod, running []rule) []*kind {
	var kinds []*kind
	byKey := map[kindKey]*kind{}
	unmodelled := map[*kind]bool{}
	for _, pod := range pods {
		requests := resources.RequestsForPods(pod)
		key := keyOf(pod, requests)
		key.shunnedBy = whichSelect(running, pod)
		if byKey[key] == nil {
			k := newKind(pod, requests, ignoresPreferences(ctx))
			byKey[key] = k
			kinds = append(kinds, k)
			unmodelled[k] = !key.plain || !k.readRules()
		}
		byKey[key].pods = append(byKey[key].pods, pod)
	}
	for _, k := range entangled(kinds) {
		unmodelled[k] = true
	}
	return commonest(slices.DeleteFunc(kinds, func(k *kind) bool { return unmodelled[k] }))
}

// maxKinds keeps the packer well within its time, for each kind costs it some milliseconds.
const maxKinds = 1000

// commonest keeps those with the most pods, if there are too many.
func commonest(kinds []*kind) []*kind {
	if len(kinds) <= maxKinds {
		return kinds
	}
	slices.SortStableFunc(kinds, func(a, b *kind) int { return cmp.Compare(len(b.pods), len(a.pods)) })
	return kinds[:maxKinds]
}

func keyOf(pod *corev1.Pod, requests corev1.ResourceList) kindKey {
	spec := corev1.PodSpec{
		NodeSelector:              pod.Spec.NodeSelector,
		Affinity:                  pod.Spec.Affinity,
		Tolerations:               pod.Spec.Tolerations,
		TopologySpreadConstraints: pod.Spec.TopologySpreadConstraints,
	}
	constraints, err := spec.Marshal()
	for _, constraint := range spec.TopologySpreadConstraints {
		for _, label := range constraint.MatchLabelKeys {
			constraints = append(constraints, " "+pod.Labels[label]...)
		}
	}
	for _, gpu := range []corev1.ResourceName{fit.ResourceNvidiaGPU, fit.ResourceAMDGPU} {
		if _, wanted := requests[gpu]; wanted { // the packer's amounts count both as one
			constraints = append(constraints, gpu...)
		}
	}
	return kindKey{
		namespace:   pod.Namespace,
		needs:       packer.AmountsOf(requests),
		constraints: string(constraints),
		plain:       err == nil && packer.CountsAll(requests) && !needsDevices(pod),
	}
}

// needsDevices reports whether a pod takes a disk, a port or a device of its node.
func needsDevices(pod *corev1.Pod) bool {
	isDisk := func(v corev1.Volume) bool { return v.PersistentVolumeClaim != nil || v.Ephemeral != nil }
	return slices.ContainsFunc(pod.Spec.Volumes, isDisk) ||
		len(scheduling.GetHostPorts(pod)) > 0 ||
		podutil.HasDRARequirements(pod)
}

// newKind takes a pod's requirements as Karpenter first tries them, preferences included.
func newKind(pod *corev1.Pod, requests corev1.ResourceList, strict bool) *kind {
	standIn := pod.DeepCopy()
	standIn.Spec.TopologySpreadConstraints = slices.DeleteFunc(standIn.Spec.TopologySpreadConstraints, isOverZones)
	data := &scheduler.PodData{
		Requests:           requests,
		Requirements:       scheduling.NewPodRequirements(standIn),
		StrictRequirements: scheduling.NewStrictPodRequirements(standIn),
	}
	if strict {
		data.Requirements = data.StrictRequirements
	}
	return &kind{
		data:    data,
		rules:   rulesOf(pod, strict),
		group:   packer.Group{Needs: packer.AmountsOf(requests)},
		standIn: standIn,
	}
}

func isOverZones(c corev1.TopologySpreadConstraint) bool {
	return c.TopologyKey == corev1.LabelTopologyZone
}

// inQueueOrder sorts pods as kube-scheduler takes them: by priority, and then by age.
func inQueueOrder(pods []*corev1.Pod) []*corev1.Pod {
	return slices.SortedStableFunc(slices.Values(pods), func(a, b *corev1.Pod) int {
		return cmp.Or(
			cmp.Compare(ptr.Deref(b.Spec.Priority, 0), ptr.Deref(a.Spec.Priority, 0)),
			a.CreationTimestamp.Compare(b.CreationTimestamp.Time),
			compareLastWrites(a, b),
		)
	})
}

// compareLastWrites orders the pods of one second. The last write to a Pending pod is kube-scheduler's, when it has tried it.
func compareLastWrites(a, b *corev1.Pod) int {
	order, err := resourceversion.CompareResourceVersion(a.ResourceVersion, b.ResourceVersion)
	if err != nil { // a plan's pods have none
		return 0
	}
	return order
}
