package promises

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/quota"
	"github.com/nodefit/nodefit/internal/survey"
)

// wish is what a NodePool may add, and the quotas that could pay for it.
type wish struct {
	vCPUs int
	// unlimited is set where no limit bounds it. It then has no vCPUs.
	unlimited bool
	// families lists those of its on-demand sizes, the likeliest first.
	families []quota.Key
	spot     bool
}

// quotas lists those that are sure to feel it: a family only if there is no other.
func (w wish) quotas() []quota.Key {
	var keys []quota.Key
	if w.spot {
		keys = append(keys, quota.Spot)
	}
	if len(w.families) > 0 {
		keys = append(keys, quota.Regional)
	}
	if len(w.families) == 1 {
		keys = append(keys, w.families[0])
	}
	return keys
}

// addNodePools adds a unit's NodePools, and the nodes that it shows.
func (b *books) addNodePools(s *survey.Survey) {
	c := b.accountOf(s.Given, s.Unit.Estate).clusterOf(s.Unit.Cluster, s.Unit.Name)
	c.seesKarpenter = c.seesKarpenter || len(s.Unit.NodePools) > 0
	var unseen []string
	for _, given := range s.Pools {
		isGuessed := given.Implied && len(s.Unit.NodePools) == 0 // with no NodePool seen, AKS's own may have been edited
		earlier := c.pool(kindNodePool, given.Name())
		if isGuessed || earlier != nil && !earlier.onlyNodes {
			continue
		}
		c.remove(earlier)
		p := c.add(kindNodePool, given.Name(), given.At("spec.limits.cpu"), s.Unit)
		held := b.hold(p, s.Nodes, s.Given)
		if given.Verdict == nil {
			p.basis = "cannot be read"
			continue
		}
		hasStatus := given.Node.Get("status", "resources").Present()
		if !showsKarpentersNodes(s) && !hasStatus && !given.Implied {
			unseen = append(unseen, given.Name())
		}
		b.promise(p, given, held)
	}
	b.addOtherNodes(c, s)
	if len(unseen) > 0 && s.Unit.Cluster != nil && !slices.Contains(b.nodesSeen, s.Unit.Cluster.ID) {
		const format = "The nodes of %s in %s cannot be seen. Any that run are counted twice: among the other VMs, and in the limit."
		message := fmt.Sprintf(format, finding.List(unseen, 3), c.name)
		b.warn(finding.Place{}, message, seeNodesRemedy)
	}
}

const seeNodesRemedy = "Use --kube, or keep with the cluster the output of: kubectl get nodepools,aksnodeclasses,nodes -o yaml"

// promise works out what a pool may add to the vCPUs that it has. Some of those may have been booked from its nodes.
func (b *books) promise(p *pool, given *survey.Pool, held int) {
	verdict := given.Verdict
	wanted := verdict.Offerings(
		verdict.Ignoring(verdict.ConstraintsOf(fit.GateQuota) | verdict.ConstraintsOf(fit.GateSubnet)),
	)
	slices.SortStableFunc(wanted, fit.Preference)
	p.wish = wishOf(wanted, p.held, verdict.Site.Quota)
	if held == 0 {
		b.holdByStatus(p, given.VCPUsInUse)
	}
	if len(wanted) == 0 {
		p.basis = "can launch nothing"
		b.warn(
			p.place,
			"This NodePool has no size that it could launch, so its limit is not counted.",
			"nodefit check says why.",
		)
		return
	}
	most := mostVCPUs(given, wanted)
	if most == fit.Unlimited {
		p.wish.unlimited = true
		p.basis = "no limit"
		return
	}
	p.wish.vCPUs = max(most-given.VCPUsInUse, 0)
	p.basis = fmt.Sprintf("limit of %d", most)
	if replicas := given.Value.Spec.Replicas; replicas != nil {
		p.basis = finding.Count(int(*replicas), "replica")
	}
}

// holdByStatus books the vCPUs in a pool's status, which says neither their family nor whether they are Spot.
func (b *books) holdByStatus(p *pool, vCPUs int) {
	isMixed := p.wish.spot && len(p.wish.families) > 0
	if !isMixed {
		for _, key := range p.wish.quotas() {
			p.held[key] = vCPUs
		}
	}
	if vCPUs > 0 && (isMixed || len(p.wish.families) > 1) {
		message := fmt.Sprintf(
			"Its status shows %d vCPUs but not of which quota, so there they are among the other VMs.",
			vCPUs,
		)
		b.warn(p.place, message, seeNodesRemedy)
	}
}

// wishOf orders the families: those in which the pool has nodes, then those that the subscription has been granted, and
// among equals as the provider prefers their offerings.
func wishOf(wanted []*fit.Offering, held map[quota.Key]int, ledger quota.Ledger) wish {
	var w wish
	seen := map[quota.Key]bool{}
	for _, offering := range wanted {
		w.spot = w.spot || offering.Spot
		if !offering.Spot && !seen[offering.Size.Family] {
			seen[offering.Size.Family] = true
			w.families = append(w.families, offering.Size.Family)
		}
	}
	isGranted := func(family quota.Key) int { return min(ledger[family].Limit, 1) }
	slices.SortStableFunc(w.families, func(a, b quota.Key) int {
		return cmp.Or(cmp.Compare(held[b], held[a]), cmp.Compare(isGranted(b), isGranted(a)))
	})
	return w
}

// mostVCPUs is the most that a pool's limits let it have, or fit.Unlimited. A static pool has the size that is preferred.
func mostVCPUs(given *survey.Pool, wanted []*fit.Offering) int {
	if given.Value.Spec.Replicas != nil {
		wanted = wanted[:1]
	}
	limits := given.Value.Spec.Limits
	cpuLimit, limitsCPU := limits[corev1.ResourceCPU]
	if limitsCPU && len(limits) == 1 && given.Value.Spec.Replicas == nil {
		return int(min(cpuLimit.AsApproximateFloat64(), fit.Unlimited))
	}
	allowance := given.Verdict.Allowance()
	most := 0
	for _, offering := range wanted {
		most = max(most, allowance.Nodes(offering.Size)*offering.Size.VCPUs)
	}
	return min(most, fit.Unlimited)
}
