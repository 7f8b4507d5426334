package admission

import (
	"strings"
	"sync"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodefit/nodefit/internal/check"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/test/fixture"
	"github.com/nodefit/nodefit/test/fixture/checktest"
)

const (
	policyError = "error +NodePool/a +policy-denies-launch"
	notApplied  = `AKSNodeClass "a" has not been applied yet`
)

func TestThePoolComesBeforeItsClass(t *testing.T) {
	r := newRig(t)
	r.apply(r.pool(only(small, large))).wantAdmitted(notApplied)
	r.apply(r.class("")).
		wantRefused("AKSNodeClass/a brings in 1 error", policyError, "no-managed-disks", "Add the requirement")
	r.apply(r.pool(only(large))).wantAdmitted(notApplied)
	r.apply(r.class("")).wantAdmitted()
}

func TestTheClassComesBeforeItsPool(t *testing.T) {
	r := newRig(t)
	r.apply(r.class("")).wantSilence()
	r.apply(r.pool(only(small, large))).wantRefused("NodePool/a brings in 1 error", policyError)
	r.apply(r.pool(only(large))).wantAdmitted()
}

func TestAnErrorOfThePoolAloneRefusesItsClass(t *testing.T) {
	r := newRig(t)
	r.apply(r.pool(bareZone)).wantAdmitted("error NodePool/a zone-format", notApplied)
	r.apply(r.class("osDiskSizeGB: 30")).wantRefused("zone-format", "westeurope-3")
}

func TestAPoolIsNotRefusedForAClassThatIsOnlyAssumedOrIsGoing(t *testing.T) {
	r := newRig(t, checktest.Cluster{DefaultPools: true}.File(), noManagedDisks)
	onDefault := r.with(r.pool(only(small, large)), "default", "spec", "template", "spec", "nodeClassRef", "name")
	r.apply(onDefault).wantAdmitted(policyError, `"default" has not been applied yet`)

	going := r.class("")
	going.SetDeletionTimestamp(new(metav1.Now()))
	r.api.store(going)
	r.apply(r.pool(only(small, large))).wantAdmitted(notApplied)
}

// The medium size holds a disk of 64 GiB, and not one of 128. So each file is in order, and only one mixture of the two.
func TestOneFileChangesBothHalves(t *testing.T) {
	r := newRig(t)
	r.api.store(r.pool(only(large)), r.class("osDiskSizeGB: 128"))
	r.apply(r.pool(only(medium, large))).wantRefused(policyError, "apply once more")
	r.apply(r.class("osDiskSizeGB: 64")).wantAdmitted()
	r.apply(r.pool(only(medium, large))).wantAdmitted()

	r.apply(r.class("osDiskSizeGB: 128")).wantRefused(policyError, "apply once more")
	r.apply(r.pool(only(large))).wantAdmitted()
	r.apply(r.class("osDiskSizeGB: 128")).wantAdmitted()
}

func TestEitherHalfOfAFixIsAdmittedThoughTheErrorRemains(t *testing.T) {
	r := newRig(t)
	r.api.store(r.pool(only(small, medium, large)), r.class("osDiskSizeGB: 128"))
	r.apply(r.pool(only(medium, large))).wantAdmitted(policyError + ": On 1 size ")
	r.apply(r.class("osDiskSizeGB: 64")).wantAdmitted()

	r.api.store(r.pool(only(small, medium, large)), r.class("osDiskSizeGB: 128"))
	r.apply(r.class("osDiskSizeGB: 64")).wantAdmitted(policyError + ": On 1 size ")
	r.apply(r.pool(only(medium, large))).wantAdmitted()
}

func TestAnOldErrorDoesNotCoverAnother(t *testing.T) {
	r := newRig(t)
	first := fixture.Require("sku-family", "In", "d")
	second := fixture.Require("kubernetes.io/arch", "In", "AMD64")
	r.api.store(r.pool(first), r.class("osDiskSizeGB: 30"))
	answered := r.apply(r.pool(first + second))
	answered.wantRefused("brings in 1 error", "AMD64")
	answered.want(strings.Join(answered.Warnings, "\n"), []string{`error NodePool/a value-never-matches: .*"d"`})
}

