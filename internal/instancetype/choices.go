package instancetype

import (
	"cmp"
	"slices"

	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"
	"sigs.k8s.io/karpenter/pkg/scheduling"

	"github.com/nodefit/nodefit/internal/fit"
)

// Choice is an offering that could serve a NodeClaim, at the price that Karpenter sees.
type Choice struct {
	*fit.Offering
	Type  *cloudprovider.InstanceType
	Price float64
}

// Choices lists the available offerings that meet a NodeClaim's requirements, the provider's favourite first.
// Among equals the zone with the fewest nodes comes first.
func Choices(
	market *fit.Market,
	types []*cloudprovider.InstanceType,
	requirements scheduling.Requirements,
	nodesInZone map[string]int,
) []Choice {
	var choices []Choice
	for _, instanceType := range types {
		// An instance type lists its offerings in the order of its size's.
		for i, o := range market.Size(instanceType.Name).Offerings {
			if shown := instanceType.Offerings[i]; canServe(shown, requirements) {
				choices = append(choices, Choice{Offering: o, Type: instanceType, Price: shown.Price})
			}
		}
	}
	slices.SortFunc(choices, func(a, b Choice) int {
		if a.Price != b.Price { // a NodeOverlay may have changed it from the list price
			return cmp.Compare(a.Price, b.Price)
		}
		return cmp.Or(
			fit.Preference(a.Offering, b.Offering),
			cmp.Compare(nodesInZone[a.Zone], nodesInZone[b.Zone]),
			cmp.Compare(a.Zone, b.Zone),
		)
	})
	return choices
}

func canServe(offering *cloudprovider.Offering, requirements scheduling.Requirements) bool {
	if !offering.Available {
		return false
	}
	return requirements.IsCompatible(offering.Requirements, scheduling.AllowUndefinedWellKnownLabels)
}

// Name is how a NodeClaim's annotation names an offering, in whichever zone.
func Name(size string, spot bool) string {
	if spot {
		return size + "/" + karpv1.CapacityTypeSpot
	}
	return size + "/" + karpv1.CapacityTypeOnDemand
}

// IsKnownPrice tells a price from the stand-in for an unknown one, even after a NodeOverlay has adjusted that.
func IsKnownPrice(price float64) bool { return price < Unpriced/2 }
