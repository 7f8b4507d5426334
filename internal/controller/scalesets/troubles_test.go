package scalesets_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/sandbox"
	"github.com/nodefit/nodefit/test/world"
)

func TestAPoolThatIsBusyForAMomentIsAwaited(t *testing.T) {
	run(t, func(t *testing.T, w *world.World) {
		launch(w, "a")
		w.Azure.Steer("busy/" + poolOf(w, "a") + "?for=1m")
		launch(w, "b")
		if poolOf(w, "a") != poolOf(w, "b") || w.Fault(scaling) != "" {
			t.Errorf("b is in %s, and the fault is %q", poolOf(w, "b"), w.Fault(scaling))
		}
	})
}

func TestAPoolThatStaysBusyGetsASibling(t *testing.T) {
	run(t, func(t *testing.T, w *world.World) {
		launch(w, "a")
		w.Azure.Steer("busy/" + poolOf(w, "a") + "?for=1h")
		w.Want("b")
		w.UntilWorking(9*time.Minute, "b")
		first := poolOf(w, "a")
		sibling := poolOf(w, "b")
		if first == sibling || first[:11] != sibling[:11] {
			t.Errorf("the pools are %s and %s", first, sibling)
		}
	})
}

func TestLosingToAnotherOperationIsNoLackOfCapacity(t *testing.T) {
	for name, trouble := range map[string]func(*world.World){
		"preempted": func(w *world.World) {
			w.Within(time.Minute, "the PUT", func() bool { return calls(w, "PUT agentpools") == 2 })
			w.Azure.Steer("busy/" + poolOf(w, "a") + "?for=30s")
		},
		"412": func(w *world.World) {
			w.Azure.Intercept(refuseWrites(3, http.StatusPreconditionFailed, "EtagMismatch"))
		},
		"429": func(w *world.World) { w.Azure.Intercept(refuseWrites(8, http.StatusTooManyRequests, "Throttled")) },
	} {
		t.Run(name, func(t *testing.T) {
			run(t, func(t *testing.T, w *world.World) {
				launch(w, "a")
				w.Want("b", "c")
				trouble(w)
				w.UntilWorking(10*time.Minute, "b", "c")
				settle(w)
				if launches := w.Azure.Stats().Launches; launches != 3 || strings.Contains(w.Log(), "RefusedBy") {
					t.Errorf("%d machines were made, or a refusal was told", launches)
				}
			})
		})
	}
}

func refuseWrites(times, status int, code string) func(http.ResponseWriter, *http.Request) bool {
	return func(reply http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodGet || times == 0 {
			return false
		}
		times--
		return refuse(reply, status, code, "No.")
	}
}

func TestAScaleUpThatPartlyFailsKeepsWhatCameUp(t *testing.T) {
	for name, options := range map[string]sandbox.Options{
		"the count stays":            {},
		"the count is corrected":     {CorrectCounts: true},
		"failed machines are listed": {ListFailedInstances: true},
	} {
		t.Run(name, func(t *testing.T) {
			world.Run(t, fit.ScaleSets, options, func(t *testing.T, w *world.World) {
				launch(w, "first")
				w.Azure.Steer("capacity/" + world.Size + "/1/2")
				w.Want(named("a", 5)...)
				w.Within(launchTime, "the failure", func() bool { return strings.Contains(w.Log(), "PoolOperationFailed") })
				freed := time.Minute
				if options.ListFailedInstances { // nothing tells them from those whose Nodes are about to join
					freed += 2 * time.Minute
				}
				w.Within(freed, "the end of three", func() bool { return len(w.Claims()) == 3 && w.IsWorking(w.Claims()...) })
				time.Sleep(2 * time.Minute)
				settle(w)
				if pool := w.Azure.Pools()[0]; pool.Count != 3 || pool.ProvisioningState != "Succeeded" {
					t.Errorf("the pool is %s, with the count %d", pool.ProvisioningState, pool.Count)
				}
			})
		})
	}
}

func TestARestartBeforeThePoolIsAskedForFailsANodeClaimWhoseClassHasChanged(t *testing.T) {
	run(t, func(t *testing.T, w *world.World) {
		w.Azure.Intercept(refuseWrites(100, http.StatusInternalServerError, "InternalServerError"))
		w.Want("a")
		w.Within(launchTime, "the placeholder", func() bool { return w.Claim("a").Status.ProviderID != "" })
		w.Stop()
		w.Azure.Intercept(nil)
		w.EditClass(func(class *v1beta1.AKSNodeClass) { class.Spec.OSDiskSizeGB = new(int32(64)) })
		w.Start(fit.ScaleSets)
		w.UntilGone(3*time.Minute, "a")
		if launches := w.Azure.Stats().Launches; launches != 0 {
			t.Errorf("%d machines were made", launches)
		}
	})
}

func TestAMissingRoleShowsForAsLongAsItLasts(t *testing.T) {
	run(t, func(t *testing.T, w *world.World) {
		w.Azure.Intercept(refuseWrites(100, http.StatusForbidden, "AuthorizationFailed"))
		w.Want("a")
		w.Within(2*time.Minute, "the fault", func() bool { return w.Fault(scaling) != "" })
		for range 300 {
			time.Sleep(time.Second)
			if fault := w.Fault(scaling); !strings.Contains(fault, "creating the agent pool") {
				t.Fatalf("the fault is %q", fault)
			}
		}
		w.Azure.Intercept(nil)
		w.UntilWorking(launchTime, "a")
		if fault := w.Fault(scaling); fault != "" {
			t.Errorf("the fault stands: %s", fault)
		}
	})
}

func TestARefusedDeletionShows(t *testing.T) {
	run(t, func(t *testing.T, w *world.World) {
		launch(w, "a")
		w.Azure.Configure(func(o *sandbox.Options) { o.Forbid = []string{"deleteMachines"} })
		w.DeleteClaims("a")
		w.Within(
			3*time.Minute,
			"the fault",
			func() bool { return strings.Contains(w.Fault("deleting machines"), "1 machine") },
		)
		w.Azure.Configure(func(o *sandbox.Options) { o.Forbid = nil })
		w.UntilGone(launchTime, "a")
		settle(w)
		if fault := w.Fault("deleting machines"); fault != "" {
			t.Errorf("the fault stands: %s", fault)
		}
	})
}

func TestNodesThatJoinWhileAzureCannotBeReadAreBoundAfterwards(t *testing.T) {
	run(t, func(t *testing.T, w *world.World) {
		w.Want("a", "b")
		w.Within(launchTime, "the launches", func() bool { return w.Azure.Stats().Launches == 2 })
		w.Azure.Configure(func(o *sandbox.Options) { o.Unavailable = []string{"/agentpools", "/machines"} })
		w.Start(fit.ScaleSets)
		time.Sleep(12 * time.Minute)
		w.Azure.Configure(func(o *sandbox.Options) { o.Unavailable = nil })
		w.UntilWorking(time.Minute, "a", "b")
		settle(w)
		if launches := w.Azure.Stats().Launches; launches != 2 {
			t.Errorf("%d machines were made", launches)
		}
	})
}
