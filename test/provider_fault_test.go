package test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/internal/arm"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/sandbox"
	"github.com/nodefit/nodefit/test/cluster"
	"github.com/nodefit/nodefit/test/fixture"
)

// Whatever Azure refuses or fails to tell, each NodeClaim keeps its one machine, and a node can still be deleted.
func TestAzureFaultsLoseAndLeakNothing(t *testing.T) { withEachLauncher(t, azureFaults) }

func azureFaults(t *testing.T, gates *fit.Provider) {
	s := launcherStage(t, gates, sandbox.Options{Time: fleetSpeed}, podsOnASmallSubnet(t)...)
	twoVCPUs := fixture.Require("sku-cpu", "In", "2") + fixture.Require("sku-family", "In", "D")
	s.apply(fleetPool(twoVCPUs, "maxPods: 30"))
	s.step(t, "pool unreadable with launches in flight", launchesInFlight)
	s.step(t, "refused launches", refusedLaunches)
	s.step(t, "deleting with the pool unreadable", deletingWithoutPool)
	s.step(t, "deleting with quota unreadable", deletingWithoutQuota)
	s.step(t, "deleting on an unsupported cluster", deletingWhereUnsupported)
	s.step(t, "cluster unreadable", clusterUnreadable)
	s.step(t, "foreign NodeClaim", foreignNodeClaim)
	s.step(t, "empty list", emptyList)
}

const (
	nodeGroupID = "/subscriptions/" + sandbox.DefaultSubscription + "/resourceGroups/MC_platform_demo_eastus"

	smallSubnet = `{
		"id": "` + nodeGroupID + `/providers/Microsoft.Network/virtualNetworks/aks-vnet/subnets/aks-subnet",
		"name": "aks-subnet",
		"type": "Microsoft.Network/virtualNetworks/subnets",
		"addressPrefix": "10.224.0.0/24"
	}`

	foreignProviderID = "azure:///subscriptions/" + sandbox.DefaultSubscription +
		"/resourceGroups/mc_platform_demo_eastus/providers/Microsoft.Compute/virtualMachines/aks-foreign"
)

// podsOnASmallSubnet is a cluster whose pods take their addresses from the nodes' subnet, a /24.
func podsOnASmallSubnet(t *testing.T) []input.File {
	withoutOverlay := replaced(t, demoCluster(t), `"networkPluginMode": "overlay",`, "")
	return []input.File{withoutOverlay, fixture.Text("subnet.json", smallSubnet)}
}

// launchesInFlight restarts between the launches and their provider IDs, and can read neither the pool nor its list.
func launchesInFlight(_ *testing.T, s *stage) {
	s.start()
	claims := s.launchWithoutProviderIDs(fleetSize)
	s.stop()
	s.showProviderIDs()
	s.makeUnavailable(s.poolPath(), "/machines")
	s.start()
	s.untilFleetCondition("ClusterReady=False (reading|listing) the agent pool")
	s.untilFleetCondition("MachinesListed=False")
	s.untilRunning(fleetSize)
	s.wantClaims(claims)

	s.makeAvailable()
	s.untilFleetCondition("ClusterReady=True")
	s.untilSettled()
	s.wantLaunches(fleetSize)
}

// poolPath ends the path that the launcher must read before it can launch.
func (s *stage) poolPath() string {
	if s.gates.UsesPools {
		return "/agentPools"
	}
	return "/agentPools/nodefit"
}

// refusedLaunches fills the subnet after refusals. Had one of them kept its addresses, the last node would not come.
func refusedLaunches(_ *testing.T, s *stage) {
	const nodesInSubnet = 8 // of 251 addresses, at 30 or 31 a node
	refusals := 16
	isFull := "has 11 free addresses, and a node takes 30"
	if s.gates.UsesPools { // it has no launch that is refused at once for capacity, so they fail late
		refusals = 0
		isFull = "has 3 free addresses, and a node takes 31"
		s.azure.Configure(func(options *sandbox.Options) { options.NoCapacity = []string{"1", "2", "3"} })
	}
	s.azure.Configure(func(options *sandbox.Options) { options.RefuseLaunches = refusals })
	s.apply(onePodANode(nodesInSubnet))
	s.untilEvent("RefusedByCapacity")
	s.azure.Configure(func(options *sandbox.Options) { options.NoCapacity = nil })
	s.untilRunning(nodesInSubnet)
	s.untilSettled()
	if !s.gates.UsesPools {
		s.wantLaunches(nodesInSubnet + refusals)
	}

	s.apply(onePodANode(nodesInSubnet + 1))
	s.untilEvent("NodePool .*" + isFull)
	s.apply(onePodANode(fleetSize))
}

func deletingWithoutPool(_ *testing.T, s *stage) {
	s.stop()
	s.makeUnavailable(s.poolPath())
	defer s.makeAvailable()
	s.restartAndDeleteANode(
		"ClusterReady",
		"(reading the agent pool nodefit|listing the agent pools).*InternalServerError",
	)
}

func deletingWithoutQuota(_ *testing.T, s *stage) {
	s.stop()
	s.makeUnavailable("/usages")
	defer s.makeAvailable()
	s.restartAndDeleteANode("AzureDataFresh", "usage: .*InternalServerError")
}

func deletingWhereUnsupported(_ *testing.T, s *stage) {
	s.stop()
	s.setNetworkPolicy("calico")
	s.restartAndDeleteANode("ClusterReady", "The cluster uses Calico")
	s.stop()
	s.setNetworkPolicy("cilium")
}

