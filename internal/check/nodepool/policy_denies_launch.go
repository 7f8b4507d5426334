package nodepool

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/api/labels"
	"github.com/nodefit/nodefit/internal/check/rule"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/policy"
)

var policyDeniesLaunch = &rule.Rule{
	Name:     policyDeniesLaunchName,
	Severity: "error; info under `--provider nodefit`",
	Description: "Azure Policy denies a resource of a node that NAP may pick. " +
		"NAP never learns from a denial, so it picks the same size again.",
	Remedy: "Keep the pool to what the policy allows, meet it in the node class, or exempt the node resource group. " +
		"`nodefit fix` proves which of these work.",
	Pool: onJudged(checkDenials),
}

func askForExemption(denials []*fit.Match) string { return "have " + GroupsOf(denials) + " exempted" }

// GroupsOf names the resource groups in which some requests are made.
func GroupsOf(matches []*fit.Match) string {
	inClusterGroup := func(match *fit.Match) bool { return match.Request.InClusterGroup() }
	inNodeGroup := func(match *fit.Match) bool { return !match.Request.InClusterGroup() }
	switch {
	case !slices.ContainsFunc(matches, inClusterGroup):
		return "the node resource group"
	case !slices.ContainsFunc(matches, inNodeGroup):
		return "the cluster's resource group"
	}
	return "the cluster's resource group and the node resource group"
}

func checkDenials(r review, found *rule.Findings) {
	for _, cause := range Causes(r.Verdict, policy.Denied) {
		reportDenial(r, cause, found)
	}
}

func reportDenial(r review, cause []*fit.Match, found *rule.Findings) {
	verdict := r.Verdict
	match := cause[0]
	provider := verdict.Site.Provider

	place := r.At(requirementsPath)
	subject := fmt.Sprintf("On %s, the %s", rule.SomeSizes(match.Sizes), deniedResources(cause))
	if ManagedDiskCause(verdict, match) {
		place = r.ClassAt(osDiskSizePath)
		subject = fmt.Sprintf("On %s %s finds no room for a %d GiB ephemeral OS disk, so it asks for a managed disk. The %s",
			finding.Count(len(match.Sizes), "size"), provider.Title, verdict.Class.OSDiskGiB(), deniedResources(cause))
	}
	message := fmt.Sprintf("%s is denied by %s, because %s. ", subject, match.Rule, match.Example().Because())
	if match.Rule.Message != "" {
		message += fmt.Sprintf("Its owners say: %q. ", match.Rule.Message)
	}
	severity := finding.Error
	consequence := "NAP never learns from a denial, so pods that land there stay Pending."
	if provider.Foresees {
		severity = finding.Info
		consequence = "nodefit leaves those out."
	}
	found.Add(severity, place, message+consequence, r.denialRemedy(cause))
	found.Because(causeOf(cause))
}

func causeOf(cause []*fit.Match) string { return rule.CauseOf(cause[0].Rule, cause[0].Request.Noun) }

func (r review) denialRemedy(cause []*fit.Match) string {
	isAllowed := func(after review) bool {
		isSame := func(other []*fit.Match) bool { return causeOf(other) == causeOf(cause) }
		return !slices.ContainsFunc(Causes(after.Verdict, policy.Denied), isSame)
	}
	ways := r.proved(isAllowed, r.waysPastDenial(cause[0])...)
	if len(ways) > 0 {
		return anyOf(append(ways, askForExemption(cause)), "")
	}
	return "Meet the policy; or " + askForExemption(cause) + ". nodefit fix tries the edits that it knows."
}

// waysPastDenial lists the edits that keep a pool from the nodes that a rule denies, where a sentence can hold them.
func (r review) waysPastDenial(match *fit.Match) []way {
	const maxListedSizes = 5
	verdict := r.Verdict
	if ManagedDiskCause(verdict, match) {
		return r.waysToEphemeralDisks(match.Sizes)
	}
	if len(match.Sizes) <= maxListedSizes {
		return []way{{r.addRequirement(labels.SKUName, corev1.NodeSelectorOpNotIn, fit.Names(match.Sizes)...)}}
	}
	allowed := verdict.Sizes(
		verdict.Ignoring(verdict.ConstraintsOf(fit.GateQuota) | verdict.ConstraintsOf(fit.GateLimits)),
	)
	if len(allowed) == 0 || len(allowed) > maxListedSizes {
		return nil
	}
	return []way{{r.addRequirement(labels.SKUName, corev1.NodeSelectorOpIn, fit.Names(allowed)...)}}
}

// Causes groups the matches with one outcome by rule and reach, so that a rule which hits several resources of the
// same nodes is one cause.
func Causes(verdict *fit.Verdict, outcome policy.Outcome) [][]*fit.Match {
	var causes [][]*fit.Match
	for _, match := range verdict.Matches {
		if match.Outcome != outcome {
			continue
		}
		if last := len(causes) - 1; last >= 0 && sameCause(causes[last][0], match) {
			causes[last] = append(causes[last], match)
		} else {
			causes = append(causes, []*fit.Match{match})
		}
	}
	return causes
}

// ruleKey is the same for one rule in the cluster's resource group and in the node resource group.
type ruleKey struct{ scope, assignment, reference, definition string }

func keyOfRule(r *policy.Rule) ruleKey {
	return ruleKey{
		scope:      r.Assignment.Scope,
		assignment: r.Assignment.Name,
		reference:  r.Reference,
		definition: r.DefinitionID,
	}
}

func sameRule(a, b *policy.Rule) bool { return keyOfRule(a) == keyOfRule(b) }

// sameCause reports whether a later match is of the same rule and nodes as the first.
func sameCause(first, later *fit.Match) bool {
	if !sameRule(first.Rule, later.Rule) {
		return false
	}
	if later.Request.Type == fit.TypeDisk { // only some of the nodes have a managed disk
		return len(later.Sizes) <= len(first.Sizes)
	}
	return len(later.Sizes) == len(first.Sizes)
}

// deniedResources names the resources of one cause, as the subject of a sentence.
func deniedResources(cause []*fit.Match) string {
	first := fmt.Sprintf("%s (%s)", cause[0].Request.Noun, cause[0].Request.Type)
	if len(cause) == 1 {
		return first
	}
	var others []string
	for _, match := range cause[1:] {
		others = append(others, match.Request.Noun)
	}
	return fmt.Sprintf("%s, like the %s,", first, finding.List(others, 5))
}

// ManagedDiskCause reports whether a rule matches because the OS disk is a managed one.
func ManagedDiskCause(verdict *fit.Verdict, match *fit.Match) bool {
	for _, size := range match.Sizes {
		if verdict.OSDisk(size).Type != fit.Managed {
			return false
		}
	}
	return match.Request.Type == fit.TypeDisk || strings.Contains(strings.ToLower(match.Example().Because()), "osdisk")
}
