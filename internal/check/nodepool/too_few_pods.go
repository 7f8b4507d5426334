package nodepool

import (
	"fmt"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/check/rule"
	"github.com/nodefit/nodefit/internal/finding"
)

var tooFewPods = &rule.Rule{
	Name:     "too-few-pods",
	Severity: "warning",
	Description: forScaleSets + "AKS refuses an agent pool with room for fewer than 30 pods, " +
		"and the launcher's pools often start with one node.",
	Remedy: "Set `maxPods` to 30 or more.",
	Source: "[IP address planning](https://learn.microsoft.com/azure/aks/concepts-network-ip-address-planning)",
	Pool:   onScaleSets(checkMaxPods),
}

const minPodsInAgentPool = 30

func checkMaxPods(r review, found *rule.Findings) {
	maxPods := r.Verdict.Site.MaxPods(r.Verdict.Class)
	if maxPods >= minPodsInAgentPool {
		return
	}
	raise := edit{
		words:       fmt.Sprintf("Set maxPods to %d.", minPodsInAgentPool),
		class:       r.ClassRef().Name,
		changeClass: func(class *v1beta1.AKSNodeClass) { class.Spec.MaxPods = new(int32(minPodsInAgentPool)) },
	}
	message := fmt.Sprintf(
		"AKS wants room for %d pods in an agent pool. With maxPods %d, it may refuse to make one for a single node.",
		minPodsInAgentPool, maxPods)
	found.Add(finding.Warning, r.ClassAt("spec.maxPods"), message, r.correction(raise))
}
