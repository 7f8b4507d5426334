package plan

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/survey"
	"github.com/nodefit/nodefit/test/fixture"
)

// trial is some services, and what bounds their nodes. A bound of 0 is none.
type trial struct {
	services     []fixture.Service
	series       []string
	familyQuota  int
	regionQuota  int
	cpuLimit     int
	subnetPrefix int
	// shapes and batches count only where a test says so.
	shapes  int
	batches int
}

func drawTrial(random *rand.Rand) trial {
	pick := func(values ...int) int { return values[random.IntN(len(values))] }
	var c trial
	milliCPU := 0
	for i := range pick(1, 2, 5, 12) {
		s := fixture.Service{
			Name:      fmt.Sprint("s", i),
			Replicas:  pick(1, 2, 3, 7, 20, 45),
			MilliCPU:  pick(100, 250, 700, 1500, 3000),
			MemoryMiB: pick(128, 1024, 3000, 12000),
			OverZones: random.IntN(5) == 0,
		}
		s.OnePerNode = s.Replicas < 10 && random.IntN(5) == 0
		milliCPU += s.Replicas * s.MilliCPU
		c.services = append(c.services, s)
	}
	allSeries := []string{"Ds_v5", "Das_v5", "Es_v5", "Fs_v2", "Dps_v6"}
	for _, i := range random.Perm(len(allSeries))[:pick(1, 3, 5)] {
		c.series = append(c.series, allSeries[i])
	}
	vCPUs := milliCPU/1000 + 4
	c.familyQuota = vCPUs * pick(0, 0, 0, 5, 10, 20) / 10
	c.regionQuota = vCPUs * pick(0, 0, 0, 0, 8, 20) / 10
	c.cpuLimit = vCPUs * pick(0, 0, 0, 0, 8, 20) / 10
	c.subnetPrefix = pick(0, 0, 0, 28, 29)
	c.shapes = pick(1, 2, 3, 6, 20)
	c.batches = pick(1, 2, 4)
	return c
}

func (c trial) pool() input.File {
	limits := ""
	if c.cpuLimit > 0 {
		limits = fmt.Sprintf("limits: {cpu: %d}", c.cpuLimit)
	}
	return fixture.Pool("app", fixture.Require("sku-series", "In", c.series...)+onDemand+threeZones, limits, "")
}

const (
	subnetID      = "/subscriptions/1/resourceGroups/g/providers/Microsoft.Network/virtualNetworks/v/subnets/nodes"
	overlayInside = `{"id": "/subscriptions/1/resourceGroups/g/providers/Microsoft.ContainerService/managedClusters/demo",
		"name": "demo", "type": "Microsoft.ContainerService/ManagedClusters", "location": "eastus",
		"networkProfile": {"networkPlugin": "azure", "networkPluginMode": "overlay", "networkDataplane": "cilium"},
		"agentPoolProfiles": [{"name": "system", "mode": "System", "vmSize": "Standard_D4s_v5", "count": 0, "vnetSubnetId": %q}]}`
	emptySubnet = `{"id": %q, "name": "nodes", "type": "Microsoft.Network/virtualNetworks/subnets",
		"addressPrefix": "10.0.0.0/%d", "ipConfigurations": []}`
)

func (c trial) files(t *testing.T, pool input.File) []input.File {
	quotas := map[string][2]int{}
	if c.regionQuota > 0 {
		quotas["cores"] = [2]int{0, c.regionQuota}
	}
	for _, size := range fixture.Site(t, fit.Options{Region: "eastus"}).Sizes {
		if c.familyQuota > 0 {
			quotas[string(size.Family)] = [2]int{0, c.familyQuota}
		}
	}
	files := append(fixture.Files(c.services), pool)
	if len(quotas) > 0 {
		files = append(files, fixture.Usage(quotas))
	}
	if c.subnetPrefix > 0 {
		files = append(files, inSubnet(c.subnetPrefix)...)
	}
	return files
}

func forEachTrial(t *testing.T, test func(*testing.T, trial)) {
	trials := 150
	if testing.Short() {
		trials = 30
	}
	for i := range trials {
		c := drawTrial(rand.New(rand.NewPCG(*packingSeed, uint64(i))))
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			test(t, c)
			if t.Failed() {
				t.Logf("%+v", c)
			}
		})
	}
}

var packingSeed = flag.Uint64("packing-seed", 1, "seed of the packer's trials")

func TestThePackerIsNeverMuchWorseThanKarpenter(t *testing.T) {
	forEachTrial(t, func(t *testing.T, c trial) {
		ours := planOf(t, byNodefit, c.files(t, c.pool())...)
		if *ours.CostPerHour < *ours.LowerBoundPerHour {
			t.Errorf("the cost %g is below the bound %g", *ours.CostPerHour, *ours.LowerBoundPerHour)
		}
		wantEveryPodAccountedFor(t, c, ours)

		// Where chance has a part in both plans, the packer's is worse only if it is so in each of many runs.
		const runs = 15
		fault := c.faultOf(t, ours)
		for run := 1; run < runs && fault != "" && c.spreads(); run++ {
			fault = c.faultOf(t, planOf(t, byNodefit, c.files(t, c.pool())...))
		}
		if fault != "" {
			t.Error(fault)
		}
	})
}

