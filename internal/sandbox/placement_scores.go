package sandbox

import (
	"cmp"
	"slices"

	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/vmsize"
)

// The limits of one request, from Microsoft's page on the Spot Placement Score. It gives no wording for the refusal.
const (
	mostScoredRegions = 8
	mostScoredSizes   = 5
)

// scorePlacements answers as SpotPlacementScores_Post of 2025-06-05 does: with the request, and a score for each size
// in each region, or in each zone.
func (s *Server) scorePlacements(r request) *reply {
	if refusal := s.checkHasCompute(r, "locations/placementScores"); refusal != nil {
		return refusal
	}
	locations := r.body.Get("desiredLocations").Strs()
	if len(locations) == 0 {
		locations = []string{r.PathValue("region")}
	}
	sizes := r.body.Get("desiredSizes").Elements()
	if len(locations) > mostScoredRegions {
		return badRequest("BadRequest", "desiredLocations can hold at most %d regions.", mostScoredRegions)
	}
	if len(sizes) == 0 || len(sizes) > mostScoredSizes {
		return badRequest("BadRequest", "desiredSizes must hold from 1 to %d sizes.", mostScoredSizes)
	}
	scores := doc.List()
	for _, location := range locations {
		for _, size := range sizes {
			scores.Items = append(scores.Items, s.scoresOf(size.Get("sku").Str(), s.region(location), r.body)...)
		}
	}
	return ok(r.body.With(scores, "placementScores"))
}

func (s *Server) scoresOf(name string, in *region, asked *doc.Node) []*doc.Node {
	size := in.size(name)
	score := doc.TextMap(map[string]string{"sku": name, "region": in.name, "score": "DataNotFoundOrStale"})
	if size == nil || s.lacksCompute(in.name) {
		return []*doc.Node{score}
	}
	needs := in.holdingOf(size, true, max(asked.Get("desiredCount").Int(), 1))
	score = score.With(doc.Boolean(exceededQuota(holding{}, needs) == nil), "isQuotaAvailable")
	if !asked.Get("availabilityZones").True() || len(size.Zones) == 0 {
		return []*doc.Node{score.With(s.scoreOf(size, in, nil), "score")}
	}
	var scores []*doc.Node
	for _, zone := range slices.Sorted(slices.Values(size.Zones)) {
		inZone := score.With(doc.Text(zone), "availabilityZone")
		scores = append(scores, inZone.With(s.scoreOf(size, in, []string{zone}), "score"))
	}
	return scores
}

func (s *Server) scoreOf(size *vmsize.Size, in *region, zones []string) *doc.Node {
	if !isOffered(size, zones, true) {
		return doc.Text("RestrictedSkuNotAvailable")
	}
	scores := s.options.SpotScores
	return doc.Text(cmp.Or(scores[in.name+"/"+size.Name], scores[in.name], "High"))
}
