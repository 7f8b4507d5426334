package nodepool

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/internal/check/rule"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/survey"
)

var noUsableSize = &rule.Rule{
	Name:        noUsableSizeName,
	Severity:    "error; warning where the reference catalogue may just lack the size",
	Description: "No offering passes every gate. The finding names the smallest set of constraints that empties the pool.",
	Remedy:      "Loosen one of them, or get more quota. With the reference catalogue, give your own size listing first.",
	Pool:        onJudged(checkUsableSizes),
}

func checkUsableSizes(r review, found *rule.Findings) {
	if isEmptiedByLauncher(r.Verdict) {
		return
	}
	if launchesNothing(r.Verdict) {
		reportEmptyPool(r, found)
		return
	}
	shortfall, unmet := r.Verdict.MinValuesShortfall()
	if !unmet {
		return
	}
	message := fmt.Sprintf(
		"minValues asks for %d values of %s, and the sizes that are left have %d, so Karpenter skips the pool.",
		shortfall.Need, fit.ShortKey(shortfall.Key), shortfall.Have)
	hasEnough := func(after review) bool { return !lacksValues(after.Verdict) }
	ways := r.firstProved(hasEnough, r.waysToAddSeries()...)
	if shortfall.Have > 0 {
		ways = append(ways, r.proved(hasEnough, way{r.setMinValues(shortfall.Key, shortfall.Have)})...)
	}
	found.Add(finding.Error, r.At(firstTerm(r.Pool, shortfall.Key).Path), message, anyOf(ways, seeWhatRefuses))
}

// lacksValues reports whether a pool that has usable offerings has too few for its minValues.
func lacksValues(verdict *fit.Verdict) bool {
	_, unmet := verdict.MinValuesShortfall()
	return unmet && !launchesNothing(verdict)
}

// launchesNothing reports whether a pool has no usable offering.
func launchesNothing(verdict *fit.Verdict) bool {
	return len(verdict.Shapes) == 0
}

func reportEmptyPool(r review, found *rule.Findings) {
	verdict := r.Verdict
	culprits := slices.Collect(verdict.Each(verdict.Culprits()))
	place := placeOfCulprits(r.Pool, culprits)
	message := "The pool cannot launch anything. " + ExplainCulprits(verdict, culprits) + quotaOutsidePool(r)
	if !asksBeyondCatalogue(r.Pool, verdict) {
		found.Add(finding.Error, place, message, r.emptyPoolRemedy(culprits))
		return
	}
	message += " The reference catalogue does not hold every size, so the pool may be right."
	listSizes := finding.Command("az", "vm", "list-skus", "--all", "-l", verdict.Site.Region)
	found.Add(finding.Warning, place, message, "Check again with the output of: "+listSizes)
}

// placeOfCulprits is where the first requirement among the culprits is written.
func placeOfCulprits(pool *survey.Pool, culprits []*fit.Constraint) finding.Place {
	for _, culprit := range culprits {
		if culprit.Gate == fit.GateRequirements {
			return pool.At(firstTerm(pool, culprit.Key).Path)
		}
	}
	return pool.At(requirementsPath)
}

// firstTerm is where a pool first constrains a label, which it has to do somewhere.
func firstTerm(pool *survey.Pool, key string) fit.Term {
	terms := fit.Terms(pool.Value)
	return terms[slices.IndexFunc(terms, func(term fit.Term) bool { return term.Key == key })]
}

