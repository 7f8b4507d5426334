package plan

import (
	"context"
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/karpenter/pkg/utils/resources"

	"github.com/nodefit/nodefit/internal/buyer"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/packer"
	"github.com/nodefit/nodefit/internal/survey"
	"github.com/nodefit/nodefit/test/fixture"
)

// feed is a simulation that meets its pods in batches, and buys for each as the controller does.
type feed struct {
	*simulation
	tb      testing.TB
	waiting []*corev1.Pod
	// foresees is set where the pods of later batches exist already, as when kube-scheduler works through a burst.
	foresees bool
}

func newFeed(tb testing.TB, files ...input.File) *feed {
	u := unitOf(tb, files...)
	surveyed := fixture.Must(survey.New(u, fit.Options{Provider: fit.Nodefit, Region: "eastus"}))(tb)
	f := &feed{tb: tb}
	var err error
	f.simulation, f.waiting, err = startSimulation(
		f.context(),
		surveyed,
		fixture.Must(readInputs(u, byNodefit))(tb),
		noNode,
	)
	fixture.NoError(tb, err)
	f.waiting = f.admit(f.context(), f.waiting)
	return f
}

func (f *feed) context() context.Context { return karpenterContext(f.tb.Context(), false) }

func (f *feed) shapes() sets.Set[buyer.Shape] {
	shapes := sets.New[buyer.Shape]()
	for _, n := range f.nodes {
		shapes.Insert(buyer.ShapeOf(n.pool.NodePool.Name, n.Offering))
	}
	return shapes
}

func (f *feed) withShapes(most int) *feed {
	f.buyer.Shapes = func() buyer.ShapeBudget {
		return buyer.ShapeBudget{Existing: f.shapes(), New: most - f.shapes().Len()}
	}
	return f
}

func (f *feed) inBatches(batches int) *feed {
	pods := len(f.waiting)
	for batch := range slices.Chunk(f.waiting, (pods+batches-1)/batches) {
		f.waiting = f.waiting[len(batch):]
		f.buyFor(batch, packer.FirstWave)
		f.buyFor(f.stillWaiting(batch), packer.LastWave)
		for f.buyAsKarpenter(f.stillWaiting(batch)) {
			continue
		}
	}
	return f
}

func (f *feed) catchUp() {
	fixture.Must(f.refresh(f.context()))(f.tb)
	fixture.NoError(f.tb, f.sync(f.context()))
}

func (f *feed) buyFor(pods []*corev1.Pod, wave packer.Wave) {
	f.catchUp()
	request := buyer.Request{Nodes: f.cluster.DeepCopyNodes().Active(), Pods: pods, Wave: wave}
	if f.foresees {
		request.Coming = packer.AmountsOf(resources.RequestsForPods(f.waiting...))
	}
	f.carryOut(fixture.Must(f.buyer.Buy(f.context(), request))(f.tb).Results, indexPods(pods))
}

func (f *feed) buyAsKarpenter(pods []*corev1.Pod) (placedAny bool) {
	if len(pods) == 0 {
		return false
	}
	f.catchUp()
	results := fixture.Must(f.schedule(f.context(), pods))(f.tb)
	results.NewNodeClaims = fixture.Must(f.buyer.Payable(f.context(), results.NewNodeClaims))(f.tb)
	return f.carryOut(results, indexPods(pods))
}

func (f *feed) cost() float64 { return *f.side().CostPerHour }

func generalPool(spec string) input.File {
	return fixture.Pool("app", fixture.Require("sku-family", "In", "D", "E", "F")+onDemand+threeZones, spec, "")
}

// inSubnet gives a cluster whose nodes each take one address of a subnet. Azure keeps five.
func inSubnet(prefix int) []input.File {
	return []input.File{
		fixture.Text("cluster.json", overlayInside, subnetID),
		fixture.Text("subnet.json", emptySubnet, subnetID, prefix),
	}
}

// A node holds a large pod and a small one, so three nodes hold all. If the three small ones fill the first, it takes four.
// The fourth is a quarter of the bill where nothing runs, and half a percent of it beside 200 nodes.
func TestALastWaveIsPackedExactlyOnlyToSaveOnTheWholeBill(t *testing.T) {
	for running, want := range map[int]int{0: 3, 200: 4} {
		f := newFeed(t,
			fixture.Pool("app", fixture.Require("sku-name", "In", "Standard_D8s_v5")+onDemand, "", ""),
			fixture.Deployment("full", running, 7500, 512),
			fixture.Deployment("small", 3, 2500, 512),
			fixture.Deployment("large", 3, 5000, 512),
		)
		podsOf := func(app string) []*corev1.Pod {
			return slices.DeleteFunc(slices.Clone(f.waiting), func(pod *corev1.Pod) bool { return pod.Labels["app"] != app })
		}
		f.buyFor(podsOf("full"), packer.LastWave)
		f.buyFor(slices.Concat(podsOf("small"), podsOf("large")), packer.LastWave)
		if bought := len(f.nodes) - running; bought != want {
			t.Errorf("beside %d nodes it buys %d, want %d", running, bought, want)
		}
	}
}

