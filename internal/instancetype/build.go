// Package instancetype presents verdicts as Karpenter's instance types, for plan and the controller.
package instancetype

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"
	"sigs.k8s.io/karpenter/pkg/scheduling"

	"github.com/nodefit/nodefit/api/labels"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/vmsize"
)

// Unpriced stands in for an unknown price, so that such an offering sorts last.
const Unpriced = 1e6

// Build makes an instance type of each size. An offering that is not available stays listed, because Karpenter
// drifts a node whose offering is gone.
func Build(v *fit.Verdict, sizes []*fit.Size, available func(*fit.Offering) bool) []*cloudprovider.InstanceType {
	b := builder{
		verdict:     v,
		available:   available,
		byLabel:     map[label]*scheduling.Requirement{},
		byPlacement: map[placement]scheduling.Requirements{},
	}
	types := make([]*cloudprovider.InstanceType, len(sizes))
	for i, s := range sizes {
		types[i] = b.instanceType(s)
	}
	return types
}

// builder shares the requirements that sizes have in common. Karpenter only reads them.
type builder struct {
	verdict     *fit.Verdict
	available   func(*fit.Offering) bool
	byLabel     map[label]*scheduling.Requirement
	byPlacement map[placement]scheduling.Requirements
}

// label is a key with the values that it can have. They have commas between them, so that it can be a map's key.
type label struct {
	key    string
	values string
}

// placement is all that an offering's own labels depend on.
type placement struct {
	zone     string
	ultraSSD string
	spot     bool
}

func (b *builder) instanceType(s *fit.Size) *cloudprovider.InstanceType {
	offerings := make(cloudprovider.Offerings, len(s.Offerings))
	for i, o := range s.Offerings {
		offerings[i] = b.offering(o)
	}
	return &cloudprovider.InstanceType{
		Name:         s.Name,
		Requirements: b.sizeRequirements(s, offerings),
		Offerings:    offerings,
		Capacity:     b.verdict.Capacity(s),
		Overhead:     b.overhead(s),
	}
}

func (b *builder) overhead(s *fit.Size) *cloudprovider.InstanceTypeOverhead {
	site := b.verdict.Site
	memory := site.Provider.Memory(s.Size, site.MaxPods(b.verdict.Class))
	return &cloudprovider.InstanceTypeOverhead{
		KubeReserved: corev1.ResourceList{
			corev1.ResourceCPU:    *resource.NewMilliQuantity(fit.ReservedMilliCPU(s.VCPUs), resource.DecimalSI),
			corev1.ResourceMemory: mebibytes(memory.ReservedMiB),
		},
		EvictionThreshold: corev1.ResourceList{corev1.ResourceMemory: mebibytes(memory.EvictionMiB)},
	}
}

func mebibytes(n int64) resource.Quantity {
	return *resource.NewQuantity(n*vmsize.MiB, resource.BinarySI)
}

func (b *builder) offering(o *fit.Offering) *cloudprovider.Offering {
	price, known := o.Price()
	if !known {
		price = Unpriced
	}
	return &cloudprovider.Offering{
		Requirements: b.offeringRequirements(o),
		Price:        price,
		Available:    b.available(o),
	}
}

func (b *builder) offeringRequirements(o *fit.Offering) scheduling.Requirements {
	where := placement{zone: o.Zone, ultraSSD: b.verdict.Label(o, labels.UltraSSD), spot: o.Spot}
	if shared := b.byPlacement[where]; shared != nil {
		return shared
	}
	requirements := scheduling.Requirements{}
	for key := range b.verdict.OfferingLabels(o) {
		requirements[key] = b.requirement(label{key: key, values: strings.Join(b.valuesOf(o, key), ",")})
	}
	b.byPlacement[where] = requirements
	return requirements
}

// sizeRequirements holds every value that a label can have on a node of the size.
func (b *builder) sizeRequirements(s *fit.Size, offerings cloudprovider.Offerings) scheduling.Requirements {
	values := b.verdict.SizeLabels(s)
	usesPools := b.verdict.Site.Provider.UsesPools
	if !usesPools {
		values[labels.Mode] = "system,user"
	}
	if s.Gen1 && s.Gen2 {
		values[labels.HyperVGeneration] = "1,2"
	}
	for i, offering := range offerings {
		// Karpenter spreads pods over the values that it finds here, so a zone that cannot be had is left out.
		if !offering.Available {
			continue
		}
		for key := range offering.Requirements {
			for _, value := range b.valuesOf(s.Offerings[i], key) {
				values[key] = withValue(values[key], value)
			}
		}
	}
	if usesPools { // only Spot nodes have it, and no requirement says "this value or none", so the offerings decide
		delete(values, labels.ScaleSetPriority)
	}

	requirements := make(scheduling.Requirements, len(values))
	for key, list := range values {
		requirements[key] = b.requirement(label{key: key, values: list})
	}
	return requirements
}

// withValue adds a value to a list with commas, unless it is there.
func withValue(list, value string) string {
	if list == "" {
		return value
	}
	if slices.Contains(strings.Split(list, ","), value) {
		return list
	}
	return list + "," + value
}

// requirement allows a label's values. Where it has none, the label must be absent.
func (b *builder) requirement(l label) *scheduling.Requirement {
	if shared := b.byLabel[l]; shared != nil {
		return shared
	}
	if l.values == "" {
		b.byLabel[l] = scheduling.NewRequirement(l.key, corev1.NodeSelectorOpDoesNotExist)
	} else {
		b.byLabel[l] = scheduling.NewRequirement(l.key, corev1.NodeSelectorOpIn, strings.Split(l.values, ",")...)
	}
	return b.byLabel[l]
}

// valuesOf lists the values that a label can have on an offering's node. Ultra SSD costs extra, so a node that can have
// it can also go without.
func (b *builder) valuesOf(o *fit.Offering, key string) []string {
	value := b.verdict.Label(o, key)
	if key == labels.UltraSSD && value == "true" {
		return []string{"true", "false"}
	}
	return []string{value}
}
