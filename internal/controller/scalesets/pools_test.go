package scalesets_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/sandbox"
	"github.com/nodefit/nodefit/test/fixture"
	"github.com/nodefit/nodefit/test/world"
)

const (
	// launchTime is ample for a pool to be made, which takes three minutes.
	launchTime = 5 * time.Minute
	scaling    = "scaling agent pools"
)

func run(t *testing.T, test func(*testing.T, *world.World)) {
	t.Helper()
	world.Run(t, fit.ScaleSets, sandbox.Options{}, test)
}

func named(prefix string, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprint(prefix, i)
	}
	return names
}

// launch returns once the NodeClaims work, and their pool's operation has ended.
func launch(w *world.World, claims ...string) {
	w.Want(claims...)
	w.UntilWorking(launchTime, claims...)
	time.Sleep(time.Minute)
}

func settle(w *world.World) {
	time.Sleep(5 * time.Minute)
	w.CheckBooks()
}

func calls(w *world.World, kind string) int { return w.Azure.Stats().Calls[kind] }

func poolOf(w *world.World, claim string) string {
	for _, node := range w.Nodes() {
		if node.Name == w.Claim(claim).Status.NodeName {
			return node.Labels["agentpool"]
		}
	}
	return ""
}

func TestABatchTakesOneWriteToComeAndOneToGo(t *testing.T) {
	run(t, func(t *testing.T, w *world.World) {
		claims := named("a", 20)
		launch(w, claims...)
		launch(w, named("b", 4)...)
		w.DeleteClaims(claims...)
		w.UntilGone(launchTime, claims...)
		settle(w)
		puts := calls(w, "PUT agentpools")
		deletions := calls(w, "POST deletemachines")
		if puts != 2 || deletions != 1 {
			t.Errorf("%d PUTs and %d deletions, want 2 and 1", puts, deletions)
		}
	})
}

func TestCreateGivesAPlaceholderAtOnce(t *testing.T) {
	run(t, func(t *testing.T, w *world.World) {
		time.Sleep(2 * time.Minute)
		w.Want("a")
		w.Within(10*time.Second, "a provider ID", func() bool { return w.Claim("a").Status.ProviderID != "" })
		if id := w.Claim("a").Status.ProviderID; !strings.HasPrefix(id, "nodefit://") {
			t.Errorf("the provider ID is %s", id)
		}
	})
}

// A minute has six lists of the pools, at two calls each. The machines are listed every ten minutes.
func TestAFleetAtRestCostsCallsByThePoolAndNotByTheNode(t *testing.T) {
	run(t, func(t *testing.T, w *world.World) {
		launch(w, named("a", 20)...)
		time.Sleep(5 * time.Minute)
		ofPools := calls(w, "GET agentpools")
		ofMachines := calls(w, "GET machines")
		time.Sleep(time.Hour)
		ofPools = calls(w, "GET agentpools") - ofPools
		ofMachines = calls(w, "GET machines") - ofMachines
		if ofPools > 60*6*2 || ofMachines > 6*2 {
			t.Errorf("in an hour, %d calls for pools and %d for machines", ofPools, ofMachines)
		}
	})
}

func TestAfterAnEvictionTheCountComesFromTheMachines(t *testing.T) {
	run(t, func(t *testing.T, w *world.World) {
		w.AddClaims(world.SpotPool, []string{world.Size}, "a", "b", "c")
		w.UntilWorking(launchTime, "a", "b", "c")
		w.Evict("a")
		w.Evict("b")
		time.Sleep(16 * time.Minute) // for so long the offering is avoided
		w.AddClaims(world.SpotPool, []string{world.Size}, "d")
		w.UntilWorking(launchTime, "d")
		settle(w)
		if launches := w.Azure.Stats().Launches; launches != 4 {
			t.Errorf("%d machines were made", launches)
		}
	})
}

func TestAnEmptyPoolIsKeptForTenMinutes(t *testing.T) {
	run(t, func(t *testing.T, w *world.World) {
		launch(w, "a")
		w.DeleteClaims("a")
		w.UntilGone(launchTime, "a")
		time.Sleep(8 * time.Minute)
		if len(w.Azure.Pools()) != 1 {
			t.Error("it has gone already")
		}
		time.Sleep(5 * time.Minute)
		if len(w.Azure.Pools()) != 0 {
			t.Error("it is still there")
		}
		launch(w, "b") // in a pool of the same name, whose machine has the provider ID that a had
		settle(w)
	})
}

