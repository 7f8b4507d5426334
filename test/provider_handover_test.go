package test

import (
	"slices"
	"strings"
	"testing"

	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/sandbox"
	"github.com/nodefit/nodefit/test/fixture"
)

// A subscription without the Machines API is told to switch. A running fleet moves to the other launcher a node at a time.
func TestAFleetChangesItsLauncher(t *testing.T) {
	t.Parallel()
	const nodes = 2
	s := fullStage(t, sandbox.Options{Time: fleetSpeed, NoMachinesPools: true}, demoCluster(t))
	s.apply(smallNodes(onDemand, 30))
	s.step(t, "the condition says to switch", func(_ *testing.T, s *stage) {
		s.start()
		s.untilCondition("small", "ClusterReady=False .*switch to --launcher scale-sets")
		s.azure.Configure(func(options *sandbox.Options) { options.NoMachinesPools = false })
		s.apply(onePodANode(nodes))
		s.untilRunning(nodes)
		s.untilSettled()
	})
	s.step(t, "the nodes drift within their budget", func(t *testing.T, s *stage) {
		former := s.claimNames()
		s.stop()
		s.install(launcherValues(fit.ScaleSets))
		s.args = append(s.args, "--leader-election-namespace=")
		s.start()
		s.untilEvent("LauncherDrift")
		s.untilTrue("the former nodes to go", func() bool {
			s.wantAtMostOneReplacement(nodes)
			return !slices.ContainsFunc(s.claimNames(), func(name string) bool { return slices.Contains(former, name) })
		})
		if left := fixture.Must(s.listMachines())(t); len(left) > 0 {
			t.Errorf("%d machines of the former launcher are left", len(left))
		}
		s.gates = fit.ScaleSets
		s.untilRunning(nodes)
		s.untilSettled()
		if strings.Contains(s.log(), `"level":"ERROR"`) {
			t.Errorf("the log has errors:\n%s", s.log())
		}
	})
}

// The risk of a placeholder is that Karpenter stalls on it, or buys twice. A pool takes 18 seconds here.
func TestKarpenterGoesOnWhileAPoolIsMade(t *testing.T) {
	t.Parallel()
	s := launcherStage(t, fit.ScaleSets, sandbox.Options{Time: 10}, demoCluster(t))
	s.start()
	s.apply(smallNodes(onDemand, 30), onePodANode(1))
	waiting := func() int {
		isBound := func(claim karpv1.NodeClaim) bool { return !strings.HasPrefix(claim.Status.ProviderID, "nodefit://") }
		return len(slices.DeleteFunc(s.claims(), isBound))
	}
	s.untilCount("placeholders", waiting, 1)
	s.apply(onePodANode(2))
	s.untilCount("placeholders", waiting, 2)
	s.untilRunning(2)
	s.untilSettled()
	s.wantLaunches(2)
	if created := s.metric("karpenter_nodeclaims_created_total"); created != 2 {
		t.Errorf("%d NodeClaims were made for two pods", created)
	}
}
