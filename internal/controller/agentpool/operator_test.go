package agentpool

import (
	"strings"
	"testing"
	"testing/synctest"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/crossplane"
	"github.com/nodefit/nodefit/internal/sandbox"
)

const (
	small = "vmSize: Standard_D2s_v3"
	large = "vmSize: Standard_D4s_v3"
	// smallPool is a pool in Azure that a manifest of small matches.
	smallPool = small + ", count: 1, mode: User"
	viaSpare  = ", temporaryNameForRotation: spare"
	inSync    = "ReconcileSuccess"
)

var replacement = declaration{forProvider: large + viaSpare, annotation: AllowReplace}

func TestAPoolIsCreatedUpdatedReplacedAndDeletedWithItsObject(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHarness(t, nil)
		h.apply("a", declaration{forProvider: small})
		h.wantEvents("PoolCreating")
		h.apply("a", declaration{forProvider: small + ", nodeCount: 2"})
		h.wantEvents("PoolUpdating")
		h.apply("a", replacement)
		h.wantEvents("PoolCreating PoolDeleting PoolCreating PoolDeleting")
		h.wantSynced("a", inSync)
		pool := aks.ReadAgentPool(h.pool("app"))
		if pool.Size != "Standard_D4s_v3" || pool.Count != 2 || h.pool("spare") != nil {
			t.Errorf("after the replacement the pool is %+v, and the stand-in %s", pool, h.pool("spare"))
		}
		h.must(h.Delete(t.Context(), h.object("a")))
		h.settle("a")
		h.wantEvents("PoolDeleting")
		if h.object("a") != nil || h.pool("app") != nil {
			t.Errorf("the object is %v, and the pool %s", h.object("a"), h.pool("app"))
		}
	})
}

func TestAReplacementIsRefusedWithoutAWrite(t *testing.T) {
	for name, c := range map[string]struct {
		// adoptFirst has the object match the pool before it asks for another size.
		adoptFirst bool
		// otherNames is the pool that a second object names, if there is one.
		otherNames string
		// spare is the pool of that name in Azure, if there is one.
		spare         string
		asked         declaration
		reason, words string
	}{
		"the object does not own the pool": {asked: replacement, reason: "PoolNotOwned", words: "has not made or adopted"},
		"someone else has begun to replace it": {
			spare:  large + ", count: 1, tags: {nodefit-stand-in-for: app}",
			asked:  declaration{forProvider: large},
			reason: "PoolNotOwned",
			words:  "has not made or adopted",
		},
		"another object names the pool": {
			adoptFirst: true, otherNames: "app", asked: replacement, reason: "PoolShared", words: "default/b names it",
		},
		"another object names the stand-in": {
			adoptFirst: true, otherNames: "spare", asked: replacement, reason: "PoolShared", words: "default/b names it",
		},
		"the stand-in's name is taken": {
			adoptFirst: true, spare: smallPool, asked: replacement, reason: "ReconcileError", words: "another pool's",
		},
		"the annotation is missing": {
			adoptFirst: true, asked: declaration{forProvider: large + viaSpare}, reason: "ReconcileError", words: AllowReplace,
		},
		"the pool is to be orphaned": {
			adoptFirst: true,
			asked:      declaration{forProvider: large + viaSpare, annotation: AllowReplace, spec: "deletionPolicy: Orphan"},
			reason:     "ReconcileError",
			words:      "policy forbids",
		},
	} {
		runOnFakeClock(t, name, func(t *testing.T) {
			existing := map[string]string{"app": smallPool}
			if c.spare != "" {
				existing["spare"] = c.spare
			}
			h := newHarness(t, existing)
			if c.adoptFirst {
				h.apply("a", declaration{forProvider: small})
				h.wantEvents("PoolAdopted")
			}
			if c.otherNames != "" {
				h.declare("b", declaration{pool: c.otherNames})
			}
			h.apply("a", c.asked)
			h.settle("a") // a second look adds no event
			h.wantNoWrites()
			h.wantSynced("a", c.reason)
			if events := h.takeEvents(); len(events) != 1 || !strings.Contains(events[0], c.words) {
				t.Errorf("the events are %q, want one with %q", events, c.words)
			}
		})
	}
}

