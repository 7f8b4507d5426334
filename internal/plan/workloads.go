package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	klabels "k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/manifest"
)

// maxPods is the most pods that Kubernetes supports in one cluster, and that a plan takes.
const maxPods = 150_000

// workload is something that wants pods.
type workload struct {
	manifest.Object
	// pods are bound to a node, or waiting for one.
	pods []*corev1.Pod
}

// podController is the part of a Deployment, StatefulSet, ReplicaSet or Job that a plan reads.
type podController struct {
	Spec struct {
		Replicas             *int                           `json:"replicas"`
		Parallelism          *int                           `json:"parallelism"`
		Completions          *int                           `json:"completions"`
		Suspend              bool                           `json:"suspend"`
		Selector             *metav1.LabelSelector          `json:"selector"`
		Template             corev1.PodTemplateSpec         `json:"template"`
		VolumeClaimTemplates []corev1.PersistentVolumeClaim `json:"volumeClaimTemplates"`
	} `json:"spec"`
}

var kindNames = map[string]string{"deploy": "Deployment", "deployment": "Deployment", "sts": "StatefulSet", "statefulset": "StatefulSet",
	"rs": "ReplicaSet", "replicaset": "ReplicaSet", "job": "Job", "cj": "CronJob", "cronjob": "CronJob"}

// Scale is a what-if number of pods for one workload.
type Scale struct {
	Namespace, Kind, Name string
	Pods                  int
}

// ParseScale reads "deploy/web=200" or "shop/deploy/web=200".
func ParseScale(text string) (Scale, error) {
	target, count, _ := strings.Cut(text, "=")
	parts := append([]string{""}, strings.Split(target, "/")...)
	pods, err := strconv.Atoi(count)
	if len(parts) < 3 || len(parts) > 4 || err != nil || pods < 0 {
		return Scale{}, fmt.Errorf("--scale %q is not [NAMESPACE/]KIND/NAME=PODS, such as deploy/web=200", text)
	}
	parts = parts[len(parts)-3:]
	kind := strings.ToLower(parts[1])
	s := Scale{parts[0], cmp.Or(kindNames[kind], kindNames[strings.TrimSuffix(kind, "s")]), parts[2], pods}
	if s.Kind == "" {
		return s, fmt.Errorf("--scale %q: the kind must be deploy, sts, rs, job or cronjob", text)
	}
	return s, nil
}

func namespaceOf(o manifest.Object) string { return cmp.Or(o.Namespace(), metav1.NamespaceDefault) }

func (s Scale) names(o manifest.Object) bool {
	return s.Kind == o.Kind() && s.Name == o.Name() && (s.Namespace == "" || s.Namespace == namespaceOf(o))
}

// schedulingView leaves of a pod's spec only what bears on scheduling, so that a placeholder elsewhere does no harm.
func schedulingView(o manifest.Object, path ...string) (manifest.Object, error) {
	spec := o.Node.Get(path...)
	at, read := strings.Join(path, ".")+".", []string{"spec.replicas", "spec.parallelism"}
	for _, key := range []string{"nodeSelector", "affinity", "tolerations", "topologySpreadConstraints"} {
		read = append(read, at+key)
	}
	for _, key := range []string{"containers", "initContainers"} {
		containers := doc.List()
		for i, c := range spec.Get(key).Elements() {
			ports := slices.DeleteFunc(slices.Clone(c.Get("ports").Elements()), func(p *doc.Node) bool { return p.Get("hostPort") == nil })
			containers.Items = append(containers.Items, doc.Of(doc.Members{"resources": c.Get("resources"), "restartPolicy": c.Get("restartPolicy"), "ports": doc.List(ports...)}))
			read = append(read, fmt.Sprintf("%s%s[%d].resources", at, key, i))
			for _, amounts := range c.Get("resources").Members() {
				for _, amount := range amounts.Value.Members() {
					if _, err := resource.ParseQuantity(amount.Value.Str()); err != nil && amount.Value.Present() {
						field := fmt.Sprintf("%s.%s[%s]", read[len(read)-1], amounts.Key, amount.Key)
						return o, cmp.Or(o.Unfilled(field), o.At(field).Errorf("%s is %s, not a quantity such as 500m or 2Gi", amount.Key, amount.Value))
					}
				}
			}
		}
		spec = spec.With(containers, key)
	}
	err := o.Unfilled(read...)
	o.Node = o.Node.With(spec, path...)
	return o, err
}

