package where

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/internal/arm"
	"github.com/nodefit/nodefit/internal/check/evidence"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/vmsize"
)

// SpotScorer asks Azure for Spot Placement Scores. With an error it may give some.
type SpotScorer func(context.Context, arm.SpotQuestion, []string) ([]arm.SpotScore, error)

// scoresBestFirst has an empty place for no score, or one that says nothing of capacity.
var scoresBestFirst = []string{"High", "Medium", "", "Low", "RestrictedSkuNotAvailable"}

func scoreRank(score string) int {
	if rank := slices.Index(scoresBestFirst, score); rank >= 0 {
		return rank
	}
	return slices.Index(scoresBestFirst, "")
}

// addSpotScores scores the Spot nodes of each region that has some. Regions with the same nodes are asked about together.
func addSpotScores(ctx context.Context, answers []*Answer, scorer SpotScorer) []finding.Finding {
	var questions []arm.SpotQuestion
	askers := map[arm.SpotQuestion][]*Answer{}
	for _, answer := range answers {
		if group, has := answer.largestSpotGroup(); has {
			question := group.spotQuestion()
			questions = appendNew(questions, question)
			askers[question] = append(askers[question], answer)
		}
	}
	if len(questions) > 0 && scorer == nil {
		const message = "There is no Spot Placement Score, for one holds only at the moment at which Azure is asked."
		return []finding.Finding{evidence.Incomplete(finding.Info, message, "Ask Azure with --live.")}
	}
	for _, question := range questions {
		var regions []string
		for _, answer := range askers[question] {
			regions = append(regions, answer.Region)
		}
		scores, err := scorer(ctx, question, regions)
		for _, answer := range askers[question] {
			answer.takeScore(scores)
		}
		if err != nil {
			return []finding.Finding{scoresNotHad(err)}
		}
	}
	return nil
}

func scoresNotHad(err error) finding.Finding {
	if arm.StatusOf(err) == http.StatusForbidden {
		const remedy = "It needs the role Compute Recommendations Role on the subscription."
		return evidence.Incomplete(finding.Info, "Your role does not allow the Spot Placement Score.", remedy)
	}
	message := "Not every Spot Placement Score could be had. " + finding.Sentence(err.Error())
	return evidence.Incomplete(finding.Warning, message, "Try again later.")
}

func (a *Answer) largestSpotGroup() (NodeGroup, bool) {
	spot := slices.DeleteFunc(
		slices.Clone(a.Nodes),
		func(g NodeGroup) bool { return g.CapacityType != karpv1.CapacityTypeSpot },
	)
	if len(spot) == 0 {
		return NodeGroup{}, false
	}
	return slices.MaxFunc(spot, func(x, y NodeGroup) int { return cmp.Compare(x.Count*x.vCPUs, y.Count*y.vCPUs) }), true
}

// spotQuestion asks of each zone for its share, where the nodes are spread.
func (g NodeGroup) spotQuestion() arm.SpotQuestion {
	zones := max(g.spread, 1)
	return arm.SpotQuestion{Size: g.Size, Count: (g.Count + zones - 1) / zones, Zonal: g.spread > 0}
}

// takeScore takes the region's score. For nodes that are spread, that is the worst among the best zones that they need.
func (a *Answer) takeScore(scores []arm.SpotScore) {
	group, _ := a.largestSpotGroup() // only a region with one is asked about
	var found []string
	for _, score := range scores {
		isWanted := group.spread == 0 || slices.Contains(group.Zones, score.Zone)
		if isWanted && vmsize.NormalRegion(score.Region) == a.Region {
			found = append(found, score.Score)
		}
	}
	slices.SortFunc(found, func(x, y string) int { return cmp.Compare(scoreRank(x), scoreRank(y)) })
	if needed := max(group.spread, 1); len(found) >= needed {
		a.SpotScore = found[needed-1]
	}
}