func TestANodeThatGotPodsBeforeItsNodeClaimIsDrainedWithinItsBudget(t *testing.T) {
	run(t, func(t *testing.T, w *world.World) {
		w.BlockEvictions(true)
		w.Want("a")
		w.Within(launchTime, "the launch", func() bool { return w.Azure.Stats().Launches == 1 })
		w.DeleteClaims("a")
		time.Sleep(30 * time.Minute)
		if nodes := w.Nodes(); len(nodes) != 1 || !nodes[0].Spec.Unschedulable || !w.HasPod(nodes[0].Name) {
			t.Fatalf("the Nodes are %v", nodes)
		}
		w.BlockEvictions(false)
		w.UntilGone(3*time.Minute, "a")
		settle(w)
	})
}

func TestSurgeNodesAreNeitherOrphansNorBound(t *testing.T) {
	run(t, func(t *testing.T, w *world.World) {
		old := named("old", 8) // their upgrade outlasts an orphan's grace
		launch(w, old...)
		pool := poolOf(w, "old0")
		w.Azure.Steer("image/202701.05.0")
		for _, node := range w.Nodes() {
			w.ExpectLoss(node.Name) // the sandbox's upgrade does not drain
		}
		w.Azure.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
			if strings.HasSuffix(r.URL.Path, "/machines") { // so it is long unknown that the surge has gone
				time.Sleep(20 * time.Second)
			}
			return false
		})
		w.Azure.Steer("upgrade/" + pool)
		time.Sleep(30 * time.Second)
		launch(w, "new")
		for _, node := range w.Nodes() {
			w.ExpectLoss(node.Name)
		}
		if poolOf(w, "new") == pool {
			t.Error("a surge node was bound")
		}
		time.Sleep(15 * time.Minute)
		settle(w)
		if strings.Contains(w.Log(), "Orphan") {
			t.Error("a machine was taken for an orphan")
		}
	})
}

// A pool at rest is counted every ten minutes. A surge machine is listed at once, and its Node joins after 90 seconds.
func TestASurgeNodeIsNotBoundThoughNoReadingHasShownTheUpgrade(t *testing.T) {
	for name, sinceCensus := range map[string]time.Duration{
		"its Node is seen first":      time.Minute,
		"its machine is listed first": 9*time.Minute + 30*time.Second,
	} {
		t.Run(name, func(t *testing.T) {
			run(t, func(t *testing.T, w *world.World) {
				launch(w, "old")
				pool := poolOf(w, "old")
				w.Azure.Steer("image/202701.05.0")
				time.Sleep(time.Minute)
				lists := calls(w, "GET machines")
				w.Within(11*time.Minute, "a census", func() bool { return calls(w, "GET machines") > lists })
				time.Sleep(sinceCensus)

				var isReadable atomic.Bool
				w.Azure.Intercept(func(reply http.ResponseWriter, r *http.Request) bool {
					readsPool := strings.HasSuffix(r.URL.Path, "/agentPools") || strings.HasSuffix(r.URL.Path, pool)
					return readsPool && !isReadable.Load() && refuse(reply, http.StatusForbidden, "AuthorizationFailed", "No.")
				})
				w.Azure.Steer("upgrade/" + pool)
				w.Within(2*time.Minute, "the surge Node", func() bool { return len(w.Nodes()) == 2 })
				for _, node := range w.Nodes() {
					w.ExpectLoss(node.Name) // the sandbox's upgrade does not drain
				}
				w.Want("new")
				time.Sleep(30 * time.Second)
				isReadable.Store(true)
				w.UntilWorking(launchTime, "new")
				if poolOf(w, "new") == pool {
					t.Error("a surge node was bound")
				}
			})
		})
	}
}

func TestANewNodeClassGetsAPoolOfItsOwn(t *testing.T) {
	run(t, func(t *testing.T, w *world.World) {
		launch(w, "a")
		w.EditClass(func(class *v1beta1.AKSNodeClass) { class.Spec.OSDiskSizeGB = new(int32(64)) })
		launch(w, "b")
		if disk := fixture.Must(w.Launcher.Find(t.Context(), "b"))(t).DiskGiB; disk != 64 {
			t.Errorf("b has a disk of %d GiB", disk)
		}
	})
}
