package waves

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	opcontroller "github.com/awslabs/operatorpkg/controller"
	opstatus "github.com/awslabs/operatorpkg/status"
	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"
	"sigs.k8s.io/karpenter/pkg/controllers/provisioning"
	"sigs.k8s.io/karpenter/pkg/controllers/state"
	"sigs.k8s.io/karpenter/pkg/events"
	karpoptions "sigs.k8s.io/karpenter/pkg/operator/options"
	"sigs.k8s.io/karpenter/pkg/scheduling"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/allocator"
	"github.com/nodefit/nodefit/internal/buyer"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/instancetype"
	"github.com/nodefit/nodefit/internal/repository"
	"github.com/nodefit/nodefit/internal/survey"
	"github.com/nodefit/nodefit/test/fixture"
)

// cluster is the loop with Karpenter's own scheduler, some NodePools, and an API server in memory. No node ever registers.
type cluster struct {
	*provisioner
	t     *testing.T
	ctx   context.Context
	cloud *cloud
	pods  int
}

func newCluster(t *testing.T, files ...input.File) *cluster {
	u := fixture.Must(repository.UnitOf(files...))(t)
	surveyed := fixture.Must(survey.New(u, fit.Options{Provider: fit.Nodefit, Region: "eastus"}))(t)
	c := &cluster{t: t, cloud: &cloud{verdicts: map[string]*fit.Verdict{}}}
	nodeName := func(o client.Object) []string { return []string{o.(*corev1.Pod).Spec.NodeName} }
	builder := fake.NewClientBuilder().WithIndex(&corev1.Pod{}, "spec.nodeName", nodeName)
	for _, pool := range surveyed.Judged() {
		ready := pool.Verdict.NodePool.DeepCopy()
		ready.StatusConditions().SetTrue(karpv1.ConditionTypeValidationSucceeded)
		ready.StatusConditions().SetTrue(karpv1.ConditionTypeNodeClassReady)
		builder.WithObjects(ready)
		c.cloud.verdicts[ready.Name] = pool.Verdict
	}
	api := builder.Build()

	c.ctx = karpoptions.ToContext(
		ctrllog.IntoContext(context.Background(), logr.Discard()),
		&karpoptions.Options{CPURequests: 1000, IgnoreDRARequests: true},
	)
	nodes := state.NewCluster(clock.RealClock{}, api, c.cloud)
	b := buyer.Buyer{
		API:       api,
		Cluster:   nodes,
		Provider:  c.cloud,
		Allocator: allocator.NewForSite(surveyed.Site),
		VerdictOf: func(pool *karpv1.NodePool) *fit.Verdict { return c.cloud.verdicts[pool.Name] },
	}
	karpenters := provisioning.NewProvisioner(api, noEvents{}, c.cloud, nodes, clock.RealClock{}, nil, nil)
	c.provisioner = Replace([]opcontroller.Controller{karpenters}, b, noEvents{}, clock.RealClock{})[0].(*provisioner)
	c.clock = launchingClock{cluster: c}
	return c
}

type noEvents struct{}

func (noEvents) Publish(...events.Event) {}

// cloud lists the instance types of each NodePool.
type cloud struct {
	cloudprovider.CloudProvider
	verdicts map[string]*fit.Verdict
	// panics is how many of the next listings do.
	panics int
}

func (c *cloud) GetSupportedNodeClasses() []opstatus.Object {
	return []opstatus.Object{&v1beta1.AKSNodeClass{}}
}

func (c *cloud) GetInstanceTypes(_ context.Context, pool *karpv1.NodePool) ([]*cloudprovider.InstanceType, error) {
	if c.panics > 0 {
		c.panics--
		panic("a fault")
	}
	return typesOf(c.verdicts[pool.Name]), nil
}

func typesOf(verdict *fit.Verdict) []*cloudprovider.InstanceType {
	var sizes []*fit.Size
	for _, size := range verdict.Site.Sizes {
		if slices.ContainsFunc(size.Offerings, verdict.Usable) {
			sizes = append(sizes, size)
		}
	}
	return instancetype.Build(verdict, sizes, verdict.Usable)
}

// launchingClock launches the NodeClaims whenever the loop waits, and ends the wait at once.
type launchingClock struct {
	clock.RealClock
	cluster *cluster
}

func (c launchingClock) NewTimer(time.Duration) clock.Timer {
	c.cluster.launch()
	return c.RealClock.NewTimer(0)
}

// launch gives each new NodeClaim the offering that it asks for.
func (c *cluster) launch() {
	for _, claim := range c.claims() {
		if claim.Status.ProviderID != "" {
			continue
		}
		requirements := scheduling.NewNodeSelectorRequirementsWithMinValues(claim.Spec.Requirements...)
		verdict := c.cloud.verdicts[claim.Labels[karpv1.NodePoolLabelKey]]
		choices := instancetype.Choices(verdict.Site.Market, typesOf(verdict), requirements, nil)
		choice := buyer.Chosen(choices, claim.Annotations)
		c.Allocator.ForceReserve(claim.Name, allocator.NodeNeed(verdict.Site, choice.Charge(), verdict.Class))
		maps.Copy(claim.Labels, verdict.NodeLabels(choice.Offering))
		claim.Status.ProviderID = claim.Name
		claim.Status.Capacity = choice.Type.Capacity
		claim.Status.Allocatable = choice.Type.Allocatable()
		fixture.NoError(c.t, c.API.Update(c.ctx, &claim))
		c.Cluster.UpdateNodeClaim(&claim)
	}
}

func (c *cluster) runRound() {
	c.t.Helper()
	fixture.NoError(c.t, c.round(c.ctx))
	c.launch()
}

func (c *cluster) claims() []karpv1.NodeClaim {
	list := &karpv1.NodeClaimList{}
	fixture.NoError(c.t, c.API.List(c.ctx, list))
	return list.Items
}

func (c *cluster) wantClaims(want int) {
	c.t.Helper()
	if got := len(c.claims()); got != want {
		c.t.Fatalf("there are %d NodeClaims, want %d", got, want)
	}
}

func cpus(count int64) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceCPU: *resource.NewQuantity(count, resource.DecimalSI)}
}

// addPods adds some of one CPU, which kube-scheduler cannot place. Each is a second younger than the last.
func (c *cluster) addPods(app string, count int, changes ...func(*corev1.Pod)) []*corev1.Pod {
	unschedulable := corev1.PodCondition{Type: corev1.PodScheduled, Reason: corev1.PodReasonUnschedulable}
	var pods []*corev1.Pod
	for range count {
		c.pods++
		pod := &corev1.Pod{}
		pod.Name = fmt.Sprint(app, "-", c.pods)
		pod.Namespace = "default"
		pod.UID = types.UID(pod.Name)
		pod.Labels = map[string]string{"app": app}
		pod.CreationTimestamp = metav1.Unix(int64(c.pods), 0)
		pod.Spec.Containers = []corev1.Container{{Resources: corev1.ResourceRequirements{Requests: cpus(1)}}}
		pod.Status.Conditions = []corev1.PodCondition{unschedulable}
		for _, change := range changes {
			change(pod)
		}
		fixture.NoError(c.t, c.API.Create(c.ctx, pod))
		pods = append(pods, pod)
	}
	return pods
}
