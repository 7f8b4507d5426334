package aksapi

import (
	"maps"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/api/labels"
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
