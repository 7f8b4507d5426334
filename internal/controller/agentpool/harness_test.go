package agentpool

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/arm"
	"github.com/nodefit/nodefit/internal/check"
	"github.com/nodefit/nodefit/internal/crossplane"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/pools"
	"github.com/nodefit/nodefit/internal/sandbox"
	"github.com/nodefit/nodefit/test/fixture"
)

var demo = aks.ClusterID(sandbox.DefaultSubscription, "platform", "demo")

// harness is the operator between a fake API server and the sandbox, which has a cluster with one system pool.
type harness struct {
	*operator
	t       *testing.T
	sandbox *sandbox.Server
	events  *record.FakeRecorder
	// warnings holds the preflight's advice, which takeEvents sets aside.
	warnings []string
}

// runOnFakeClock runs a subtest in which time passes only while everything waits.
func runOnFakeClock(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

// newHarness seeds the sandbox with some more pools, from their properties by their names. It needs a fake clock.
func newHarness(t *testing.T, existing map[string]string, more ...input.File) *harness {
	seed := append(fixture.Example(t, "invisible-policy/cluster.json"), more...)
	for name, properties := range existing {
		const pool = `{"id": %q, "name": %q, "type": "Microsoft.ContainerService/managedClusters/agentPools", "properties": %s}`
		id := demo.Child("agentPools", name)
		seed = append(seed, fixture.Text(name+".json", pool, id, name, parse(t, "{"+properties+"}")))
	}
	azure := sandbox.New(fixture.Must(input.Azure(seed...))(t), sandbox.Options{})
	config := arm.Config{
		Endpoint:     "http://127.0.0.1",
		Subscription: azure.Subscription,
		Transport:    fixture.InProcess{Handler: azure},
	}
	api := fake.NewClientBuilder().
		WithScheme(runtime.NewScheme()).
		WithStatusSubresource(newObject()).
		WithIndex(newObject(), poolIndex, indexByPool).
		Build()
	events := record.NewFakeRecorder(1000)
	o := &operator{
		Client:   api,
		cache:    api,
		live:     api,
		azure:    fixture.Must(arm.New(t.Context(), config))(t),
		recorder: events,
		attempts: map[client.ObjectKey]*attempt{},
		listings: map[string]*listing{},
	}
	return &harness{operator: o, t: t, sandbox: azure, events: events}
}

func parse(t *testing.T, text string) *doc.Node {
	t.Helper()
	return fixture.Must(doc.ParseYAML([]byte(text)))(t)[0]
}

func (h *harness) must(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

func keyOf(name string) client.ObjectKey { return client.ObjectKey{Namespace: "default", Name: name} }

// object is nil if there is none of that name.
func (h *harness) object(name string) *unstructured.Unstructured {
	object := newObject()
	err := h.Get(h.t.Context(), keyOf(name), object)
	if apierrors.IsNotFound(err) {
		return nil
	}
	h.must(err)
	return object
}

// declaration is what a user writes in an object. The pool is app unless another is named.
type declaration struct {
	pool, forProvider, spec string
	annotation              string
	// silenced is a rule of the preflight.
	silenced string
}

// declare creates or edits an object, and does the API server's part: its UID and generation.
func (h *harness) declare(name string, d declaration) {
	h.t.Helper()
	old := h.object(name)
	object := cmp.Or(old, newObject())
	object.SetNamespace("default")
	object.SetName(name)
	object.SetUID(types.UID(name))
	object.SetGeneration(object.GetGeneration() + 1)
	annotations := map[string]string{crossplane.ExternalName: cmp.Or(d.pool, "app")}
	if d.annotation != "" {
		annotations[d.annotation] = "true"
	}
	if d.silenced != "" {
		annotations[check.IgnoreAnnotation] = d.silenced
		annotations[check.ReasonAnnotation] = "it is known"
	}
	object.SetAnnotations(annotations)
	spec := parse(h.t, fmt.Sprintf("{forProvider: {kubernetesClusterId: %s, %s}, %s}", demo, d.forProvider, d.spec))
	var fields map[string]any
	h.must(json.Unmarshal(spec.JSON(), &fields))
	object.Object["spec"] = fields
	if old == nil {
		h.must(h.Create(h.t.Context(), object))
	} else {
		h.must(h.Update(h.t.Context(), object))
	}
}

// settle reconciles an object until the operator stops polling for it.
func (h *harness) settle(name string) {
	h.t.Helper()
	for range 1000 {
		result := fixture.Must(h.Reconcile(h.t.Context(), reconcile.Request{NamespacedName: keyOf(name)}))(h.t)
		if result.RequeueAfter != pools.PollInterval {
			return
		}
		time.Sleep(pools.PollInterval)
	}
	h.t.Fatalf("%s does not settle", name)
}

func (h *harness) apply(name string, d declaration) {
	h.t.Helper()
	h.declare(name, d)
	h.settle(name)
}

// wantSynced checks the reason of an object's Synced condition.
func (h *harness) wantSynced(name, reason string) {
	h.t.Helper()
	conditions := fixture.Must(statusOf(h.object(name)))(h.t).Conditions
	if synced := apimeta.FindStatusCondition(conditions, conditionSynced); synced == nil || synced.Reason != reason {
		h.t.Errorf("Synced of %s is %+v, want the reason %s", name, synced, reason)
	}
}

// wantEvents checks the reasons of the events since it was last called.
func (h *harness) wantEvents(want string) {
	h.t.Helper()
	var reasons []string
	for _, event := range h.takeEvents() {
		reasons = append(reasons, strings.Fields(event)[1])
	}
	if got := strings.Join(reasons, " "); got != want {
		h.t.Errorf("the events are %q, want %q", got, want)
	}
}

func (h *harness) takeEvents() []string {
	var events []string
	for len(h.events.Events) > 0 {
		event := <-h.events.Events
		if strings.Fields(event)[1] == "PreflightWarning" {
			h.warnings = append(h.warnings, event)
		} else {
			events = append(events, event)
		}
	}
	return events
}

// pool is nil if Azure has none of that name.
func (h *harness) pool(name string) *doc.Node {
	return fixture.Must(pools.Observe(h.t.Context(), h.azure, demo))(h.t)[name]
}

func (h *harness) wantNoWrites() {
	h.t.Helper()
	if got := h.sandbox.Stats().Writes; got > 0 {
		h.t.Errorf("%d writes to Azure, want none", got)
	}
}
