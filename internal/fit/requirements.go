package fit

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/scheduling"

	"github.com/nodefit/nodefit/api/labels"
)

// RequirementsOf combines a valid pool's requirements and template labels as Karpenter does.
func RequirementsOf(pool *karpv1.NodePool) scheduling.Requirements {
	spec := pool.Spec.Template.Spec.DeepCopy() // Karpenter rewrites the values that it is given
	requirements := scheduling.NewNodeSelectorRequirementsWithMinValues(spec.Requirements...)
	requirements.Add(scheduling.NewLabelRequirements(pool.Spec.Template.Labels).Values()...)
	return requirements
}

// requirementsGate refuses the offerings whose labels the pool does not allow. It has a constraint for each key.
func requirementsGate(v *Verdict) []Constraint {
	var constraints []Constraint
	for _, term := range Terms(v.NodePool) {
		if !isProviderLabel(term.Key) {
			continue // the user's own label, which any node can be given
		}
		earlier := slices.IndexFunc(constraints, func(c Constraint) bool { return c.Key == term.Key })
		if earlier >= 0 {
			constraints[earlier].Title += " with " + term.String()
			continue
		}
		constraints = append(constraints, v.labelConstraint(term))
	}
	return constraints
}

func isProviderLabel(key string) bool { return sizeLabels[key] != nil || offeringLabels[key] != nil }

// labelConstraint holds offerings to all that the pool requires of a term's key.
func (v *Verdict) labelConstraint(term Term) Constraint {
	key := term.Key
	constraint := Constraint{
		Key:      key,
		Title:    term.String(),
		Foreseen: true,
		Why:      func(o *Offering) string { return v.describeLabel(o, key) },
	}
	refuses := refusedValues(v.Requirements.Get(key))
	if label := sizeLabels[key]; label != nil {
		constraint.refusesSize = func(s *Size) bool { return refuses(label(v, s)) }
		return constraint
	}
	label := v.offeringLabel(key)
	constraint.refusesOffering = func(o *Offering) bool { return refuses(label(o)) }
	if key != labels.UltraSSD { // the only one of these labels that also depends on the size
		constraint.refusesOffering = v.Site.oncePerSlot(constraint.refusesOffering)
	}
	return constraint
}

// refusedValues is a test for the values that a requirement does not allow. An empty value is an absent label.
func refusedValues(requirement *scheduling.Requirement) func(value string) bool {
	absent := scheduling.NewRequirements(scheduling.NewRequirement(requirement.Key, corev1.NodeSelectorOpDoesNotExist))
	refusesAbsent := absent.Intersects(scheduling.NewRequirements(requirement)) != nil
	return func(value string) bool {
		if value == "" {
			return refusesAbsent
		}
		return !requirement.Has(value)
	}
}

// oncePerSlot speeds up a test that reads only an offering's zone and capacity type.
func (m *Market) oncePerSlot(test func(*Offering) bool) func(*Offering) bool {
	results := make([]bool, len(m.slots))
	for i := range m.slots {
		results[i] = test(&m.slots[i])
	}
	return func(o *Offering) bool { return results[o.slot] }
}

func (v *Verdict) describeLabel(o *Offering, key string) string {
	value := v.Label(o, key)
	if value == "" {
		return "it has no " + ShortKey(key)
	}
	return fmt.Sprintf("its %s is %s", ShortKey(key), value)
}
