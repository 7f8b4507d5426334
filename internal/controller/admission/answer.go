package admission

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/nodefit/nodefit/internal/finding"
)

const (
	// warningsBudget is in characters. Once a reply's warnings pass 4,096 the API server cuts each to 256, which would lose
	// the end of a message. The rest is left for its own warnings and those of other webhooks.
	warningsBudget = 3600
	// longestLine lets a finding and its remedy fit beside the notes, whatever a policy's owners have written.
	longestLine = 1000

	warningPrefix = "nodefit: "
	seeAll        = "nodefit check --kube shows all."
)

// answer is all that is said of one request.
type answer struct {
	outcome outcome
	// notes say how far the findings can be trusted.
	notes []string
	// findings has the gravest first.
	findings []finding.Finding
	// newErrors are those for which the change can be refused.
	newErrors []finding.Finding
	// denial is empty unless it is refused.
	denial string
}

func unjudged(title string, why error) answer {
	note := finding.Sentence(fmt.Sprintf("%s is admitted without being judged: %v", title, why))
	return answer{outcome: notJudged, notes: []string{note}}
}

func (a answer) response() webhook.AdmissionResponse {
	response := webhook.Allowed("")
	if a.outcome == denied {
		response = webhook.Denied(a.denial)
	}
	if len(a.newErrors) > 0 {
		response.AuditAnnotations = map[string]string{"outcome": string(a.outcome), "rules": a.rules()}
	}
	return response.WithWarnings(a.warnings()...)
}

// rules names those of the new errors.
func (a answer) rules() string {
	var names []string
	for _, f := range a.newErrors {
		names = append(names, f.Rule)
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), ",")
}

// warnings gives as many notes and findings as the API server passes on whole, and counts the rest.
func (a answer) warnings() []string {
	const roomToCountTheRest = 100
	paragraphs := a.paragraphs()
	room := warningsBudget - roomToCountTheRest
	var warnings []string
	for i, lines := range paragraphs {
		room -= utf8.RuneCountInString(strings.Join(lines, ""))
		if room < 0 {
			return append(warnings, asWarning(fmt.Sprintf("And %d more. %s", len(paragraphs)-i, seeAll)))
		}
		warnings = append(warnings, lines...)
	}
	return warnings
}

// paragraphs groups the warnings that are shown together or not at all.
func (a answer) paragraphs() [][]string {
	var paragraphs [][]string
	for _, note := range a.notes {
		paragraphs = append(paragraphs, []string{asWarning(note)})
	}
	findings := a.findings
	if a.outcome == denied {
		findings = withoutKnown(findings, a.newErrors) // the denial has those
	}
	for _, f := range findings {
		line := fmt.Sprintf("%s %s: %s", f.Object, f.Rule, f.Message)
		if f.Severity != finding.Warning { // kubectl calls each line that already
			line = string(f.Severity) + " " + line
		}
		lines := []string{asWarning(line)}
		if f.Remedy != "" {
			lines = append(lines, asWarning(fmt.Sprintf("remedy %s %s: %s", f.Object, f.Rule, f.Remedy)))
		}
		paragraphs = append(paragraphs, lines)
	}
	return paragraphs
}

func asWarning(text string) string { return asLine(warningPrefix + text) }

// asLine makes text safe for a terminal, and for the API server, which drops a warning with a control character.
func asLine(text string) string {
	characters := []rune(finding.Printable(text))
	if len(characters) <= longestLine {
		return string(characters)
	}
	return string(characters[:longestLine-1]) + "…"
}
