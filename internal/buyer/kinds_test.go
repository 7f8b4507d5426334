package buyer

import (
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	karpoptions "sigs.k8s.io/karpenter/pkg/operator/options"
	"sigs.k8s.io/yaml"

	"github.com/nodefit/nodefit/test/fixture"
)

// podOf reads a pod of an app. Unless the spec has containers, it asks for one CPU.
func podOf(t *testing.T, app, spec string) *corev1.Pod {
	pod := &corev1.Pod{}
	text := fmt.Sprintf("{metadata: {namespace: default, labels: {app: %s, hash: x}}, spec: {%s}}", app, spec)
	fixture.NoError(t, yaml.UnmarshalStrict([]byte(text), pod))
	if pod.Spec.Containers == nil {
		fixture.NoError(t, yaml.Unmarshal([]byte("[{resources: {requests: {cpu: 1}}}]"), &pod.Spec.Containers))
	}
	return pod
}

func kindsOf(t *testing.T, policy karpoptions.PreferencePolicy, pods []*corev1.Pod, running ...rule) []*kind {
	return modelledKinds(karpoptions.ToContext(t.Context(), &karpoptions.Options{PreferencePolicy: policy}), pods, running)
}

func term(key, app string) string {
	return fmt.Sprintf("topologyKey: %s, labelSelector: {matchLabels: {app: %s}}", key, app)
}

func required(kind, term string) string {
	return fmt.Sprintf("affinity: {%s: {requiredDuringSchedulingIgnoredDuringExecution: [{%s}]}}", kind, term)
}

func spread(skew int, term string) string {
	return fmt.Sprintf("topologySpreadConstraints: [{maxSkew: %d, whenUnsatisfiable: DoNotSchedule, %s}]", skew, term)
}

const (
	byNode = corev1.LabelHostname
	byZone = corev1.LabelTopologyZone
)

func TestRulesAboutAPodsOwnReplicasAreModelled(t *testing.T) {
	preferred := "affinity: {podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: " +
		"[{weight: 1, podAffinityTerm: {" + term(byNode, "a") + "}}]}}"
	for name, c := range map[string]struct {
		spec       string
		policy     karpoptions.PreferencePolicy
		maxPerNode int
		zoneSkew   int
	}{
		"no rule":                     {},
		"one on a node":               {spec: required("podAntiAffinity", term(byNode, "a")), maxPerNode: 1},
		"a spread over nodes":         {spec: spread(3, term(byNode, "a")), maxPerNode: 3},
		"a spread over zones":         {spec: spread(2, term(byZone, "a")), zoneSkew: 2},
		"a spread for one version":    {spec: spread(1, term(byZone, "a")+", matchLabelKeys: [hash]"), zoneSkew: 1},
		"a preference":                {spec: preferred, maxPerNode: 1},
		"a preference that is waived": {spec: preferred, policy: karpoptions.PreferencePolicyIgnore},
	} {
		t.Run(name, func(t *testing.T) {
			kinds := kindsOf(t, c.policy, []*corev1.Pod{podOf(t, "a", c.spec), podOf(t, "a", c.spec)})
			if len(kinds) != 1 || len(kinds[0].pods) != 2 {
				t.Fatalf("%d kinds", len(kinds))
			}
			group := kinds[0].group
			zoneSkew := 0
			if group.Spread != nil {
				zoneSkew = group.Spread.MaxSkew
			}
			if group.MaxPerNode != c.maxPerNode || zoneSkew != c.zoneSkew {
				t.Errorf("at most %d on a node, and a skew of %d", group.MaxPerNode, zoneSkew)
			}
		})
	}
}

