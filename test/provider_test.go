package test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nodefit/nodefit/internal/arm"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/sandbox"
	"github.com/nodefit/nodefit/test/fixture"
)

// A pool without quota launches nothing and says why. Once the quota is raised, its pods run.
func TestQuotaWallCostsNoRequest(t *testing.T) { withEachLauncher(t, quotaWall) }

func quotaWall(t *testing.T, gates *fit.Provider) {
	const pods = 3
	s := launcherStage(t, gates, sandbox.Options{Time: 30}, fixture.Example(t, "quota-wall")...)
	s.start()
	s.apply(exampleFile(t, "quota-wall", "general.yaml"), fixture.Deployment("web", pods, 1000, 1024))
	s.untilEvent("NodePool NoUsableSize .*DSv3")
	s.untilCondition("default", "ChecksPassed=False .*DSv3")
	s.until("the scheduler", s.schedulingFailures, "Failed to schedule")
	s.wantLaunches(0)

	s.steer("quota/standardDSv3Family/100")
	s.steer("quota/cores/100")
	s.untilRunning(pods)
}

func (s *stage) schedulingFailures() string {
	failures := client.MatchingFields{"source": "nodefit", "reason": "FailedScheduling"}
	return fmt.Sprint(list(s, &corev1.EventList{}, failures).Items)
}

// smallNodes is a pool of zonal nodes with two vCPUs, which replaces one drifted node at a time.
func smallNodes(capacityType string, osDiskGiB int) input.File {
	const disruption = `disruption: {consolidateAfter: 0s, budgets: [{nodes: "1", reasons: [Drifted]}]}`
	size := fixture.Require("sku-name", "In", "Standard_D2s_v3")
	return fixture.Pool("small", size+capacityType+threeZones, disruption, fmt.Sprintf("osDiskSizeGB: %d", osDiskGiB))
}

// Two Spot nodes go through a node's whole life: launch, eviction, drift and consolidation.
func TestNodesAreRoutedAroundReplacedAndConsolidated(t *testing.T) { withEachLauncher(t, lifeOfNodes) }

func lifeOfNodes(t *testing.T, gates *fit.Provider) {
	s := launcherStage(t, gates, sandbox.Options{Time: 30, NoCapacity: []string{"1"}}, demoCluster(t))
	s.start()
	s.step(t, "a zone without capacity is avoided", func(_ *testing.T, s *stage) {
		s.apply(withSpotTaint(t, smallNodes(spot, 30)), tolerating(t, onePodANode(2)))
		s.untilRunning(2)
		s.untilEvent("RefusedByCapacity")
		s.untilSettled()
	})
	s.step(t, "an evicted node is replaced", func(_ *testing.T, s *stage) {
		s.steer("evict/" + s.nodes()[0].Name)
		s.untilEvent("Evicted")
		s.untilSettled()
		s.untilRunning(2)
	})
	s.step(t, "drift waits for the PodDisruptionBudget", func(t *testing.T, s *stage) {
		s.apply(webBudget(0), withSpotTaint(t, smallNodes(spot, 40)))
		s.untilEvent("DisruptionBlocked .*Pdb")
		if disks := s.osDisksOfTwoNodes(); disks != "30 30" {
			t.Errorf("replaced against the PodDisruptionBudget: %s", disks)
		}
	})
	s.step(t, "drifted nodes are replaced one at a time", func(_ *testing.T, s *stage) {
		s.apply(webBudget(1))
		s.until("replacements", s.osDisksOfTwoNodes, "^40 40$")
	})
	s.step(t, "an empty node is removed", func(_ *testing.T, s *stage) {
		s.apply(tolerating(t, onePodANode(1)))
		s.until("consolidation", s.osDisksOfTwoNodes, "^40$")
	})
}

// osDisksOfTwoNodes lists the GiB of each machine's OS disk. It fails on more than one replacement at a time.
func (s *stage) osDisksOfTwoNodes() string {
	var sizes []string
	for _, machine := range s.machines() {
		sizes = append(sizes, machine.diskGiB)
	}
	s.wantAtMostOneReplacement(2)
	return strings.Join(sizes, " ")
}

// When a family loses its quota and the provider cannot read that, one refusal moves it to the next family.
func TestWhatChangedAMinuteAgoIsRoutedAround(t *testing.T) { withEachLauncher(t, lostQuota) }

