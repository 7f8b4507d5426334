package arm

import (
	"context"
	"net/http"
	"slices"

	"github.com/nodefit/nodefit/internal/doc"
)

// maxScoredRegions is how many regions one request for Spot Placement Scores may name.
const maxScoredRegions = 8

// SpotQuestion asks how likely Azure is to find some Spot VMs of one size.
type SpotQuestion struct {
	Size string
	// Count is for each region, or for each zone if the question is zonal.
	Count int
	Zonal bool
}

// SpotScore is Azure's answer for one region, or for one of its zones.
type SpotScore struct {
	Region string `json:"region"`
	Zone   string `json:"availabilityZone"`
	Score  string `json:"score"`
}

type spotScoresInput struct {
	DesiredLocations  []string      `json:"desiredLocations"`
	DesiredSizes      []desiredSize `json:"desiredSizes"`
	DesiredCount      int           `json:"desiredCount"`
	AvailabilityZones bool          `json:"availabilityZones"`
}

type desiredSize struct {
	SKU string `json:"sku"`
}

type spotScoresReply struct {
	PlacementScores []SpotScore `json:"placementScores"`
}

// SpotScores asks for the Spot Placement Scores of some regions. It stops at a failure, and gives what it has by then.
func (c *Client) SpotScores(ctx context.Context, question SpotQuestion, regions []string) ([]SpotScore, error) {
	var scores []SpotScore
	for some := range slices.Chunk(regions, maxScoredRegions) {
		reply, err := c.generateSpotScores(ctx, spotScoresInput{
			DesiredLocations:  some,
			DesiredSizes:      []desiredSize{{SKU: question.Size}},
			DesiredCount:      question.Count,
			AvailabilityZones: question.Zonal,
		})
		if err != nil {
			return scores, err
		}
		scores = append(scores, reply.PlacementScores...)
	}
	return scores, nil
}

func (c *Client) generateSpotScores(ctx context.Context, input spotScoresInput) (*spotScoresReply, error) {
	body, err := doc.From(input)
	if err != nil {
		return nil, err
	}
	compute := subscriptionID(c.Subscription).Child("providers", "Microsoft.Compute")
	id := compute.Child("locations", input.DesiredLocations[0]) + "/placementScores/spot/generate"
	reply, err := c.Call(ctx, http.MethodPost, Path(id, spotScoresVersion), body)
	if err != nil {
		return nil, err
	}
	return decode[spotScoresReply](reply.Body)
}
