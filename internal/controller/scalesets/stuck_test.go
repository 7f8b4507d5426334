package scalesets_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/sandbox"
	"github.com/nodefit/nodefit/test/world"
)

func refuse(reply http.ResponseWriter, status int, code, message string) (answered bool) {
	reply.WriteHeader(status)
	_, err := fmt.Fprintf(reply, `{"code": %q, "message": %q}`, code, message)
	return err == nil
}

func refuseUnknownMachines(reply http.ResponseWriter) (answered bool) {
	return refuse(reply, http.StatusBadRequest, "InvalidParameter", "Cannot find any valid machines to delete.")
}

func isDeletion(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "/deleteMachines") }

// hangScaleUps has AKS accept a pool's next write, and then stay busy for an hour without making a machine.
func hangScaleUps(w *world.World, pool string) {
	w.Azure.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		return r.Method == http.MethodPut && strings.HasSuffix(r.URL.Path, pool) && w.Azure.Steer("busy/"+pool+"?for=1h")
	})
}

func TestAScaleUpThatHangsShowsAndGetsASibling(t *testing.T) {
	run(t, func(t *testing.T, w *world.World) {
		launch(w, "a")
		hangScaleUps(w, poolOf(w, "a"))
		w.Want("b")
		w.UntilWorking(15*time.Minute, "b") // then Karpenter would give it up
		if fault := w.Fault(scaling); !strings.Contains(fault, poolOf(w, "a")) {
			t.Errorf("the fault is %q", fault)
		}
		time.Sleep(50 * time.Minute)
		settle(w)
		if fault := w.Fault(scaling); fault != "" {
			t.Errorf("the fault stands: %s", fault)
		}
	})
}

func TestAScaleUpThatHangsDoesNotKeepADeletedNodeClaim(t *testing.T) {
	run(t, func(t *testing.T, w *world.World) {
		launch(w, "a")
		hangScaleUps(w, poolOf(w, "a"))
		w.Want("b")
		time.Sleep(time.Minute)
		w.DeleteClaims("b")
		w.UntilGone(15*time.Minute, "b")
	})
}

func TestADeletionThatHasNoEffectShows(t *testing.T) {
	run(t, func(t *testing.T, w *world.World) {
		launch(w, "a")
		w.Azure.Intercept(func(reply http.ResponseWriter, r *http.Request) bool {
			return isDeletion(r) && refuseUnknownMachines(reply)
		})
		w.DeleteClaims("a")
		w.Within(20*time.Minute, "the fault", func() bool { return w.Fault("deleting machines") != "" })
		w.Azure.Intercept(nil)
		w.UntilGone(launchTime, "a")
		settle(w)
		if fault := w.Fault("deleting machines"); fault != "" {
			t.Errorf("the fault stands: %s", fault)
		}
	})
}

func TestAFailureIsTakenFromThePoolWhereItsOperationCannotBeRead(t *testing.T) {
	world.Run(t, fit.ScaleSets, sandbox.Options{ListFailedInstances: true}, func(t *testing.T, w *world.World) {
		launch(w, "first")
		w.Azure.Intercept(func(reply http.ResponseWriter, r *http.Request) bool {
			return strings.Contains(r.URL.Path, "/operations/") &&
				refuse(reply, http.StatusForbidden, "AuthorizationFailed", "No.")
		})
		w.Azure.Steer("capacity/" + world.Size + "/1/0")
		w.Want("a")
		w.UntilGone(7*time.Minute, "a")
		settle(w)
	})
}

func TestANodeClaimThatIsNotLaunchedIsNotBoundAndCanBeDeleted(t *testing.T) {
	run(t, func(t *testing.T, w *world.World) {
		w.Want("a")
		w.Within(launchTime, "the launch", func() bool { return w.Azure.Stats().Launches == 1 })
		w.EditClaim("a", func(claim *karpv1.NodeClaim) { claim.Status.Conditions = nil })
		time.Sleep(launchTime)
		if id := w.Claim("a").Status.ProviderID; !strings.HasPrefix(id, "nodefit://") {
			t.Errorf("the provider ID is %s", id)
		}
		w.Start(fit.ScaleSets)
		w.DeleteClaims("a")
		w.UntilGone(launchTime, "a")
	})
}
