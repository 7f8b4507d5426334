package admission

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/quota"
	"github.com/nodefit/nodefit/test/fixture"
	"github.com/nodefit/nodefit/test/fixture/checktest"
)

const unjudgedPool = "NodePool/a is admitted without being judged: "

func TestWritesThatCheckDoesNotReadAreLeftAlone(t *testing.T) {
	r := newRig(t)
	r.api.store(r.pool(only(small, large)), r.class(""))
	r.apply(r.annotated(r.pool(only(small, large)), "karpenter.sh/nodepool-hash", "1")).wantSilence()

	finalized := r.class("")
	finalized.SetFinalizers([]string{"karpenter.azure.com/termination"})
	r.apply(finalized).wantSilence()

	going := r.pool(bareZone)
	going.SetDeletionTimestamp(new(metav1.Now()))
	r.send(r.request(going)).wantSilence()

	status := r.request(r.pool(bareZone))
	status.RequestSubResource = "status"
	r.send(status).wantSilence()

	deletion := r.request(r.pool(bareZone))
	deletion.Operation = admissionv1.Delete
	deletion.Object.Raw = nil
	r.send(deletion).wantSilence()
}

func TestADryRunIsAnsweredAlikeAndSaysWhatItCannotSee(t *testing.T) {
	r := newRig(t)
	request := r.request(r.class(""))
	request.DryRun = new(true)
	r.send(request).wantAdmitted("AKSNodeClass/a is not judged: no NodePool in the cluster uses it")
	r.api.store(r.pool(only(small, large)))
	r.send(request).wantRefused(policyError)
}

// panicking has a bug.
type panicking struct{ *fakeAzure }

func (panicking) Usage() quota.Ledger { panic("out of range") }

func TestWhatCannotBeJudgedIsAdmittedWithTheReason(t *testing.T) {
	for want, spoil := range map[string]func(*rig){
		"the cluster has not been read from Azure yet: 403": func(r *rig) {
			r.sites.latest.Store(nil)
			r.azure.faults = errors.New("403")
		},
		"reading the cluster's NodePools and node classes: forbidden": func(r *rig) {
			r.api.onList = func(context.Context) error { return errors.New("forbidden") }
		},
		"a bug in nodefit: out of range": func(r *rig) { r.sites.azure = panicking{r.azure} },
	} {
		t.Run(want, func(t *testing.T) {
			r := newRig(t)
			r.api.store(r.class(""))
			request := r.request(r.pool(only(small, large)))
			r.send(request).wantRefused(policyError)
			spoil(r)
			r.send(request).wantAdmitted(unjudgedPool + want)
		})
	}
}

func TestARequestThatCannotBeReadIsAdmitted(t *testing.T) {
	r := newRig(t)
	request := r.request(r.pool(bareZone))
	request.Object.Raw = []byte("{")
	r.send(request).wantAdmitted(unjudgedPool + "reading the request")
}

// The chart has the API server wait 5 seconds. One request more than can run finds no room, and is answered as soon.
func TestASlowJudgementIsGivenUpInTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		release := make(chan struct{})
		defer close(release)
		r.api.onList = func(context.Context) error {
			<-release
			return errors.New("too late")
		}
		for range mostAtOnce + 1 {
			began := time.Now()
			r.send(r.request(r.pool(bareZone))).wantAdmitted(unjudgedPool + "it takes longer than 3s")
			if took := time.Since(began); took >= 5*time.Second {
				t.Errorf("the answer takes %v", took)
			}
		}
	})
}

func TestAClusterWithANewerSchemaIsNotRefusedWhatItAllows(t *testing.T) {
	r := newRig(t)
	r.api.store(r.pool(only(small, large)))
	r.apply(r.class("imageFamily: Future")).
		wantAdmitted("AKSNodeClass/a is admitted without being judged: .*older.*Future")
	r.apply(r.pool(bareZone)).wantAdmitted("NodePool/a is not judged with AKSNodeClass/a, which cannot be read")
	r.apply(r.class("")).wantAdmitted("zone-format")

	r.api.store(r.pool(only(large)))
	r.apply(r.class("hovercraft: true")).wantAdmitted("unknown-field: .*hovercraft", "judged without it")
}

func TestOldDataRefusesNothingThatRestsOnIt(t *testing.T) {
	r := newRig(t)
	r.api.store(r.class(""))
	deniedByPolicy := r.request(r.pool(only(small, large)))
	misspelt := r.request(r.pool(bareZone))

	r.azure.readAt[estate.PartExemptions] = r.clock.Now().Add(-40 * time.Minute)
	fixture.NoError(t, r.prepare(t.Context()))
	r.send(deniedByPolicy).wantAdmitted(policyError, `old or missing.*: policy-exemptions \(read 40m ago\)\.`)
	r.send(misspelt).wantRefused("zone-format")

	delete(r.azure.readAt, estate.PartSizes)
	fixture.NoError(t, r.prepare(t.Context()))
	r.send(misspelt).wantAdmitted("zone-format", `sizes \(never read\)`)

	r.read(checktest.Cluster{}.File())
	r.send(misspelt).wantRefused("zone-format")
	r.clock.Step(time.Hour)
	r.send(misspelt).wantAdmitted("zone-format", `cluster \(read 60m ago\)`)
}

func TestGatesWithoutDataAreNamed(t *testing.T) {
	r := newRig(t, checktest.Cluster{}.File())
	r.azure.usage = nil
	r.api.store(r.class(""))
	r.apply(r.pool(only(large))).wantAdmitted("Not checked, for lack of data from Azure: policy, quota, subnet")
}

func TestAnExemptionEndsThoughAzureHasNotChanged(t *testing.T) {
	const exemption = `{"type": "Microsoft.Authorization/policyExemptions", "name": "e",
		"id": "/subscriptions/s/providers/Microsoft.Authorization/policyExemptions/e", "exemptionCategory": "Waiver",
		"policyAssignmentId": "/subscriptions/s/providers/Microsoft.Authorization/policyAssignments/no-managed-disks",
		"expiresOn": %q}`
	end := time.Now().Add(2 * time.Minute).UTC().Format(time.RFC3339)
	r := newRig(t, checktest.Cluster{}.File(), noManagedDisks, fixture.Text("exemption.json", exemption, end))
	r.api.store(r.class(""))
	request := r.request(r.pool(only(small, large)))
	r.send(request).wantAdmitted()
	r.clock.Step(siteLifetime)
	fixture.NoError(t, r.prepare(t.Context()))
	r.send(request).wantRefused(policyError)
}

func TestANewReplicaIsReadyWithASiteOrAfterAMinute(t *testing.T) {
	r := newRig(t)
	fixture.NoError(t, r.sites.ready(nil))
	empty := newSites(&fakeAzure{}, fit.NAP, r.clock)
	if isNew := fixture.Must(empty.refresh())(t); isNew || empty.ready(nil) == nil {
		t.Error("it is ready with nothing to judge by")
	}
	r.clock.Step(time.Minute)
	fixture.NoError(t, empty.ready(nil))
}
