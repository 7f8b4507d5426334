package plan

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/test/fixture"
)

// batchSizes has the pods of each seeded set of services.
var batchSizes = []int{200, 300, 400, 600, 800, 1000, 1500, 2000, 3000, 5000}

var (
	threeZones = fixture.Require("topology.kubernetes.io/zone", "In", "eastus-1", "eastus-2", "eastus-3")
	byNodefit  = Options{Options: fit.Options{Provider: fit.Nodefit}}
)

// condition changes some services, and gives any further inputs.
type condition func(tb testing.TB, services []fixture.Service) []input.File

func asTheyAre(testing.TB, []fixture.Service) []input.File { return nil }

func halfOverZones(_ testing.TB, services []fixture.Service) []input.File {
	for i := range services {
		services[i].OverZones = i%2 == 0
	}
	return nil
}

func fifthOnePerNode(_ testing.TB, services []fixture.Service) []input.File {
	for i := range services {
		services[i].OnePerNode = i%5 == 0 && services[i].Replicas <= 100
	}
	return nil
}

// fifthInAFamily gives each family quota for a fifth of the CPUs that the services request.
func fifthInAFamily(tb testing.TB, services []fixture.Service) []input.File {
	milliCPU := 0
	for _, s := range services {
		milliCPU += s.Replicas * s.MilliCPU
	}
	quotas := map[string][2]int{"cores": {0, milliCPU}}
	for _, size := range fixture.Site(tb, fit.Options{}, fixture.EastUS(tb, "eastus")).Sizes {
		quotas[string(size.Family)] = [2]int{0, milliCPU / 1000 / 5}
	}
	return []input.File{fixture.Usage(quotas)}
}

var conditions = []struct {
	name  string
	apply condition
}{{"plain", asTheyAre}, {"zones", halfOverZones}, {"quota", fifthInAFamily}, {"apart", fifthOnePerNode}}

// BenchmarkPacking gives the cost of the packer's nodes and of Karpenter's, each over the lower bound.
func BenchmarkPacking(b *testing.B) {
	for _, c := range conditions {
		for _, families := range []string{"D", "DEF"} {
			b.Run(c.name+"-"+families, func(b *testing.B) {
				requirements := fixture.Require("sku-family", "In", strings.Split(families, "")...) + onDemand + threeZones
				comparePacking(b, fixture.Pool("app", requirements, "", ""), c.apply)
			})
		}
	}
}

func comparePacking(b *testing.B, pool input.File, apply condition) {
	azure := []input.File{fixture.EastUS(b, "eastus"), fixture.EastUSPrices(b)}
	var packed, karpenters []float64
	for seed, pods := range batchSizes {
		services := fixture.Services(uint64(seed), pods)
		files := slices.Concat(apply(b, services), fixture.Files(services), azure)
		ours := planOf(b, byNodefit, append(files, pool)...)
		theirs := planOf(b, byNodefit, append(files, fixture.LeftToKarpenter(pool))...)
		if ours.PendingPods() > theirs.PendingPods() {
			b.Errorf("%d of %d pods stay Pending, and %d with Karpenter", ours.PendingPods(), pods, theirs.PendingPods())
		}
		packed = append(packed, *ours.CostPerHour / *ours.LowerBoundPerHour)
		karpenters = append(karpenters, *theirs.CostPerHour / *theirs.LowerBoundPerHour)
	}
	b.ReportMetric(geometricMean(packed), "mean")
	b.ReportMetric(slices.Max(packed), "worst")
	b.ReportMetric(geometricMean(karpenters), "Karpenter-mean")
	b.ReportMetric(slices.Max(karpenters), "Karpenter-worst")
}

func geometricMean(values []float64) float64 {
	sum := 0.0
	for _, value := range values {
		sum += math.Log(value)
	}
	return math.Exp(sum / float64(len(values)))
}

// BenchmarkUnlikePods plans pods of which no two ask for the same, and gives the time against that with Karpenter's packing.
func BenchmarkUnlikePods(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 0))
	files := []input.File{fixture.EastUS(b, "eastus"), fixture.EastUSPrices(b)}
	for i := range 1000 {
		files = append(files, fixture.Deployment(fmt.Sprint("d", i), 1, 100+random.IntN(2000), 128+random.IntN(8000)))
	}
	pool := fixture.Pool("app", onDemand, "", "")
	var ours, theirs *Result
	ourTime := fixture.Fastest(1, func() { ours = planOf(b, byNodefit, append(files, pool)...) })
	theirTime := fixture.Fastest(
		1,
		func() { theirs = planOf(b, byNodefit, append(files, fixture.LeftToKarpenter(pool))...) },
	)
	b.ReportMetric(float64(ourTime)/float64(theirTime), "time/Karpenter's")
	b.ReportMetric(*ours.CostPerHour / *ours.LowerBoundPerHour, "cost/bound")
	b.ReportMetric(*theirs.CostPerHour / *theirs.LowerBoundPerHour, "Karpenter-cost/bound")
}