func (s *stage) setNetworkPolicy(policy string) {
	link := arm.Path(s.azure.clusterID(), arm.AKSVersion)
	changed := s.getResource(link).With(doc.Text(policy), "properties", "networkProfile", "networkPolicy")
	s.putResource(link, changed)
}

// restartAndDeleteANode starts a controller under a fault, whose cause must show in a condition and in the log.
func (s *stage) restartAndDeleteANode(condition, cause string) {
	s.start()
	s.untilFleetCondition(condition + "=False .*" + cause)
	s.untilRunning(fleetSize)
	claim := s.claimWithAPod()
	s.delete(claim)
	s.untilTrue("the node to go", func() bool { return !slices.Contains(s.claimNames(), claim.Name) })
	if s.hasMachine(claim.Name) {
		s.tb.Errorf("%s has gone, and left its machine", claim.Name)
	}
	s.wantLoggedAtABoundedRate(cause)
}

// clusterUnreadable starts without knowing whether NAP is on, so it must wait, say why, and change nothing.
func clusterUnreadable(_ *testing.T, s *stage) {
	s.stop()
	writes := s.azure.Stats().Writes
	s.makeUnavailable("/managedClusters/demo")
	s.start()
	s.untilFleetCondition("ClusterReady=False the cluster cannot be read.*InternalServerError")
	s.wantNoWritesSince(writes)
	s.makeAvailable()
	s.untilControllerEndsToRestart()
}

func (s *stage) untilControllerEndsToRestart() {
	s.tb.Helper()
	s.until("the controller to end", s.log, "need no longer stand aside")
}

// foreignNodeClaim starts beside a NodeClaim that Microsoft's provider has launched, and only watches until it is gone.
func foreignNodeClaim(t *testing.T, s *stage) {
	s.stop()
	foreign := s.launchAsAnotherProvider("foreign")
	writes := s.azure.Stats().Writes
	s.start()
	s.untilFleetCondition("ClusterReady=False another provider has launched the NodeClaims foreign")
	s.untilTrue("the NodeClaims to be watched", func() bool { return s.reconciles("explain") >= len(s.claims()) })
	if strings.Contains(s.controller.scrape(), `controller="nodeclaim.lifecycle"`) {
		t.Error("Karpenter runs beside another provider")
	}
	if now := named(s, &karpv1.NodeClaim{}, foreign.Name); now.ResourceVersion != foreign.ResourceVersion {
		t.Errorf("the other provider's NodeClaim was changed: %+v", now)
	}
	s.wantNoWritesSince(writes)

	s.delete(foreign)
	s.untilControllerEndsToRestart()
	s.start()
	s.untilFleetCondition("ClusterReady=True")
	s.untilRunning(fleetSize)
	s.untilSettled()
}

func (s *stage) launchAsAnotherProvider(name string) *karpv1.NodeClaim {
	s.apply(nodeClaim(name, fleetClass))
	claim := named(s, &karpv1.NodeClaim{}, name)
	claim.Status.ProviderID = foreignProviderID
	claim.StatusConditions().SetTrue(karpv1.ConditionTypeLaunched)
	claim.StatusConditions().SetTrue(karpv1.ConditionTypeRegistered)
	fixture.NoError(s.tb, s.Status().Update(s.tb.Context(), claim))
	return claim
}

// emptyList has Azure list no machine while no node is ready, which is when Karpenter's garbage collector deletes.
func emptyList(t *testing.T, s *stage) {
	claims := s.claimNames()
	s.stopKubelets()
	s.azure.Configure(func(options *sandbox.Options) { options.EmptyMachineList = true })
	s.untilListedFor(2 * time.Minute)
	if strings.Contains(s.log(), `"reason":"Gone"`) {
		t.Error("a machine that the list leaves out is taken for gone")
	}

	// The collector runs at a start, and then only every two minutes. No machine can be read by itself until it has run.
	s.forbid("/machines/")
	s.start()
	s.untilTrue("the garbage collector", func() bool { return s.reconciles("nodeclaim.garbagecollection") > 0 })
	s.wantClaims(claims)

	s.forbidNothing()
	s.untilTrue("a question about each machine, or each pool", func() bool {
		told := strings.Count(s.log(), `"reason":"Unlisted"`)
		return told >= len(claims) || s.gates.UsesPools && told > 0
	})
	s.wantClaims(claims)
	for _, node := range s.nodes() {
		if isReady(node) {
			t.Errorf("%s is ready, so the collector had no reason to delete it", node.Name)
		}
	}

	s.azure.Configure(func(options *sandbox.Options) { options.EmptyMachineList = false })
	for _, claim := range claims {
		if !s.hasMachine(claim) {
			t.Errorf("the machine of %s is gone", claim)
		}
	}
}

// stopKubelets makes every node not ready, for good.
func (s *stage) stopKubelets() {
	const notReady = `{"status": {"conditions": [{"type": "Ready", "status": "False"}]}}`
	patch := client.RawPatch(types.StrategicMergePatchType, []byte(notReady))
	for _, node := range s.nodes() {
		s.patch(&node, fmt.Sprintf(`{"metadata": {"labels": {%q: "true"}}}`, cluster.KubeletStopped))
		fixture.NoError(s.tb, s.Status().Patch(s.tb.Context(), &node, patch))
	}
}

func isReady(node corev1.Node) bool {
	return slices.ContainsFunc(node.Status.Conditions, func(condition corev1.NodeCondition) bool {
		return condition.Type == corev1.NodeReady && condition.Status == corev1.ConditionTrue
	})
}
