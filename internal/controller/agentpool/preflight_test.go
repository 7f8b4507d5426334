package agentpool

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/sandbox"
	"github.com/nodefit/nodefit/test/fixture"
)

const preflightFailed = "PreflightFailed"

// freeVCPUs is a usage listing that leaves so many in the family of the small and the large size.
func freeVCPUs(free int) input.File {
	const usage = `[{"name": {"value": "standardDSv3Family"}, "currentValue": 100, "limit": %d, "unit": "Count"},
		{"name": {"value": "cores"}, "currentValue": 100, "limit": 10000, "unit": "Count"}]`
	return fixture.Text("usage.json", usage, 100+free)
}

// nodes declares a pool of the small size, which has 2 vCPUs.
func nodes(pool string, count int) declaration {
	return declaration{pool: pool, forProvider: fmt.Sprintf("%s, nodeCount: %d", small, count)}
}

// begin takes an object as far as its first write.
func (h *harness) begin(name string, d declaration) {
	h.t.Helper()
	h.declare(name, d)
	fixture.Must(h.Reconcile(h.t.Context(), reconcile.Request{NamespacedName: keyOf(name)}))(h.t)
}

func (h *harness) wantEventWith(words string) {
	h.t.Helper()
	if events := strings.Join(h.takeEvents(), "\n"); !strings.Contains(events, words) {
		h.t.Errorf("no event has %q:\n%s", words, events)
	}
}

func TestAPoolThatAzureWouldRefuseIsNotSent(t *testing.T) {
	const missingSubnet = ", vnetSubnetId: /subscriptions/" + sandbox.DefaultSubscription +
		"/resourceGroups/platform/providers/Microsoft.Network/virtualNetworks/net/subnets/none"
	for words, asked := range map[string]declaration{
		"pool-quota: Pool app needs 12 more vCPUs": nodes("app", 6),
		"pool-name":    nodes("Not-A-Name", 1),
		"pool-size":    {forProvider: "vmSize: Standard_Nothing"},
		"pool-os-disk": {forProvider: small + ", osDiskType: Ephemeral, osDiskSizeGb: 1024"},
		"pool-subnet":  {forProvider: small + missingSubnet},
	} {
		runOnFakeClock(t, words, func(t *testing.T) {
			h := newHarness(t, nil, freeVCPUs(10))
			h.apply("a", asked)
			h.wantSynced("a", preflightFailed)
			h.wantEventWith("Warning PreflightFailed " + words)
			h.wantNoWrites()
			if state := ownershipOf(h.object("a")); state != notOwned {
				t.Errorf("the ownership is %s", state)
			}
			h.apply("a", nodes("app", 5))
			h.wantSynced("a", inSync)
		})
	}
}

func TestASilencedRuleLeavesTheDecisionToAzure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHarness(t, nil, freeVCPUs(10))
		asked := nodes("app", 6)
		asked.silenced = "pool-quota"
		h.apply("a", asked)
		h.wantSynced("a", "ReconcileError")
	})
}

func TestAWarningBlocksNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHarness(t, nil, freeVCPUs(10))
		h.apply("a", declaration{forProvider: small + ", autoScalingEnabled: true, minCount: 1, maxCount: 9"})
		h.wantEvents("PoolCreating")
		if !strings.Contains(fmt.Sprint(h.warnings), "autoscaler's maximum") {
			t.Errorf("the warnings are %q", h.warnings)
		}
	})
}

func TestEachSubnetIsReadAndItsAddressesAreShared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const subnets = "/subscriptions/" + sandbox.DefaultSubscription +
			"/resourceGroups/platform/providers/Microsoft.Network/virtualNetworks/net/subnets/"
		subnet := func(name string) input.File { // a /29 has 8 addresses, of which Azure keeps 5
			const format = `{"id": %q, "type": "Microsoft.Network/virtualNetworks/subnets", "properties": {"addressPrefix": "10.0.0.0/29"}}`
			return fixture.Text(name+".json", format, subnets+name)
		}
		h := newHarness(t, nil, subnet("one"), subnet("two"), subnet("closed"))
		h.sandbox.Configure(func(o *sandbox.Options) { o.Forbid = []string{"subnets/closed"} })
		for _, c := range []struct{ pool, subnet, synced string }{
			{pool: "a", subnet: "one", synced: inSync},
			{pool: "b", subnet: "two", synced: inSync},
			{pool: "c", subnet: "two", synced: preflightFailed},
			{pool: "d", subnet: "closed", synced: inSync},
		} {
			asked := nodes(c.pool, 2)
			asked.forProvider += ", vnetSubnetId: " + subnets + c.subnet
			h.begin(c.pool, asked)
			h.wantSynced(c.pool, c.synced)
		}
		h.wantEventWith("goes on without the subnets")
	})
}

