package launcher_test

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/controller/launcher"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/sandbox"
	"github.com/nodefit/nodefit/test/fixture"
	"github.com/nodefit/nodefit/test/world"
)

// launchTime is ample for a pool to be made, which takes three minutes.
const launchTime = 6 * time.Minute

// suite is what every launcher promises. Each test gets a running controller, and the launcher's gates for a restart.
var suite = map[string]func(*testing.T, *world.World, *fit.Provider){
	"a machine is as it was asked for":                 machineIsAsAsked,
	"a deleted machine is gone, and no other":          deletedMachineIsGone,
	"a restart in a launch makes no second machine":    restartInALaunch,
	"a lost reply makes no second machine":             lostReply,
	"a NodeClaim deleted in its launch leaks nothing":  deletedInItsLaunch,
	"a NodeClaim without its status finds its machine": restoredWithoutStatus,
	"a lack of capacity leads to another size":         lackOfCapacity,
	"a lack of quota leads to another size":            lackOfQuota,
	"an eviction is noticed":                           eviction,
	"an empty list loses nothing":                      emptyList,
	"a failed read loses nothing":                      failedRead,
	"an orphan is drained and deleted":                 orphan,
	"tags change in place":                             tagsChange,
	"a new image drifts a node once":                   newImage,
}

func TestEveryLauncher(t *testing.T) {
	for _, gates := range fit.Launchers {
		for name, test := range suite {
			t.Run(gates.Launcher+"/"+name, func(t *testing.T) {
				world.Run(t, gates, sandbox.Options{PageSize: 2}, func(t *testing.T, w *world.World) { test(t, w, gates) })
			})
		}
	}
}

func launch(w *world.World, claims ...string) {
	w.Want(claims...)
	w.UntilWorking(launchTime, claims...)
}

func find(t *testing.T, w *world.World, claim string) *launcher.Machine {
	t.Helper()
	return fixture.Must(w.Launcher.Find(t.Context(), claim))(t)
}

// settle waits for all that is under way, and for Azure's figures.
func settle(w *world.World) {
	time.Sleep(5 * time.Minute)
	w.CheckBooks()
}

func wantLaunches(t *testing.T, w *world.World, want int) {
	t.Helper()
	if got := w.Azure.Stats().Launches; got != want {
		t.Errorf("%d machines were made, want %d", got, want)
	}
}

func machineIsAsAsked(t *testing.T, w *world.World, _ *fit.Provider) {
	w.AddClaims(world.SpotPool, []string{world.Size}, "a")
	w.UntilWorking(launchTime, "a")
	settle(w)
	want := &launcher.Machine{
		Claim:             "a",
		ProviderID:        w.Nodes()[0].Spec.ProviderID,
		State:             launcher.Running,
		Size:              world.Size,
		Zone:              "1",
		Spot:              true,
		DiskGiB:           128,
		MaxPods:           250,
		KubernetesVersion: w.Azure.Cluster.KubernetesVersion,
		Image:             sandbox.NodeImage,
	}
	got := find(t, w, "a")
	if diff := cmp.Diff(
		want,
		got,
		cmpopts.IgnoreFields(launcher.Machine{}, "Age", "Tags", "Labels", "Source"),
	); diff != "" {
		t.Error(diff)
	}
	if got.Tags[launcher.TagClusterUID] != world.ClusterUID || got.Labels[karpv1.NodePoolLabelKey] != world.SpotPool {
		t.Errorf("it has the tags %v and the labels %v", got.Tags, got.Labels)
	}
	if got.Age < 5*time.Minute {
		t.Errorf("its age is %s", got.Age)
	}
	elsewhere := strings.Replace(got.ProviderID, "mc_platform_demo", "mc_platform_other", 1)
	if !w.Launcher.Made("a", got.ProviderID) || w.Launcher.Made("a", elsewhere) {
		t.Error("Made does not tell its provider ID from another cluster's")
	}
}

func deletedMachineIsGone(t *testing.T, w *world.World, _ *fit.Provider) {
	launch(w, "a", "b", "c")
	w.DeleteClaims("a", "c")
	w.UntilGone(4*time.Minute, "a", "c")
	if _, err := w.Launcher.Find(t.Context(), "a"); !errors.Is(err, launcher.ErrNotFound) {
		t.Errorf("Find: %v", err)
	}
	if !w.IsWorking("b") {
		t.Error("b has gone too")
	}
	settle(w)
}

