package fit

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/api/labels"
)

// sizeLabels gives the labels that all of a size's offerings share. An empty value is an absent label.
var sizeLabels = map[string]func(*Verdict, *Size) string{
	corev1.LabelInstanceTypeStable: nameLabel,
	corev1.LabelArchStable:         archLabel,
	corev1.LabelOSStable:           osLabel,
	corev1.LabelTopologyRegion:     regionLabel,
	labels.SKUName:                 nameLabel,
	labels.SKUCPU:                  vCPULabel,
	labels.AKSCPU:                  vCPULabel,
	labels.SKUMemory:               memoryLabel,
	labels.AKSMemory:               memoryLabel,
	labels.SKUFamily:               familyLabel,
	labels.SKUSeries:               seriesLabel,
	labels.SKUVersion:              versionLabel,
	labels.GPUCount:                gpuCountLabel,
	labels.GPUName:                 gpuNameLabel,
	labels.GPUManufacturer:         gpuMakerLabel,
	labels.AcceleratedNetworking:   acceleratedNetworkingLabel,
	labels.PremiumStorage:          premiumStorageLabel,
	labels.HyperVGeneration:        generationLabel,
	labels.EphemeralOSMaxSize:      ephemeralSizeLabel,
	labels.OSSKU:                   osSKULabel,
	labels.FIPSEnabled:             fipsLabel,
	labels.Mode:                    modeLabel,
	labels.Cluster:                 clusterLabel,
}

// offeringLabels gives the labels that differ among a size's offerings.
var offeringLabels = map[string]func(*Offering) string{
	corev1.LabelTopologyZone:    func(o *Offering) string { return o.ZoneLabel },
	karpv1.CapacityTypeLabelKey: (*Offering).CapacityType,
	labels.PlacementScope:       placementScopeLabel,
	labels.Priority:             priorityLabel,
	labels.ScaleSetPriority:     priorityLabel,
	labels.UltraSSD:             ultraSSDLabel,
}

// LabelKeys lists the keys to which the provider gives a value.
func LabelKeys() []string {
	keys := slices.Collect(maps.Keys(sizeLabels))
	keys = slices.AppendSeq(keys, maps.Keys(offeringLabels))
	slices.Sort(keys)
	return keys
}

// SizeLabels gives the labels that all of a size's offerings share. An absent label has an empty value.
func (v *Verdict) SizeLabels(s *Size) map[string]string {
	values := make(map[string]string, len(sizeLabels))
	for key, label := range sizeLabels {
		values[key] = label(v, s)
	}
	return values
}

// offeringLabel gives one of offeringLabels as the site's provider has it, or nil for any other key.
func (v *Verdict) offeringLabel(key string) func(*Offering) string {
	if key == labels.ScaleSetPriority && v.Site.Provider.UsesPools {
		return scaleSetPriorityLabel
	}
	return offeringLabels[key]
}

// OfferingLabels gives the labels that tell an offering from the others of its size. An absent label has an empty value.
func (v *Verdict) OfferingLabels(o *Offering) map[string]string {
	values := make(map[string]string, len(offeringLabels))
	for key := range offeringLabels {
		values[key] = v.offeringLabel(key)(o)
	}
	return values
}

// Label is the value of one label on an offering's node, or "" if the provider gives it none.
func (v *Verdict) Label(o *Offering, key string) string {
	if label := sizeLabels[key]; label != nil {
		return label(v, o.Size)
	}
	if label := v.offeringLabel(key); label != nil {
		return label(o)
	}
	return ""
}

// NodeLabels gives every label that the provider puts on an offering's node.
func (v *Verdict) NodeLabels(o *Offering) map[string]string {
	values := v.SizeLabels(o.Size)
	maps.Copy(values, v.OfferingLabels(o))
	maps.DeleteFunc(values, func(_, value string) bool { return value == "" })
	return values
}

// Any reports whether a test of one label passes for some offering. It tries one offering of each size if that is enough.
func (v *Verdict) Any(key string, test func(*Offering) bool) bool {
	sameForWholeSize := sizeLabels[key] != nil
	return slices.ContainsFunc(v.Site.Sizes, func(s *Size) bool {
		if sameForWholeSize {
			return test(s.Offerings[0])
		}
		return slices.ContainsFunc(s.Offerings, test)
	})
}
