package waves

import (
	"strings"
	"testing"
	"testing/synctest"

	"github.com/prometheus/client_golang/prometheus/testutil"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/clock"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/controllers/provisioning"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/buyer"
	"github.com/nodefit/nodefit/test/fixture"
)

// A node of this size has room for seven pods of one CPU.
var oneSize = fixture.Require("sku-name", "In", "Standard_D8s_v5") + onDemand

var onDemand = fixture.Require("karpenter.sh/capacity-type", "In", "on-demand")

func withHostPort(pod *corev1.Pod) {
	pod.Spec.Containers[0].Ports = []corev1.ContainerPort{{HostPort: 80, Protocol: corev1.ProtocolTCP}}
}

func withCPUs(count int64) func(*corev1.Pod) {
	return func(pod *corev1.Pod) { pod.Spec.Containers[0].Resources.Requests = cpus(count) }
}

func inPool(name string) func(*corev1.Pod) {
	return func(pod *corev1.Pod) { pod.Spec.NodeSelector = map[string]string{karpv1.NodePoolLabelKey: name} }
}

func apartFrom(app string) func(*corev1.Pod) {
	term := corev1.PodAffinityTerm{
		TopologyKey:   corev1.LabelHostname,
		LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}},
	}
	apart := &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{term}}
	return func(pod *corev1.Pod) { pod.Spec.Affinity = &corev1.Affinity{PodAntiAffinity: apart} }
}

func unseenByScheduler(pod *corev1.Pod) { pod.Status.Conditions = nil }

// The wave is taken to have bought too little, as a first wave does: one node for 21 pods.
func TestPodsOfAnOpenWaveAreNotBoughtForAgain(t *testing.T) {
	c := newCluster(t, fixture.Pool("app", oneSize, "", ""))
	c.addPods("first", 7)
	c.runRound()
	c.record.open(c.addPods("left-over", 14), nil, nil, c.clock.Now())
	c.runRound()
	c.wantClaims(1)

	c.addPods("new", 7)
	c.runRound()
	c.wantClaims(2)
}

// The pod with a host port takes one of the seven places on the wave's node.
func TestWhatKarpenterDisplacesFromAWaveIsBoughtForAtOnce(t *testing.T) {
	c := newCluster(t, fixture.Pool("app", oneSize, "", ""))
	c.addPods("web", 7)
	c.runRound()
	c.wantClaims(1)

	c.addPods("edge", 1, withHostPort)
	c.runRound()
	c.wantClaims(2)
}

// Karpenter's node has six places left, so the seventh pod needs another.
func TestThePackerFillsOnlyTheRoomThatKarpenterLeaves(t *testing.T) {
	for pods, claims := range map[int]int{6: 1, 7: 2} {
		c := newCluster(t, fixture.Pool("app", oneSize, "", ""))
		c.addPods("edge", 1, withHostPort)
		c.addPods("web", pods)
		c.runRound()
		c.wantClaims(claims)
	}
}

// Karpenter buys a node of 2 vCPUs for its pod. In later rounds it takes the first of all nodes by name, which are drawn.
func TestKarpentersPodKeepsTheNodeThatWasBoughtForIt(t *testing.T) {
	sizes := fixture.Require("sku-name", "In", "Standard_D2s_v5", "Standard_D8s_v5")
	for range 3 {
		c := newCluster(t, fixture.Pool("app", sizes+onDemand, "", ""))
		c.addPods("edge", 1, withHostPort)
		c.addPods("web", 20, withCPUs(7))
		c.runRound()
		c.runRound()
		c.wantClaims(1 + 20)
	}
}

// The wave's node is also Karpenter's, and the wave is taken to have left 14 pods.
func TestRoomThatWasPromisedBeforeDoesNotEndAWavesWait(t *testing.T) {
	c := newCluster(t, fixture.Pool("app", oneSize, "", ""))
	c.addPods("edge", 1, withHostPort)
	c.addPods("web", 6)
	c.runRound()
	c.record.open(c.addPods("left-over", 14), nil, nil, c.clock.Now())
	c.runRound()
	c.wantClaims(1)
}

// The first pod has had its waves. Karpenter's node for it has room for the second, which may not share it.
func TestThePackerKeepsItsPodsApartFromKarpenters(t *testing.T) {
	type changes []func(*corev1.Pod)
	for name, rules := range map[string]struct{ karpenters, packers changes }{
		"by the rule of its own": {packers: changes{apartFrom("web")}},
		"by the rule of theirs":  {karpenters: changes{apartFrom("web")}},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t, fixture.Pool("app", oneSize, "", ""))
			c.record.handOver(c.addPods("web", 1, rules.karpenters...))
			c.addPods("web", 1, rules.packers...)
			c.runRound()
			c.wantClaims(2)
		})
	}
}

// Karpenter's node has six places left. Only one of the pods is shunned there, so six others go there, and seven to a second.
func TestARuleOfKarpentersPodKeepsOnlyThePodsAwayThatItIsAbout(t *testing.T) {
	c := newCluster(t, fixture.Pool("app", oneSize, "", ""))
	c.record.handOver(c.addPods("edge", 1, apartFrom("web")))
	c.addPods("web", 1)
	c.addPods("api", 6+6)
	c.runRound()
	c.wantClaims(2)
}

