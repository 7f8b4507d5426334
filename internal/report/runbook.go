package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/migrate"
)

var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|#&~]")

func markdownText(text string) string { return markup.ReplaceAllString(finding.Printable(text), `\$0`) }

// RunbookMarkdown writes the steps for a ticket or a wiki.
func RunbookMarkdown(out io.Writer, r *migrate.Runbook) error {
	var b strings.Builder
	fmt.Fprintf(&b, "# Moving %s to %s\n\n", markdownText(r.Cluster), r.Target)
	b.WriteString("| Target | For | Against |\n|---|---|---|\n")
	for _, choice := range r.Choices {
		fmt.Fprintf(&b, "| %s | %s | %s |\n", choice.Target, choice.Good, choice.Price)
	}
	fmt.Fprintf(&b, "\n%s\n\n", r.Recommendation)
	for _, f := range r.Findings {
		if r.Obstacles[f.Rule] != migrate.Removable {
			fmt.Fprintf(&b, "- %s: %s\n", markdownText(f.Object), markdownText(f.Message+" "+f.Remedy))
		}
	}
	for i, step := range r.Steps {
		fmt.Fprintf(&b, "\n## %d. %s\n\n", i+1, markdownText(step.Title))
		fmt.Fprintf(&b, "It %s. Disrupts: %s\n\n", reversibility(step), markdownText(step.Effect))
		if step.Note != "" {
			fmt.Fprintf(&b, "%s\n\n", markdownText(step.Note))
		}
		b.WriteString(markdownCode(step.Lines...))
		b.WriteString("\nVerify:\n\n")
		b.WriteString(markdownCode(step.Verify))
	}
	_, err := io.WriteString(out, b.String())
	return err
}

// markdownCode indents its lines, so that no text can end the block.
func markdownCode(lines ...string) string {
	var b strings.Builder
	for _, line := range lines {
		fmt.Fprintf(&b, "    %s\n", finding.Printable(line))
	}
	return b.String()
}

const scriptHead = `#!/usr/bin/env bash
# Written by nodefit migrate plan. It skips the steps that are done, so it can be run again.
# Run it from the same folder each time: it keeps files there.
# shellcheck disable=SC1003,SC2016,SC2317,SC2329
set -euo pipefail

say() { printf '%s\n' "$@"; }

confirm() {
  local reply=
  say "$@" 'Go ahead? [y/N]'
  read -r reply || true
  if [ "$reply" != y ]; then
    say 'Stopped. Run this again to go on.'
    exit 1
  fi
}

expect_finished() {
  if [ "$1" != true ]; then
    say 'The step ran, but its check does not pass yet. Run this again to go on.'
    exit 1
  fi
}
`

// RunbookScript writes the steps as a shell script that asks before each disruptive one.
func RunbookScript(out io.Writer, r *migrate.Runbook) error {
	var b strings.Builder
	b.WriteString(scriptHead)
	if r.NeedsNewCluster {
		b.WriteString("\nsay 'This needs a new cluster. nodefit migrate check says why.'\nexit 1\n")
	}
	for _, f := range r.Findings {
		if f.Severity == finding.Warning {
			warning := fmt.Sprintf("Warning: %s: %s %s", f.Object, f.Message, f.Remedy)
			fmt.Fprintf(&b, "\n%s\n", finding.Command("say", finding.Printable(warning)))
		}
	}
	for i, step := range r.Steps {
		title := fmt.Sprintf("%d. %s", i+1, step.Title)
		fmt.Fprintf(&b, "\n%s\n", finding.Command("say", finding.Printable(title)))
		b.WriteString(scriptOfStep(step))
	}
	for line := range strings.SplitSeq(b.String(), "\n") {
		if finding.Printable(line) != line {
			const format = "no script is written, because a name holds a character that a shell cannot pass on: %q"
			return fmt.Errorf(format, line)
		}
	}
	_, err := io.WriteString(out, b.String())
	return err
}

// unlessFinished runs a step's probe before and after it.
// The probe has a line of its own, so that the script stops if it fails.
const unlessFinished = `finished=$(%[1]s)
if [ "$finished" != true ]; then
  %[2]s
  finished=$(%[1]s)
  expect_finished "$finished"
fi
`

func scriptOfStep(step migrate.Step) string {
	var lines []string
	if step.Note != "" {
		lines = append(lines, finding.Command("say", finding.Printable(step.Note)))
	}
	if step.Disruptive {
		warning := step.Effect + " This " + reversibility(step) + "."
		lines = append(lines, finding.Command("confirm", finding.Printable(warning)))
	}
	lines = append(lines, step.Lines...)
	if step.Probes {
		return fmt.Sprintf(unlessFinished, step.Verify, strings.Join(lines, "\n  "))
	}
	return strings.Join(lines, "\n") + "\n"
}