func restartInALaunch(t *testing.T, w *world.World, gates *fit.Provider) {
	w.Want("a", "b")
	for pause := time.Second; !w.IsWorking("a", "b") && pause < launchTime; pause += 7 * time.Second {
		time.Sleep(pause)
		w.Start(gates)
	}
	w.UntilWorking(launchTime, "a", "b")
	settle(w)
	wantLaunches(t, w, 2)
}

func lostReply(t *testing.T, w *world.World, _ *fit.Provider) {
	time.Sleep(2 * time.Minute)
	w.Azure.Configure(func(o *sandbox.Options) { o.Faults = map[string]float64{sandbox.FaultLostReply: 1} })
	launch(w, "a", "b")
	launch(w, "c")
	w.DeleteClaims("b")
	w.UntilGone(launchTime, "b")
	settle(w)
	wantLaunches(t, w, 3)
}

func deletedInItsLaunch(t *testing.T, w *world.World, _ *fit.Provider) {
	claims := []string{"a", "b", "c", "d", "e"} // so many orphans would wait for a person
	w.Want(claims...)
	w.Within(launchTime, "the launches", func() bool { return w.Azure.Stats().Launches == len(claims) })
	time.Sleep(20 * time.Second)
	w.DeleteClaims(claims...)
	w.UntilGone(launchTime, claims...)
	if left := w.Azure.ProviderIDs(); len(left) > 0 {
		t.Errorf("the NodeClaims have gone, and left %v", left)
	}
	settle(w)
}

func restoredWithoutStatus(t *testing.T, w *world.World, gates *fit.Provider) {
	launch(w, "a", "b")
	before := w.Claim("a").Status.ProviderID
	w.Stop()
	w.EditClaim("a", func(claim *karpv1.NodeClaim) { claim.Status = karpv1.NodeClaimStatus{} })
	time.Sleep(time.Minute)
	w.Start(gates)
	w.UntilWorking(time.Minute, "a")
	if after := w.Claim("a").Status.ProviderID; after != before {
		t.Errorf("it had %s, and has %s", before, after)
	}
	settle(w)
	wantLaunches(t, w, 2)
}

// wantOtherSize wants the next NodeClaim that allows both sizes to get the dearer one.
func wantOtherSize(t *testing.T, w *world.World) {
	t.Helper()
	w.AddClaims(world.OnDemandPool, []string{world.Size, world.OtherSize}, "next")
	w.UntilWorking(launchTime, "next")
	if size := find(t, w, "next").Size; size != world.OtherSize {
		t.Errorf("the next is a %s", size)
	}
}

func lackOfCapacity(t *testing.T, w *world.World, _ *fit.Provider) {
	w.Azure.Steer("capacity/" + world.Size + "/1/2")
	claims := []string{"a", "b", "c", "d"}
	w.Want(claims...)
	w.Within(launchTime, "the end of two", func() bool { return len(w.Claims()) == 2 && w.IsWorking(w.Claims()...) })
	wantOtherSize(t, w)
	settle(w)
}

func lackOfQuota(t *testing.T, w *world.World, _ *fit.Provider) {
	time.Sleep(2 * time.Minute)
	w.Azure.Configure(func(o *sandbox.Options) { o.Unavailable = []string{"/usages"} })
	w.Azure.Steer("quota/" + world.Family + "/0")
	w.Want("a")
	w.UntilGone(2*time.Minute, "a")
	wantOtherSize(t, w)
	w.Azure.Configure(func(o *sandbox.Options) { o.Unavailable = nil })
	settle(w)
}

func eviction(t *testing.T, w *world.World, _ *fit.Provider) {
	w.AddClaims(world.SpotPool, []string{world.Size}, "a", "b")
	w.UntilWorking(launchTime, "a", "b")
	time.Sleep(2 * time.Minute)
	w.Evict("a")
	w.UntilGone(3*time.Minute, "a")
	w.Within(time.Minute, "the news", func() bool { return strings.Contains(w.Log(), `"reason"="Evicted"`) })
	settle(w)
	wantLaunches(t, w, 2)
}

// outlast restarts under a fault, and wants the fleet to stay as it is.
func outlast(t *testing.T, w *world.World, gates *fit.Provider, fault, repair func()) {
	launch(w, "a", "b")
	time.Sleep(2 * time.Minute)
	writes := w.Azure.Stats().Writes
	fault()
	time.Sleep(15 * time.Minute)
	w.Start(gates)
	time.Sleep(30 * time.Minute)
	if more := w.Azure.Stats().Writes - writes; more > 0 || !w.IsWorking("a", "b") {
		t.Errorf("after %d writes, the NodeClaims are %v", more, w.Claims())
	}
	if _, err := w.Launcher.Find(t.Context(), "a"); errors.Is(err, launcher.ErrNotFound) {
		t.Error("a is taken for gone")
	}
	repair()
	settle(w)
}