// The pods ask for 1,000 CPUs: 11 nodes of the series' 96 vCPUs hold them, and 16 of 64 are needed at least.
func TestEarlyBatchesLeavePlacesForLaterOnes(t *testing.T) {
	pods := fixture.Deployment("web", 1000, 1000, 1024)
	for name, c := range map[string]struct {
		limits   string
		network  []input.File
		pods     input.File
		foresees bool
	}{
		"a limit of 15 nodes":          {limits: "limits: {nodes: 15}", pods: pods},
		"a limit of 12, pods in sight": {limits: "limits: {nodes: 12}", pods: pods, foresees: true},
		"a subnet for 27 nodes":        {network: inSubnet(27), pods: fixture.Deployment("web", 1900, 1000, 1024)},
	} {
		t.Run(name, func(t *testing.T) {
			pendingWith := func(pool input.File) int {
				f := newFeed(t, append(c.network, pool, c.pods)...)
				f.foresees = c.foresees
				return len(f.inBatches(6).unplaced)
			}
			pool := fixture.Pool("app", dsv5+onDemand, c.limits, "")
			ours := pendingWith(pool)
			theirs := pendingWith(fixture.LeftToKarpenter(pool))
			if ours > 0 || theirs > 0 {
				t.Errorf("%d pods stay Pending, and %d with Karpenter", ours, theirs)
			}
		})
	}
}

func TestPlentyOfPlacesCostsNothing(t *testing.T) {
	costWith := func(limits string) float64 {
		f := newFeed(t, append(fixture.Files(fixture.Services(0, 600)), generalPool(limits))...)
		f.foresees = true
		return f.inBatches(3).cost()
	}
	limited := costWith("limits: {nodes: 250}")
	free := costWith("")
	if limited != free {
		t.Errorf("the nodes cost %g with a limit, and %g without", limited, free)
	}
}

func TestThirtyServicesTakeFewShapes(t *testing.T) {
	services := fixture.Services(0, 1000)
	halfOverZones(t, services)
	files := append(fixture.Files(services), generalPool(""))
	free := newFeed(t, files...).inBatches(4)
	bound := newFeed(t, files...).withShapes(100).inBatches(4)
	if bound.shapes().Len() > 20 || bound.cost() > 1.05*free.cost() || len(bound.unplaced) > 0 {
		t.Errorf(
			"%d shapes cost %g, against %g, and leave %d pods",
			bound.shapes().Len(),
			bound.cost(),
			free.cost(),
			len(bound.unplaced),
		)
	}
}

func TestPodsThatNeedNoZoneTakeOneShapeOfASize(t *testing.T) {
	pool := fixture.Pool("app", fixture.Require("sku-name", "In", "Standard_D16s_v5")+onDemand+threeZones, "", "")
	for name, pool := range map[string]input.File{"packed": pool, "Karpenter's": fixture.LeftToKarpenter(pool)} {
		if f := newFeed(t, pool, manyPods).withShapes(100).inBatches(3); f.shapes().Len() != 1 || len(f.unplaced) > 0 {
			t.Errorf("%s: %d pods are left by %v", name, len(f.unplaced), f.shapes())
		}
	}
}

func TestWithoutNewShapesPodsGetOneThatExists(t *testing.T) {
	existing := sets.New(buyer.Shape{NodePool: "app", Size: "Standard_E8s_v5", Zone: "3"})
	f := newFeed(t, generalPool(""), manyPods)
	f.buyer.Shapes = func() buyer.ShapeBudget { return buyer.ShapeBudget{Existing: existing} }
	f.inBatches(1)
	if !f.shapes().Equal(existing) || len(f.unplaced) > 0 {
		t.Errorf("%d pods are left by %v", len(f.unplaced), f.shapes())
	}
}

// BenchmarkShapes buys for 1,000 pods with and without a budget of shapes that is never reached.
func BenchmarkShapes(b *testing.B) {
	azure := []input.File{fixture.EastUS(b, "eastus"), fixture.EastUSPrices(b), generalPool("")}
	for _, c := range conditions[:2] {
		for _, batches := range []int{1, 5, 20} {
			b.Run(fmt.Sprint(c.name, "-", batches), func(b *testing.B) {
				var bills, shapes, freeShapes []float64
				for seed := range uint64(5) {
					services := fixture.Services(seed, 1000)
					files := slices.Concat(c.apply(b, services), fixture.Files(services), azure)
					free := newFeed(b, files...).inBatches(batches)
					bound := newFeed(b, files...).withShapes(100).inBatches(batches)
					bills = append(bills, bound.cost()/free.cost())
					shapes = append(shapes, float64(bound.shapes().Len()))
					freeShapes = append(freeShapes, float64(free.shapes().Len()))
				}
				b.ReportMetric(slices.Max(shapes), "most-shapes")
				b.ReportMetric(slices.Max(freeShapes), "most-shapes-without")
				b.ReportMetric(geometricMean(bills), "mean-bill")
				b.ReportMetric(slices.Max(bills), "worst-bill")
			})
		}
	}
}
