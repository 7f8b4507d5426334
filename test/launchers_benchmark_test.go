package test

import (
	"fmt"
	"testing"

	"github.com/nodefit/nodefit/internal/fit"
)

// BenchmarkLaunchers deploys thirty services with each launcher. In the last set, half of them spread over zones.
func BenchmarkLaunchers(b *testing.B) {
	for seed := range 3 {
		set := drawnSet(seed, oneByOne)
		var machinesBill float64
		for _, gates := range fit.Launchers {
			b.Run(fmt.Sprint(gates.Launcher, "-", seed), func(b *testing.B) {
				d := deploy(b, gates, set)
				d.report(b)
				d.reportAzure(b)
				if !gates.UsesPools {
					machinesBill = d.bill()
				} else if machinesBill > 0 { // -bench may have left it out
					b.ReportMetric(d.bill()/machinesBill, "bill/machines")
				}
			})
		}
	}
}

func (d deployment) reportAzure(b *testing.B) {
	stats := d.azure.Stats()
	refusals := 0
	for code, count := range stats.Refusals {
		if code != "NotFound" { // that is the answer to a question, such as whether the pool nodefit exists
			refusals += count
		}
	}
	b.Log(stats)
	b.ReportMetric(float64(stats.MostPools-systemPools), "pools")
	b.ReportMetric(float64(refusals), "refused")
	b.ReportMetric(float64(stats.Throttled), "429s")
	b.ReportMetric(float64(stats.Writes), "writes")
}

// systemPools is how many pools the demo's cluster has of its own.
const systemPools = 1
