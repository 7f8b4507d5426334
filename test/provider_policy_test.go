package test

import (
	"math"
	"strconv"
	"testing"

	corev1 "k8s.io/api/core/v1"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/sandbox"
	"github.com/nodefit/nodefit/internal/vmsize"
	"github.com/nodefit/nodefit/test/fixture"
)

// What the examples invisible-policy and workloads must come to, from FACTS.md and internal/vmsize/catalogue.txt.
//
// The pool allows family D, on either architecture, and Spot. The policy denies managed disks, so a local disk must hold
// the OS disk of 128 GiB. The largest in family D have 55 GiB for each vCPU, which rules out 2 vCPUs. Of the series that
// have 32 GiB or more for each vCPU, these cost least on Spot:
//
//	Dplds_v5  temp disk, 37.5 GiB  $0.0384 × 0.21 = $0.00806 for a vCPU
//	Dalds_v7  NVMe, 55 GiB         $0.0476 × 0.19 = $0.00904
//	Dpds_v5   temp disk, 37.5 GiB  $0.0452 × 0.21 = $0.00949
//
// Eight vCPUs cost more than four of any of them. Four leave 4,000 − 140 millicores and over 4 GiB for pods, and the
// three pods ask for 1,500 millicores and 1.5 GiB. So one node holds them all.
const (
	examplePods        = 3
	exampleSize        = "Standard_D4plds_v5"
	exampleCostPerHour = 4 * 0.0384 * 0.21
	// priceRounding is the last digit of the catalogue's Spot prices.
	priceRounding = 0.00001
)

// Under a policy that denies managed disks, plan predicts the cheapest node that needs none, and the provider launches
// that node without one refused request.
func TestInvisiblePolicyIsProvisionedAround(t *testing.T) {
	t.Parallel()
	s := fullStage(t, sandbox.Options{Time: 30}, fixture.Example(t, "invisible-policy")...)
	s.subtest(t, "plan predicts the cheapest node", planPredictsTheCheapestNode)
	s.step(t, "the provider launches it", providerLaunchesTheCheapestNode)
	s.step(t, "tags change in place", tagsChangeInPlace)
	s.step(t, "an unsupported setting is reported", unsupportedSettingIsReported)
}

// The same with scale sets, where Azure refuses every preview version, those of exemptions and prices too. The pool does not
// declare the Spot taint, so the node is on demand, where the same series costs least.
func TestAPolicyOnScaleSetsIsProvisionedAround(t *testing.T) {
	t.Parallel()
	seed := append(fixture.Example(t, "invisible-policy"), fixture.NoManagedDisksInScaleSets(sandbox.DefaultSubscription))
	s := launcherStage(t, fit.ScaleSets, sandbox.Options{Time: 30}, seed...)
	s.azure.Configure(func(options *sandbox.Options) { options.PreviewAllowed = nil })
	s.step(t, "the provider launches the cheapest node", func(t *testing.T, s *stage) {
		labels := s.runTheExample(t).Labels
		if labels[corev1.LabelInstanceTypeStable] != exampleSize || labels[karpv1.CapacityTypeLabelKey] != "on-demand" {
			t.Errorf("the node has the labels %v", labels)
		}
		if stats := s.azure.Stats(); stats.Writes != 1 {
			t.Errorf("want one write: %+v", stats)
		}
		s.untilCondition("app", "AzureDataFresh=False policy-exemptions")
	})
	s.step(t, "tags change in place", tagsChangeInPlace)
	s.step(t, "an unsupported setting is reported", unsupportedSettingIsReported)
}

func planPredictsTheCheapestNode(t *testing.T, _ *stage) {
	plan := nodefit(t, nil, "plan", examplePath("invisible-policy"), examplePath("workloads"), "--provider", "nodefit")
	nodes := plan.Get("nodes").Elements()
	if len(nodes) != 1 || plan.Get("pods").Int() != examplePods {
		t.Fatalf("want %d pods on one node: %s", examplePods, plan)
	}
	cost := fixture.Must(strconv.ParseFloat(plan.Get("costPerHour").Str(), 64))(t)
	wantCheapestNode(t, nodes[0].Get("size").Str(), nodes[0].Get("capacityType").Str(), cost)
}

// runTheExample gives the one node that the example needs.
func (s *stage) runTheExample(t *testing.T) corev1.Node {
	s.apply(exampleFile(t, "invisible-policy", "app.yaml"))
	s.apply(fixture.Example(t, "workloads")...)
	s.start()
	s.untilRunning(examplePods)
	s.untilSettled()

	nodes := s.nodes()
	if len(nodes) != 1 {
		t.Fatalf("%d nodes, want one", len(nodes))
	}
	if disk := nodes[0].Labels["kubernetes.azure.com/storageprofile"]; disk != "ephemeral" {
		t.Errorf("the node has a %s disk", disk)
	}
	return nodes[0]
}

func providerLaunchesTheCheapestNode(t *testing.T, s *stage) {
	labels := s.runTheExample(t).Labels
	size := labels[corev1.LabelInstanceTypeStable]
	spotPrice := vmsize.Prices{}.Of(size).Spot
	wantCheapestNode(t, size, labels[karpv1.CapacityTypeLabelKey], spotPrice)
	if refusals := s.azure.Stats().Refusals; len(refusals) > 0 {
		t.Errorf("Azure has refused requests: %v", refusals)
	}
	s.untilMetrics(
		`nodefit_launches_total\{outcome="accepted"\} [1-9]`,
		`nodefit_usable_offerings\{nodepool="app"\} [1-9]`,
	)
}

func wantCheapestNode(t *testing.T, size, capacityType string, costPerHour float64) {
	t.Helper()
	if size != exampleSize || capacityType != karpv1.CapacityTypeSpot {
		t.Errorf("the node is a %s, %s; want a %s on Spot", size, capacityType, exampleSize)
	}
	if math.Abs(costPerHour-exampleCostPerHour) > priceRounding {
		t.Errorf("it costs %.5f an hour, want %.5f", costPerHour, exampleCostPerHour)
	}
}

func tagsChangeInPlace(t *testing.T, s *stage) {
	claims := s.claimNames()
	launches := s.azure.Stats().Launches
	app := exampleFile(t, "invisible-policy", "app.yaml")
	s.apply(replaced(t, app, "osDiskSizeGB: 128", "osDiskSizeGB: 128\n  tags: {team: blue}"))
	s.until("the tag", func() string { return s.machines()[0].tags["team"] }, "blue")
	s.untilDriftIsJudged()
	s.wantClaims(claims)
	s.wantLaunches(launches)
}

const classWithUnknownDiskType = `
apiVersion: karpenter.azure.com/v1beta1
kind: AKSNodeClass
metadata:
  name: odd
  annotations: {nodefit.io/os-disk-type: Fast}
spec: {}
`

func unsupportedSettingIsReported(_ *testing.T, s *stage) {
	s.apply(fixture.Text("class.yaml", classWithUnknownDiskType))
	s.untilCondition("odd", "Supported=False the annotation nodefit.io/os-disk-type")
}
