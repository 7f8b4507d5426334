package plan

import (
	"cmp"
	"context"
	"maps"

	corev1 "k8s.io/api/core/v1"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/internal/fit"
)

// nodeFilter picks some of the given nodes by name.
type nodeFilter func(name string) bool

func noNode(string) bool { return false }

func everyNode(string) bool { return true }

// addGivenNodes adds the Nodes among the inputs, and the NodeClaims that are launched but have no Node yet.
func (s *simulation) addGivenNodes(ctx context.Context, leftOut nodeFilter) error {
	claimHasNode := map[string]bool{}
	for _, n := range s.in.nodes {
		claim := s.in.claimOf(n)
		if claim != nil {
			claimHasNode[claim.Name] = true
		}
		if leftOut(n.Name) {
			continue
		}
		if err := s.register(ctx, s.withDefaults(n), claim); err != nil {
			return err
		}
	}
	for _, claim := range s.in.claims {
		launching := claim.Status.ProviderID != "" && !claimHasNode[claim.Name]
		if launching && !leftOut(claim.Name) {
			s.cluster.UpdateNodeClaim(claim.DeepCopy())
		}
	}
	return nil
}

// addGivenPods puts the running pods on their nodes. It returns those that have no node, or one that is left out.
func (s *simulation) addGivenPods(leftOut nodeFilter) (waiting []*corev1.Pod) {
	for pod := range s.in.pods() {
		switch node := pod.Spec.NodeName; {
		case node == "":
			waiting = append(waiting, pod)
		case leftOut(node):
			waiting = append(waiting, evicted(pod))
		default:
			s.bind(node, pod)
		}
	}
	for _, pod := range s.in.daemonPods {
		if !leftOut(pod.Spec.NodeName) {
			s.bind(pod.Spec.NodeName, pod)
		}
	}
	return waiting
}

// evicted is a copy of a pod that has lost its node.
func evicted(pod *corev1.Pod) *corev1.Pod {
	moved := *pod
	moved.Spec.NodeName = ""
	return &moved
}

// withDefaults is a copy of a node with the labels and room that its size implies, which one written by hand may lack.
// It also keeps that size among the pool's instance types, for Karpenter looks the node's price up there.
func (s *simulation) withDefaults(given *corev1.Node) *corev1.Node {
	n := given.DeepCopy()
	n.Labels = map[string]string{corev1.LabelHostname: n.Name}
	p := s.cloud.pool(given.Labels[karpv1.NodePoolLabelKey])
	size := s.cloud.site.Size(given.Labels[corev1.LabelInstanceTypeStable])
	if p != nil && size != nil {
		p.sizesInUse[size.Name] = true
		maps.Copy(n.Labels, p.NodeLabels(offeringOf(given, size)))
		if len(n.Status.Allocatable) == 0 {
			instanceType := p.instanceType(size)
			n.Status.Capacity = instanceType.Capacity
			n.Status.Allocatable = instanceType.Allocatable()
		}
	}
	maps.Copy(n.Labels, given.Labels)
	return n
}

// offeringOf is the offering of a size that a node's labels name, or else the first of its capacity type, or else the first.
func offeringOf(n *corev1.Node, size *fit.Size) *fit.Offering {
	var ofCapacityType *fit.Offering
	for _, offering := range size.Offerings {
		if offering.Spot != isSpot(n) {
			continue
		}
		if offering.ZoneLabel == n.Labels[corev1.LabelTopologyZone] {
			return offering
		}
		ofCapacityType = cmp.Or(ofCapacityType, offering)
	}
	return cmp.Or(ofCapacityType, size.Offerings[0])
}

// claimOf is a copy of the NodeClaim that a node has among the inputs, or nil.
func (in *inputs) claimOf(n *corev1.Node) *karpv1.NodeClaim {
	for _, claim := range in.claims {
		sameMachine := claim.Status.ProviderID != "" && claim.Status.ProviderID == n.Spec.ProviderID
		if sameMachine || claim.Status.NodeName == n.Name {
			return claim.DeepCopy()
		}
	}
	return nil
}
