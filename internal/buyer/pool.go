package buyer

import (
	"cmp"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"
	scheduler "sigs.k8s.io/karpenter/pkg/controllers/provisioning/scheduling"
	"sigs.k8s.io/karpenter/pkg/scheduling"

	"github.com/nodefit/nodefit/api/labels"
	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/instancetype"
	"github.com/nodefit/nodefit/internal/packer"
)

// pool is a NodePool that can launch nodes.
type pool struct {
	*karpv1.NodePool
	verdict  *fit.Verdict
	template *scheduler.NodeClaimTemplate
	// sizes has those with an available offering, the cheapest first.
	sizes     []*size
	sizeNamed map[string]*size
}

// size is an instance type in one pool.
type size struct {
	*cloudprovider.InstanceType
	known *fit.Size
	// index is its place in its pool's sizes.
	index       int
	leastCost   float64
	daemons     corev1.ResourceList
	allocatable packer.Amounts
	// room is what the daemons leave for pods.
	room packer.Amounts
	// permitted is set for a size that the packer's NodeClaims may allow, and choosable for one that they may ask for.
	permitted bool
	choosable bool
}

func newPool(
	nodePool *karpv1.NodePool,
	verdict *fit.Verdict,
	types []*cloudprovider.InstanceType,
	daemons []daemon,
) *pool {
	p := &pool{NodePool: nodePool, verdict: verdict, template: scheduler.NewNodeClaimTemplate(nodePool)}
	for _, instanceType := range types {
		// The provider may have read a new size listing between the types and the verdict.
		known := verdict.Site.Size(instanceType.Name)
		isAsListed := known != nil && len(known.Offerings) == len(instanceType.Offerings)
		if leastCost := leastPriceOf(instanceType); isAsListed && !math.IsInf(leastCost, 1) {
			p.sizes = append(p.sizes, p.newSize(instanceType, leastCost, daemons))
		}
	}
	slices.SortStableFunc(p.sizes, func(a, b *size) int { return cmp.Compare(a.leastCost, b.leastCost) })
	p.sizeNamed = make(map[string]*size, len(p.sizes))
	for i, s := range p.sizes {
		p.sizeNamed[s.Name] = s
		s.index = i
		s.choosable = s.permitted && p.leavesEnoughChoice(s)
	}
	return p
}

func leastPriceOf(instanceType *cloudprovider.InstanceType) float64 {
	least := math.Inf(1)
	for _, offering := range instanceType.Offerings {
		if offering.Available {
			least = min(least, offering.Price)
		}
	}
	return least
}

func (p *pool) newSize(instanceType *cloudprovider.InstanceType, leastCost float64, daemons []daemon) *size {
	mayRunThere := func(term scheduling.Requirements) bool {
		return p.template.Requirements.IsCompatible(term, scheduling.AllowUndefinedWellKnownLabels) &&
			instanceType.Requirements.Intersects(term) == nil
	}
	s := &size{
		InstanceType: instanceType,
		known:        p.verdict.Site.Size(instanceType.Name),
		leastCost:    leastCost,
		daemons:      overhead(daemons, p.template.Spec.Taints, mayRunThere),
	}
	s.allocatable = packer.AmountsOf(instanceType.Allocatable())
	s.room = s.allocatable.Minus(packer.AmountsOf(s.daemons))
	s.permitted = instancetype.IsKnownPrice(leastCost) && (!s.known.Burstable() || p.asksFor(instanceType))
	return s
}

// asksFor reports whether the pool names a size, its series or its family, and does not merely allow it.
func (p *pool) asksFor(instanceType *cloudprovider.InstanceType) bool {
	for _, key := range []string{corev1.LabelInstanceTypeStable, labels.SKUName, labels.SKUSeries, labels.SKUFamily} {
		wanted := p.template.Requirements.Get(key)
		if wanted.Operator() == corev1.NodeSelectorOpIn && wanted.HasIntersection(instanceType.Requirements.Get(key)) {
			return true
		}
	}
	return false
}

func isPacked(nodePool *karpv1.NodePool) bool {
	return nodePool.Annotations[v1beta1.PackingAnnotation] != v1beta1.PackingKarpenter
}

// permits reports whether the packer's NodeClaims may allow a size.
func (p *pool) permits(instanceType *cloudprovider.InstanceType) bool {
	s := p.sizeNamed[instanceType.Name]
	return s != nil && s.permitted
}

// leavesEnoughChoice reports whether a full node of a size has as many stand-bys as the pool's minValues ask for.
func (p *pool) leavesEnoughChoice(full *size) bool {
	if !p.template.Requirements.HasMinValues() {
		return true
	}
	var noSmaller cloudprovider.InstanceTypes
	for _, s := range p.sizes {
		if s.permitted && full.room.FitsIn(s.room) {
			noSmaller = append(noSmaller, s.InstanceType)
		}
	}
	_, _, err := noSmaller.SatisfiesMinValues(p.template.Requirements)
	return err == nil
}
