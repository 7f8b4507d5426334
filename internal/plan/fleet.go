package plan

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/utils/resources"

	"github.com/nodefit/nodefit/api/labels"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/instancetype"
	"github.com/nodefit/nodefit/internal/packer"
)

// fleet adds up some nodes.
type fleet struct {
	nodes       int
	cost        float64
	unpriced    bool
	requested   packer.Amounts
	allocatable packer.Amounts
}

func (f *fleet) add(price float64, requested, allocatable packer.Amounts) {
	f.nodes++
	f.cost += price
	f.unpriced = f.unpriced || !instancetype.IsKnownPrice(price)
	f.requested = f.requested.Plus(requested)
	f.allocatable = f.allocatable.Plus(allocatable)
}

func (f *fleet) addLaunched(nodes []*node) {
	for _, n := range nodes {
		f.add(n.Price, n.requested(), n.allocatable())
	}
}

func (f *fleet) side(pendingPods int) Side {
	side := Side{Nodes: f.nodes, PendingPods: pendingPods}
	if !f.unpriced {
		side.CostPerHour = new(rounded(f.cost))
	}
	if f.allocatable[packer.CPUs] > 0 && f.allocatable[packer.MemoryGiB] > 0 {
		cpuShare, memoryShare := f.requested.SharesOf(f.allocatable)
		side.IdleShare = rounded(1 - (cpuShare+memoryShare)/2)
	}
	return side
}

// givenFleet adds up the given nodes that are not left out, with the pods that run there or that the plan puts there.
func (s *simulation) givenFleet(leftOut nodeFilter, offered typesByPool) fleet {
	var f fleet
	for _, given := range s.in.nodes {
		if leftOut(given.Name) {
			continue
		}
		n := s.withDefaults(given)
		pods := s.onGivenNodes[n.Name]
		if len(s.in.daemonPods) == 0 {
			pods = slices.Concat(pods, daemonsOn(n.Labels, n.Spec.Taints, s.in.daemonTemplates()))
		}
		f.add(s.priceOf(n, offered), packer.AmountsOf(resources.RequestsForPods(pods...)), s.allocatableOf(n))
	}
	return f
}

// priceOf is a Linux node's price, with a NodePool's overlays. It is instancetype.Unpriced if that is not known.
func (s *simulation) priceOf(n *corev1.Node, offered typesByPool) float64 {
	size := sizeOf(n, s.cloud.site)
	if size == nil {
		return instancetype.Unpriced
	}
	offering := offeringOf(n, size)
	if offering.Spot != isSpot(n) {
		return instancetype.Unpriced
	}
	for _, instanceType := range offered[s.cloud.pool(n.Labels[karpv1.NodePoolLabelKey])] {
		if instanceType.Name == size.Name {
			return instanceType.Offerings[slices.Index(size.Offerings, offering)].Price
		}
	}
	if price, known := offering.Price(); known {
		return price
	}
	return instancetype.Unpriced
}

// allocatableOf takes the whole size for a Node that was written without its status.
func (s *simulation) allocatableOf(n *corev1.Node) packer.Amounts {
	if size := sizeOf(n, s.cloud.site); len(n.Status.Allocatable) == 0 && size != nil {
		return packer.Amounts{packer.CPUs: float64(size.VCPUs), packer.MemoryGiB: size.MemoryGiB}
	}
	return packer.AmountsOf(n.Status.Allocatable)
}

func sizeOf(n *corev1.Node, site *fit.Site) *fit.Size {
	return site.Size(n.Labels[corev1.LabelInstanceTypeStable])
}

// isSpot reads Karpenter's label, or that of an agent pool.
func isSpot(n *corev1.Node) bool {
	return n.Labels[karpv1.CapacityTypeLabelKey] == karpv1.CapacityTypeSpot ||
		strings.EqualFold(n.Labels[labels.ScaleSetPriority], karpv1.CapacityTypeSpot)
}
