package fix

import (
	"slices"
	"testing"

	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/repository"
	"github.com/nodefit/nodefit/internal/survey"
	"github.com/nodefit/nodefit/test/fixture"
)

// The catalogue has every series of version 7 in few regions.
func TestCheaperLeavesOutASeriesThatTheRegionMayLack(t *testing.T) {
	u := fixture.Must(repository.UnitOf(fixture.Pool("a", ofSeries("Das_v5", "Das_v7")+onDemand, "", "")))(t)
	verdict := fixture.Must(survey.New(u, inEastUS))(t).Pools[0].Verdict
	isPricedV7 := func(o *fit.Offering) bool {
		_, priced := o.Price()
		return priced && o.Size.Parts.Version == 7
	}
	if !slices.ContainsFunc(verdict.Offerings(verdict.Usable), isPricedV7) {
		t.Fatal("the pool has no size of version 7 to leave out")
	}
	ranked := rankSeries(verdict, poolLoad{vCPUs: 8, memoryGiB: 32})
	if len(ranked) != 1 || ranked[0].name != "Das_v5" {
		t.Errorf("got %+v, want only Das_v5", ranked)
	}
}
