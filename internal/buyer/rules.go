package buyer

import (
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	klabels "k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	scheduler "sigs.k8s.io/karpenter/pkg/controllers/provisioning/scheduling"
	podutil "sigs.k8s.io/karpenter/pkg/utils/pod"

	"github.com/nodefit/nodefit/internal/packer"
)

// rule is one affinity, anti-affinity or spread constraint of a pod.
type rule struct {
	purpose     scheduler.TopologyType
	topologyKey string
	maxSkew     int
	selector    klabels.Selector
	// namespace is empty for a rule that may reach into others than the pod's own.
	namespace string
}

func (r rule) selects(pod *corev1.Pod) bool {
	return (r.namespace == "" || r.namespace == pod.Namespace) && r.selector.Matches(klabels.Set(pod.Labels))
}

// rulesOf counts a preference as a rule unless it is strict, for Karpenter buys nodes to satisfy it.
func rulesOf(pod *corev1.Pod, strict bool) []rule {
	var rules []rule
	for _, constraint := range pod.Spec.TopologySpreadConstraints {
		if !strict || constraint.WhenUnsatisfiable == corev1.DoNotSchedule {
			rules = append(rules, spreadRule(pod, constraint))
		}
	}
	add := func(purpose scheduler.TopologyType, required []corev1.PodAffinityTerm, preferred []corev1.WeightedPodAffinityTerm) {
		for _, term := range required {
			rules = append(rules, affinityRule(pod, purpose, term))
		}
		for _, term := range preferred {
			if !strict {
				rules = append(rules, affinityRule(pod, purpose, term.PodAffinityTerm))
			}
		}
	}
	if pod.Spec.Affinity == nil {
		return rules
	}
	if together := pod.Spec.Affinity.PodAffinity; together != nil {
		add(
			scheduler.TopologyTypePodAffinity,
			together.RequiredDuringSchedulingIgnoredDuringExecution,
			together.PreferredDuringSchedulingIgnoredDuringExecution,
		)
	}
	if apart := pod.Spec.Affinity.PodAntiAffinity; apart != nil {
		add(
			scheduler.TopologyTypePodAntiAffinity,
			apart.RequiredDuringSchedulingIgnoredDuringExecution,
			apart.PreferredDuringSchedulingIgnoredDuringExecution,
		)
	}
	return rules
}

func spreadRule(pod *corev1.Pod, constraint corev1.TopologySpreadConstraint) rule {
	selector := constraint.LabelSelector.DeepCopy()
	for _, key := range constraint.MatchLabelKeys {
		if value, has := pod.Labels[key]; has && selector != nil {
			metav1.AddLabelToSelector(selector, key, value)
		}
	}
	return rule{
		purpose:     scheduler.TopologyTypeSpread,
		topologyKey: constraint.TopologyKey,
		maxSkew:     int(constraint.MaxSkew),
		selector:    selectorOf(selector),
		namespace:   pod.Namespace,
	}
}

func affinityRule(pod *corev1.Pod, purpose scheduler.TopologyType, term corev1.PodAffinityTerm) rule {
	r := rule{purpose: purpose, topologyKey: term.TopologyKey, maxSkew: 1, selector: selectorOf(term.LabelSelector)}
	onlyOwn := len(term.Namespaces) == 0 || slices.Equal(term.Namespaces, []string{pod.Namespace})
	if onlyOwn && term.NamespaceSelector == nil {
		r.namespace = pod.Namespace
	}
	return r
}

// selectorOf selects nothing if it is not valid, as in Karpenter.
func selectorOf(written *metav1.LabelSelector) klabels.Selector {
	selector, err := metav1.LabelSelectorAsSelector(written)
	if err != nil {
		return klabels.Nothing()
	}
	return selector
}

// readRules puts a kind's rules into the packer's terms, and reports whether it has terms for them all.
func (k *kind) readRules() (modelled bool) {
	for _, r := range k.rules {
		switch {
		case r.purpose == scheduler.TopologyTypePodAffinity || r.namespace == "" || r.maxSkew < 1:
			return false
		case r.topologyKey == corev1.LabelHostname:
			if k.group.MaxPerNode == 0 || r.maxSkew < k.group.MaxPerNode {
				k.group.MaxPerNode = r.maxSkew
			}
		case r.topologyKey == corev1.LabelTopologyZone && r.purpose == scheduler.TopologyTypeSpread && k.group.Spread == nil:
			k.group.Spread = &packer.Spread{MaxSkew: r.maxSkew}
		default:
			return false
		}
	}
	return true
}

// entangled lists the kinds with a rule that is about anything but just their own pods, and the kinds that it is about.
func entangled(kinds []*kind) []*kind {
	var found []*kind
	for _, k := range kinds {
		for _, r := range k.rules {
			if slices.ContainsFunc(k.pods, func(pod *corev1.Pod) bool { return !r.selects(pod) }) {
				found = append(found, k)
			}
			for _, other := range kinds {
				if other != k && slices.ContainsFunc(other.pods, r.selects) {
					found = append(found, k, other)
				}
			}
		}
	}
	return found
}

// keepsApartFrom reports whether a kind's pods may not share a node with some others, which require some anti-affinities.
func (k *kind) keepsApartFrom(pods []*corev1.Pod, theirRules []rule) bool {
	shunsThem := func(r rule) bool { return r.isOnePerNode() && slices.ContainsFunc(pods, r.selects) }
	shunsKind := func(r rule) bool { return r.isOnePerNode() && r.selects(k.standIn) }
	return slices.ContainsFunc(k.rules, shunsThem) || slices.ContainsFunc(theirRules, shunsKind)
}

func (r rule) isOnePerNode() bool { return r.topologyKey == corev1.LabelHostname && r.maxSkew == 1 }

// rulesOfPlacedPods lists the required anti-affinities of the pods that have a node, or are promised one.
func (b *Buyer) rulesOfPlacedPods(promised Promises) []rule {
	pods := slices.Concat(slices.Collect(maps.Values(promised))...)
	b.Cluster.ForPodsWithAntiAffinity(func(pod *corev1.Pod, _ *corev1.Node) bool {
		pods = append(pods, pod)
		return true
	})
	return antiAffinitiesOf(pods)
}

// antiAffinitiesOf lists those that some pods require, each once.
func antiAffinitiesOf(pods []*corev1.Pod) []rule {
	var rules []rule
	seen := sets.New[string]()
	for _, pod := range pods {
		if !podutil.HasRequiredPodAntiAffinity(pod) {
			continue
		}
		for _, term := range pod.Spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution {
			r := affinityRule(pod, scheduler.TopologyTypePodAntiAffinity, term)
			if key := r.topologyKey + " " + r.namespace + "/" + r.selector.String(); !seen.Has(key) {
				seen.Insert(key)
				rules = append(rules, r)
			}
		}
	}
	return rules
}

// whichSelect is the same for two pods if the same of some rules are about them.
func whichSelect(rules []rule, pod *corev1.Pod) string {
	var places []byte
	for i, r := range rules {
		if r.selects(pod) {
			places = append(strconv.AppendInt(places, int64(i), 10), ' ')
		}
	}
	return string(places)
}
