package test

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/sandbox"
	"github.com/nodefit/nodefit/test/fixture"
)

// hostPortPods are of a kind that the packer does not model.
const hostPortPods = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: edge}
spec:
  replicas: 2
  selector: {matchLabels: {app: edge}}
  template:
    metadata: {labels: {app: edge}}
    spec:
      containers: [{name: c, image: i, ports: [{containerPort: 80, hostPort: 80}], resources: {requests: {cpu: 100m}}}]
`

// The pods ask for 150 CPUs, and each of three families has quota for 64. A fourth is dearer, and could pay for a second
// purchase. The controller is killed while the nodes come.
func TestABatchIsBoughtOnceAcrossFamilies(t *testing.T) { withEachLauncher(t, batchAcrossFamilies) }

func batchAcrossFamilies(t *testing.T, gates *fit.Provider) {
	usage := fixture.Usage(map[string][2]int{
		"cores":               {0, 1000},
		"standardDSv5Family":  {0, 64},
		"standardDASv5Family": {0, 64},
		"standardESv5Family":  {0, 64},
		"standardEDSv5Family": {0, 400},
	})
	s := launcherStage(t, gates, sandbox.Options{Time: 5, LaunchSpread: 30 * time.Second}, demoCluster(t), usage)
	series := fixture.Require("sku-series", "In", "Ds_v5", "Das_v5", "Es_v5", "Eds_v5")
	spread := fixture.Service{Name: "spread", Replicas: 30, MilliCPU: 1000, MemoryMiB: 2048, OverZones: true}
	s.apply(
		fixture.Pool("app", series+onDemand+threeZones, neverConsolidate, ""),
		fixture.Deployment("web", 120, 1000, 2048),
		spread.File(),
		fixture.Text("edge.yaml", hostPortPods),
	)
	s.untilCount("pods", func() int { return len(s.podNames()) }, 152)
	s.start()
	s.untilMetrics(
		`nodefit_nodeclaims_total\{chosen_by="first-wave"\}`,
		`nodefit_nodeclaims_total\{chosen_by="karpenter"\} 2\n`,
	)
	s.untilCount("launches", func() int { return s.azure.Stats().Launches }, len(s.claims()))
	s.start()
	s.untilRunning(152)
	s.untilSettled()

	// What is bought later depends on where the pods land: those that spread may find a zone full.
	firstJoined := s.firstJoined()
	vCPUs := int64(0)
	for _, claim := range s.claims() {
		if claim.CreationTimestamp.Time.Before(firstJoined) {
			vCPUs += claim.Status.Capacity.Cpu().Value()
		}
		size := claim.Labels[corev1.LabelInstanceTypeStable]
		if asked := claim.Annotations[v1beta1.OfferingAnnotation]; !strings.HasPrefix(asked, size+"/on-demand") {
			t.Errorf("%s asks for %s, and is a %s", claim.Name, asked, size)
		}
	}
	// A node gives a CPU or less to AKS and to rounding, so a fifth more than is asked for is ample.
	if vCPUs == 0 || vCPUs > 180 {
		t.Errorf("%d vCPUs are bought before a node has joined", vCPUs)
	}
	s.wantLaunches(len(s.claims()))
}

// firstJoined is when the first Node of any NodeClaim was made.
func (s *stage) firstJoined() time.Time {
	first := time.Now()
	for _, node := range list(s, &corev1.NodeList{}, client.HasLabels{karpv1.NodePoolLabelKey}).Items {
		if node.CreationTimestamp.Time.Before(first) {
			first = node.CreationTimestamp.Time
		}
	}
	return first
}

const reservedOverlay = `
apiVersion: karpenter.sh/v1alpha1
kind: NodeOverlay
metadata: {name: reserved}
spec:
  requirements: [{key: karpenter.azure.com/sku-series, operator: In, values: [Es_v3]}]
  priceAdjustment: "-60%%"
  capacity: {example.com/fuse: 2}
`

// A static pool's NodeClaim names no offering, so only Create can see that the overlay makes the dearer size cheaper.
func TestOverlaidPricesCountInEveryLaunch(t *testing.T) { withEachLauncher(t, overlaidPrices) }

func overlaidPrices(t *testing.T, gates *fit.Provider) {
	s := launcherStage(t, gates, sandbox.Options{Time: 30}, demoCluster(t))
	s.env = []string{"FEATURE_GATES=NodeOverlay=true,StaticCapacity=true"}
	sizes := fixture.Require("sku-name", "In", "Standard_D2s_v3", "Standard_E2s_v3") + onDemand
	s.apply(
		fixture.Text("overlay.yaml", reservedOverlay),
		fixture.Pool("packed", sizes, "", ""),
		fixture.Pool("static", sizes, "replicas: 0", ""),
	)
	s.start()
	s.apply(onePodANode(2))
	s.untilRunning(2)
	s.apply(fixture.Pool("static", sizes, "replicas: 1", ""))
	s.untilCount("nodes", func() int { return len(s.nodes()) }, 3)
	for _, node := range s.nodes() {
		if size := node.Labels[corev1.LabelInstanceTypeStable]; !strings.HasPrefix(size, "Standard_E") {
			t.Errorf("%s is a %s", node.Name, size)
		}
	}
	// Without it in the status, Karpenter would buy again for a pod that asks for it.
	for _, claim := range s.claims() {
		if added := claim.Status.Allocatable["example.com/fuse"]; added.Value() != 2 {
			t.Errorf("%s has %s of the overlay's resource", claim.Name, &added)
		}
	}
}
