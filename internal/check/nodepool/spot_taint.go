package nodepool

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/internal/check/rule"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
)

var spotTaint = &rule.Rule{
	Name:     spotTaintName,
	Severity: "error if the pool allows only Spot; warning if it names on-demand too; info if it names neither",
	Description: forScaleSets + "AKS taints every node of a Spot agent pool, " +
		"so a NodePool gets Spot nodes only if it declares that taint.",
	Remedy: "Declare the taint, and have the pool's pods tolerate it; `nodefit fix` makes the edit. Or keep to on-demand.",
	Source: "[Spot node pools](https://learn.microsoft.com/azure/aks/spot-node-pool)",
	Pool:   onScaleSets(checkSpotTaint),
}

func checkSpotTaint(r review, found *rule.Findings) {
	verdict := r.Verdict
	if !LacksSpotTaint(verdict) || namesRegularPriority(verdict) {
		return
	}
	cause := "AKS puts the taint " + fit.SpotTaint.ToString() + " on every Spot node, and the pool does not declare it"
	place := r.placeOfCapacityType()
	if asksOnlyForUntaintedSpot(verdict) {
		message := cause + ". It allows only Spot, so it cannot launch anything."
		found.Add(finding.Error, place, message, r.correction(r.asSentence(r.declareSpotTaint())))
		return
	}
	if launchesNothing(verdict) {
		return // something refuses its on-demand nodes, and that finding has the taint among its ways out
	}
	ways := r.proved(launchesSpot, r.declareSpotTaint())
	message := cause + ", so it gets on-demand nodes only. A taint that it declares is on its on-demand nodes too."
	switch {
	case r.namesSpot():
		keepsToOnDemand := func(after review) bool { return !LacksSpotTaint(after.Verdict) }
		ways = append(ways, r.proved(keepsToOnDemand, r.keepToOnDemand())...)
		found.Add(finding.Warning, place, message, anyOf(ways, seeWhatRefuses))
	case len(ways) > 0: // under NAP such a pool prefers Spot, so its bill changes
		found.Add(finding.Info, place, message, "If you want Spot nodes, "+ways[0]+".")
	}
}

// LacksSpotTaint reports whether a pool allows Spot, and is refused it for a taint that it does not declare.
func LacksSpotTaint(verdict *fit.Verdict) bool {
	return verdict.ConstraintsOf(fit.GateAKS, fit.SpotWithoutTaint) != 0
}

func asksOnlyForUntaintedSpot(verdict *fit.Verdict) bool {
	return LacksSpotTaint(verdict) && !verdict.AllowsCapacity(false) && !namesRegularPriority(verdict)
}

func launchesSpot(after review) bool {
	isUsableSpot := func(offering *fit.Offering) bool { return offering.Spot && after.Verdict.Usable(offering) }
	return len(after.Verdict.Sizes(isUsableSpot)) > 0
}

func (r review) namesSpot() bool { return len(r.keysThatNameSpot()) > 0 }

func (r review) keysThatNameSpot() []string {
	var keys []string
	for _, term := range fit.Terms(r.Value) {
		listsSpot := term.Operator == corev1.NodeSelectorOpIn && slices.Contains(term.Values, karpv1.CapacityTypeSpot)
		if listsSpot && slices.Contains(fit.CapacityKeys, term.Key) {
			keys = appendNew(keys, term.Key)
		}
	}
	return keys
}

func (r review) placeOfCapacityType() finding.Place {
	for _, term := range fit.Terms(r.Value) {
		if slices.Contains(fit.CapacityKeys, term.Key) {
			return r.At(term.Path)
		}
	}
	return r.At(requirementsPath)
}

func (r review) keepToOnDemand() way {
	key := r.keysThatNameSpot()[0]
	removal := r.removeValues(key, karpv1.CapacityTypeSpot)
	removal.words = `remove "spot" from the values of ` + fit.ShortKey(key) // without the catch of allowing it
	return way{removal}
}

// declareSpotTaint takes the place of a taint that has the same key and effect, because Karpenter refuses two such.
func (r review) declareSpotTaint() way {
	words := "declare the taint " + fit.SpotTaint.ToString() + " in spec.template.spec.taints" +
		" (every pod of the pool then needs a toleration for it)"
	return way{r.editPool(words, func(pool *karpv1.NodePool) {
		spec := &pool.Spec.Template.Spec
		spec.Taints = slices.DeleteFunc(spec.Taints, func(t corev1.Taint) bool { return t.MatchTaint(&fit.SpotTaint) })
		spec.Taints = append(spec.Taints, fit.SpotTaint)
	})}
}