func emptyList(t *testing.T, w *world.World, gates *fit.Provider) {
	set := func(empty bool) func() {
		return func() { w.Azure.Configure(func(o *sandbox.Options) { o.EmptyMachineList = empty }) }
	}
	outlast(t, w, gates, set(true), set(false))
}

// failedRead meets a 404 that is not Azure's word on the resource.
func failedRead(t *testing.T, w *world.World, gates *fit.Provider) {
	proxy := func(reply http.ResponseWriter, r *http.Request) bool {
		isOfAPool := strings.Contains(r.URL.Path, "/agentPools")
		if isOfAPool {
			http.NotFound(reply, r)
		}
		return isOfAPool
	}
	outlast(t, w, gates, func() { w.Azure.Intercept(proxy) }, func() { w.Azure.Intercept(nil) })
}

func orphan(t *testing.T, w *world.World, gates *fit.Provider) {
	launch(w, "a", "b")
	node := w.Claim("a").Status.NodeName
	w.BlockEvictions(true)
	w.LoseClaim("a")
	w.Start(gates)
	launch(w, "c")
	time.Sleep(20 * time.Minute)
	if !w.HasPod(node) || w.Claim("c").Status.NodeName == node {
		t.Error("the orphan's node has lost its pod, or been given to another NodeClaim")
	}
	w.BlockEvictions(false)
	settle(w)
}

func tagsChange(t *testing.T, w *world.World, _ *fit.Provider) {
	w.EditClass(func(class *v1beta1.AKSNodeClass) { class.Spec.Tags = map[string]string{"old": "1"} })
	launch(w, "a", "b")
	w.EditClass(func(class *v1beta1.AKSNodeClass) { class.Spec.Tags = map[string]string{"new": "2"} })
	settle(w)
	for _, claim := range w.Claims() {
		if tags := find(t, w, claim).Tags; tags["new"] != "2" || tags["old"] != "" {
			t.Errorf("%s has the tags %v", claim, tags)
		}
	}
	wantDrifted(t, w)
	wantLaunches(t, w, 2)
}

func wantDrifted(t *testing.T, w *world.World, want ...string) {
	t.Helper()
	isCurrent := func(name string) bool {
		return fixture.Must(w.System.Provider.IsDrifted(t.Context(), w.Claim(name)))(t) == ""
	}
	if got := slices.DeleteFunc(w.Claims(), isCurrent); !slices.Equal(got, want) {
		t.Errorf("%v are drifted, want %v", got, want)
	}
}

func newImage(t *testing.T, w *world.World, _ *fit.Provider) {
	launch(w, "old")
	w.Azure.Steer("image/202701.05.0")
	time.Sleep(11 * time.Minute)
	launch(w, "new")
	settle(w)
	if image := find(t, w, "new").Image; launcher.Version(image) != "202701.05.0" {
		t.Errorf("the replacement has %s", image)
	}
	wantDrifted(t, w, "old")
}

func TestAFleetIsHandedOver(t *testing.T) {
	for i, from := range fit.Launchers {
		to := fit.Launchers[1-i]
		t.Run(from.Launcher+" to "+to.Launcher, func(t *testing.T) {
			world.Run(t, from, sandbox.Options{}, func(t *testing.T, w *world.World) {
				launch(w, "old")
				w.Want("in-flight")
				w.Within(launchTime, "the launch", func() bool { return w.Azure.Stats().Launches == 2 })
				w.Azure.Configure(func(o *sandbox.Options) { o.StableOnly = false })
				w.Start(to)
				launch(w, "new")
				w.UntilWorking(launchTime, "in-flight")
				settle(w)
				wantDrifted(t, w, "in-flight", "old")

				w.DeleteClaims("old")
				w.LoseClaim("in-flight")
				time.Sleep(25 * time.Minute)
				w.CheckBooks()
				for _, pool := range w.Azure.Pools() {
					if !pool.Machines && !to.UsesPools {
						t.Errorf("the pool %s is left", pool.Name)
					}
				}
				wantLaunches(t, w, 3)
			})
		})
	}
}
