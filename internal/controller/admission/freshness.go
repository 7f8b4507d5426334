package admission

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/nodefit/nodefit/internal/estate"
)

// How old a part may be. Both allow for several readings that fail.
const (
	settingsMaxAge = 30 * time.Minute
	listingMaxAge  = 24 * time.Hour
)

var (
	// basicParts are those that every error rests on.
	basicParts  = []string{estate.PartCluster, estate.PartSizes}
	policyParts = []string{estate.PartGroups, estate.PartAssignments, estate.PartExemptions, estate.PartDefinitions}
	// passingParts hold what nodes use up. One that was never read is reported as a gate without data.
	passingParts = []string{estate.PartUsage, estate.PartSubnets}
)

// freshness says which parts of Azure's data cannot be relied on.
type freshness struct {
	// stale holds, for each part that is old or missing, when it was read, in words.
	stale map[string]string
}

func freshnessOf(readAt map[string]time.Time, now time.Time) freshness {
	stale := map[string]string{}
	for _, part := range slices.Concat(basicParts, policyParts, passingParts) {
		at, wasRead := readAt[part]
		switch {
		case wasRead && now.Sub(at) > maxAgeOf(part):
			stale[part] = "read " + duration.HumanDuration(now.Sub(at)) + " ago"
		case !wasRead && !slices.Contains(passingParts, part):
			stale[part] = "never read"
		}
	}
	return freshness{stale: stale}
}

func maxAgeOf(part string) time.Duration {
	if part == estate.PartSizes {
		return listingMaxAge
	}
	return settingsMaxAge
}

func (f freshness) isStale(part string) bool { return f.stale[part] != "" }
func (f freshness) knowsBasics() bool        { return !slices.ContainsFunc(basicParts, f.isStale) }
func (f freshness) knowsPolicy() bool        { return !slices.ContainsFunc(policyParts, f.isStale) }

// caveats says what is stale, if anything is.
func (f freshness) caveats() []string {
	var parts []string
	for _, part := range slices.Concat(basicParts, policyParts, passingParts) {
		if f.isStale(part) {
			parts = append(parts, fmt.Sprintf("%s (%s)", part, f.stale[part]))
		}
	}
	if len(parts) == 0 {
		return nil
	}
	const format = "Azure's data is old or missing, so findings may be wrong or lacking, and nothing is refused for it: %s."
	return []string{fmt.Sprintf(format, strings.Join(parts, ", "))}
}