// Four replicas may share a node, so the three new ones fit beside the one that is Karpenter's.
func TestASpreadOverNodesSharesOneWithKarpentersReplica(t *testing.T) {
	fourPerNode := func(pod *corev1.Pod) {
		pod.Spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{
			MaxSkew:           4,
			TopologyKey:       corev1.LabelHostname,
			WhenUnsatisfiable: corev1.DoNotSchedule,
			LabelSelector:     &metav1.LabelSelector{MatchLabels: pod.Labels},
		}}
	}
	c := newCluster(t, fixture.Pool("app", oneSize, "", ""))
	c.record.handOver(c.addPods("web", 1, fourPerNode))
	c.addPods("web", 3, fourPerNode)
	c.runRound()
	c.wantClaims(1)
}

func TestNodesThatAreOnTheirWayAreNotBoughtAgainAfterARestart(t *testing.T) {
	c := newCluster(t, fixture.Pool("app", oneSize, "", ""))
	c.addPods("web", 3*7)
	c.runRound()
	c.record = newRecord()
	c.runRound()
	c.wantClaims(3)
}

// Quota is for four nodes. Each pool's pods need two, and Karpenter's pod fills one.
func TestWhatThePackerDeclinesAtItsSecondLookGetsOnlyTheQuotaThatItsWaveLeaves(t *testing.T) {
	c := newCluster(
		t,
		fixture.Pool("a", oneSize, "", ""),
		fixture.Pool("b", oneSize, "", ""),
		fixture.Usage(map[string][2]int{"cores": {0, 4 * 8}}),
	)
	c.addPods("edge", 1, withHostPort, withCPUs(7))
	c.addPods("first", 14, inPool("a"))
	c.addPods("second", 14, inPool("b"))
	c.runRound()
	c.wantClaims(4)
}

// The limit is for three nodes, which would hold the packer's 21 pods. Once Karpenter has taken one place, they do not.
func TestPodsThatThePackerDeclinesAtItsSecondLookGoToKarpenterInTheSameRound(t *testing.T) {
	c := newCluster(t, fixture.Pool("app", oneSize, "limits: {cpu: 24}", ""))
	c.addPods("edge", 1, withHostPort)
	web := c.addPods("web", 21)
	c.runRound()
	c.wantClaims(3)
	if c.record.isHeld(web[0].UID) {
		t.Error("the pods are in a wave")
	}
}

func TestAfterAPanicInThePackerKarpenterBuys(t *testing.T) {
	c := newCluster(t, fixture.Pool("app", oneSize, "", ""))
	c.cloud.panics = 1
	failures := testutil.ToFloat64(packerFailures)
	web := c.addPods("web", 14)
	c.runRound()
	c.wantClaims(2)
	if !c.record.isKarpenters(web[0].UID) {
		t.Error("the packer would be asked about the same pods again")
	}
	if counted := testutil.ToFloat64(packerFailures) - failures; counted != 1 {
		t.Errorf("%g failures are counted", counted)
	}
}

func TestAPanicInKarpentersSchedulingEndsOnlyThatStep(t *testing.T) {
	c := newCluster(t, fixture.Pool("app", oneSize, "", ""))
	synctest.Test(t, func(t *testing.T) {
		c.batcher = provisioning.NewBatcher[types.UID](clock.RealClock{}) // only here does its timer run in fake time
		c.cloud.panics = 1
		c.addPods("edge", 1, withHostPort)
		c.roundIsDue = true
		if err := c.step(c.ctx); err == nil || !strings.Contains(err.Error(), "panic") {
			t.Errorf("the error is %v", err)
		}
		c.roundIsDue = true
		fixture.NoError(t, c.step(c.ctx))
	})
	c.wantClaims(1)
}

// Four pods cost least on a node of 4 vCPUs and one of 2, and fit on one of 8. A hundred of 50 CPUs need most places.
func TestPlacesAreKeptForPodsThatKubeSchedulerHasYetToSee(t *testing.T) {
	sizes := fixture.Require("sku-name", "In", "Standard_D2s_v5", "Standard_D4s_v5", "Standard_D8s_v5", "Standard_D64s_v5")
	for coming, claims := range map[int]int{0: 2, 100: 1} {
		c := newCluster(t, fixture.Pool("app", sizes+onDemand, "limits: {nodes: 100}", ""))
		c.addPods("web", 4)
		c.addPods("coming", coming, withCPUs(50), unseenByScheduler)
		c.runRound()
		c.wantClaims(claims)
	}
}

func TestNodeClaimsOfBothPathsNameTheShapeThatExists(t *testing.T) {
	c := newCluster(t, fixture.Pool("app", fixture.Require("sku-series", "In", "Ds_v5"), "", ""))
	c.Shapes = func() buyer.ShapeBudget {
		return buyer.ShapeBudget{Existing: sets.New(buyer.Shape{NodePool: "app", Size: "Standard_D8s_v5", Zone: "2"})}
	}
	c.addPods("edge", 1, withHostPort)
	c.addPods("web", 13)
	c.runRound()
	c.wantClaims(2)
	for _, claim := range c.claims() {
		if asked := claim.Annotations[v1beta1.OfferingAnnotation]; asked != "Standard_D8s_v5/on-demand/eastus-2" {
			t.Errorf("%s asks for %s", claim.Name, asked)
		}
	}
}
