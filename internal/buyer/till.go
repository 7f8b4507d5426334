package buyer

import (
	"context"

	"sigs.k8s.io/karpenter/pkg/cloudprovider"
	scheduler "sigs.k8s.io/karpenter/pkg/controllers/provisioning/scheduling"

	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/instancetype"
)

// Payable keeps those of Karpenter's NodeClaims that quota, subnets and the budget of shapes can pay for together. Its
// scheduler sees only whether each could be paid for alone.
func (b *Buyer) Payable(ctx context.Context, claims []*scheduler.NodeClaim) ([]*scheduler.NodeClaim, error) {
	nodePools, err := b.listNodePools(ctx)
	if err != nil {
		return nil, err
	}
	var pools []*pool
	for _, nodePool := range nodePools {
		if verdict := b.VerdictOf(nodePool); verdict != nil {
			pools = append(pools, &pool{NodePool: nodePool, verdict: verdict}) // the NodeClaims bring their sizes
		}
	}
	anySize := func(*pool, *cloudprovider.InstanceType) bool { return true }
	return b.newTill(pools, b.shapeBudget(), anySize).payForEach(claims), nil
}

// till pays for Karpenter's NodeClaims, one after another, out of budgets of its own.
type till struct {
	pools  map[string]*pool
	takes  sizeTest
	budget *budget
	shapes *ShapeBudget

	paidFor      map[*scheduler.NodeClaim]*fit.Offering
	spent        float64
	largestVCPUs int
}

type sizeTest func(*pool, *cloudprovider.InstanceType) bool

func (b *Buyer) newTill(pools []*pool, shapes *ShapeBudget, takes sizeTest) *till {
	t := &till{
		pools:   map[string]*pool{},
		takes:   takes,
		budget:  newBudget(b.Allocator, b.Cluster),
		shapes:  shapes,
		paidFor: map[*scheduler.NodeClaim]*fit.Offering{},
	}
	for _, p := range pools {
		t.pools[p.Name] = p
	}
	return t
}

// payForEach gives the NodeClaims that it can pay for, and has each ask for the offering that it has paid for.
func (t *till) payForEach(claims []*scheduler.NodeClaim) (paid []*scheduler.NodeClaim) {
	for _, claim := range claims {
		p := t.pools[claim.NodePoolName]
		if p == nil {
			continue
		}
		choice := t.bestFor(p, claim)
		if choice == nil {
			continue
		}
		uses := t.budget.usesOf(p, choice.Type, choice.Offering)
		t.budget.left.Take(uses)
		t.shapes.take(ShapeOf(p.Name, choice.Offering))
		t.paidFor[claim] = choice.Offering
		t.spent += choice.Price
		t.largestVCPUs = max(t.largestVCPUs, choice.Size.VCPUs)
		askFor(claim, t.shapes.nameOf(choice.Offering))
		paid = append(paid, claim)
	}
	return paid
}

// worthNewShape is how many times as much a node may cost, for its shape to be one that exists.
const worthNewShape = 1.02

// bestFor is nil if none of a NodeClaim's offerings can be paid for.
func (t *till) bestFor(p *pool, claim *scheduler.NodeClaim) *instancetype.Choice {
	var cheapest *instancetype.Choice
	for _, choice := range instancetype.Choices(p.verdict.Site.Market, claim.InstanceTypeOptions, claim.Requirements, nil) {
		switch {
		case cheapest != nil && choice.Price > cheapest.Price*worthNewShape:
			return cheapest
		case !t.canPay(p, choice):
		case !t.shapes.isNew(ShapeOf(p.Name, choice.Offering)):
			return &choice
		case cheapest == nil:
			cheapest = &choice
		}
	}
	return cheapest
}

func (t *till) canPay(p *pool, choice instancetype.Choice) bool {
	if !t.takes(p, choice.Type) || !t.shapes.allows(ShapeOf(p.Name, choice.Offering)) {
		return false
	}
	uses := t.budget.usesOf(p, choice.Type, choice.Offering) // this can add to the budget, so it comes first
	return t.budget.left.Allows(uses)
}
