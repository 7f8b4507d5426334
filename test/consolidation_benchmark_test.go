package test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodefit/nodefit/internal/fit"
)

// BenchmarkConsolidation deploys three sets with the packer and with Karpenter's packing, each in a cluster of its own. Then
// it turns consolidation on, and watches them all for ten minutes.
func BenchmarkConsolidation(b *testing.B) {
	clusters := map[string]deployment{}
	for seed := range 3 {
		set := drawnSet(seed, oneByOne)
		clusters[fmt.Sprint("nodefit-", seed)] = deploy(b, fit.Nodefit, set)
		clusters[fmt.Sprint("Karpenter-", seed)] = deploy(b, fit.Nodefit, set.leftToKarpenter())
	}
	bought := map[string]sets.Set[string]{}
	billBefore := map[string]float64{}
	for name, d := range clusters {
		bought[name] = sets.New(d.claimNames()...)
		billBefore[name] = d.bill()
		d.apply(d.set.pool("disruption: {consolidateAfter: 0s}"))
	}
	time.Sleep(10 * time.Minute)
	for _, name := range slices.Sorted(maps.Keys(clusters)) {
		d := clusters[name]
		d.untilRunning(wavesPods)
		gone := bought[name].Difference(sets.New(d.claimNames()...)).Len()
		b.Logf("%s: %d of %d nodes are gone", name, gone, bought[name].Len())
		b.ReportMetric(float64(gone)/float64(bought[name].Len()), name+"-replaced")
		b.ReportMetric(d.bill()/billBefore[name], name+"-bill/before")
		b.ReportMetric(d.bill() / *d.planned.LowerBoundPerHour, name+"-bill/bound")
	}
}
