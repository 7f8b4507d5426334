package fit

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/agnivade/levenshtein"
)

// candidateSeries is a series that could stand in for some sizes, and the least distance between it and them.
type candidateSeries struct {
	name     string
	sizes    []*Size
	distance float64
}

// NearestSeries lists other series that could stand in for some sizes, the most alike first. Each holds its sizes with
// an on-demand offering that passes a test. Where quota is known at all, a series must be known to have some.
func (v *Verdict) NearestSeries(originals []*Size, test func(*Offering) bool) [][]*Size {
	candidates := map[string]*candidateSeries{}
	for _, s := range v.Sizes(func(o *Offering) bool { return !o.Spot && test(o) }) {
		name := s.Parts.Series
		if v.Site.omitsQuotaOf(s) || includesSeries(originals, name) {
			continue
		}
		distance, standsIn := leastDistance(originals, s)
		if standsIn && candidates[name] == nil {
			candidates[name] = &candidateSeries{name: name, distance: distance}
		}
		if series := candidates[name]; series != nil {
			series.sizes = append(series.sizes, s)
			series.distance = min(series.distance, distance)
		}
	}

	var nearest [][]*Size
	for _, series := range slices.SortedFunc(maps.Values(candidates), nearestFirst) {
		nearest = append(nearest, series.sizes)
	}
	return nearest
}

func nearestFirst(a, b *candidateSeries) int {
	return cmp.Or(cmp.Compare(a.distance, b.distance), cmp.Compare(a.name, b.name))
}

// omitsQuotaOf reports whether quota was given, and has nothing on a size's family.
func (site *Site) omitsQuotaOf(s *Size) bool {
	_, known := site.Quota[s.Family]
	return !known && len(site.Quota) > 0
}

func includesSeries(sizes []*Size, series string) bool {
	return slices.ContainsFunc(sizes, func(s *Size) bool { return s.Parts.Series == series })
}

// leastDistance is the distance to the nearest of the originals that a size can stand in for, or infinite.
func leastDistance(originals []*Size, s *Size) (least float64, standsIn bool) {
	least = math.Inf(1)
	for _, original := range originals {
		if canStandIn(original, s) {
			least = min(least, distanceBetween(original, s))
			standsIn = true
		}
	}
	return least, standsIn
}

// canStandIn reports whether a size runs the images that the original does, and keeps what workloads rely on.
func canStandIn(original, s *Size) bool {
	sameGPU := (s.GPUs > 0) == (original.GPUs > 0) && s.Parts.Accelerator == original.Parts.Accelerator
	losesSteadyCPU := s.Burstable() && !original.Burstable()
	losesPremiumDisks := original.PremiumIO && !s.PremiumIO
	return s.Arm == original.Arm && sameGPU && !losesSteadyCPU && !losesPremiumDisks
}

// What each difference between two sizes adds to their distance. A feature letter that differs adds 1.
const (
	distancePerMemoryDoubling = 2
	distancePerVersion        = 0.5
	distanceOfOlderVersion    = 1
	distanceOfOtherFamily     = 2
	// distanceOfFewRegions puts a series that the region may lack after all the others.
	distanceOfFewRegions = 100
)

// distanceBetween says how unlike the original a size is.
func distanceBetween(original, s *Size) float64 {
	memoryDoublings := math.Abs(math.Log2(memoryPerVCPU(s) / memoryPerVCPU(original)))
	featureLetters := float64(levenshtein.ComputeDistance(original.Parts.Features, s.Parts.Features))
	versions := math.Abs(float64(s.Parts.Version - original.Parts.Version))

	distance := distancePerMemoryDoubling*memoryDoublings + featureLetters + distancePerVersion*versions
	if s.Parts.Version < original.Parts.Version {
		distance += distanceOfOlderVersion
	}
	if s.Parts.Family != original.Parts.Family {
		distance += distanceOfOtherFamily
	}
	if s.FewRegions && !original.FewRegions {
		distance += distanceOfFewRegions
	}
	return distance
}

func memoryPerVCPU(s *Size) float64 { return s.MemoryGiB / float64(s.VCPUs) }
