package insight

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/record"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/arm"
	"github.com/nodefit/nodefit/internal/check"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/plan"
	"github.com/nodefit/nodefit/internal/quota"
	"github.com/nodefit/nodefit/internal/sandbox"
	"github.com/nodefit/nodefit/test/fixture"
)

// surroundings is a reader of the example's cluster in a sandbox, on a clock that the test moves.
type surroundings struct {
	*Azure
	sandbox *sandbox.Server
	clock   *clocktesting.FakeClock
}

func newSurroundings(t *testing.T) surroundings {
	const speed = 10_000 // so that retries take no time
	seed := append(fixture.Example(t, "invisible-policy"), fixture.Usage(map[string][2]int{"cores": {30, 100}}))
	server := sandbox.New(fixture.Must(input.Azure(seed...))(t), sandbox.Options{Time: speed})
	endpoint, stop, err := server.Listen(0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	config := arm.Config{Endpoint: endpoint, Subscription: server.Subscription, TimeScale: speed}
	azure := fixture.Must(arm.New(t.Context(), config))(t)
	clock := clocktesting.NewFakeClock(time.Now())
	cluster := aks.ClusterID(server.Subscription, "platform", "demo")
	return surroundings{Azure: NewAzure(azure, cluster, clock), sandbox: server, clock: clock}
}

func (s surroundings) forbid(paths ...string) {
	s.sandbox.Configure(func(o *sandbox.Options) { o.Forbid = paths })
}

func TestAPartThatCannotBeReadKeepsItsLastGoodValue(t *testing.T) {
	s := newSurroundings(t)
	fixture.NoError(t, s.Refresh(t.Context(), nil))
	fixture.Must(s.ReadUsage(t.Context()))(t)

	s.forbid("policyAssignments", "usages")
	s.clock.Step(settingsInterval)
	_, usageErr := s.ReadUsage(t.Context())
	if s.Refresh(t.Context(), nil) == nil || usageErr == nil || s.Faults() == nil {
		t.Fatalf("the failures are not told: %v", s.Faults())
	}
	if len(s.Reading().Unit.Estate.Policy.Assignments) == 0 {
		t.Error("the policy is forgotten")
	}
	if free := s.Usage()[quota.Regional].Free(); free != 100-30 {
		t.Errorf("%d vCPUs are free", free)
	}

	s.forbid()
	s.Expire()
	fixture.NoError(t, s.Refresh(t.Context(), nil))
	fixture.Must(s.ReadUsage(t.Context()))(t)
	if s.Faults() != nil {
		t.Errorf("a fault outlasts its cause: %v", s.Faults())
	}
}

func TestAReadingChangesOnlyWhenAzureHas(t *testing.T) {
	s := newSurroundings(t)
	fixture.NoError(t, s.Refresh(t.Context(), nil))
	first := s.Reading().Unit
	s.clock.Step(listingsInterval)
	fixture.NoError(t, s.Refresh(t.Context(), nil))
	if s.Reading().Unit != first {
		t.Error("the same replies give another reading")
	}
	fixture.NoError(t, s.RefreshPrices(t.Context()))
	if s.Reading().Unit == first {
		t.Error("prices give no new reading")
	}
}

// objects is a cluster that has the documents of a file.
type objects struct {
	client.Reader
	all []unstructured.Unstructured
}

func objectsOf(t *testing.T, file input.File) objects {
	var o objects
	for _, document := range fixture.Must(file.Documents())(t) {
		var object unstructured.Unstructured
		fixture.NoError(t, object.UnmarshalJSON(document.JSON()))
		o.all = append(o.all, object)
	}
	return o
}

func (o objects) List(_ context.Context, into client.ObjectList, _ ...client.ListOption) error {
	list := into.(*unstructured.UnstructuredList)
	for _, object := range o.all {
		if object.GetKind()+"List" == list.GetKind() {
			list.Items = append(list.Items, object)
		}
	}
	return nil
}

// countEvents empties a recorder, and counts the events that had a reason.
func countEvents(recorder *record.FakeRecorder, reason string) int {
	count := 0
	for range len(recorder.Events) {
		if strings.Contains(<-recorder.Events, " "+reason+" ") {
			count++
		}
	}
	return count
}

func TestAFindingIsToldOnceAndAgainBeforeItsEventExpires(t *testing.T) {
	s := newSurroundings(t)
	recorder := record.NewFakeRecorder(100)
	advisor := &Advisor{Azure: s.Azure, Events: recorder, Provider: fit.NAP, Quota: s.Usage}
	advisor.api = objectsOf(t, fixture.Example(t, "invisible-policy")[0])
	fixture.NoError(t, advisor.refresh(t.Context()))
	var told []int
	for _, wait := range []time.Duration{0, time.Minute, repeatInterval} {
		s.clock.Step(wait)
		fixture.NoError(t, advisor.advise(t.Context()))
		told = append(told, countEvents(recorder, "PolicyDeniesLaunch"))
		fixture.Must(s.ReadUsage(t.Context()))(t) // a change that is no news of this finding
	}
	if diff := cmp.Diff([]int{1, 0, 1}, told); diff != "" {
		t.Error(diff)
	}
	if len(advisor.Findings("app")) == 0 {
		t.Error("the node class does not have its NodePool's finding")
	}
}

func TestAnAnnotationMayAlsoNameARuleOfAnotherCommand(t *testing.T) {
	s := newSurroundings(t)
	app := fixture.Example(t, "invisible-policy")[0]
	silenced := plan.Rules[0].Name + ", policy-denies-launch"
	const metadata = "metadata:\n  annotations: {%s: %q, %s: It is known.}\n"
	annotation := fmt.Sprintf(metadata, check.IgnoreAnnotation, silenced, check.ReasonAnnotation)
	app.Data = bytes.Replace(app.Data, []byte("metadata:\n"), []byte(annotation), 1)
	recorder := record.NewFakeRecorder(100)
	advisor := &Advisor{Azure: s.Azure, Events: recorder, Provider: fit.NAP, Quota: s.Usage, api: objectsOf(t, app)}
	fixture.NoError(t, advisor.refresh(t.Context()))
	fixture.NoError(t, advisor.advise(t.Context()))
	if told := countEvents(recorder, "PolicyDeniesLaunch"); told != 0 {
		t.Errorf("the silenced finding was told %d times", told)
	}
}

func TestOnlyANodeThatDoesNotArriveIsExplained(t *testing.T) {
	const refusal = "Operation could not be completed as it results in exceeding approved standardDSv3Family Cores quota."
	for condition, want := range map[string]int{karpv1.ConditionTypeLaunched: 1, karpv1.ConditionTypeDrained: 0} {
		claim := &karpv1.NodeClaim{}
		claim.StatusConditions().SetUnknownWithReason(condition, "Failed", refusal)
		recorder := record.NewFakeRecorder(10)
		fixture.Must(explainer{recorder}.Reconcile(t.Context(), claim))(t)
		if got := countEvents(recorder, "RefusedByQuota"); got != want {
			t.Errorf("%s: %d events", condition, got)
		}
	}
}

func TestAPartsTimeIsThatOfItsLastGoodReading(t *testing.T) {
	s := newSurroundings(t)
	first := s.clock.Now()
	fixture.NoError(t, s.Refresh(t.Context(), nil))
	s.forbid("policyAssignments")
	s.clock.Step(settingsInterval)
	if s.Refresh(t.Context(), nil) == nil {
		t.Fatal("the failure is not told")
	}
	s.Expire()
	readAt := s.ReadAt()
	if !readAt[estate.PartAssignments].Equal(first) || !readAt[estate.PartCluster].Equal(first.Add(settingsInterval)) {
		t.Errorf("from %v on, the times are %v", first, readAt)
	}
}

func TestQuotaIsNotReadAgainWhereTheLeaderReadsIt(t *testing.T) {
	s := newSurroundings(t)
	fixture.NoError(t, s.Refresh(t.Context(), nil))
	fixture.Must(s.ReadUsage(t.Context()))(t)
	before := s.sandbox.Stats().Requests
	s.clock.Step(UsageInterval)
	fixture.NoError(t, s.RefreshUsage(t.Context()))
	if calls := s.sandbox.Stats().Requests - before; calls != 0 {
		t.Errorf("%d calls right after a reading", calls)
	}
	s.clock.Step(standbyUsageInterval)
	fixture.NoError(t, s.RefreshUsage(t.Context()))
	if readAt := s.ReadAt()[estate.PartUsage]; !readAt.Equal(s.clock.Now()) {
		t.Errorf("it was last read at %v", readAt)
	}
}
