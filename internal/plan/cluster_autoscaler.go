package plan

import (
	"context"
	"fmt"
	"math"

	corev1 "k8s.io/api/core/v1"
	scheduler "sigs.k8s.io/karpenter/pkg/controllers/provisioning/scheduling"
	"sigs.k8s.io/karpenter/pkg/utils/resources"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/packer"
	"github.com/nodefit/nodefit/internal/survey"
)

// maxAgentPoolNodes is the most nodes that AKS allows in one pool.
const maxAgentPoolNodes = 1000

// clusterAutoscaler is a model of it. Each agent pool is a NodePool of one size, which quota and policy do not refuse.
type clusterAutoscaler struct {
	*simulation
	// nodesLeft is how many nodes each pool may still add.
	nodesLeft map[*pool]int
}

// newClusterAutoscaler starts each of the cluster's agent pools at its minimum.
func newClusterAutoscaler(surveyed *survey.Survey, in *inputs) (*clusterAutoscaler, error) {
	site := surveyed.Site.WithoutLimits(fit.Nodefit)
	agentPools := poolsForWorkloads(surveyed.Unit.Cluster.Pools)
	var pools []*pool
	for _, agentPool := range agentPools {
		p, err := poolOfAgentPool(agentPool, site)
		if err != nil {
			return nil, err
		}
		pools = append(pools, p)
	}
	withoutOverlays := *in
	withoutOverlays.overlays = nil
	a := &clusterAutoscaler{
		simulation: newSimulation(&withoutOverlays, site, pools, surveyed.Options.Now),
		nodesLeft:  map[*pool]int{},
	}
	for i, p := range pools {
		a.startAtMinimum(p, agentPools[i])
	}
	a.cloud.refresh()
	return a, nil
}

// poolsForWorkloads gives the Linux user pools. System pools run beside Karpenter too, so they count only if there is no other.
func poolsForWorkloads(all []aks.AgentPool) []aks.AgentPool {
	var user, system []aks.AgentPool
	for _, p := range all {
		switch {
		case p.IsKarpenters(), p.Windows:
		case p.System:
			system = append(system, p)
		default:
			user = append(user, p)
		}
	}
	if len(user) == 0 {
		return system
	}
	return user
}

func poolOfAgentPool(p aks.AgentPool, site *fit.Site) (*pool, error) {
	if site.Size(p.Size) == nil {
		return nil, fmt.Errorf("the agent pool %s has the size %s, which is not in the size listing", p.Name, p.Size)
	}
	nodePool, class := fit.AsNodePool(p, site)
	verdict := fit.Judge(site, nodePool, class)
	meetsRequirements := func(o *fit.Offering) bool {
		return verdict.Refusals(o)&verdict.ConstraintsOf(fit.GateRequirements) == 0
	}
	return newPool(verdict, meetsRequirements), nil
}

// startAtMinimum spreads a pool's first nodes over its zones.
func (a *clusterAutoscaler) startAtMinimum(p *pool, agentPool aks.AgentPool) {
	nodes := agentPool.Count
	if agentPool.Autoscaled {
		nodes = agentPool.MinCount
		a.nodesLeft[p] = max(agentPool.MaxCount-agentPool.MinCount, 0)
	}
	offerings := p.Offerings(p.offered)
	if len(offerings) == 0 {
		return
	}
	for i := range min(nodes, maxAgentPoolNodes) {
		a.addFixedNode(p, offerings[i%len(offerings)])
	}
}

// scaleUp grows, again and again, the pool whose new nodes would waste least.
func (a *clusterAutoscaler) scaleUp(ctx context.Context, pods []*corev1.Pod) error {
	ctx = karpenterContext(ctx, false)
	waiting := a.admit(ctx, pods)
	index := indexPods(waiting)
	for len(waiting) > 0 {
		best, err := a.leastWasteful(ctx, waiting)
		if err != nil {
			return err
		}
		placedAny := a.fillExistingNodes(best.results, index)
		if !placedAny && len(best.results.NewNodeClaims) == 0 {
			return nil
		}
		for _, claim := range best.results.NewNodeClaims {
			choice := a.choicesFor(best.pool, claim)[0]
			a.addNode(best.pool, choice, claim.Requirements, index.originals(claim.Pods))
			a.nodesLeft[best.pool]--
		}
		waiting = a.stillWaiting(waiting)
	}
	return nil
}

// expansion is what would happen if one pool alone could grow.
type expansion struct {
	pool    *pool
	results scheduler.Results
	waste   float64
}

// leastWasteful gives an expansion that does nothing if there is no pool.
func (a *clusterAutoscaler) leastWasteful(ctx context.Context, pods []*corev1.Pod) (expansion, error) {
	var best expansion
	for i, p := range a.cloud.pools {
		a.store.setOnlyPool(p.ready)
		results, err := a.schedule(ctx, pods)
		if err != nil {
			return expansion{}, err
		}
		allowed := min(len(results.NewNodeClaims), a.nodesLeft[p])
		results.NewNodeClaims = results.NewNodeClaims[:allowed]
		if waste := wasteOf(results.NewNodeClaims); i == 0 || waste < best.waste {
			best = expansion{pool: p, results: results, waste: waste}
		}
	}
	return best, nil
}

// wasteOf is the autoscaler's least-waste score: the unrequested shares of the new nodes' CPU and memory, added up.
func wasteOf(claims []*scheduler.NodeClaim) float64 {
	if len(claims) == 0 {
		return math.Inf(1)
	}
	var pods []*corev1.Pod
	for _, claim := range claims {
		pods = append(pods, claim.Pods...)
	}
	oneNode := packer.AmountsOf(claims[0].InstanceTypeOptions[0].Capacity)
	nodesOfCPU, nodesOfMemory := packer.AmountsOf(resources.RequestsForPods(pods...)).SharesOf(oneNode)
	return 2 - (nodesOfCPU+nodesOfMemory)/float64(len(claims))
}
