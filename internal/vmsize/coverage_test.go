package vmsize_test

import (
	"testing"

	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/test/fixture"
)

// Run with -v, this test prints each share.
func TestCatalogueHasMostOfWhatNAPLaunchesInEastUS(t *testing.T) {
	const leastPercent = 90
	launched := launchedInEastUS(t)
	for _, family := range []string{"D", "E", "F", "N"} {
		isCurrent := func(s *fit.Size) bool { return s.Parts.Family == family && s.Parts.Version >= 3 }
		known, all := countInCatalogue(launched, isCurrent)
		t.Logf("family %s from v3: %d of %d", family, known, all)
		if known*100 <= all*leastPercent {
			t.Errorf("family %s: the catalogue has only %d of %d sizes", family, known, all)
		}
	}
	known, all := countInCatalogue(launched, func(*fit.Size) bool { return true })
	t.Logf("every family and version: %d of %d", known, all)
}

// launchedInEastUS lists the recorded sizes that NAP launches with some node class.
func launchedInEastUS(t *testing.T) []*fit.Size {
	site := fixture.Site(t, fit.Options{Provider: fit.NAP}, fixture.EastUS(t, "eastus"))
	verdict := fit.Judge(site, &karpv1.NodePool{}, &v1beta1.AKSNodeClass{})
	neverLaunched := verdict.ConstraintsOf(fit.GateAKS)
	return verdict.Sizes(func(o *fit.Offering) bool { return verdict.Refusals(o)&neverLaunched == 0 })
}

func countInCatalogue(sizes []*fit.Size, counts func(*fit.Size) bool) (known, all int) {
	catalogue := catalogueByName()
	for _, size := range sizes {
		if !counts(size) {
			continue
		}
		all++
		if catalogue[size.Name] != nil {
			known++
		}
	}
	return known, all
}