func TestAnotherPoolsErrorsAreNotThisChanges(t *testing.T) {
	r := newRig(t)
	r.api.store(r.objectsIn(fixture.Pool("b", bareZone, "", "tags: {left: '${OVER}'}"))...)
	r.api.store(r.class(""))
	answered := r.apply(r.pool(only(large)))
	answered.wantAdmitted()
	if strings.Contains(answered.text(), "/b") {
		t.Errorf("the other pool is spoken of:\n%s", answered.text())
	}
}

func TestWhatNodesUseUpRefusesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		regional, family int
		subnet           string
		want             string
	}{
		"no quota in the family":   {regional: 1000, family: 0, subnet: "10.0.0.0/16", want: "no-usable-size"},
		"little in the region":     {regional: 4, family: 1000, subnet: "10.0.0.0/16", want: "quota-traps"},
		"no addresses for 30 pods": {regional: 1000, family: 1000, subnet: "10.0.0.0/28", want: "subnet-too-small"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, checktest.Cluster{}.File(), checktest.Subnet(c.subnet))
			r.setQuota(c.regional, c.family)
			r.api.store(r.class("osDiskSizeGB: 30"))
			r.apply(r.pool(only(small, large))).wantAdmitted("error NodePool/a " + c.want)
		})
	}
}

// A /23 has two blocks of /24, and the cluster has two nodes.
func TestAFullPodCIDRRefusesNothing(t *testing.T) {
	const nodes = `"agentPoolProfiles": [{"name": "system", "count": 2, "vmSize": "Standard_D2s_v3"}]`
	r := newRig(t, checktest.Cluster{Overlay: true, PodCIDR: "10.244.0.0/23", Properties: nodes}.File())
	r.api.store(r.class(""))
	r.apply(r.pool(only(large))).wantAdmitted("error NodePool/a subnet-too-small")
}

func TestAPoolThatNoQuotaWouldHelpIsRefusedWithoutQuotaToo(t *testing.T) {
	r := newRig(t)
	r.setQuota(1000, 0)
	r.api.store(r.pool(only(large)), r.class(""))
	r.apply(r.pool(only(large)+fixture.Require("sku-cpu", "In", "2"))).wantRefused("no-usable-size", "sku-cpu")
}

// With 4 vCPUs NAP picks only the small size, which this policy allows. So check finds no error today.
func TestAnErrorThatQuotaHidesRefusesNothing(t *testing.T) {
	const isLarge = `{"field": "Microsoft.Compute/virtualMachines/sku.name", "equals": "` + large + `"}`
	r := newRig(t, checktest.Cluster{}.File(), checktest.Policy("not-large", "deny", isLarge))
	r.api.store(r.class("osDiskSizeGB: 30"))
	request := r.request(r.pool(only(small, large)))
	r.send(request).wantRefused(policyError)
	r.setQuota(1000, 4)
	r.send(request).wantAdmitted()
}

func TestAPoolCanBePaused(t *testing.T) {
	r := newRig(t)
	r.api.store(r.pool(only(large)), r.class(""))
	r.apply(r.with(r.pool(only(large)), "4", "spec", "limits", "cpu")).wantRefused("no-usable-size")
	r.apply(r.with(r.pool(only(large)), "0", "spec", "limits", "cpu")).wantAdmitted("no-usable-size")
	r.apply(r.pool(only(large))).wantAdmitted()
}

func TestQuotaThatPoolsShareIsToldToEach(t *testing.T) {
	r := newRig(t)
	r.setQuota(1000, 24)
	r.api.store(r.pool(only(large)), r.class(""))
	second := r.objectsIn(fixture.Pool("b", only(large), "limits: {cpu: 16}", ""))
	r.api.store(second[1])
	r.apply(second[0]).wantAdmitted("NodePool/b shared-quota: .* promise 32 vCPUs, .* pays for 24")
}

func TestModeWarnRefusesNothing(t *testing.T) {
	r := newRig(t)
	r.options.Mode = Warn
	r.api.store(r.class(""))
	answered := r.apply(r.pool(only(small, large)))
	answered.wantAdmitted(policyError+".*no-managed-disks", "remedy NodePool/a policy-denies-launch: Add the requirement")
	if got := answered.AuditAnnotations["outcome"]; got != "would_deny" {
		t.Errorf("the audit log has %q", got)
	}
}