// defaultRequests gives each container its limits as requests where it has none, as the API server does.
func defaultRequests(spec *corev1.PodSpec) {
	for _, containers := range [][]corev1.Container{spec.Containers, spec.InitContainers} {
		for i := range containers {
			requests := corev1.ResourceList{}
			maps.Copy(requests, containers[i].Resources.Limits)
			maps.Copy(requests, containers[i].Resources.Requests)
			containers[i].Resources.Requests = requests
		}
	}
}

func readController(o manifest.Object) (*podController, error) {
	if job := o.Node.Get("spec", "jobTemplate", "spec"); o.Kind() == "CronJob" {
		o.Node = o.Node.With(job.With(o.Node.Get("spec", "suspend"), "suspend"), "spec")
	}
	o, err := schedulingView(o, "spec", "template", "spec")
	if err != nil {
		return nil, err
	}
	c, err := manifest.Decode[podController](o)
	if err == nil {
		defaultRequests(&c.Spec.Template.Spec)
	}
	return c, err
}

// wanted is how many pods run at once.
func (c *podController) wanted(o manifest.Object) int {
	finished := slices.ContainsFunc(o.Node.Get("status", "conditions").Elements(), func(condition *doc.Node) bool {
		return condition.Get("status").True() && slices.Contains([]string{"Complete", "Failed"}, condition.Get("type").Str())
	})
	switch {
	case !strings.HasSuffix(o.Kind(), "Job"):
		return ptr.Deref(c.Spec.Replicas, 1)
	case c.Spec.Suspend || finished:
		return 0
	}
	return min(ptr.Deref(c.Spec.Parallelism, 1), ptr.Deref(c.Spec.Completions, maxPods+1))
}

// owns reports whether a pod among the inputs is one of the controller's.
func (c *podController) owns(o manifest.Object, pod *corev1.Pod, selector klabels.Selector) bool {
	if len(pod.OwnerReferences) == 0 || pod.Namespace != namespaceOf(o) {
		return false
	}
	owner := pod.OwnerReferences[0]
	if through := map[string]string{"Deployment": "ReplicaSet", "CronJob": "Job"}[o.Kind()]; through == owner.Kind {
		return owner.Name[:max(strings.LastIndexByte(owner.Name, '-'), 0)] == o.Name() && (c.Spec.Selector == nil || selector.Matches(klabels.Set(pod.Labels)))
	}
	return owner.Kind == o.Kind() && owner.Name == o.Name()
}

