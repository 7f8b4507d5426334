package plan

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/test/fixture"
)

// manyPods asks for 300 CPUs, and for less memory than a general-purpose size has for them.
var manyPods = fixture.Deployment("web", 600, 500, 1024)

func vCPUsOf(r *Result, test func(Node) bool) (total, largest int) {
	for _, n := range r.Nodes {
		if vCPUs := r.Survey.Site.Size(n.Size).VCPUs; test(n) {
			total += vCPUs
			largest = max(largest, vCPUs)
		}
	}
	return total, largest
}

func anyNode(Node) bool { return true }

func named(part string) func(Node) bool {
	return func(n Node) bool { return strings.Contains(n.Size, part) }
}

func packed(t *testing.T, files ...input.File) *Result {
	t.Helper()
	r := planOf(t, byNodefit, files...)
	if len(r.Pending) > 0 || len(r.RefusedLaunches) > 0 {
		t.Fatalf("Pending: %v; refused: %v", r.Pending, r.RefusedLaunches)
	}
	return r
}

// Every size of the series costs the same for a vCPU, so a larger node saves only a little overhead.
func TestThePackerKeepsToModestNodesUnlessItIsTurnedOff(t *testing.T) {
	pods := fixture.Deployment("web", 500, 1000, 1024)
	if _, largest := vCPUsOf(packed(t, appPool, pods), anyNode); largest > 64 {
		t.Errorf("the packer buys a node of %d vCPUs", largest)
	}
	if _, largest := vCPUsOf(packed(t, fixture.LeftToKarpenter(appPool), pods), anyNode); largest != 96 {
		t.Errorf("Karpenter's largest node has %d vCPUs, and not the 96 of the series' largest", largest)
	}
}

func TestBurstableSizesAreBoughtOnlyIfAskedFor(t *testing.T) {
	for name, c := range map[string]struct {
		requirement string
		burstable   bool
	}{
		"any size":         {},
		"all but a family": {requirement: fixture.Require("sku-family", "NotIn", "D")},
		"by family":        {requirement: fixture.Require("sku-family", "In", "B", "M"), burstable: true},
		"by name":          {requirement: fixture.Require("sku-name", "In", "Standard_B8ms", "Standard_M8ms"), burstable: true},
	} {
		t.Run(name, func(t *testing.T) {
			r := packed(t, fixture.Pool("app", c.requirement+onDemand, "", ""), manyPods)
			if vCPUs, _ := vCPUsOf(r, named("_B")); vCPUs > 0 != c.burstable {
				t.Errorf("bought %v", sizesOf(r))
			}
		})
	}
}

func TestAPoolOfHigherWeightIsFilledToItsLimitFirst(t *testing.T) {
	dear := fixture.Pool(
		"dear",
		fixture.Require("sku-series", "In", "Es_v5")+onDemand,
		"weight: 10\n  limits: {cpu: 128}",
		"",
	)
	r := packed(t, dear, appPool, manyPods)
	if vCPUs, _ := vCPUsOf(r, func(n Node) bool { return n.NodePool == "dear" }); vCPUs != 128 {
		t.Errorf("the pool of higher weight has %d vCPUs", vCPUs)
	}
}

// Each zone has 300 of the pods. Karpenter's own packing would put them on nodes of 96 vCPUs.
func TestASpreadIsPackedAcrossPoolsOfOneZoneEach(t *testing.T) {
	files := []input.File{
		fixture.Service{Name: "web", Replicas: 900, MilliCPU: 1000, MemoryMiB: 1024, OverZones: true}.File(),
	}
	for _, zone := range []string{"eastus-1", "eastus-2", "eastus-3"} {
		files = append(files, fixture.Pool(zone, dsv5+onDemand+fixture.Require(corev1.LabelTopologyZone, "In", zone), "", ""))
	}
	r := packed(t, files...)
	inPool := map[string]int{}
	for _, n := range r.Nodes {
		inPool[n.NodePool] += n.Pods
	}
	if _, largest := vCPUsOf(r, anyNode); largest > 64 || inPool["eastus-1"] != 300 || inPool["eastus-2"] != 300 {
		t.Errorf("the pods are in %v, on %v", inPool, sizesOf(r))
	}
}

// Of Ds_v5, the sizes with 32, 48, 64 and 96 vCPUs hold a full node of 32, and only three hold one of 48.
func TestMinValuesKeepsNodesSmallEnoughToLeaveAChoice(t *testing.T) {
	fourSizes := "{key: node.kubernetes.io/instance-type, operator: Exists, minValues: 4},"
	if _, largest := vCPUsOf(
		packed(t, fixture.Pool("app", dsv5+onDemand+fourSizes, "", ""), manyPods),
		anyNode,
	); largest != 32 {
		t.Errorf("the largest node has %d vCPUs", largest)
	}
}

func TestThePackerGoesByOverlaidPrices(t *testing.T) {
	pool := fixture.Pool("app", fixture.Require("sku-series", "In", "Ds_v5", "Es_v5")+onDemand, "", "")
	reserved := manifests(object(
		"karpenter.sh/v1alpha1",
		"NodeOverlay",
		"reserved",
		"requirements: ["+fixture.Require("sku-series", "In", "Es_v5")+"]",
		"priceAdjustment: '-60%'",
	))
	if vCPUs, _ := vCPUsOf(packed(t, pool, manyPods), named("_E")); vCPUs > 0 {
		t.Errorf("at list prices, %d vCPUs are of the dearer series", vCPUs)
	}
	if vCPUs, _ := vCPUsOf(packed(t, pool, manyPods, reserved), named("_D")); vCPUs > 0 {
		t.Errorf("with the overlay, %d vCPUs are of the series without it", vCPUs)
	}
}

