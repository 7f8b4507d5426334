package fix

import (
	"fmt"

	"github.com/nodefit/nodefit/internal/check/nodepool"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/survey"
)

var declareSpotTaint = &Kind{
	Name: "spot-taint",
	Description: "Declares AKS's Spot taint, without which the scale-sets launcher gives a pool no Spot node. " +
		"The pool's pods then need a toleration.",
	propose: proposeSpotTaint,
}

var podsNeedToleration = fmt.Sprintf(
	"Every pod of the pool, DaemonSets too, then needs the toleration {key: %s, operator: Equal, value: %s, effect: %s}. "+
		"The pool's running nodes are replaced.",
	fit.SpotTaint.Key, fit.SpotTaint.Value, fit.SpotTaint.Effect,
)

func proposeSpotTaint(_ *fixer, _ *attempt, p *survey.Pool) []Remedy {
	if !nodepool.LacksSpotTaint(p.Verdict) {
		return nil
	}
	return []Remedy{{
		Summary: "Declare the taint " + fit.SpotTaint.ToString() + ", which AKS puts on Spot nodes.",
		Caution: podsNeedToleration,
		edits:   []edit{addSpotTaint(p)},
		// Where on-demand nodes are allowed too, the taint moves the pods to Spot and shuts out those that do not tolerate it.
		isForUserToChoose: p.Verdict.AllowsCapacity(false),
	}}
}

// addSpotTaint corrects the value of a taint that has the same key and effect, because Karpenter refuses two such.
func addSpotTaint(p *survey.Pool) edit {
	const path = "spec.template.spec.taints"
	for i, taint := range p.Value.Spec.Template.Spec.Taints {
		if taint.MatchTaint(&fit.SpotTaint) {
			return setValue(p.Object, fmt.Sprintf("%s[%d].value", path, i), doc.Text(fit.SpotTaint.Value))
		}
	}
	taint := doc.Of(nil).
		With(doc.Text(fit.SpotTaint.Key), "key").
		With(doc.Text(fit.SpotTaint.Value), "value").
		With(doc.Text(string(fit.SpotTaint.Effect)), "effect")
	return appendItem(p.Object, path, taint)
}
