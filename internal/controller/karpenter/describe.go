package karpenter

import (
	"context"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/scheduling"

	"github.com/nodefit/nodefit/api/labels"
	"github.com/nodefit/nodefit/internal/controller/launcher"
	"github.com/nodefit/nodefit/internal/fit"
)

// describe tells Karpenter what a NodeClaim's machine is. Without the size, the NodePool or the node class it says what the
// machine and its Node tell: to adopt a machine never depends on being able to launch one.
func (c *creator) describe(ctx context.Context, claim *karpv1.NodeClaim, m *launcher.Machine) *karpv1.NodeClaim {
	described := instance(claim.Name, m.ProviderID)
	described.Status.ImageID = m.Image
	class, classErr := c.class(ctx, claim.Spec.NodeClassRef)
	pool, poolErr := c.poolFor(ctx, claim)
	hasSite := func() bool { return c.offerings.site() != nil }
	if classErr != nil || poolErr != nil || !c.awaitStart(ctx, hasSite) {
		described.Labels = c.observedLabels(ctx, claim, m)
		return described
	}
	verdict, types := c.offerWithOverlays(pool, class)
	offering := offeringAt(verdict.Site, m)
	if offering == nil {
		described.Labels = c.observedLabels(ctx, claim, m)
		return described
	}
	instanceType := types[slices.Index(verdict.Site.Sizes, offering.Size)]
	described.Labels = labelsOf(claim, verdict, offering)
	described.Status.Capacity = withoutZeros(instanceType.Capacity)
	described.Status.Allocatable = withoutZeros(instanceType.Allocatable())
	return described
}

// observedLabels is the labels that a machine and its Node tell. Karpenter stores them once, and takes a NodeClaim for
// drifted if it lacks one that its NodePool requires.
func (c *creator) observedLabels(ctx context.Context, claim *karpv1.NodeClaim, m *launcher.Machine) map[string]string {
	observed := map[string]string{
		corev1.LabelInstanceTypeStable: m.Size,
		karpv1.CapacityTypeLabelKey:    (&fit.Offering{Spot: m.Spot}).CapacityType(),
	}
	maps.Copy(observed, m.Labels)
	nodes, _ := nodesByProviderID(ctx, c.API) // without the Node, the machine's own labels must do
	node := nodes[strings.ToLower(m.ProviderID)]
	if node == nil {
		return observed
	}
	for _, requirement := range claim.Spec.Requirements {
		if label, has := node.Labels[requirement.Key]; has {
			observed[requirement.Key] = label
		}
	}
	return observed
}

func withoutZeros(amounts corev1.ResourceList) corev1.ResourceList {
	kept := amounts.DeepCopy()
	maps.DeleteFunc(kept, func(_ corev1.ResourceName, amount resource.Quantity) bool { return amount.IsZero() })
	return kept
}

// labelsOf gives a node's labels. Where a size allows several values, the NodeClaim's requirements choose.
func labelsOf(claim *karpv1.NodeClaim, verdict *fit.Verdict, o *fit.Offering) map[string]string {
	values := verdict.NodeLabels(o)
	requirements := scheduling.NewNodeSelectorRequirementsWithMinValues(claim.Spec.Requirements...)
	choose := func(key, preferred, other string) {
		values[key] = other
		if requirements.Get(key).Has(preferred) {
			values[key] = preferred
		}
	}
	if !verdict.Site.Provider.UsesPools {
		choose(labels.Mode, "user", "system")
	}
	choose(labels.UltraSSD, "false", "true")
	choose(labels.HyperVGeneration, values[labels.HyperVGeneration], "1")
	maps.Copy(values, claim.Labels)
	return values
}
