package survey

import (
	"strings"

	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/fit"
)

// LocationOf is the subscription and region on whose quota a site draws. It lacks what the inputs do not say.
func LocationOf(site *fit.Site, known *estate.Estate) estate.Location {
	at := estate.LocationOf(site.Cluster)
	if !site.RegionAssumed {
		at.Region = site.Region
	}
	if at.Subscription == "" {
		at.Subscription = subscriptionOf(known, at)
	}
	return at
}

// subscriptionOf is that of a region's usage, or else the one that the estate names.
func subscriptionOf(known *estate.Estate, at estate.Location) string {
	for _, location := range known.Quota.Locations() {
		if location.MayBe(at) && location.Subscription != "" {
			return location.Subscription
		}
	}
	return strings.ToLower(known.Subscription)
}
