package test

import (
	"cmp"
	"slices"
	"testing"

	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/internal/arm"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/sandbox"
	"github.com/nodefit/nodefit/test/cluster"
	"github.com/nodefit/nodefit/test/fixture"
)

// withEachLauncher runs a story once for each of fit.Launchers, side by side.
func withEachLauncher(t *testing.T, story func(*testing.T, *fit.Provider)) {
	t.Parallel()
	for _, gates := range fit.Launchers {
		t.Run(gates.Launcher, func(t *testing.T) {
			t.Parallel()
			story(t, gates)
		})
	}
}

// launcherStage is a full stage with one of the launchers. For that of scale sets, Azure has no preview of AKS's API.
func launcherStage(tb testing.TB, gates *fit.Provider, options sandbox.Options, seed ...input.File) *stage {
	if gates.UsesPools {
		options = stableOnly(options)
	}
	s := newStage(tb, options, launcherValues(gates), cluster.WithoutNAP(seed)...)
	s.gates = gates
	skipIfMissing(tb, s.Complete())
	return s
}

func launcherValues(gates *fit.Provider) string {
	return providerOnly + ",provider.launcher=" + gates.Launcher
}

// machine is one of the provider's, whichever launcher has made it.
type machine struct {
	// claim names its NodeClaim. For an instance of a scale set that has none, it is the instance's name.
	claim   string
	tags    map[string]string
	diskGiB string
	// source is the machine as Azure has it, or its pool.
	source *doc.Node
}

// claimTag is the tag by which a machine names its NodeClaim. It has been released, so it is spelled out here.
const claimTag = "nodefit-nodeclaim"

func (s *stage) listMachines() ([]machine, error) {
	if s.gates.UsesPools {
		return s.instances(), nil
	}
	link := arm.Path(s.azure.clusterID()+"/agentPools/nodefit/machines", arm.MachinesVersion)
	listed, err := s.azure.client(s.tb).List(s.tb.Context(), link)
	var machines []machine
	for _, source := range listed {
		tags := source.Prop("tags").StrMap()
		disk := source.Prop("operatingSystem", "osDiskSizeGB").Str()
		machines = append(machines, machine{claim: tags[claimTag], tags: tags, diskGiB: disk, source: source})
	}
	return machines, err
}

// instances lists the machines in the provider's scale sets.
func (s *stage) instances() []machine {
	claims := map[string]string{}
	for _, node := range s.nodes() {
		claims[node.Name] = node.Annotations["nodefit.io/nodeclaim"]
	}
	var machines []machine
	for _, instance := range s.azure.Instances() {
		pool := instance.Pool
		m := machine{tags: pool.Prop("tags").StrMap(), diskGiB: pool.Prop("osDiskSizeGB").Str(), source: pool}
		m.claim = cmp.Or(claims[instance.Name], instance.Name)
		if m.tags["nodefit-shape"] != "" {
			machines = append(machines, m)
		}
	}
	return machines
}

// machines is for waiting on: it is empty while the list cannot be read.
func (s *stage) machines() []machine {
	machines, _ := s.listMachines() // there is no list before the pool is made
	return machines
}

func (s *stage) hasMachine(claim string) bool {
	machines := fixture.Must(s.listMachines())(s.tb)
	return slices.ContainsFunc(machines, func(m machine) bool { return m.claim == claim })
}

// lists counts the LISTs by which the controller watches its machines.
func (s *stage) lists() int {
	if s.gates.UsesPools {
		return s.azure.Stats().PoolLists
	}
	return s.azure.Stats().MachineLists
}

// withSpotTaint has a NodePool declare the taint of a Spot agent pool.
func withSpotTaint(t *testing.T, pool input.File) input.File {
	const taint = "taints: [{key: kubernetes.azure.com/scalesetpriority, value: spot, effect: NoSchedule}]"
	return replaced(t, pool, "      requirements:", "      "+taint+"\n      requirements:")
}

// tolerating has a Deployment's pods tolerate the taint of a Spot agent pool.
func tolerating(t *testing.T, deployment input.File) input.File {
	const toleration = `"tolerations": [{"key": "kubernetes.azure.com/scalesetpriority", "operator": "Exists"}], `
	return replaced(t, deployment, `"containers":`, toleration+`"containers":`)
}

// wantAtMostOneReplacement fails where more than one node is being replaced. As in Karpenter's budgets, one that has been
// drained no longer counts.
func (s *stage) wantAtMostOneReplacement(nodes int) {
	s.tb.Helper()
	isDrained := func(claim karpv1.NodeClaim) bool {
		return claim.StatusConditions().IsTrue(karpv1.ConditionTypeInstanceTerminating)
	}
	if claims := slices.DeleteFunc(s.claims(), isDrained); len(claims) > nodes+1 {
		s.tb.Fatalf("%d nodes and a budget of one, and %d NodeClaims", nodes, len(claims))
	}
}
