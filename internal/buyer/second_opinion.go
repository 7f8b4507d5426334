package buyer

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	scheduler "sigs.k8s.io/karpenter/pkg/controllers/provisioning/scheduling"
	karpoptions "sigs.k8s.io/karpenter/pkg/operator/options"

	"github.com/nodefit/nodefit/internal/packer"
)

// schedulerOptions are those that Karpenter's provisioner takes from its settings.
func schedulerOptions(ctx context.Context) []scheduler.Options {
	options := []scheduler.Options{scheduler.MinValuesPolicy(karpoptions.FromContext(ctx).MinValuesPolicy)}
	if ignoresPreferences(ctx) {
		options = append(options, scheduler.IgnorePreferences)
	}
	return options
}

const (
	// quickSolve is the most pods times sizes for which Karpenter's scheduler is asked too.
	quickSolve = 150_000
	// Karpenter's nodes are bought if the packer's cost this share more, or a little more still if some are not modest.
	worthExactPacking = 0.01
	worthLargerNodes  = 0.02
)

// secondOpinion gives Karpenter's own packing if that beats the packer's, as it can for few pods or few sizes. Near a limit
// it may be for only some of the pods, and leave the others to the last wave.
func (s *statement) secondOpinion(
	ctx context.Context,
	packed packer.Result,
	request Request,
) (_ scheduler.Results, isBetter bool) {
	if packed.Cost == 0 || !s.canAskKarpenter(request) {
		return scheduler.Results{}, false
	}
	results, err := s.market.solve(ctx, s.pods)
	if err != nil { // the packer's order stands
		return scheduler.Results{}, false
	}
	t := s.market.newTill(s.market.pools, s.shapesBegunBy(packed), (*pool).permits)
	results.NewNodeClaims = t.payForEach(results.NewNodeClaims)
	rival := packer.Result{Cost: t.spent, Nodes: len(results.NewNodeClaims)}
	if rest := leftOutOf(results, s.pods); len(rest) > 0 {
		if request.Wave == packer.LastWave || len(results.NewNodeClaims) == 0 {
			return scheduler.Results{}, false
		}
		lastWave := s.packRest(ctx, rest, results, t)
		rival.Cost += lastWave.Cost
		rival.Nodes += lastWave.Nodes
	}
	margin := worthExactPacking
	if t.largestVCPUs > packer.ModestVCPUs {
		margin = worthLargerNodes
	}
	if request.Wave == packer.LastWave {
		margin /= s.shareOfFleet(packed)
	}
	placesSaved := float64(max(packed.Nodes-rival.Nodes, 0))
	if rival.Cost*(1+margin) >= packed.Cost+placesSaved*packed.PlacePrice {
		return scheduler.Results{}, false
	}
	return truncated(ctx, results)
}

// shareOfFleet is how much of all vCPUs a result's purchases would be. kube-scheduler seldom realises an exact packing, and what
// it leaves of a last wave needs a third. That is worth risking only for a share of the whole bill.
func (s *statement) shareOfFleet(packed packer.Result) float64 {
	bought := 0
	for _, purchase := range packed.Purchases {
		bought += purchase.Machine.VCPUs
	}
	return float64(bought) / float64(bought+s.RunningVCPUs)
}

// truncated cuts each NodeClaim's sizes to as many as it may list, which can take longer than the solve. That drops a
// NodeClaim whose minValues it breaks.
func truncated(ctx context.Context, results scheduler.Results) (_ scheduler.Results, isWhole bool) {
	results.PodErrors = map[*corev1.Pod]error{}
	results = results.TruncateInstanceTypes(ctx, scheduler.MaxInstanceTypes)
	return results, len(results.PodErrors) == 0
}

func (s *statement) canAskKarpenter(request Request) bool {
	sizes := 0
	for _, p := range s.market.pools {
		sizes += len(p.sizes)
	}
	// Karpenter would give promised room out a second time, and buy for deferred pods.
	isComparable := len(request.Promised) == 0 && !slices.Contains(s.Deferred, true)
	return isComparable && sizes*len(s.pods) <= quickSolve
}

// shapesBegunBy is a budget for no more new shapes than a result's purchases have, or nil where shapes do not count.
func (s *statement) shapesBegunBy(packed packer.Result) *ShapeBudget {
	shapes := s.market.shapes.clone()
	if shapes == nil {
		return nil
	}
	begun := sets.New[*packer.Machine]()
	for _, purchase := range packed.Purchases {
		if purchase.Machine.IsNew {
			begun.Insert(purchase.Machine)
		}
	}
	shapes.New = begun.Len()
	return shapes
}

func (m *market) solve(ctx context.Context, pods []*corev1.Pod) (scheduler.Results, error) {
	pods = slices.Clone(pods) // the scheduler sorts them
	solver, err := m.Provisioner.NewScheduler(ctx, pods, m.nodes, nil, schedulerOptions(ctx)...)
	if err != nil {
		return scheduler.Results{}, err
	}
	results, err := solver.Solve(ctx, pods)
	return scheduler.Results{NewNodeClaims: results.NewNodeClaims, ExistingNodes: results.ExistingNodes}, err
}
