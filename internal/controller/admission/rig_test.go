package admission

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/nodefit/nodefit/internal/check"
	"github.com/nodefit/nodefit/internal/check/rule"
	"github.com/nodefit/nodefit/internal/controller/insight"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/quota"
	"github.com/nodefit/nodefit/internal/unit"
	"github.com/nodefit/nodefit/internal/vmsize"
	"github.com/nodefit/nodefit/test/fixture"
	"github.com/nodefit/nodefit/test/fixture/checktest"
)

// The region has three sizes. A 128 GiB ephemeral disk fits the cache of only the largest: they have 50, 100 and 200 GiB.
const (
	small  = "Standard_D2s_v3"
	medium = "Standard_D4s_v3"
	large  = "Standard_D8s_v3"
)

var (
	noManagedDisks = checktest.Policy("no-managed-disks", "deny", checktest.OfType("Microsoft.Compute/disks"))
	bareZone       = fixture.Require("topology.kubernetes.io/zone", "In", "3")
)

func only(sizes ...string) string {
	return fixture.Require("sku-name", "In", sizes...) + checktest.OnDemand
}

// fakeAzure is a reading that a test changes.
type fakeAzure struct {
	unit   *unit.Unit
	usage  quota.Ledger
	readAt map[string]time.Time
	faults error
}

func (a *fakeAzure) Reading() insight.Reading     { return insight.Reading{Unit: a.unit} }
func (a *fakeAzure) Usage() quota.Ledger          { return a.usage.Clone() }
func (a *fakeAzure) ReadAt() map[string]time.Time { return maps.Clone(a.readAt) }
func (a *fakeAzure) Faults() error                { return a.faults }

// fakeAPI holds what has been admitted.
type fakeAPI struct {
	client.Reader
	objects  map[string]*unstructured.Unstructured
	revision int
	// onList, if set, is what a listing does first.
	onList func(context.Context) error
}

func titleOf(o *unstructured.Unstructured) string { return o.GetKind() + "/" + o.GetName() }

func (a *fakeAPI) List(ctx context.Context, into client.ObjectList, _ ...client.ListOption) error {
	if a.onList != nil {
		if err := a.onList(ctx); err != nil {
			return err
		}
	}
	list := into.(*unstructured.UnstructuredList)
	for _, o := range a.objects {
		if o.GetKind()+"List" == list.GetKind() {
			list.Items = append(list.Items, *o.DeepCopy())
		}
	}
	return nil
}

// store writes objects past the webhook.
func (a *fakeAPI) store(objects ...*unstructured.Unstructured) {
	for _, o := range objects {
		a.revision++
		stored := o.DeepCopy()
		stored.SetResourceVersion(strconv.Itoa(a.revision))
		a.objects[titleOf(o)] = stored
	}
}

// rig is the webhook in mode deny, in a cluster with NAP whose policy denies managed disks.
type rig struct {
	*reviewer
	t     *testing.T
	azure *fakeAzure
	api   *fakeAPI
	clock *clocktesting.FakeClock
}

func newRig(t *testing.T, files ...input.File) *rig {
	r := &rig{
		t:     t,
		azure: &fakeAzure{readAt: map[string]time.Time{}},
		api:   &fakeAPI{objects: map[string]*unstructured.Unstructured{}},
		clock: clocktesting.NewFakeClock(time.Now()),
	}
	options := Options{Mode: Deny, KnownRules: rule.Names(check.Rules), ExemptUsers: []string{"velero"}}
	r.reviewer = newReviewer(r.api, newSites(r.azure, fit.NAP, r.clock), options)
	if len(files) == 0 {
		files = []input.File{checktest.Cluster{}.File(), checktest.Subnet("10.0.0.0/16"), noManagedDisks}
	}
	r.setQuota(1000, 1000)
	r.read(files...)
	return r
}

// read makes some files, and the three sizes, all that is known of Azure.
func (r *rig) read(files ...input.File) {
	var sizes []*vmsize.Size
	for _, name := range []string{small, medium, large} {
		sizes = append(sizes, checktest.Size(r.t, name))
	}
	r.azure.unit = checktest.Unit(r.t, append(files, checktest.Listing(sizes...))...)
	for _, part := range slices.Concat(basicParts, policyParts, passingParts) {
		r.azure.readAt[part] = r.clock.Now()
	}
	fixture.NoError(r.t, r.prepare(r.t.Context()))
}