func TestAnObjectDoesNotFinishSomeoneElsesReplacement(t *testing.T) {
	const standIn = large + ", count: 1, tags: {nodefit-stand-in-for: app}"
	for stage, existing := range map[string]map[string]string{
		"the stand-in has failed": {"app": smallPool, "spare": standIn + ", provisioningState: Failed"},
		"the old pool is gone":    {"spare": standIn},
		"the new pool is up":      {"app": large + ", count: 1", "spare": standIn},
	} {
		runOnFakeClock(t, stage, func(t *testing.T) {
			h := newHarness(t, existing)
			h.apply("a", replacement)
			h.wantSynced("a", "PoolNotOwned")
			h.must(h.Delete(t.Context(), h.object("a")))
			h.settle("a")
			h.wantNoWrites()
		})
	}
}

func TestWritesOutlastOtherOperationsOnTheCluster(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHarness(t, nil)
		interrupt := func() {
			h.sandbox.Configure(func(o *sandbox.Options) {
				o.Interruptions = []sandbox.Interruption{sandbox.InProgress, sandbox.EtagMismatch, sandbox.Preempted}
			})
		}
		interrupt()
		h.apply("a", declaration{forProvider: small})
		h.wantSynced("a", inSync)
		interrupt()
		h.must(h.Delete(t.Context(), h.object("a")))
		h.settle("a")
		// Each of the two writes is sent four times.
		if writes := h.sandbox.Stats().Writes; writes != 2*4 || h.object("a") != nil || h.pool("app") != nil {
			t.Errorf("after %d writes the object is %v, and the pool %s", writes, h.object("a"), h.pool("app"))
		}
	})
}

func TestAnObjectThatMayNotWriteSaysWhy(t *testing.T) {
	for name, c := range map[string]struct {
		asked  declaration
		reason string
	}{
		"paused":                     {asked: declaration{forProvider: small, annotation: crossplane.Paused}, reason: "ReconcilePaused"},
		"a fault":                    {asked: declaration{forProvider: "nodeCount: many"}, reason: "ReconcileError"},
		"the provider's pool":        {asked: declaration{pool: "nodefit", forProvider: small}, reason: "ProviderPool"},
		"that pool as a stand-in":    {asked: declaration{forProvider: "temporaryNameForRotation: nodefit"}, reason: "ProviderPool"},
		"a pool that holds machines": {asked: declaration{pool: "machines", forProvider: "nodeCount: 2"}, reason: "ProviderPool"},
	} {
		runOnFakeClock(t, name, func(t *testing.T) {
			h := newHarness(t, map[string]string{"machines": "mode: Machines"})
			h.apply("a", c.asked)
			h.wantSynced("a", c.reason)
			h.wantNoWrites()
		})
	}
}

func TestOfTwoObjectsTheOwnerManagesThePool(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHarness(t, map[string]string{"app": smallPool})
		h.apply("b", declaration{forProvider: small})
		h.apply("a", declaration{forProvider: "nodeCount: 2"}) // without an owner, a would come first
		h.settle("b")
		h.wantSynced("a", "PoolShared")
		h.wantSynced("b", inSync)
		h.wantNoWrites()
	})
}

func TestADeletedObjectLeavesAPoolThatIsNotItsAlone(t *testing.T) {
	for name, c := range map[string]struct {
		declared   declaration
		shared     bool
		forbid     []string
		event      string
		objectKept bool
	}{
		"never matched":        {declared: declaration{forProvider: large}, event: "PoolKept"},
		"orphaned":             {declared: declaration{forProvider: small, spec: "deletionPolicy: Orphan"}, event: "PoolKept"},
		"named by another":     {declared: declaration{forProvider: small}, shared: true, event: "PoolKept"},
		"the last system pool": {declared: declaration{pool: "system"}, event: "DeletionRefused", objectKept: true},
		"Azure cannot be read": {
			declared: declaration{forProvider: small}, forbid: []string{"agentPools"}, event: "DeletionRefused", objectKept: true,
		},
	} {
		runOnFakeClock(t, name, func(t *testing.T) {
			h := newHarness(t, map[string]string{"app": smallPool})
			h.apply("a", c.declared)
			if c.shared {
				h.declare("b", c.declared)
			}
			h.takeEvents()
			h.sandbox.Configure(func(o *sandbox.Options) { o.Forbid = c.forbid })
			clear(h.listings)
			h.must(h.Delete(t.Context(), h.object("a")))
			h.settle("a")
			h.wantEvents(c.event)
			h.wantNoWrites()
			if kept := h.object("a") != nil; kept != c.objectKept {
				t.Errorf("the object is kept: %t", kept)
			}
		})
	}
}
