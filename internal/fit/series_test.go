package fit_test

import (
	"testing"

	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/quota"
	"github.com/nodefit/nodefit/internal/vmsize"
)

func TestNearestSeriesListsStandInsTheMostAlikeFirst(t *testing.T) {
	given := scenario{sizes: []*vmsize.Size{
		d4s(),
		newSize("D8s_v5", 8, 32), // its own series
		newSize("D4s_v6", 4, 16), // 0.5 for a version
		newSize("D8s_v6", 8, 32),
		newSize("D4as_v5", 4, 16), // 1 for a letter
		newSize("D4s_v4", 4, 16),  // 1.5 for an older version
		newSize("E4s_v5", 4, 32),  // 4 for a family and twice the memory
		newSize("D4ps_v5", 4, 16, onArm),
		newSize("B4s_v2", 4, 16),
		newSize("NC4as_T4_v3", 4, 16, withGPU),
		newSize("D4_v5", 4, 16, func(s *vmsize.Size) { s.PremiumIO = false }),
	}}
	nearest := func() [][]string {
		v := given.judge(t)
		var names [][]string
		for _, series := range v.NearestSeries([]*fit.Size{v.Site.Size("D4s_v5")}, v.Usable) {
			names = append(names, fit.Names(series))
		}
		return names
	}
	equal(t, "without quota", nearest(), [][]string{
		{"Standard_D4s_v6", "Standard_D8s_v6"},
		{"Standard_D4as_v5"},
		{"Standard_D4s_v4"},
		{"Standard_E4s_v5"},
	})

	given.quota = quota.Ledger{familyE: {Limit: 100}}
	equal(t, "with quota for one family", nearest(), [][]string{{"Standard_E4s_v5"}})
}

func TestASeriesInFewRegionsComesLastUnlessTheOriginalIsOneToo(t *testing.T) {
	inFewRegions := func(s *vmsize.Size) { s.FewRegions = true }
	nearestTo := func(original *vmsize.Size) string {
		v := scenario{sizes: []*vmsize.Size{
			original,
			newSize("D4s_v6", 4, 16, inFewRegions), // 0.5 for a version
			newSize("E4s_v5", 4, 32),               // 4 for a family and twice the memory
		}}.judge(t)
		return v.NearestSeries([]*fit.Size{v.Site.Size("D4s_v5")}, v.Usable)[0][0].Name
	}
	equal(t, "to a common size", nearestTo(newSize("D4s_v5", 4, 16)), "Standard_E4s_v5")
	equal(t, "to a rare one", nearestTo(newSize("D4s_v5", 4, 16, inFewRegions)), "Standard_D4s_v6")
}