func (in *inputs) readWorkloads(set *input.Set, scales []Scale) error {
	loose, err := in.readPods(set)
	controllers, other := set.Select(func(o manifest.Object) bool {
		return (o.Group() == "apps" || o.Group() == "batch") && kindNames[strings.ToLower(o.Kind())] != ""
	})
	if err = cmp.Or(err, other); err != nil {
		return err
	}
	for _, s := range scales {
		if matches := len(slices.DeleteFunc(slices.Clone(controllers), func(o manifest.Object) bool { return !s.names(o) })); matches != 1 {
			return fmt.Errorf("--scale: %s/%s names %s among the inputs, not one", s.Kind, s.Name, finding.Count(matches, "workload"))
		}
	}
	total := 0
	for _, o := range controllers {
		owner := o.Node.At("metadata.ownerReferences[0]")
		if slices.ContainsFunc(controllers, Scale{namespaceOf(o), owner.Get("kind").Str(), owner.Get("name").Str(), 0}.names) {
			continue // its owner speaks for it
		}
		c, err := readController(o)
		if err != nil {
			return err
		}
		selector, err := metav1.LabelSelectorAsSelector(c.Spec.Selector)
		if err != nil {
			return o.At("spec.selector").Errorf("%w", err)
		}
		w, wanted := &workload{Object: o}, max(c.wanted(o), 0)
		if i := slices.IndexFunc(scales, func(s Scale) bool { return s.names(o) }); i >= 0 {
			wanted = scales[i].Pods
		}
		if total += min(wanted, maxPods+1); total > maxPods {
			return o.At("spec.replicas").Errorf("the workloads come to more than %d pods, which is the limit", maxPods)
		}
		loose = slices.DeleteFunc(loose, func(single *workload) bool {
			owned := c.owns(o, single.pods[0], selector)
			if owned && len(w.pods) < wanted {
				w.pods = append(w.pods, single.pods[0])
			}
			return owned
		})
		in.addReplicas(w, c, wanted)
		in.workloads = append(in.workloads, w)
	}
	in.workloads = append(in.workloads, loose...)
	return nil
}

// readPods gives a workload for each pod that has not ended, those on a node first.
func (in *inputs) readPods(set *input.Set) ([]*workload, error) {
	objects, err := set.Objects("", "Pod")
	var singles []*workload
	for _, o := range objects {
		view, unfilled := schedulingView(o, "spec")
		pod, unreadable := manifest.Decode[corev1.Pod](view)
		if err = cmp.Or(err, unfilled, unreadable); err != nil {
			return nil, err
		}
		pod.Namespace, pod.UID = namespaceOf(o), types.UID(o.Key())
		defaultRequests(&pod.Spec)
		onNode := in.node(pod.Spec.NodeName) != nil
		switch daemon := len(pod.OwnerReferences) > 0 && slices.Contains([]string{"DaemonSet", "Node"}, pod.OwnerReferences[0].Kind); {
		case pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed || daemon && !onNode:
		case daemon:
			in.daemonPods = append(in.daemonPods, pod)
		default:
			if !onNode {
				pod.Spec.NodeName = ""
			}
			singles = append(singles, &workload{o, []*corev1.Pod{pod}})
		}
	}
	slices.SortStableFunc(singles, func(a, b *workload) int {
		return cmp.Compare(min(len(b.pods[0].Spec.NodeName), 1), min(len(a.pods[0].Spec.NodeName), 1))
	})
	return singles, err
}

// addReplicas makes the pods that a workload still lacks, with the claims of a StatefulSet.
func (in *inputs) addReplicas(w *workload, c *podController, wanted int) {
	taken := map[string]bool{}
	for _, pod := range w.pods {
		taken[pod.Name] = true
	}
	for i := 0; len(w.pods) < wanted; i++ {
		pod := &corev1.Pod{ObjectMeta: c.Spec.Template.ObjectMeta, Spec: c.Spec.Template.Spec}
		pod.Name, pod.Namespace, pod.Spec.NodeName = w.Name()+"-"+strconv.Itoa(i), namespaceOf(w.Object), ""
		if pod.UID = types.UID(fmt.Sprintf("%s/%06d", w.Key(), i)); taken[pod.Name] {
			continue
		}
		for _, template := range c.Spec.VolumeClaimTemplates {
			template.Namespace, template.Name = pod.Namespace, template.Name+"-"+pod.Name
			in.templateClaims = append(in.templateClaims, &template)
			pod.Spec.Volumes = append(slices.Clip(pod.Spec.Volumes), corev1.Volume{Name: template.Name,
				VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: template.Name}}})
		}
		if w.Kind() != "StatefulSet" {
			pod.Name += "-" + strings.ToLower(w.Kind()) // two kinds may share a name
		}
		w.pods = append(w.pods, pod)
	}
}
