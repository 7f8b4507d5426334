package nodepool

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/api/labels"
	"github.com/nodefit/nodefit/internal/check/rule"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
)

var valueNeverMatches = &rule.Rule{
	Name:        valueNeverMatchesName,
	Severity:    "error if no value of the requirement matches; otherwise warning",
	Description: "No size in the region has this value for the label. Values are case-sensitive.",
	Remedy:      "Write the value that the finding suggests.",
	Pool:        onJudged(checkLabelValues),
}

func checkLabelValues(r review, found *rule.Findings) {
	for _, term := range fit.Terms(r.Value) {
		for _, stray := range strayValues(r.Verdict, term) {
			value := term.Values[stray.position]
			message := fmt.Sprintf("No size in %s has %s %q.", r.Verdict.Site.Region, fit.ShortKey(term.Key), value)
			remedy := r.valueRemedy(term, stray)
			if stray.mayExist {
				remedy = "It may exist all the same: the reference catalogue does not hold every size. " + remedy
			}
			found.Add(stray.severity, r.At(term.ValuePath(stray.position)), message, remedy)
		}
	}
}

// strayValue is a value of a term that no offering has.
type strayValue struct {
	position int
	severity finding.Severity
	meant    suggestion
	// mayExist is set where only the reference catalogue may lack it.
	mayExist bool
}

func hasErrorInValues(verdict *fit.Verdict, term fit.Term) bool {
	return slices.ContainsFunc(
		strayValues(verdict, term),
		func(stray strayValue) bool { return stray.severity == finding.Error },
	)
}

func strayValues(verdict *fit.Verdict, term fit.Term) []strayValue {
	listsValues := term.Operator == corev1.NodeSelectorOpIn || term.Operator == corev1.NodeSelectorOpNotIn
	narrowsSizes := verdict.ConstraintsOf(fit.GateRequirements, term.Key) != 0
	if !listsValues || !narrowsSizes {
		return nil
	}
	var strays []strayValue
	unmatched := unmatchedValues(verdict, term)
	for _, i := range unmatched {
		if hasOwnRule(term.Key, term.Values[i]) {
			continue
		}
		stray := strayValue{position: i, severity: finding.Warning, meant: suggestValue(verdict, term.Key, term.Values[i])}
		switch {
		case term.Operator == corev1.NodeSelectorOpNotIn:
			if !stray.meant.misspelt {
				continue // leaving out what the region lacks does no harm
			}
		case !stray.meant.misspelt && catalogueMayLack(verdict, term.Key):
			stray.mayExist = true
		case len(unmatched) == len(term.Values):
			stray.severity = finding.Error
		}
		strays = append(strays, stray)
	}
	return strays
}

// hasOwnRule reports whether zone-format or windows-unsupported reports a value.
func hasOwnRule(key, value string) bool {
	switch key {
	case corev1.LabelTopologyZone:
		return IsBareZone(value)
	case corev1.LabelOSStable:
		return value == "windows"
	}
	return false
}

// fixedValues lists the values of labels that depend on the pool or its node class, and not on the size.
var fixedValues = map[string][]string{
	labels.Mode:                 {"system", "user"},
	labels.OSSKU:                {"AzureLinux", "Ubuntu"},
	labels.ScaleSetPriority:     {regular}, // where no node has it, regular-priority says so
	labels.FIPSEnabled:          {"true"},
	karpv1.CapacityTypeLabelKey: {"on-demand", "reserved", "spot"},
}

// unmatchedValues gives the positions of a term's values that no offering has.
func unmatchedValues(verdict *fit.Verdict, term fit.Term) []int {
	var positions []int
	for i, value := range term.Values {
		hasValue := func(offering *fit.Offering) bool { return verdict.Label(offering, term.Key) == value }
		if !slices.Contains(fixedValues[term.Key], value) && !verdict.Any(term.Key, hasValue) {
			positions = append(positions, i)
		}
	}
	return positions
}

// catalogueMayLack reports whether a value of this key might belong to a size that the reference catalogue lacks.
func catalogueMayLack(verdict *fit.Verdict, key string) bool {
	describesSize := strings.HasPrefix(fit.ShortKey(key), "sku-") || key == corev1.LabelInstanceTypeStable
	return verdict.Site.Reference && describesSize
}