// ExplainCulprits applies the culprits in turn, and says why the last one refuses what the others leave.
func ExplainCulprits(verdict *fit.Verdict, culprits []*fit.Constraint) string {
	if len(culprits) == 0 {
		return "The region has no size."
	}
	last := culprits[len(culprits)-1]
	var earlier fit.Refusals
	var earlierTitles []string
	for _, culprit := range culprits[:len(culprits)-1] {
		earlier |= verdict.ConstraintsOf(culprit.Gate, culprit.Key)
		earlierTitles = append(earlierTitles, culprit.Title)
	}
	passesEarlier := func(offering *fit.Offering) bool { return verdict.Refusals(offering)&earlier == 0 }

	refuser := last.Title
	if last.Gate != fit.GateRequirements { // a requirement's title is its own reason
		refuser += ": " + finding.List(reasonsOf(verdict, last, passesEarlier), 3)
	}
	if len(earlierTitles) == 0 {
		return fmt.Sprintf("All %s are refused by %s.", finding.Count(len(verdict.Site.Sizes), "size"), refuser)
	}
	left := thereAreSizes(len(verdict.Sizes(passesEarlier)))
	return fmt.Sprintf("After %s %s left, and none gets past %s.", finding.List(earlierTitles, 9), left, refuser)
}

// reasonsOf says why a constraint refuses the offerings with nothing else against them, or else those that reach it.
func reasonsOf(verdict *fit.Verdict, constraint *fit.Constraint, reachesIt func(*fit.Offering) bool) []string {
	offerings := usableWithout(verdict, constraint)
	if len(offerings) == 0 {
		offerings = verdict.Offerings(reachesIt)
	}
	var reasons []string
	for _, offering := range offerings {
		reasons = appendNew(reasons, constraint.Why(offering))
	}
	return reasons
}

// usableWithout lists the offerings that nothing but one constraint refuses.
func usableWithout(verdict *fit.Verdict, constraint *fit.Constraint) []*fit.Offering {
	return verdict.Offerings(verdict.Ignoring(verdict.ConstraintsOf(constraint.Gate, constraint.Key)))
}

func thereAreSizes(count int) string {
	if count == 1 {
		return "there is 1 size"
	}
	return "there are " + finding.Count(count, "size")
}

// quotaOutsidePool names the families with room that the pool could use if it allowed their sizes.
func quotaOutsidePool(r review) string {
	verdict := r.Verdict
	familyQuota := verdict.ConstraintsOf(fit.GateQuota, fit.QuotaFamily)
	if len(verdict.Sizes(verdict.Ignoring(familyQuota))) == 0 {
		return "" // family quota is not all that stops it
	}
	wantsGPUs := r.wantsGPUs()
	freeByClause := map[string]int{}
	for _, offering := range verdict.Offerings(verdict.Ignoring(SizeChoice(verdict))) {
		lacksGPU := wantsGPUs && offering.Size.GPUs == 0
		if entry, known := verdict.Site.Quota[offering.Size.Family]; known && !offering.Spot && !lacksGPU {
			clause := fmt.Sprintf("%s has %d free", offering.Size.QuotaFamily, entry.Free())
			freeByClause[clause] = entry.Free()
		}
	}
	if len(freeByClause) == 0 {
		return ""
	}
	mostFreeFirst := func(a, b string) int {
		return cmp.Or(cmp.Compare(freeByClause[b], freeByClause[a]), cmp.Compare(a, b))
	}
	clauses := slices.SortedFunc(maps.Keys(freeByClause), mostFreeFirst)
	return " Outside the pool, " + finding.List(clauses, 3) + "."
}

// asksBeyondCatalogue reports whether the pool is empty for a well-formed size or series that the catalogue lacks.
func asksBeyondCatalogue(pool *survey.Pool, verdict *fit.Verdict) bool {
	for _, term := range fit.Terms(pool.Value) {
		if term.Operator != corev1.NodeSelectorOpIn || !catalogueMayLack(verdict, term.Key) {
			continue
		}
		isCulprit := verdict.Culprits()&verdict.ConstraintsOf(fit.GateRequirements, term.Key) != 0
		if !isCulprit || len(unmatchedValues(verdict, term)) < len(term.Values) {
			continue
		}
		for _, value := range term.Values {
			if !suggestValue(verdict, term.Key, value).misspelt {
				return true
			}
		}
	}
	return false
}