// faultOf says how a plan is worse than one with Karpenter's packing, if it is.
func (c trial) faultOf(t *testing.T, ours *Result) string {
	theirs := planOf(t, byNodefit, c.files(t, fixture.LeftToKarpenter(c.pool()))...)
	switch {
	case ours.PendingPods() > theirs.PendingPods():
		return fmt.Sprintf("%d pods stay Pending, and %d with Karpenter", ours.PendingPods(), theirs.PendingPods())
	case theirs.PendingPods() == 0 && *ours.CostPerHour > 1.02**theirs.CostPerHour:
		return fmt.Sprintf(
			"%v cost %g, and Karpenter's %v %g",
			sizesOf(ours),
			*ours.CostPerHour,
			sizesOf(theirs),
			*theirs.CostPerHour,
		)
	}
	return ""
}

// spreads reports whether Karpenter's own plan can differ from run to run, for it breaks ties between zones at random.
func (c trial) spreads() bool {
	return slices.ContainsFunc(c.services, func(s fixture.Service) bool { return s.OverZones })
}

func wantEveryPodAccountedFor(t *testing.T, c trial, r *Result) {
	missing := 0
	for _, s := range c.services {
		missing += s.Replicas
	}
	for _, n := range r.Nodes {
		missing -= n.Pods
	}
	for _, pending := range r.Pending {
		missing -= pending.Pods
		if pending.Reason == "" {
			t.Errorf("%s is Pending for no stated reason", pending.Workload)
		}
	}
	if missing != 0 || len(r.RefusedLaunches) > 0 || messagesOf(r, packerFailed.Name) != "" {
		t.Errorf("%d pods are missing; refused: %v; %s", missing, r.RefusedLaunches, messagesOf(r, packerFailed.Name))
	}
}

func TestPackedNodesKeepToEveryBoundAndRule(t *testing.T) {
	forEachTrial(t, func(t *testing.T, c trial) {
		nodes := launchedFor(t, c.files(t, c.pool()))
		wantWithinBounds(t, c, nodes)
		for _, n := range nodes {
			if !n.requested().FitsIn(n.allocatable()) {
				t.Errorf("%s has %v of %v", n.Size.Name, n.requested(), n.allocatable())
			}
		}
		for _, s := range c.services {
			wantRulesKept(t, s, nodes)
		}
	})
}

func TestPurchasesKeepToABudgetOfShapes(t *testing.T) {
	forEachTrial(t, func(t *testing.T, c trial) {
		f := newFeed(t, c.files(t, c.pool())...).withShapes(c.shapes).inBatches(c.batches)
		if f.shapes().Len() > c.shapes || len(f.refused) > 0 {
			t.Errorf("the shapes are %v; refused: %v", f.shapes(), f.refused)
		}
		wantWithinBounds(t, c, f.nodes)
		// One shape in each zone can hold any of the pods of one batch.
		hasEnough := c.batches == 1 && (c.shapes >= 3 || !c.spreads())
		isUnbounded := c.familyQuota+c.regionQuota+c.cpuLimit+c.subnetPrefix == 0
		if hasEnough && isUnbounded && len(f.unplaced) > 0 {
			t.Errorf("%d pods stay Pending", len(f.unplaced))
		}
	})
}

// launchedFor gives the nodes of a plan, with their pods.
func launchedFor(t *testing.T, files []input.File) []*node {
	u := unitOf(t, files...)
	surveyed := fixture.Must(survey.New(u, fit.Options{Provider: fit.Nodefit, Region: "eastus"}))(t)
	ctx := karpenterContext(t.Context(), false)
	s, waiting, err := startSimulation(ctx, surveyed, fixture.Must(readInputs(u, byNodefit))(t), noNode)
	fixture.NoError(t, err)
	fixture.NoError(t, s.run(ctx, waiting))
	return s.nodes
}

func wantWithinBounds(t *testing.T, c trial, nodes []*node) {
	wantAtMost := func(what string, used, bound int) {
		if bound > 0 && used > bound {
			t.Errorf("%s: %d of %d", what, used, bound)
		}
	}
	vCPUs := 0
	inFamily := map[string]int{}
	for _, n := range nodes {
		vCPUs += n.Size.VCPUs
		inFamily[n.Size.QuotaFamily] += n.Size.VCPUs
	}
	for family, used := range inFamily {
		wantAtMost(family, used, c.familyQuota)
	}
	wantAtMost("the region's quota", vCPUs, c.regionQuota)
	wantAtMost("the pool's limit", vCPUs, c.cpuLimit)
	if c.subnetPrefix > 0 {
		const keptByAzure = 5
		wantAtMost("addresses", len(nodes), 1<<(32-c.subnetPrefix)-keptByAzure)
	}
}

func wantRulesKept(t *testing.T, s fixture.Service, nodes []*node) {
	inZone := map[string]int{} // kube-scheduler counts the zones that have a node
	placed := 0
	for _, n := range nodes {
		isOther := func(pod *corev1.Pod) bool { return pod.Labels["app"] != s.Name }
		pods := len(slices.DeleteFunc(slices.Clone(n.pods), isOther))
		inZone[n.Zone] += pods
		placed += pods
		if s.OnePerNode && pods > 1 {
			t.Errorf("%d pods of %s share a node", pods, s.Name)
		}
	}
	// Where Karpenter's launches fail, the others of its batch stand, and may leave a skew.
	counts := slices.Collect(maps.Values(inZone))
	if s.OverZones && placed == s.Replicas && slices.Max(counts)-slices.Min(counts) > 1 {
		t.Errorf("%s is spread as %v", s.Name, inZone)
	}
}