func (r *rig) setQuota(regional, family int) {
	const name = "standardDSv3Family"
	r.azure.usage = quota.Ledger{
		quota.Regional:    {Name: "cores", Limit: regional},
		quota.KeyOf(name): {Name: name, Limit: family},
	}
}

func (r *rig) objectsIn(file input.File) []*unstructured.Unstructured {
	var objects []*unstructured.Unstructured
	for _, document := range fixture.Must(file.Documents())(r.t) {
		o := &unstructured.Unstructured{}
		fixture.NoError(r.t, o.UnmarshalJSON(document.JSON()))
		objects = append(objects, o)
	}
	return objects
}

// pool is the NodePool "a", with the class "a".
func (r *rig) pool(requirements string) *unstructured.Unstructured {
	return r.objectsIn(fixture.Pool("a", requirements, "limits: {cpu: 16}", ""))[0]
}

// class is the AKSNodeClass "a".
func (r *rig) class(spec string) *unstructured.Unstructured {
	return r.objectsIn(fixture.Pool("a", "", "", spec))[1]
}

// with gives an object a field.
func (r *rig) with(o *unstructured.Unstructured, value string, path ...string) *unstructured.Unstructured {
	fixture.NoError(r.t, unstructured.SetNestedField(o.Object, value, path...))
	return o
}

func (r *rig) annotated(o *unstructured.Unstructured, key, value string) *unstructured.Unstructured {
	return r.with(o, value, "metadata", "annotations", key)
}

// request is the one that the API server makes when a person writes an object.
func (r *rig) request(o *unstructured.Unstructured) webhook.AdmissionRequest {
	var request webhook.AdmissionRequest
	request.Kind = metav1.GroupVersionKind(o.GroupVersionKind())
	request.Name = o.GetName()
	request.UserInfo.Username = "someone"
	request.Operation = admissionv1.Create
	request.Object.Raw = fixture.Must(o.MarshalJSON())(r.t)
	if old := r.api.objects[titleOf(o)]; old != nil {
		request.Operation = admissionv1.Update
		request.OldObject.Raw = fixture.Must(old.MarshalJSON())(r.t)
	}
	return request
}

// reply is what a client is told.
type reply struct {
	webhook.AdmissionResponse
	t *testing.T
}

func (r *rig) send(request webhook.AdmissionRequest) reply {
	return reply{AdmissionResponse: r.Handle(r.t.Context(), request), t: r.t}
}

// apply stores an object if it is admitted.
func (r *rig) apply(o *unstructured.Unstructured) reply {
	answered := r.send(r.request(o))
	if answered.Allowed {
		r.api.store(o)
	}
	return answered
}

func (r reply) text() string { return strings.Join(append(r.Warnings, r.Result.Message), "\n") }

// wantAdmitted takes a pattern for each thing that the warnings have to say. Without any there must be no error among them.
func (r reply) wantAdmitted(patterns ...string) {
	r.t.Helper()
	if !r.Allowed {
		r.t.Fatalf("it is refused:\n%s", r.text())
	}
	if len(patterns) == 0 && regexp.MustCompile("nodefit: error|without being judged").MatchString(r.text()) {
		r.t.Errorf("it is not found in order:\n%s", r.text())
	}
	r.want(r.text(), patterns)
}

func (r reply) wantRefused(patterns ...string) {
	r.t.Helper()
	if r.Allowed {
		r.t.Fatalf("it is admitted:\n%s", r.text())
	}
	r.want(r.Result.Message, patterns)
}

func (r reply) wantSilence() {
	r.t.Helper()
	if !r.Allowed || len(r.Warnings) > 0 {
		r.t.Errorf("it is judged:\n%s", r.text())
	}
}

func (r reply) want(text string, patterns []string) {
	r.t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			r.t.Errorf("nothing matches %s in:\n%s", pattern, r.text())
		}
	}
}