func TestQuotaInSeveralFamiliesIsUsedAtOnce(t *testing.T) {
	pool := fixture.Pool("app", fixture.Require("sku-series", "In", "Ds_v5", "Das_v5", "Es_v5")+onDemand, "", "")
	usage := fixture.Usage(map[string][2]int{
		"standardDSv5Family":  {0, 128},
		"standardDASv5Family": {0, 128},
		"standardESv5Family":  {0, 128},
	})
	// The two cheaper families hold about 250 of the 300 CPUs, so the dearest adds no more than one node of 64.
	if vCPUs, _ := vCPUsOf(packed(t, pool, usage, manyPods), named("_E")); vCPUs == 0 || vCPUs > 64 {
		t.Errorf("%d vCPUs are of the dearest family", vCPUs)
	}
}

func replicas(name string, count string, podSpec ...string) string {
	template := "template: {metadata: {labels: {app: " + name + "}}, spec: {" + strings.Join(podSpec, ", ") + "}}"
	return object("apps/v1", "Deployment", name, "replicas: "+count, template)
}

func affinityTo(kind, app string) string {
	const required = "requiredDuringSchedulingIgnoredDuringExecution"
	term := "{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: " + app + "}}}"
	return "affinity: {" + kind + ": {" + required + ": [" + term + "]}}"
}

func TestPodsThatThePackerDoesNotModelGetKarpentersNodes(t *testing.T) {
	const withHostPort = "containers: [{ports: [{hostPort: 80}], resources: {requests: {cpu: 100m}}}]"
	for name, c := range map[string]struct {
		workloads []string
		// check is given the apps of the pods on each node.
		check func(apps []string) bool
	}{
		"a host port": {
			workloads: []string{replicas("a", "20", withHostPort)},
			check:     func(apps []string) bool { return count(apps, "a") <= 1 },
		},
		"anti-affinity to others": {
			workloads: []string{
				replicas("a", "20", requesting("1"), affinityTo("podAntiAffinity", "b")),
				replicas("b", "20", requesting("2")),
			},
			check: func(apps []string) bool { return count(apps, "a") == 0 || count(apps, "b") == 0 },
		},
		"affinity to others": {
			workloads: []string{
				replicas("a", "3", requesting("1"), affinityTo("podAffinity", "b")),
				replicas("b", "3", requesting("2")),
			},
			check: func(apps []string) bool { return count(apps, "a") == 0 || count(apps, "b") > 0 },
		},
	} {
		t.Run(name, func(t *testing.T) {
			files := []input.File{appPool, manyPods, manifests(c.workloads...)}
			packed(t, files...)
			for _, n := range launchedFor(t, files) {
				var apps []string
				for _, pod := range n.pods {
					apps = append(apps, pod.Labels["app"])
				}
				if !c.check(apps) {
					t.Errorf("%s has %v", n.name, apps)
				}
			}
		})
	}
}

func count(values []string, wanted string) int {
	return len(slices.DeleteFunc(slices.Clone(values), func(value string) bool { return value != wanted }))
}

func TestThePackerHonoursSelectorsAndTaints(t *testing.T) {
	tainted := fixture.Text("batch.yaml", "%s", strings.Replace(
		string(fixture.Pool("batch", fixture.Require("sku-series", "In", "Fs_v2")+onDemand, "weight: 10", "").Data),
		"      requirements:",
		"      taints: [{key: batch, effect: NoSchedule}]\n      requirements:",
		1,
	))
	workloads := manifests(
		replicas("tolerant", "100", requesting("1"), "tolerations: [{key: batch, operator: Exists}]"),
		replicas("zonal", "100", requesting("1"), "nodeSelector: {topology.kubernetes.io/zone: eastus-2}"),
	)
	for _, n := range launchedFor(t, []input.File{appPool, tainted, manyPods, workloads}) {
		for _, pod := range n.pods {
			app := pod.Labels["app"]
			if (app == "tolerant") != (n.pool.NodePool.Name == "batch") || app == "zonal" && n.Zone != "2" {
				t.Fatalf("a pod of %s is on %s in zone %s", app, n.name, n.Zone)
			}
		}
	}
}

// Four pods of the service run in zone 1 and fill its node, so the next eight go to the other two zones.
func TestASpreadCountsThePodsThatRun(t *testing.T) {
	objects := []string{appNode("full", 4)}
	for _, name := range []string{"a", "b", "c", "d"} {
		objects = append(objects, podOf(name+", labels: {app: web}", "800m", "nodeName: full"))
	}
	web := fixture.Service{Name: "web", Replicas: 8, MilliCPU: 1000, MemoryMiB: 100, OverZones: true}
	inZone := map[string]int{}
	for _, n := range packed(t, fixture.Pool("app", dsv5+onDemand+threeZones, "", ""), manifests(objects...), web.File()).Nodes {
		inZone[n.Zone] += n.Pods
	}
	if inZone["eastus-2"] != 4 || inZone["eastus-3"] != 4 {
		t.Errorf("the new pods are in %v", inZone)
	}
}

// A node of 64 vCPUs has room for 63 such pods, and for 53 beside the DaemonSet.
func TestThePackerLeavesRoomForDaemonSets(t *testing.T) {
	pool := fixture.Pool("app", fixture.Require("sku-name", "In", "Standard_D64s_v5")+onDemand, "", "")
	if r := packed(t, pool, manifests(daemonSet("10")), fixture.Deployment("web", 530+1, 1000, 100)); len(r.Nodes) != 11 {
		t.Errorf("%d nodes", len(r.Nodes))
	}
}
