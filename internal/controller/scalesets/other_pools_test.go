package scalesets_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/controller/launcher"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/test/fixture"
	"github.com/nodefit/nodefit/test/world"
)

// edit changes a pool as a person would, and waits for the end.
func edit(t *testing.T, w *world.World, pool world.Pool, value *doc.Node, path ...string) {
	body := pool.Body.With(value, slices.Concat([]string{"properties"}, path)...)
	fixture.Must(w.Azure.Client().Call(t.Context(), http.MethodPut, w.Azure.PoolLink(pool.Name), body))(t)
	time.Sleep(3 * time.Minute)
}

func TestAnotherClustersPoolIsNeverWritten(t *testing.T) {
	run(t, func(t *testing.T, w *world.World) {
		launch(w, "a")
		theirs := w.Azure.Pools()[0]
		w.Stop()
		edit(t, w, theirs, doc.Text("another-cluster"), "tags", launcher.TagClusterUID)
		before := w.Azure.Pools()[0].Body
		w.LoseClaim("a")
		w.Start(fit.ScaleSets)
		launch(w, "b")
		time.Sleep(30 * time.Minute)
		after := fixture.Must(w.Azure.Client().Get(t.Context(), w.Azure.PoolLink(theirs.Name)))(t)
		if !doc.Equal(before, after) || poolOf(w, "b") == theirs.Name {
			t.Errorf("it has become %s", after)
		}
	})
}

func TestAPoolWithoutTheClustersUIDIsTakenOver(t *testing.T) {
	run(t, func(t *testing.T, w *world.World) {
		launch(w, "a")
		edit(t, w, w.Azure.Pools()[0], doc.Text(""), "tags", launcher.TagClusterUID)
		settle(w)
		if uid := w.Azure.Pools()[0].Tags[launcher.TagClusterUID]; uid != world.ClusterUID {
			t.Errorf("its UID is %q", uid)
		}
	})
}

// Of AKS's 100 pools, 10 are kept for people and 10 for successors. 79 others leave room for one offering.
func TestNearTheBudgetOnlyOfferingsWithAPoolAreAvailable(t *testing.T) {
	run(t, func(t *testing.T, w *world.World) {
		w.Stop()
		empty := doc.Of(nil).
			With(doc.Text(world.OtherSize), "properties", "vmSize").
			With(doc.Text("User"), "properties", "mode").
			With(doc.Int(0), "properties", "count")
		client := w.Azure.Client()
		for _, name := range named("own", 79-w.Azure.Stats().Pools) {
			fixture.Must(client.Call(t.Context(), http.MethodPut, w.Azure.PoolLink(name), empty))(t)
		}
		w.Start(fit.ScaleSets)
		w.AddClaims(world.OnDemandPool, []string{world.OtherSize}, "a")
		w.UntilWorking(launchTime, "a")

		w.Want("without-a-pool")
		w.AddClaims(world.OnDemandPool, []string{world.Size, world.OtherSize}, "either")
		w.UntilGone(time.Minute, "without-a-pool")
		w.UntilWorking(launchTime, "either")
		if poolOf(w, "either") != poolOf(w, "a") || !strings.Contains(w.Log(), "no room for another") {
			t.Errorf("the cheaper size got the pool %s, or no reason was given", poolOf(w, "either"))
		}

		w.EditClass(func(class *v1beta1.AKSNodeClass) { class.Spec.OSDiskSizeGB = new(int32(64)) })
		w.AddClaims(world.OnDemandPool, []string{world.OtherSize}, "successor")
		w.UntilWorking(launchTime, "successor")
	})
}
