package sandbox

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/nodefit/nodefit/internal/doc"
)

// Kubernetes' syntax.
const (
	labelWord = `[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?`
	labelKey  = `([a-z0-9][-a-z0-9.]*/)?` + labelWord
)

var (
	validLabel = regexp.MustCompile(`^` + labelKey + `=(` + labelWord + `)?$`)
	validTaint = regexp.MustCompile(`^` + labelKey + `(=(` + labelWord + `)?)?:(NoSchedule|PreferNoSchedule|NoExecute)$`)

	kubernetesLabel = regexp.MustCompile(`(^|\.)(kubernetes|k8s)\.io/`)
	kubeletLabel    = regexp.MustCompile(`(^|\.)(kubelet|node)\.kubernetes\.io/`)
)

func checkNodeLabels(labels map[string]string) *reply {
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		switch {
		case !validLabel.MatchString(key + "=" + labels[key]), key == "node.kubernetes.io/instance-type":
			return badRequest("BadRequest", "Invalid node label %s.", key)
		case strings.HasPrefix(key, "kubernetes.azure.com/") && key != "kubernetes.azure.com/scalesetpriority":
			const message = "Invalid node label key %s. The 'kubernetes.azure.com' prefix is preserved by aks system labels"
			return badRequest("BadRequest", message, key)
		case kubernetesLabel.MatchString(key) && !kubeletLabel.MatchString(key):
			const message = "For Kubernetes version greater than or equal to 1.16, node label keys in the 'kubernetes.io' or " +
				"'k8s.io' namespace must begin with an allowed prefix (kubelet.kubernetes.io, node.kubernetes.io)."
			return badRequest("BadRequest", message)
		}
	}
	return nil
}

func checkNodeTaints(taints []string) *reply {
	for _, taint := range taints {
		if !validTaint.MatchString(taint) {
			return invalidParameter("nodeTaints", "The taint "+taint+" is not key=value:effect")
		}
	}
	return nil
}

// checkNoInitializationTaints refuses what AKS's page on node taints says that no call on a pool may hold.
func checkNoInitializationTaints(properties *doc.Node) *reply {
	if len(properties.Get("nodeInitializationTaints").Elements()) == 0 {
		return nil
	}
	return invalidParameter("nodeInitializationTaints", "They can be set only by an operation on the cluster")
}

// checkTags holds a pool's tags, which its scale set gets, to Resource Manager's limits.
func checkTags(tags map[string]string) *reply {
	const (
		mostTags     = 50
		longestName  = 512
		longestValue = 256
	)
	if len(tags) > mostTags {
		return invalidParameter("tags", "A resource has at most 50 tags")
	}
	for _, name := range slices.Sorted(maps.Keys(tags)) {
		tooLong := utf8.RuneCountInString(name) > longestName || utf8.RuneCountInString(tags[name]) > longestValue
		if tooLong || strings.ContainsAny(name, `<>%&\?/`) {
			return invalidParameter("tags", "The tag "+name+" is too long, or its name has a reserved character")
		}
	}
	return nil
}
