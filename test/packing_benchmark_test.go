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

// BenchmarkWaves deploys thirty services on a real control plane, with the packer and with Karpenter's packing.
func BenchmarkWaves(b *testing.B) {
	for seed, pace := range []pace{oneByOne, oneByOne, oneByOne, atOnce, atOnce, atOnce} {
		services := fixture.Services(uint64(seed), wavesPods)
		for i := range services {
			services[i].OverZones = seed%3 == 2 && i%2 == 0
		}
		var karpenters time.Duration
		b.Run(fmt.Sprint("Karpenter-", seed), func(b *testing.B) {
			karpenters = deploy(b, fit.Nodefit, fixture.LeftToKarpenter(generalPool(neverConsolidate)), services, pace).took
		})
		b.Run(fmt.Sprint("nodefit-", seed), func(b *testing.B) {
			d := deploy(b, fit.Nodefit, generalPool(neverConsolidate), services, pace)
			b.ReportMetric(float64(d.podsOfFirstWaves())/wavesPods, "first-wave")
			if karpenters > 0 { // -bench may have left it out
				b.ReportMetric(float64(d.took)/float64(karpenters), "time/Karpenter's")
			}
		})
	}
}

// pace is how the controller meets the pods.
type pace int

const (
	// oneByOne applies the services while it runs, so that it gets several batches.
	oneByOne pace = iota
	// atOnce starts it when all pods are Pending.
	atOnce
)

// BenchmarkConsolidation turns consolidation on once the packer's pods run, and watches for ten minutes.
func BenchmarkConsolidation(b *testing.B) {
	d := deploy(b, fit.Nodefit, generalPool(neverConsolidate), fixture.Services(0, wavesPods), oneByOne)
	bought := sets.New(d.claimNames()...)
	before := d.bill()
	d.apply(generalPool("disruption: {consolidateAfter: 0s}"))
	time.Sleep(10 * time.Minute)
	d.untilRunning(wavesPods)
	b.ReportMetric(float64(bought.Difference(sets.New(d.claimNames()...)).Len())/float64(bought.Len()), "replaced")
	b.ReportMetric(d.bill()/before, "bill/before")
}

func generalPool(disruption string) input.File {
	families := fixture.Require("sku-family", "In", "D", "E", "F")
	return fixture.Pool("general", families+threeZones+onDemand, disruption, "")
}

// deployment is a stage on which all pods of some services run.
type deployment struct {
	*stage
	site *fit.Site
	took time.Duration
}

// deploy reports the bill against the plan's and the lower bound.
func deploy(b *testing.B, gates *fit.Provider, pool input.File, services []fixture.Service, pace pace) deployment {
	azure := []input.File{demoCluster(b), fixture.EastUS(b, "eastus"), fixture.EastUSPrices(b)}
	azure = append(azure, ampleQuota(b, azure))
	workloads := fixture.Files(services)
	u := fixture.Must(repository.UnitOf(slices.Concat(azure, workloads, []input.File{pool})...))(b)
	planned := fixture.Must(plan.Run(b.Context(), u, plan.Options{Options: fit.Options{Provider: gates}}))(b)

	s := launcherStage(b, gates, sandbox.Options{Time: wavesSpeed, LaunchSpread: 30 * time.Second}, azure...)
	s.start()
	s.apply(pool)
	s.untilCondition("general", "ClusterReady=True")
	if pace == atOnce {
		s.stop()
		s.apply(workloads...)
		s.untilCount("pods", func() int { return len(s.podNames()) }, planned.Pods)
		s.start()
	}
	began := time.Now()
	s.apply(workloads...)
	s.untilRunning(planned.Pods)
	d := deployment{stage: s, site: planned.Survey.Site, took: time.Since(began)}
	s.untilSettled()

	b.ReportMetric(d.bill() / *planned.LowerBoundPerHour, "bill/bound")
	b.ReportMetric(d.bill() / *planned.CostPerHour, "bill/plan")
	b.ReportMetric(d.took.Seconds(), "s")
	b.Log(d.sizes())
	return d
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
		total += float64(nodes) * d.site.Size(size).Price.OnDemand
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
