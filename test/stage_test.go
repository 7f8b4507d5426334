package test

import (
	"net"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"k8s.io/client-go/kubernetes"

	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/sandbox"
	"github.com/nodefit/nodefit/test/cluster"
	"github.com/nodefit/nodefit/test/fixture"
)

// The chart's values for each way of running the controller.
const (
	providerOnly = "provider.enabled=true"
	operatorOnly = "provider.enabled=false,nodePools.enabled=true"
)

// stage is a control plane, a sandbox and the real binary under the chart's RBAC.
type stage struct {
	*cluster.Cluster
	tb    testing.TB
	azure *azure
	// gates tells which launcher the controller has.
	gates *fit.Provider
	// program and args are the controller's command.
	program string
	args    []string
	// env is what the controller gets beside the sandbox's address.
	env []string
	// controller is nil while none runs.
	controller *replica
	startedAt  time.Time
	// logStart is where in its log the controller's last start is.
	logStart int
}

// replica is one process of the controller.
type replica struct {
	cmd            *exec.Cmd
	metricsAddress string
}

// newStage installs the chart with some values. The controller does not run until start.
func newStage(tb testing.TB, options sandbox.Options, values string, seed ...input.File) *stage {
	needProgram(tb, cluster.Tool, "helm")
	s := &stage{Cluster: startCluster(tb), tb: tb, gates: fit.Nodefit, program: "nodefit"}
	options.Nodes = &sandbox.Nodes{
		API:    kubernetes.NewForConfigOrDie(s.Config),
		Failed: func(error) {}, // a node that is missing fails the test
	}
	fixture.NoError(tb, options.Nodes.Guard(tb.Context()))
	s.azure = newAzure(tb, options, seed...)
	s.install(values)
	return s
}

// fullStage has a scheduler, controllers and kubelets too, a cluster without NAP, and the default launcher.
func fullStage(tb testing.TB, options sandbox.Options, seed ...input.File) *stage {
	return launcherStage(tb, fit.Nodefit, options, seed...)
}

// install installs or upgrades the chart, whose arguments the next controller gets.
func (s *stage) install(values string) {
	s.args = fixture.Must(s.Install(s.tb.Context(), values))(s.tb)
}

// start runs the controller, after killing the one that runs.
func (s *stage) start() {
	s.stop()
	s.logStart += len(s.log())
	s.startedAt = time.Now()
	s.controller = s.startReplica()
}

// stop kills the controller, if one runs. Later ones elect no leader, or the lease would have to run out first.
func (s *stage) stop() {
	if s.controller == nil {
		return
	}
	_ = s.controller.cmd.Process.Kill() // it may have ended
	_ = s.controller.cmd.Wait()         // it reports the kill
	s.controller = nil
	s.args = append(s.args, "--leader-election-namespace=")
}

// startReplica runs one more controller.
func (s *stage) startReplica() *replica {
	address := freeAddress(s.tb)
	program := fixture.Must(exec.LookPath(s.program))(s.tb)
	env := slices.Concat(s.azure.env(), s.env, []string{"BATCH_MAX_DURATION=3s"})
	args := append(slices.Clone(s.args), "--metrics-address="+address)
	cmd := fixture.Must(s.Run(env, program, args...))(s.tb)
	return &replica{cmd: cmd, metricsAddress: address}
}

func freeAddress(tb testing.TB) string {
	listener := fixture.Must(net.Listen("tcp", "127.0.0.1:0"))(tb)
	fixture.NoError(tb, listener.Close())
	return listener.Addr().String()
}

// log is what the controller has written since it was last started.
func (s *stage) log() string {
	data, _ := os.ReadFile(s.LogPath(s.program)) // there is none before the first start
	return string(data[s.logStart:])
}

// subtest runs a subtest, to which the stage reports its failures meanwhile.
func (s *stage) subtest(t *testing.T, name string, run func(*testing.T, *stage)) (passed bool) {
	defer func() { s.tb = t }()
	return t.Run(name, func(t *testing.T) {
		s.tb = t
		run(t, s)
	})
}

// step is a subtest that needs the stage as the one before has left it, so none runs after a failure.
func (s *stage) step(t *testing.T, name string, run func(*testing.T, *stage)) {
	if !s.subtest(t, name, run) {
		t.FailNow()
	}
}
