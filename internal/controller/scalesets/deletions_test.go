package scalesets_test

import (
	"strings"
	"testing"
	"time"

	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/internal/controller/launcher"
	"github.com/nodefit/nodefit/test/fixture"
	"github.com/nodefit/nodefit/test/world"
)

// Karpenter puts its finalizer on a Node before it stores that the NodeClaim is registered.
func TestADeletedNodeOfAnUnregisteredNodeClaimIsDrained(t *testing.T) {
	run(t, func(_ *testing.T, w *world.World) {
		launch(w, "a")
		w.BlockEvictions(true)
		w.DeleteNode(w.Claim("a").Status.NodeName)
		w.DeleteClaims("a")
		w.EditClaim(
			"a",
			func(claim *karpv1.NodeClaim) { claim.StatusConditions().SetUnknown(karpv1.ConditionTypeRegistered) },
		)
		time.Sleep(launchTime)
		w.BlockEvictions(false)
		w.UntilGone(launchTime, "a")
	})
}

func TestANodeThatJoinsWhileItsMachineIsBeingDeletedIsNotBound(t *testing.T) {
	run(t, func(t *testing.T, w *world.World) {
		release := w.HoldNodes()
		w.Want("a")
		w.Within(launchTime, "the launch", func() bool { return w.Azure.Stats().Launches == 1 })
		w.DeleteClaims("a")
		w.Within(30*time.Minute, "the deletion", func() bool { return strings.Contains(w.Log(), "AKS is deleting") })
		w.Want("b")
		time.Sleep(10 * time.Second)
		release()
		late := w.Nodes()[0].Name
		w.UntilWorking(launchTime, "b")
		if w.Claim("b").Status.NodeName == late {
			t.Error("b has the node that is being deleted")
		}
		settle(w)
	})
}

func TestAMachineWhoseNodeTakesPodsIsNotDeleted(t *testing.T) {
	run(t, func(t *testing.T, w *world.World) {
		launch(w, "a")
		machine := fixture.Must(w.Launcher.Find(t.Context(), "a"))(t)
		fixture.NoError(t, w.Launcher.Delete(t.Context(), []*launcher.Machine{machine}))
		settle(w)
		if deletions := calls(w, "POST deletemachines"); deletions != 0 {
			t.Errorf("%d deletions", deletions)
		}
	})
}