func TestTheOverrideHoldsOnEitherHalfAndNeedsAReason(t *testing.T) {
	const told = `because %s has the annotation nodefit.io/admit-anyway: "ticket 12"`
	r := newRig(t)
	r.api.store(r.class(""))
	r.apply(r.annotated(r.pool(only(small, large)), overrideAnnotation, " ")).wantRefused(policyError)
	r.apply(r.annotated(r.pool(only(small, large)), overrideAnnotation, "ticket 12")).
		wantAdmitted(policyError, strings.Replace(told, "%s", "NodePool/a", 1))

	delete(r.api.objects, "AKSNodeClass/a")
	r.apply(r.class("")).wantAdmitted(policyError, strings.Replace(told, "%s", "NodePool/a", 1))

	delete(r.api.objects, "NodePool/a")
	r.api.store(r.annotated(r.class(""), overrideAnnotation, "ticket 12"))
	r.apply(r.pool(only(small, large))).wantAdmitted(policyError, strings.Replace(told, "%s", "AKSNodeClass/a", 1))
}

func TestOnePoolsOverrideDoesNotHoldForAnother(t *testing.T) {
	r := newRig(t)
	r.api.store(r.annotated(r.pool(only(small, large)), overrideAnnotation, "ticket 12"))
	r.api.store(r.with(r.pool(only(small, large)), "b", "metadata", "name"))
	r.apply(r.class("")).wantRefused("brings in 1 error", "error +NodePool/b")
}

func TestASilencedRuleIsNeitherShownNorRefused(t *testing.T) {
	r := newRig(t)
	r.api.store(r.class(""))
	silenced := r.annotated(r.pool(only(small, large)), check.IgnoreAnnotation, "policy-denies-launch")
	refused := r.apply(silenced)
	refused.wantRefused(policyError)
	refused.want(refused.text(), []string{"NodePool/a: The annotation silences nothing: .* needs a reason"})

	r.apply(r.annotated(silenced, check.ReasonAnnotation, "exempt from Monday")).wantAdmitted()
	r.apply(r.pool(only(small, large))).wantAdmitted(policyError) // the error was there all along
}

func TestWhoIsNeverRefused(t *testing.T) {
	for name, c := range map[string]struct {
		user, fieldManager, release string
		admitted                    bool
	}{
		"AKS":                      {user: "aksService", admitted: true},
		"AKS's Helm":               {fieldManager: "helm-controller", release: "aks-managed-karpenter-overlay", admitted: true},
		"an exempt user":           {user: "velero", admitted: true},
		"a person, on AKS's pool":  {user: "masterclient", fieldManager: "kubectl-edit", release: "aks-managed-karpenter-overlay"},
		"another release's Helm":   {fieldManager: "helm-controller", release: "pools"},
		"a user with a name alike": {user: "aksService2"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.api.store(r.class(""))
			request := r.request(r.annotated(r.pool(only(small, large)), "meta.helm.sh/release-name", c.release))
			request.UserInfo.Username = c.user
			request.Options.Raw = []byte(`{"kind": "CreateOptions", "fieldManager": "` + c.fieldManager + `"}`)
			if answered := r.send(request); answered.Allowed != c.admitted {
				t.Errorf("admitted: %t\n%s", answered.Allowed, answered.text())
			}
		})
	}
}

func TestItJudgesByTheProviderUnlessNAPIsOn(t *testing.T) {
	r := newRig(t)
	r.sites.provider = fit.Nodefit
	r.api.store(r.class(""))
	request := r.request(r.pool(only(small, large)))
	r.read(checktest.Cluster{}.File(), noManagedDisks)
	r.send(request).wantRefused(policyError)

	withoutNAP := strings.Replace(string(checktest.Cluster{}.File().Data), `"Auto"`, `"Manual"`, 1)
	r.read(fixture.Text("cluster.json", "%s", withoutNAP), noManagedDisks)
	r.send(request).wantAdmitted("info NodePool/a policy-denies-launch: .*nodefit leaves those out")
}

func TestRequestsAtOnceGetTheSameAnswer(t *testing.T) {
	r := newRig(t)
	r.api.store(r.pool(only(medium, large)), r.class("osDiskSizeGB: 64"))
	request := r.request(r.class("osDiskSizeGB: 128"))
	replies := make([]reply, 2*mostAtOnce)
	var group sync.WaitGroup
	for i := range replies {
		group.Go(func() { replies[i] = r.send(request) })
	}
	group.Wait()
	for _, answered := range replies {
		answered.wantRefused(policyError)
	}
}
