package nodepool

import (
	"fmt"
	"slices"
	"strings"

	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/internal/check/rule"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
)

var lateLabels = &rule.Rule{
	Name:     "late-labels",
	Severity: "warning",
	Description: forScaleSets + "an agent pool cannot have a label whose value is chosen for each node, " +
		"or one in Kubernetes' domains. A node gets it only after it has joined.",
	Remedy: "Give each value a NodePool of its own, and use a key in a domain of your own. Or keep pods off with a taint.",
	Pool:   onScaleSets(checkLateLabels),
}

func checkLateLabels(r review, found *rule.Findings) {
	const consequence = " So a node gets it only after it has joined, and a pod that avoids the label may land there first."
	chosenForEachNode := fit.OwnLabelKeys(r.Value)
	for _, term := range ownLabelTerms(r) {
		domain := karpv1.GetLabelDomain(term.Key)
		switch {
		case strings.Contains(domain, "karpenter.") || isReservedDomain(domain): // another rule has these
		case strings.HasSuffix(domain, "kubernetes.io") || strings.HasSuffix(domain, "k8s.io"):
			message := fmt.Sprintf("An agent pool cannot have %q, which is in a domain of Kubernetes.", term.Key)
			found.Add(finding.Warning, r.At(term.Path), message+consequence, "Use a key in a domain of your own.")
		case slices.Contains(chosenForEachNode, term.Key):
			message := fmt.Sprintf("An agent pool cannot have %q, whose value is chosen for each node.", term.Key)
			found.Add(finding.Warning, r.At(term.Path), message+consequence, "Give each value a NodePool of its own.")
		}
	}
}

// ownLabelTerms gives the first term of each label that a pool puts on its nodes, and that the provider has no value for.
func ownLabelTerms(r review) []fit.Term {
	var terms []fit.Term
	for _, term := range fit.Terms(r.Value) {
		isProviders := karpv1.WellKnownLabels.Has(term.Key) || slices.Contains(fit.LabelKeys(), term.Key)
		isSet := r.Verdict.Requirements.Get(term.Key).Len() > 0
		isFirst := firstTerm(r.Pool, term.Key).Path == term.Path
		if !isProviders && isSet && isFirst {
			terms = append(terms, term)
		}
	}
	return terms
}
