package nodepool

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nodefit/nodefit/internal/check/rule"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/vmsize"
	"github.com/nodefit/nodefit/test/fixture"
	"github.com/nodefit/nodefit/test/fixture/checktest"
)

// rulesWithoutEdits send the user to Azure, to other files or to their own judgement. Every other rule has to be met.
var rulesWithoutEdits = []*rule.Rule{
	NoNodePools, policyUnknown, policyAudits, subnetTooSmall, noRoomForAgentPools, autoUpgrade,
}

func TestFollowingARemedyEndsItsFindingAndBringsNoError(t *testing.T) {
	fixture.Seed(t, 300)
	test := newAdviceTest(t)
	rapid.Check(t, func(rt *rapid.T) {
		if err := test.followRemedies(drawScenario(rt, test.families)); err != nil {
			rt.Fatal(err)
		}
	})
	t.Logf("followed %d ways of %d findings", test.tally.ways, test.tally.findings)
}

// A short run of random scenarios misses the rare edits, so written ones see to it that none goes untested.
func TestEveryRuleAndEveryKindOfEditIsFollowed(t *testing.T) {
	test := newAdviceTest(t)
	for _, s := range scenariosOfEveryEdit() {
		if err := test.followRemedies(s); err != nil {
			t.Error(err)
		}
	}
	for _, r := range Rules {
		if test.followed[r.Name] == 0 && !slices.Contains(rulesWithoutEdits, r) {
			t.Errorf("no edit of %s was followed", r.Name)
		}
	}
	for _, known := range instructions {
		if test.followed[known.pattern] == 0 {
			t.Errorf("no remedy said: %s", known.pattern)
		}
	}
}

func TestAnEditThatTheTestCannotFollowIsAnError(t *testing.T) {
	if _, err := readAdvice("Set replicas to 3; or set imageFamily to Ubuntu."); err == nil {
		t.Error("it passed over an edit")
	}
}

type adviceTest struct {
	*testing.T
	listing  input.File
	families []string
	// followed counts the edits by their rule, and by the pattern of their words.
	followed map[string]int
	tally    struct{ findings, ways int }
}

func newAdviceTest(t *testing.T) *adviceTest {
	test := &adviceTest{T: t, followed: map[string]int{}}
	var sizes []*vmsize.Size
	for _, name := range listedSizes {
		size := checktest.Size(t, name)
		sizes = append(sizes, size)
		test.families = appendNew(test.families, size.QuotaFamily)
	}
	test.listing = checktest.Listing(sizes...)
	return test
}

func (t *adviceTest) followRemedies(s *scenario) error {
	before := t.check(s)
	for _, f := range before.findings {
		if err := t.followRemedy(s, before, f); err != nil {
			return fmt.Errorf("%w\n%s on %s: %s\n%s\n%s", err, f.Rule, f.Object, f.Message, f.Remedy, s)
		}
	}
	return nil
}

// outcome is what the rules make of a scenario.
type outcome struct {
	findings    []finding.Finding
	judgedPools int
}

func (t *adviceTest) check(s *scenario) outcome {
	surveyed := s.survey(t.T, t.listing)
	return outcome{findings: rule.Apply(surveyed, Rules...), judgedPools: len(surveyed.Judged())}
}

// count is how many findings are of the same rule, object, severity and cause as one.
func (o outcome) count(like finding.Finding) int {
	n := 0
	for _, f := range o.findings {
		if f.Rule == like.Rule && f.Object == like.Object && f.Severity == like.Severity && f.Cause == like.Cause {
			n++
		}
	}
	return n
}

// followRemedy takes each of a remedy's ways by itself.
func (t *adviceTest) followRemedy(s *scenario, before outcome, f finding.Finding) error {
	if slices.Contains(rule.Names(rulesWithoutEdits), f.Rule) {
		return checkNamesNoEdit(f.Remedy)
	}
	a, err := readAdvice(f.Remedy)
	if err != nil {
		return err
	}
	if len(a.ways) > 0 {
		t.tally.findings++
		t.tally.ways += len(a.ways)
	}
	for i, steps := range a.ways {
		r := reader{scenario: s.clone(t.T), finding: f}
		for _, next := range steps {
			next.follow(r, next.groups)
			t.followed[next.pattern]++
		}
		t.followed[f.Rule]++
		if err := checkPromise(f, a, before, t.check(r.scenario)); err != nil {
			return fmt.Errorf("after way %d: %w", i+1, err)
		}
	}
	return nil
}

// editWithValue matches a clause that gives a value to write.
var editWithValue = regexp.MustCompile(`(?i)\b(set|lower|raise) \S+ to \d|add the requirement|did you mean|write "`)

func checkNamesNoEdit(remedy string) error {
	if editWithValue.MatchString(remedy) {
		return errors.New("the rule names an edit, so it does not belong in rulesWithoutEdits")
	}
	return nil
}

func checkPromise(f finding.Finding, a advice, before, after outcome) error {
	if after.count(f) >= before.count(f) {
		return errors.New("the finding is still there")
	}
	if after.judgedPools > before.judgedPools {
		return nil // a pool that could not be judged has had its errors all along
	}
	for _, other := range after.findings {
		isNewError := other.Severity == finding.Error && before.count(other) == 0
		if isNewError && !strings.Contains(a.hidden, other.Rule) {
			return fmt.Errorf("there is a new error of %s on %s: %s", other.Rule, other.Object, other.Message)
		}
	}
	return nil
}
