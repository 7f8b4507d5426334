package nodepool

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/internal/check/rule"
	"github.com/nodefit/nodefit/internal/finding"
)

var lateStartupTaints = &rule.Rule{
	Name:     "late-startup-taints",
	Severity: "warning",
	Description: forScaleSets + "nobody can remove an agent pool's taint from a node, " +
		"so startup taints are added only after the node has joined. Pods may be there by then.",
	Remedy: "Have the pods wait for what they need, as with an init container, and remove the startup taints.",
	Pool:   onScaleSets(checkStartupTaints),
}

func checkStartupTaints(r review, found *rule.Findings) {
	var taints []string
	evicts := false
	for _, taint := range r.Value.Spec.Template.Spec.StartupTaints {
		taints = append(taints, taint.ToString())
		evicts = evicts || taint.Effect == corev1.TaintEffectNoExecute
	}
	if len(taints) == 0 {
		return
	}
	message := "A node gets " + finding.List(taints, 3) + " only after it has joined, so pods may land on it first."
	if evicts {
		message += " NoExecute then evicts them."
	}
	message += " If what removes a startup taint looks only once, it may look too early, and the taint stays."
	const remedy = "Once the pods wait by themselves for what they need, remove spec.template.spec.startupTaints."
	found.Add(finding.Warning, r.At("spec.template.spec.startupTaints"), message, remedy)
}
