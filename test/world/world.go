// Package world runs the whole provider, with its real launchers, between the sandbox and a cluster in memory. It is for a
// synctest bubble, where an hour takes a second. It fails the test whenever a node with a pod goes without a drain.
package world

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr/funcr"
	"k8s.io/client-go/tools/record"
	"k8s.io/utils/clock"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/nodefit/nodefit/internal/controller/insight"
	"github.com/nodefit/nodefit/internal/controller/karpenter"
	"github.com/nodefit/nodefit/internal/controller/launcher"
	"github.com/nodefit/nodefit/internal/controller/loop"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/sandbox"
	"github.com/nodefit/nodefit/test/fixture"
)

// ClusterUID is the cluster's identity.
const ClusterUID = "this-cluster"

// World is a sandbox, a cluster and at most one running controller.
type World struct {
	*Cluster
	Azure *Azure
	// Launcher and System are those of the controller that runs, or last ran.
	Launcher launcher.Launcher
	System   *karpenter.System

	t       *testing.T
	kill    context.CancelFunc
	process sync.WaitGroup

	mu sync.Mutex
	// faults holds each job's last error, by the job's name.
	faults map[string]error
	log    []string
}

// New makes a world without a controller. The seed is added to a cluster and a few sizes.
func New(t *testing.T, options sandbox.Options, seed ...input.File) *World {
	w := &World{t: t, Cluster: newCluster(t), kill: func() {}}
	options.Nodes = &sandbox.Nodes{API: w.kubelets(), Failed: func(err error) { t.Error(err) }}
	w.Azure = newAzure(t, options, seed)
	go w.run(t.Context())
	t.Cleanup(func() {
		w.Stop()
		time.Sleep(time.Hour) // the sandbox's operations end
		if t.Failed() {
			t.Log(w.Log())
		}
	})
	return w
}

// Stop kills the controller, if one runs.
func (w *World) Stop() {
	w.kill()
	w.process.Wait()
}

// Start runs a controller with one of fit.Launchers, after killing the one that runs.
func (w *World) Start(gates *fit.Provider) {
	w.Stop()
	w.Note("the controller starts with " + gates.Launcher)
	log := funcr.New(func(_, line string) { w.Note(line) }, funcr.Options{})
	ctx, kill := context.WithCancel(ctrllog.IntoContext(context.Background(), log))
	w.kill = kill

	client := w.Azure.Client()
	known := insight.NewAzure(client, w.Azure.Cluster.ID, clock.RealClock{}) // in a bubble that clock is a fake one
	settings := *karpenter.DefaultSettings()
	settings.Gates = gates
	config := karpenter.Config{
		Settings:    settings,
		Clock:       known.Clock,
		Azure:       known,
		API:         w.cached(),
		Uncached:    w.uncached(),
		Events:      &record.FakeRecorder{},
		ClusterName: w.Azure.Cluster.Name,
		ClusterUID:  ClusterUID,
	}.WithLaunchers(client, w.Azure.Cluster)
	w.Launcher = config.Launcher
	w.System = karpenter.NewSystem(config)

	k := &fakeKarpenter{world: w, provider: w.System.Provider, creating: map[string]bool{}}
	read := func(ctx context.Context) error {
		_ = known.Refresh(ctx, nil) // the provider asks for its faults
		return nil
	}
	jobs := append(slices.Clone(w.System.Jobs),
		loop.Loop{Name: "reading Azure", Interval: 10 * time.Second, Clock: known.Clock, Work: read},
		loop.Loop{Name: "Karpenter", Interval: 3 * time.Second, Clock: known.Clock, Work: k.reconcile},
	)
	w.mu.Lock()
	w.faults = map[string]error{}
	for _, job := range jobs {
		w.faults[job.Name] = nil
	}
	w.mu.Unlock()
	for _, job := range jobs {
		w.process.Go(func() { fixture.NoError(w.t, w.watched(job).Start(ctx)) })
	}
}

func (w *World) watched(job loop.Loop) loop.Loop {
	work := job.Work
	job.Work = func(ctx context.Context) error {
		err := work(ctx)
		w.mu.Lock()
		defer w.mu.Unlock()
		w.faults[job.Name] = err
		return err
	}
	return job
}

// Fault is the error of a job's last round, such as that of "scaling agent pools", as text. It is empty after a good round.
func (w *World) Fault(job string) string {
	w.mu.Lock()
	defer w.mu.Unlock()
	err, exists := w.faults[job]
	if !exists {
		w.t.Fatalf("there is no job %q", job)
	}
	if err == nil {
		return ""
	}
	return err.Error()
}

// Note adds a line to the log.
func (w *World) Note(line string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.log = append(w.log, time.Now().Format(time.TimeOnly)+" "+line+"\n")
}

// Log is all that the controllers have logged. A test that fails shows it.
func (w *World) Log() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return fmt.Sprint(w.log)
}

// Within waits for something to hold, and fails the test if that takes longer than a limit.
func (w *World) Within(limit time.Duration, what string, holds func() bool) {
	w.t.Helper()
	if !loop.Await(w.t.Context(), clock.RealClock{}, limit, holds) {
		w.t.Fatalf("%s has not come about in %s", what, limit)
	}
}

// Run runs a test in a bubble of its own. With the launcher of scale sets, the sandbox refuses every preview API version.
func Run(
	t *testing.T,
	gates *fit.Provider,
	options sandbox.Options,
	test func(*testing.T, *World),
	seed ...input.File,
) {
	t.Helper()
	options.StableOnly = gates.UsesPools
	synctest.Test(t, func(t *testing.T) {
		w := New(t, options, seed...)
		w.Start(gates)
		test(t, w)
	})
}