func TestWhatThePackerHasNoModelOfIsLeftOut(t *testing.T) {
	const bystanders = 1
	for name, c := range map[string]struct {
		spec string
		// modelled counts the kinds that are left, of this one, b and a bystander.
		modelled int
	}{
		"a disk":            {"volumes: [{name: v, persistentVolumeClaim: {claimName: c}}]", 1 + bystanders},
		"a host port":       {"containers: [{ports: [{hostPort: 80}]}]", 1 + bystanders},
		"a device claim":    {"resourceClaims: [{name: c}], containers: [{resources: {claims: [{name: c}]}}]", 1 + bystanders},
		"huge pages":        {"containers: [{resources: {requests: {hugepages-2Mi: 2Mi}}}]", 1 + bystanders},
		"one in a zone":     {required("podAntiAffinity", term(byZone, "a")), 1 + bystanders},
		"another key":       {spread(1, term("karpenter.sh/capacity-type", "a")), 1 + bystanders},
		"other namespaces":  {required("podAntiAffinity", term(byNode, "a")+", namespaceSelector: {}"), 1 + bystanders},
		"pods that are not": {required("podAntiAffinity", term(byNode, "absent")), 1 + bystanders},
		"apart from b":      {required("podAntiAffinity", term(byNode, "b")), bystanders},
		"beside b":          {required("podAffinity", term(byNode, "b")), bystanders},
		"a spread with b":   {spread(1, term(byZone, "b")), bystanders},
	} {
		t.Run(name, func(t *testing.T) {
			pods := []*corev1.Pod{podOf(t, "a", c.spec), podOf(t, "b", ""), podOf(t, "bystander", "nodeSelector: {x: z}")}
			kinds := kindsOf(t, karpoptions.PreferencePolicyRespect, pods)
			if len(kinds) != c.modelled || kinds[0].pods[0] == pods[0] {
				t.Errorf("%d kinds, the first of the app %s", len(kinds), kinds[0].pods[0].Labels["app"])
			}
		})
	}
}

func TestTheTwoMakesOfGPUAreTwoKinds(t *testing.T) {
	nvidia := podOf(t, "a", "containers: [{resources: {requests: {nvidia.com/gpu: 1}}}]")
	amd := podOf(t, "a", "containers: [{resources: {requests: {amd.com/gpu: 1}}}]")
	if kinds := kindsOf(t, karpoptions.PreferencePolicyRespect, []*corev1.Pod{nvidia, amd}); len(
		kinds,
	) != 2 {
		t.Errorf("%d kinds", len(kinds))
	}
}

func TestPodsThatARunningPodShunsAreAKindOfTheirOwn(t *testing.T) {
	running := rulesOf(podOf(t, "running", required("podAntiAffinity", term(byZone, "b"))), true)
	pods := []*corev1.Pod{podOf(t, "a", ""), podOf(t, "b", ""), podOf(t, "c", "")}
	if kinds := kindsOf(
		t,
		karpoptions.PreferencePolicyRespect,
		pods,
		running...); len(kinds) != 2 ||
		len(kinds[1].pods) != 1 {
		t.Errorf("%d kinds", len(kinds))
	}
}

func TestOfTooManyKindsTheCommonestAreKept(t *testing.T) {
	var pods []*corev1.Pod
	for milliCPU := range maxKinds + 1 {
		pods = append(pods, podOf(t, "a", fmt.Sprintf("containers: [{resources: {requests: {cpu: %dm}}}]", milliCPU)))
	}
	pods = append(pods, pods[maxKinds].DeepCopy())
	if kinds := kindsOf(t, karpoptions.PreferencePolicyRespect, pods); len(kinds) != maxKinds || len(kinds[0].pods) != 2 {
		t.Errorf("%d kinds, the first with %d pods", len(kinds), len(kinds[0].pods))
	}
}

func TestTheQueueGoesByPriorityThenByAgeThenByTheLastWrite(t *testing.T) {
	queued := func(priority int32, second int64, version string) *corev1.Pod {
		pod := &corev1.Pod{Spec: corev1.PodSpec{Priority: &priority}}
		pod.CreationTimestamp = metav1.Unix(second, 0)
		pod.ResourceVersion = version
		return pod
	}
	want := []*corev1.Pod{queued(1, 3, "30"), queued(0, 1, "20"), queued(0, 2, "9"), queued(0, 2, "10")}
	reversed := slices.Clone(want)
	slices.Reverse(reversed)
	for i, pod := range inQueueOrder(reversed) {
		if pod != want[i] {
			t.Errorf("place %d has version %s, want %s", i, pod.ResourceVersion, want[i].ResourceVersion)
		}
	}
}