// No time passes in the next two tests, so no pool gets done.
func TestPoolsInFlightCountOnceAgainstQuota(t *testing.T) {
	for name, lag := range map[string]time.Duration{"usage shows them at once": 0, "usage lags": time.Hour} {
		runOnFakeClock(t, name, func(t *testing.T) {
			h := newHarness(t, nil, freeVCPUs(10))
			h.sandbox.Configure(func(o *sandbox.Options) { o.UsageLag = lag })
			h.begin("a", nodes("a", 3)) // 6 of 10
			h.begin("b", nodes("b", 3)) // 12 of 10
			h.begin("c", nodes("c", 2)) // 10 of 10, for b does not count
			h.wantSynced("a", inSync)
			h.wantSynced("b", preflightFailed)
			h.wantSynced("c", inSync)
			h.wantEventWith("2 pools (a and b) together need 12 more vCPUs")
		})
	}
}

func TestFiftyObjectsShareOneReadingOfAzure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const objects = 50
		h := newHarness(t, nil, freeVCPUs(2*objects))
		h.begin("p0", nodes("p0", 1))
		want := h.sandbox.Stats().Calls
		for i := 1; i < objects; i++ {
			name := fmt.Sprint("p", i)
			h.begin(name, nodes(name, 1))
			want["PUT agentpools"]++
			if calls := h.sandbox.Stats().Calls; !maps.Equal(calls, want) {
				t.Fatalf("after %s the calls are %v, want %v: the first object's reads, and a write for each", name, calls, want)
			}
		}
		if refusals := h.sandbox.Stats().Refusals; len(refusals) > 0 {
			t.Errorf("Azure refused %v", refusals)
		}
	})
}

func TestQuotaThatIsRaisedIsSeenOnceThePoolsHaveSettled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHarness(t, nil, freeVCPUs(2))
		h.apply("a", nodes("a", 1))
		fixture.Must(h.azure.Call(t.Context(), http.MethodPost, "/sandbox/quota/standardDSv3Family/104", nil))(t)
		h.apply("b", nodes("b", 1))
		h.wantSynced("b", inSync)
	})
}

func TestAPartThatCannotBeReadBlocksNothingAndIsSaid(t *testing.T) {
	for words, unreadable := range map[string]func(*sandbox.Options){
		"without the usage":   func(o *sandbox.Options) { o.Forbid = []string{"/usages"} },
		"without the sizes":   func(o *sandbox.Options) { o.Forbid = []string{"/skus"} },
		"without a preflight": func(o *sandbox.Options) { o.Unavailable = []string{"/managedClusters/demo"} },
	} {
		runOnFakeClock(t, words, func(t *testing.T) {
			h := newHarness(t, nil)
			h.sandbox.Configure(unreadable)
			h.apply("a", nodes("app", 1))
			h.wantSynced("a", inSync)
			h.wantEventWith(words)
		})
	}
}

func TestADenialBlocksOnlyIfTheExemptionsAreKnown(t *testing.T) {
	denied := []finding.Finding{{Rule: "pool-policy", Severity: finding.Error, AgentPools: "other\napp"}}
	withoutExemptions := []estate.MissingPart{{Part: estate.PartExemptions}}
	if got := verdictOn("app", denied, nil, nil); len(got.errors) != 1 {
		t.Errorf("with the exemptions: %+v", got)
	}
	if got := verdictOn("app", denied, withoutExemptions, nil); len(got.errors) != 0 || len(got.warnings) != 1 {
		t.Errorf("without them: %+v", got)
	}
	if got := verdictOn("third", denied, nil, nil); len(got.errors) != 0 {
		t.Errorf("for another pool: %+v", got)
	}
}

func TestARoundLastsWhilePoolsAreInFlight(t *testing.T) {
	for name, c := range map[string]struct {
		age time.Duration
		// admitted is the round's one pool, if it has one.
		admitted          *admission
		wantEnd, wantKept bool
	}{
		"idle and fresh":       {age: 59 * time.Second},
		"idle for a minute":    {age: 61 * time.Second, wantEnd: true},
		"a pool in flight":     {age: 9 * time.Minute, admitted: &admission{at: time.Now()}, wantKept: true},
		"that pool is up":      {age: time.Second, admitted: &admission{at: time.Now(), settled: true}, wantEnd: true},
		"too long, in flight":  {age: 11 * time.Minute, admitted: &admission{at: time.Now()}, wantEnd: true, wantKept: true},
		"never heard of again": {age: 11 * time.Minute, admitted: &admission{at: time.Now().Add(-11 * time.Minute)}, wantEnd: true},
	} {
		p := preflight{began: time.Now().Add(-c.age), readings: []*reading{{}}, admitted: map[string]*admission{}}
		if c.admitted != nil {
			p.admitted["app"] = c.admitted
		}
		p.endRoundIfDue(1)
		ended := p.readings == nil
		kept := p.admitted["app"] != nil
		if ended != c.wantEnd || kept != c.wantKept {
			t.Errorf("%s: the round has ended: %t, and the pool still counts: %t", name, ended, kept)
		}
	}
}
