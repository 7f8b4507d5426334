package test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/plan"
	"github.com/nodefit/nodefit/internal/repository"
	"github.com/nodefit/nodefit/internal/sandbox"
	"github.com/nodefit/nodefit/test/fixture"
)

const (
	// wavesSpeed makes a VM take 12 to 18 seconds, which is still long beside Karpenter's and kube-scheduler's timers.
	wavesSpeed = 5
	wavesPods  = 1000
)

// wavesSet is one set of services, and how it is deployed.
type wavesSet struct {
	services []fixture.Service
	families []string
	pace     pace
	// byKarpenter turns the packer off.
	byKarpenter bool
}

// pace is how the controller meets the pods.
type pace int

const (
	// oneByOne applies the services while it runs.
	oneByOne pace = iota
	// atOnce starts it when all pods exist.
	atOnce
)

// drawnSet keeps every other set to family D. In every third, half the services spread over zones.
func drawnSet(seed int, p pace) wavesSet {
	set := wavesSet{services: fixture.Services(uint64(seed), wavesPods), families: []string{"D", "E", "F"}, pace: p}
	if seed%2 == 1 {
		set.families = []string{"D"}
	}
	for i := range set.services {
		set.services[i].OverZones = seed%3 == 2 && i%2 == 0
	}
	return set
}

func (s wavesSet) pool(disruption string) input.File {
	pool := fixture.Pool("general", fixture.Require("sku-family", "In", s.families...)+threeZones+onDemand, disruption, "")
	if s.byKarpenter {
		return fixture.LeftToKarpenter(pool)
	}
	return pool
}

func (s wavesSet) leftToKarpenter() wavesSet {
	s.byKarpenter = true
	return s
}

// BenchmarkWaves deploys ten sets of services on a real control plane, with the packer and with Karpenter's packing.
func BenchmarkWaves(b *testing.B) {
	for seed, pace := range slices.Concat(slices.Repeat([]pace{oneByOne}, 6), slices.Repeat([]pace{atOnce}, 4)) {
		set := drawnSet(seed, pace)
		var karpenters time.Duration
		b.Run(fmt.Sprint("Karpenter-", seed), func(b *testing.B) {
			d := deploy(b, fit.Nodefit, set.leftToKarpenter())
			d.report(b)
			karpenters = d.took
		})
		b.Run(fmt.Sprint("nodefit-", seed), func(b *testing.B) {
			d := deploy(b, fit.Nodefit, set)
			d.report(b)
			b.ReportMetric(float64(d.podsOfFirstWaves())/wavesPods, "first-wave")
			if karpenters > 0 { // -bench may have left it out
				b.ReportMetric(float64(d.took)/float64(karpenters), "time/Karpenter's")
			}
		})
	}
}

// deployment is a stage on which all pods of some services run.
type deployment struct {
	*stage
	set     wavesSet
	planned *plan.Result
	took    time.Duration
}

// deploy leaves consolidation off.
func deploy(b *testing.B, gates *fit.Provider, set wavesSet) deployment {
	pool := set.pool(neverConsolidate)
	azure := []input.File{demoCluster(b), fixture.EastUS(b, "eastus"), fixture.EastUSPrices(b)}
	azure = append(azure, ampleQuota(b, azure))
	workloads := fixture.Files(set.services)
	u := fixture.Must(repository.UnitOf(slices.Concat(azure, workloads, []input.File{pool})...))(b)
	planned := fixture.Must(plan.Run(b.Context(), u, plan.Options{Options: fit.Options{Provider: gates}}))(b)

	s := launcherStage(b, gates, sandbox.Options{Time: wavesSpeed, LaunchSpread: 30 * time.Second}, azure...)
	s.start()
	s.apply(pool)
	s.untilCondition("general", "ClusterReady=True")
	if set.pace == atOnce {
		s.stop()
		s.apply(workloads...)
		s.untilCount("pods", func() int { return len(s.podNames()) }, planned.Pods)
		s.start()
	}
	began := time.Now()
	s.apply(workloads...)
	s.untilRunning(planned.Pods)
	d := deployment{stage: s, set: set, planned: planned, took: time.Since(began)}
	s.untilSettled()
	return d
}

// report gives the bill against the plan's and the lower bound.
func (d deployment) report(b *testing.B) {
	b.ReportMetric(d.bill() / *d.planned.LowerBoundPerHour, "bill/bound")
	b.ReportMetric(d.bill() / *d.planned.CostPerHour, "bill/plan")
	b.ReportMetric(d.took.Seconds(), "s")
	b.Log(d.sizes())
}

func ampleQuota(tb testing.TB, azure []input.File) input.File {
	const ample = 100_000
	quotas := map[string][2]int{"cores": {0, ample}}
	for _, size := range fixture.Site(tb, fit.Options{}, azure...).Sizes {
		quotas[string(size.Family)] = [2]int{0, ample}
	}
	return fixture.Usage(quotas)
}

func (d deployment) sizes() map[string]int {
	counts := map[string]int{}
	for _, claim := range d.claims() {
		counts[claim.Labels[corev1.LabelInstanceTypeStable]]++
	}
	return counts
}

func (d deployment) bill() float64 {
	total := 0.0
	for size, nodes := range d.sizes() {
		total += float64(nodes) * d.planned.Survey.Site.Size(size).Price.OnDemand
	}
	return total
}

// podsOfFirstWaves counts those on the nodes that first waves have bought, which are the oldest.
func (d deployment) podsOfFirstWaves() int {
	claims := d.claims()
	slices.SortFunc(
		claims,
		func(a, b karpv1.NodeClaim) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) },
	)
	first := sets.New[string]()
	for _, claim := range claims[:d.metric(`nodefit_nodeclaims_total\{chosen_by="first-wave"`)] {
		first.Insert(claim.Status.NodeName)
	}
	pods := 0
	for _, pod := range list(d.stage, &corev1.PodList{}).Items {
		if first.Has(pod.Spec.NodeName) {
			pods++
		}
	}
	return pods
}