func lostQuota(t *testing.T, gates *fit.Provider) {
	usage := fixture.Usage(map[string][2]int{
		"cores":              {0, 100},
		"standardDSv3Family": {0, 100},
		"standardESv3Family": {0, 100},
	})
	twoFamilies := fixture.Require("sku-name", "In", "Standard_D2s_v3", "Standard_E2s_v3")
	s := launcherStage(t, gates, sandbox.Options{Time: 30}, demoCluster(t), usage)
	s.start()
	s.apply(fixture.Pool("a", twoFamilies+onDemand, "", ""))
	s.untilMetrics(`headroom_vcpus\{quota="standardDSv3Family"\} 100`)

	s.forbid("usages")
	s.untilCondition("a", "AzureDataFresh=False usage")
	s.steer("quota/standardDSv3Family/0")

	s.apply(onePodANode(1))
	s.untilRunning(1)
	s.untilEvent("RefusedByQuota")
	s.untilEvent("ManagedOSDisk Standard_E2s_v3")
	if refusals := s.azure.Stats().Refusals; refusals["OperationNotAllowed"]+refusals["ErrCode_InsufficientVCPUQuota"] != 1 {
		t.Errorf("want one refusal for quota: %v", refusals)
	}
}

// Through failed requests, lost replies and two kills, the provider fills its quota exactly. With the Machines API, it
// removes a machine of its own that has no NodeClaim, and leaves another owner's.
func TestKillsAndFaultsLeakNothing(t *testing.T) { withEachLauncher(t, killsAndFaults) }

func killsAndFaults(t *testing.T, gates *fit.Provider) {
	const nodesInQuota = (120 - 20) / 2
	usage := fixture.Usage(map[string][2]int{
		"cores":              {0, 1000},
		"standardDSv3Family": {20, 120},
	})
	unreliable := sandbox.Options{
		Time:     30,
		Seed:     1,
		UsageLag: time.Minute,
		Faults:   map[string]float64{"error": 0.1, "lost-reply": 0.2},
	}
	s := launcherStage(t, gates, unreliable, demoCluster(t), usage)
	s.start()
	s.apply(smallNodes(onDemand, 30), onePodANode(nodesInQuota+10))
	for _, killAfter := range []int{5, 30} {
		s.untilTrue("launches", func() bool { return s.azure.Stats().Launches >= killAfter })
		s.start()
	}
	if gates.UsesPools {
		s.untilRunning(nodesInQuota)
		s.untilSettled()
		s.untilMetrics(`headroom_vcpus\{quota="cores"\} 900\n`, `headroom_vcpus\{quota="standardDSv3Family"\} 0\n`)
		s.wantLaunches(nodesInQuota)
		return
	}
	s.plantMachine("theirs", map[string]string{"team": "other"})
	s.plantMachine(machineNameOf("gone"), map[string]string{claimTag: "gone", fit.TagCluster: "demo"})

	s.untilRunning(nodesInQuota)
	s.untilSettled()
	s.untilMetrics(
		`headroom_vcpus\{quota="cores"\} 898\n`, // 1,000 less 51 machines of 2
		`headroom_vcpus\{quota="standardDSv3Family"\} 0\n`,
	)
	if machines := len(s.machines()); machines != nodesInQuota+1 {
		t.Errorf("%d machines, not %d and one of another owner's", machines, nodesInQuota)
	}
}

// machineNameOf is the name that the provider gives the machine of a NodeClaim with a short name.
func machineNameOf(claim string) string {
	hash := sha256.Sum256([]byte(claim))
	return fmt.Sprintf("%s-%x", claim, hash[:4])
}

// plantMachine makes a machine of two vCPUs in the provider's pool. It is of another family, and takes no pod.
func (s *stage) plantMachine(name string, tags map[string]string) {
	link := arm.Path(s.azure.clusterID().Child("agentPools/nodefit/machines", name), arm.MachinesVersion)
	machine := doc.Of(nil).
		With(doc.Text("Standard_E2s_v3"), "properties", "hardware", "vmSize").
		With(doc.TextMap(tags), "properties", "tags").
		With(doc.Texts("other:NoSchedule"), "properties", "kubernetes", "nodeTaints")
	owner := s.azure.client(s.tb)
	s.untilTrue("the machine "+name, func() bool {
		_, _ = owner.Call(s.tb.Context(), http.MethodPut, link, machine) // its reply may be lost, so the GET decides
		_, err := owner.Get(s.tb.Context(), link)
		return err == nil
	})
}
