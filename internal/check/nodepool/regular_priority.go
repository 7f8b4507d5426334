package nodepool

import (
	corev1 "k8s.io/api/core/v1"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/api/labels"
	"github.com/nodefit/nodefit/internal/check/rule"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
)

var regularPriority = &rule.Rule{
	Name:     regularPriorityName,
	Severity: "error if it leaves nothing; otherwise warning",
	Description: forScaleSets + "the pool asks for `kubernetes.azure.com/scalesetpriority: regular`. " +
		"AKS puts that key on Spot nodes alone.",
	Remedy: "Use `karpenter.sh/capacity-type`, in the pool and in its pods.",
	Pool:   onScaleSets(checkRegularPriority),
}

const regular = "regular"

func checkRegularPriority(r review, found *rule.Findings) {
	if !namesRegularPriority(r.Verdict) {
		return
	}
	severity := finding.Warning
	if launchesNothing(r.Verdict) {
		severity = finding.Error
	}
	edits := way{r.removeKey(labels.ScaleSetPriority)}
	requirements := r.Verdict.Requirements
	meansOnDemand := !requirements.Get(labels.ScaleSetPriority).Has(karpv1.CapacityTypeSpot)
	if meansOnDemand && requirements.Get(karpv1.CapacityTypeLabelKey).Has(karpv1.CapacityTypeSpot) {
		onDemand := r.addRequirement(karpv1.CapacityTypeLabelKey, corev1.NodeSelectorOpIn, karpv1.CapacityTypeOnDemand)
		edits = append(edits, onDemand)
	}
	const message = `No node has scalesetpriority "regular": in an agent pool, only Spot nodes have that label. ` +
		"So the pool gets no on-demand node, and a pod that selects that value stays Pending."
	found.Add(severity, r.At(firstTerm(r.Pool, labels.ScaleSetPriority).Path), message, r.correction(r.asSentence(edits)))
}

func namesRegularPriority(verdict *fit.Verdict) bool {
	required := verdict.Requirements.Get(labels.ScaleSetPriority)
	return required.Operator() == corev1.NodeSelectorOpIn && required.Has(regular)
}

// requiresRegularPriority reports whether that leaves the pool nothing.
func requiresRegularPriority(verdict *fit.Verdict) bool {
	return namesRegularPriority(verdict) && launchesNothing(verdict)
}
