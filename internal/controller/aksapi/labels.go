package aksapi

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/api/labels"
	"github.com/nodefit/nodefit/internal/controller/launcher"
	"github.com/nodefit/nodefit/internal/vmsize"
)

// AllowedLabels leaves out the labels that AKS refuses to be given. It sets some of those itself, and Karpenter adds the
// others when the node registers.
func AllowedLabels(wanted map[string]string) map[string]string {
	allowed := maps.Clone(wanted)
	maps.DeleteFunc(allowed, func(key, _ string) bool { return isReserved(key) })
	return allowed
}

var reservedDomains = []string{labels.AKSDomain, "kubernetes.io", "k8s.io"}

func isReserved(key string) bool {
	domain, _, found := strings.Cut(key, "/")
	if !found {
		return slices.Contains(labels.Reserved, key)
	}
	return slices.ContainsFunc(reservedDomains, func(reserved string) bool { return strings.HasSuffix(domain, reserved) })
}

// NodeLabels is the labels that were asked for, and those that the kubelet and Azure give any node.
func NodeLabels(region string, machine *launcher.Machine, asked map[string]*string) map[string]string {
	all := map[string]string{
		corev1.LabelOSStable:       string(corev1.Linux),
		corev1.LabelArchStable:     karpv1.ArchitectureAmd64,
		corev1.LabelTopologyRegion: region,
		corev1.LabelTopologyZone:   labels.RegionalZone,
	}
	if machine.Zone != "" {
		all[corev1.LabelTopologyZone] = region + "-" + machine.Zone
	}
	// The letter p marks the sizes with an Arm processor.
	if name, err := vmsize.ParseName(machine.Size); err == nil && strings.Contains(name.Features, "p") {
		all[corev1.LabelArchStable] = karpv1.ArchitectureArm64
	}
	for key, label := range asked {
		all[key] = Value(label)
	}
	return all
}
