package scalesets_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/test/world"
)

func setTags(w *world.World, tags map[string]string) {
	w.EditClass(func(class *v1beta1.AKSNodeClass) { class.Spec.Tags = tags })
}

func TestRefusedTagsAreDroppedOnceTheNodeClassNoLongerHasThem(t *testing.T) {
	run(t, func(t *testing.T, w *world.World) {
		launch(w, "a")
		w.Azure.Intercept(func(reply http.ResponseWriter, r *http.Request) bool {
			isForbidden := r.Method == http.MethodPut && strings.Contains(bodyOf(t, r), "forbidden")
			return isForbidden && refuse(reply, http.StatusBadRequest, "InvalidTag", "No.")
		})
		setTags(w, map[string]string{"team": "forbidden"})
		w.Within(time.Minute, "the fault", func() bool { return w.Fault(scaling) != "" })
		for range 600 {
			time.Sleep(time.Second)
			if w.Fault(scaling) == "" {
				t.Fatal("the fault has ended before its cause")
			}
		}
		setTags(w, nil)
		w.Within(7*time.Minute, "the fault's end", func() bool { return w.Fault(scaling) == "" })
		launch(w, "b")
	})
}

func TestAPoolThatWasEmptyLosesTheTagsThatItsNodeClassHasLost(t *testing.T) {
	run(t, func(t *testing.T, w *world.World) {
		setTags(w, map[string]string{"old": "1"})
		launch(w, "a")
		w.DeleteClaims("a")
		w.UntilGone(launchTime, "a")
		setTags(w, map[string]string{"new": "1"})
		launch(w, "b")
		settle(w)
		if tags := w.Azure.Pools()[0].Tags; tags["old"] != "" || tags["new"] != "1" {
			t.Errorf("the tags are %v", tags)
		}
	})
}
