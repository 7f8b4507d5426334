package fix

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/api/labels"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/policy"
	"github.com/nodefit/nodefit/internal/survey"
)

var allowedSizes = &Kind{
	Name:        "allowed-sizes",
	Description: "Keeps the pool to the sizes that a policy allows.",
	propose:     proposeAllowedSizes,
}

var encryptAtHost = &Kind{
	Name:        "encrypt-at-host",
	Description: "Turns on `security.encryptionAtHost`, for which the subscription needs a feature registered.",
	propose:     proposeEncryptionAtHost,
}

// typesWithSize lists the resources that name a node's size. A disk's sku.name is no size.
var typesWithSize = []string{fit.TypeVM, fit.TypeAgentPool, fit.TypeScaleSet}

func proposeAllowedSizes(_ *fixer, _ *attempt, p *survey.Pool) []Remedy {
	for match, condition := range denials(p.Verdict) {
		isOnSize := fieldMentions(condition, "sku.name") || fieldMentions(condition, "vmsize")
		if isOnSize && slices.Contains(typesWithSize, match.Request.Type) {
			return []Remedy{keepToAllowedSizes(p, match, condition)}
		}
	}
	return nil
}

// keepToAllowedSizes lists what the policy lists: the sizes that it allows, or those that it denies.
func keepToAllowedSizes(p *survey.Pool, match *fit.Match, condition *policy.Step) Remedy {
	v := p.Verdict
	// What quota or limits refuse today stays listed: they change more often than policy does.
	wanted := v.Ignoring(
		v.ConstraintsOf(
			fit.GateQuota,
		) | v.ConstraintsOf(
			fit.GateLimits,
		) | v.ConstraintsOf(
			fit.GateOSDisk,
		) | v.ConstraintsOf(
			fit.GatePolicy,
		),
	)
	operator := corev1.NodeSelectorOpNotIn
	listed := func(o *fit.Offering) bool { return wanted(o) && match.Covers(o) }
	if isAllowList(condition) {
		operator = corev1.NodeSelectorOpIn
		listed = func(o *fit.Offering) bool { return wanted(o) && !match.Covers(o) }
	}
	names := fit.Names(v.Sizes(listed))
	title := match.Rule.Assignment.Title()
	return Remedy{
		Summary: fmt.Sprintf("Keep to the sizes that %q allows: sku-name %s %s.", title, operator, finding.List(names, 3)),
		edits:   []edit{addRequirement(p, labels.SKUName, operator, names...)},
	}
}

func proposeEncryptionAtHost(_ *fixer, _ *attempt, p *survey.Pool) []Remedy {
	const register = "az feature register --namespace Microsoft.Compute --name EncryptionAtHost"
	if p.ClassSource == nil {
		return nil
	}
	for _, condition := range denials(p.Verdict) {
		if fieldMentions(condition, "encryptionathost") {
			return []Remedy{{
				Summary: "Turn on encryption at host.",
				Caution: replacesNodes + " The subscription needs the feature first: " + register,
				edits:   []edit{setValue(p.ClassSource.Object, "spec.security.encryptionAtHost", doc.Boolean(true))},
			}}
		}
	}
	return nil
}
