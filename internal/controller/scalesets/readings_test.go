package scalesets_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/internal/sandbox"
	"github.com/nodefit/nodefit/test/fixture"
	"github.com/nodefit/nodefit/test/world"
)

// answerEdited answers as the sandbox does, but for an edit of the body.
func answerEdited(
	w *world.World,
	reply http.ResponseWriter,
	r *http.Request,
	edit func(string) string,
) (answered bool) {
	plain := httptest.NewRecorder()
	r = r.Clone(r.Context())
	r.Body = http.NoBody
	w.Azure.ServeHTTP(plain, r)
	reply.WriteHeader(plain.Code)
	_, err := io.WriteString(reply, edit(plain.Body.String()))
	return err == nil
}

// bodyOf leaves the body of a write to be read again.
func bodyOf(t *testing.T, r *http.Request) string {
	body := fixture.Must(io.ReadAll(r.Body))(t)
	r.Body = io.NopCloser(bytes.NewReader(body))
	return string(body)
}

func TestAMachineIsDeletedByTheNameThatAKSHasForIt(t *testing.T) {
	run(t, func(t *testing.T, w *world.World) {
		name := regexp.MustCompile(`vmss\w{6}"`)
		inCapitals := func(body string) string { return name.ReplaceAllStringFunc(body, strings.ToUpper) }
		w.Azure.Intercept(func(reply http.ResponseWriter, r *http.Request) bool {
			if isDeletion(r) {
				return !strings.Contains(bodyOf(t, r), "VMSS") && refuseUnknownMachines(reply)
			}
			return strings.HasSuffix(r.URL.Path, "/machines") && answerEdited(w, reply, r, inCapitals)
		})
		launch(w, "a")
		w.DeleteClaims("a")
		w.UntilGone(launchTime, "a")
	})
}

func TestARestoredNodeClaimWhoseMachineIsGoneDoesNotRaiseTheCount(t *testing.T) {
	run(t, func(t *testing.T, w *world.World) {
		launch(w, "a")
		lists := calls(w, "GET machines")
		w.Within(12*time.Minute, "a second list", func() bool { return calls(w, "GET machines") > lists })
		time.Sleep(10 * time.Second)
		status := w.Claim("a").Status
		status.ProviderID = strings.TrimSuffix(status.ProviderID, "0") + "7"
		w.Want("restored")
		w.EditClaim("restored", func(claim *karpv1.NodeClaim) { claim.Status = status })
		w.UntilGone(launchTime, "restored")
		if launches := w.Azure.Stats().Launches; launches != 1 {
			t.Errorf("%d machines were made", launches)
		}
	})
}

func TestAFailedReadOfAPoolEndsWhenTheListShowsItAgain(t *testing.T) {
	run(t, func(t *testing.T, w *world.World) {
		launch(w, "a")
		pool := poolOf(w, "a")
		var isListed atomic.Bool
		withoutIt := func(body string) string { return strings.ReplaceAll(body, pool, "other") }
		w.Azure.Intercept(func(reply http.ResponseWriter, r *http.Request) bool {
			if strings.HasSuffix(r.URL.Path, pool) {
				return refuse(reply, http.StatusForbidden, "AuthorizationFailed", "No.")
			}
			return !isListed.Load() && strings.HasSuffix(r.URL.Path, "/agentPools") && answerEdited(w, reply, r, withoutIt)
		})
		w.Within(time.Minute, "the fault", func() bool { return w.Fault("listing machines") != "" })
		isListed.Store(true)
		w.Within(time.Minute, "the fault's end", func() bool { return w.Fault("listing machines") == "" })
	})
}

// Two machines are neither listed nor have Nodes, so a count of the known ones and one more would have AKS delete one.
func TestAnEmptyListLowersNoCount(t *testing.T) {
	for name, working := range map[string][]string{"in a new pool": nil, "beside a node": {"a"}} {
		t.Run(name, func(t *testing.T) {
			run(t, func(t *testing.T, w *world.World) {
				launch(w, working...)
				w.Azure.Configure(func(o *sandbox.Options) { o.EmptyMachineList = true })
				w.HoldNodes()
				want := len(working) + 2
				w.Want("b", "c")
				w.Within(launchTime, "the launch", func() bool { return w.Azure.Stats().Launches == want })
				w.DeleteClaims("b", "c")
				w.UntilGone(2*launchTime, "b", "c")
				time.Sleep(2 * time.Minute)
				w.Want("d")
				time.Sleep(3 * time.Minute)
				if count := w.Azure.Pools()[0].Count; count != want {
					t.Errorf("the count is %d, want %d", count, want)
				}
			})
		})
	}
}

func TestAPoolThatHasChangedSinceItWasReadIsReadAgain(t *testing.T) {
	run(t, func(t *testing.T, w *world.World) {
		launch(w, "a")
		pool := poolOf(w, "a")
		writes := 0
		w.Azure.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
			if r.Method != http.MethodPut {
				return false
			}
			writes++
			if writes == 1 {
				w.Azure.Steer("busy/" + pool + "?for=1s")
				time.Sleep(2 * time.Second)
			}
			return false
		})
		launch(w, "b")
		if puts := calls(w, "PUT agentpools"); puts != 3 {
			t.Errorf("%d PUTs, want one to create, one that is refused, and one to scale", puts)
		}
	})
}

func TestPoolsAreListedOftenOnlyWhileThereIsSomethingToWaitFor(t *testing.T) {
	const (
		watched = 5 * time.Minute
		seldom  = int(watched / time.Minute)
		often   = int(watched / (10 * time.Second))
	)
	for name, c := range map[string]struct {
		stir func(*world.World)
		want int
	}{
		"at rest":             {stir: func(*world.World) {}, want: seldom},
		"a NodeClaim waits":   {stir: awaitNode, want: often},
		"a machine is Spot":   {stir: launchSpot, want: often},
		"a NodeClaim is lost": {stir: func(w *world.World) { w.LoseClaim("a") }, want: often},
		"someone is at work":  {stir: occupyPool, want: often},
	} {
		t.Run(name, func(t *testing.T) {
			run(t, func(t *testing.T, w *world.World) {
				launch(w, "a", "b")
				c.stir(w)
				time.Sleep(70 * time.Second)
				before := w.Azure.Stats().PoolLists
				time.Sleep(watched)
				// A list starts with the first round of work after it is due, so there may be a few less.
				if lists := w.Azure.Stats().PoolLists - before; lists > c.want+1 || lists < c.want*3/4 {
					t.Errorf("%d lists in %s, want about %d", lists, watched, c.want)
				}
			})
		})
	}
}

func awaitNode(w *world.World) {
	w.HoldNodes()
	w.Want("c")
}

func launchSpot(w *world.World) {
	w.AddClaims(world.SpotPool, []string{world.Size}, "c")
	w.UntilWorking(launchTime, "c")
}

func occupyPool(w *world.World) { w.Azure.Steer("busy/" + poolOf(w, "a") + "?for=20m") }
