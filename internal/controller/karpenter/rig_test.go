package karpenter

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/record"
	"k8s.io/utils/clock"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/internal/controller/launcher"
	"github.com/nodefit/nodefit/internal/controller/loop"
	"github.com/nodefit/nodefit/internal/fit"
)

const clusterUID = "this-cluster"

// rig is the whole provider between a fake Azure and a fake cluster, called as Karpenter's controllers call it. It fails
// the test at any destructive answer that is not true, and at any deletion that has no warrant.
type rig struct {
	t       *testing.T
	azure   *fakeAzure
	cluster *fakeCluster

	system  *System
	kill    context.CancelFunc
	process sync.WaitGroup
}

func newRig(t *testing.T, seed uint64) *rig {
	r := &rig{t: t, azure: newFakeAzure(t, seed), cluster: newFakeCluster(), kill: func() {}}
	r.azure.onDelete = r.judgeDeletion
	t.Cleanup(r.stop)
	return r
}

func (r *rig) stop() {
	r.kill()
	r.process.Wait()
}

// start runs a new process, after killing the one that runs.
func (r *rig) start() {
	r.stop()
	ctx, kill := context.WithCancel(ctrllog.IntoContext(context.Background(), logr.Discard()))
	r.kill = kill
	r.system = NewSystem(Config{
		Settings:    *DefaultSettings(),
		Clock:       clock.RealClock{}, // in a synctest bubble it is a fake one
		Azure:       r.azure,
		Launcher:    r.azure,
		API:         r.cluster,
		Uncached:    r.cluster,
		Events:      &record.FakeRecorder{},
		ClusterName: "demo",
		ClusterUID:  clusterUID,
	})
	k := &fakeKarpenter{rig: r, provider: r.system.Provider, creating: map[string]bool{}}
	karpenter := loop.Loop{Interval: 5 * time.Second, Clock: clock.RealClock{}, Work: k.reconcile}
	for _, job := range append(slices.Clone(r.system.Jobs), karpenter) {
		r.process.Go(func() { _ = job.Start(ctx) }) // a loop ends without an error
	}
}

func (r *rig) judgeDeletion(m launcher.Machine) {
	claim := r.cluster.claim(m.Claim)
	var hasPod bool
	r.cluster.change(func() { hasPod = r.cluster.hasPod[m.Claim] })
	switch {
	case strings.HasPrefix(m.Claim, "theirs"):
		r.t.Errorf("%s is deleted, and is not ours", m.Claim)
	case m.State == launcher.Evicted:
	case claim != nil && claim.DeletionTimestamp == nil:
		r.t.Errorf("%s is deleted under its NodeClaim", m.Claim)
	case hasPod:
		r.t.Errorf("%s is deleted undrained", m.Claim)
	}
}

// plantNode adds a running machine with its Node and a pod, and its NodeClaim if it is to have one.
func (r *rig) plantNode(name string, tags map[string]string, claimed bool) {
	r.azure.plant(name, tags)
	r.cluster.change(func() {
		r.cluster.nodes[name] = nodeOf(name)
		r.cluster.hasPod[name] = true
	})
	if claimed {
		r.cluster.addClaim(name)
		r.cluster.editClaim(name, func(claim *karpv1.NodeClaim) {
			claim.Status.ProviderID = providerIDPrefix + name
			markWorking(claim)
		})
	}
}

func markWorking(claim *karpv1.NodeClaim) {
	claim.StatusConditions().SetTrue(karpv1.ConditionTypeRegistered)
	claim.StatusConditions().SetTrue(karpv1.ConditionTypeInitialized)
}

// fault is why a condition of the provider is false, or nil.
func (r *rig) fault(condition string) error { return r.system.Provider.health.all()[condition].fault }

func nodeOf(name string) *corev1.Node {
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       corev1.NodeSpec{ProviderID: providerIDPrefix + name},
	}
}

func tagsOf(uid string) map[string]string {
	tags := map[string]string{fit.TagCluster: "demo"}
	if uid != "" {
		tags[launcher.TagClusterUID] = uid
	}
	return tags
}

// allowRemoval does as the condition on too many orphans asks, and reports whether it asks anything.
func (r *rig) allowRemoval() bool {
	fault := r.fault(conditionOrphans)
	if fault == nil {
		return false
	}
	_, permit, asked := strings.Cut(fault.Error(), RemoveOrphansAnnotation+"=")
	r.cluster.change(func() { r.cluster.permit = permit })
	return asked
}
