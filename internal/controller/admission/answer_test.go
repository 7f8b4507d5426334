package admission

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	"pgregory.net/rapid"

	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/test/fixture"
)

// The API server cuts warnings once they pass 4,096 characters, and drops one that is no valid header.
func TestTheAPIServerPassesOnEveryWarningWhole(t *testing.T) {
	fixture.Seed(t, 200)
	rapid.Check(t, func(t *rapid.T) {
		var a answer
		for range rapid.IntRange(1, 30).Draw(t, "findings") {
			message := strings.Repeat(rapid.String().Draw(t, "text")+"\r\n\x1b\xff", rapid.IntRange(1, 99).Draw(t, "times"))
			a.findings = append(a.findings, finding.Finding{Severity: finding.Error, Message: message, Remedy: message})
		}
		warnings := a.warnings()
		if length := utf8.RuneCountInString(strings.Join(warnings, "")); length > 4096 {
			t.Fatalf("%d characters", length)
		}
		for _, warning := range warnings {
			if _, err := utilnet.NewWarningHeader(299, "-", warning); err != nil {
				t.Fatalf("%q: %v", warning, err)
			}
		}
		shown := len(warnings) / 2
		left := len(a.findings) - shown
		isCounted := strings.Contains(warnings[len(warnings)-1], fmt.Sprintf("And %d more.", left))
		if shown == 0 || (left > 0 && !isCounted) {
			t.Fatalf("%d of %d are shown, and it ends %q", shown, len(a.findings), warnings[len(warnings)-1])
		}
	})
}

func TestADenialCountsWhatItLeavesOutAndNoTextForgesALine(t *testing.T) {
	r := newRig(t)
	written := fixture.Must(newObject(r.class("")))(t)
	var errors []finding.Finding
	for range 7 {
		errors = append(errors, finding.Finding{Severity: finding.Error, Message: "a\nerror  forged\x1b[2J"})
	}
	text := denial(written, errors)
	if strings.Count(text, "\nerror") != 5 || !strings.Contains(text, "And 2 more.") || strings.Contains(text, "\x1b") {
		t.Errorf("the denial is %q", text)
	}
}
