package admission

import (
	"fmt"
	"slices"

	"github.com/nodefit/nodefit/internal/check"
	"github.com/nodefit/nodefit/internal/check/nodepool"
	"github.com/nodefit/nodefit/internal/check/rule"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/survey"
)

// judgement holds one change against the cluster as it is.
type judgement struct {
	basis      basis
	change     *change
	knownRules []string

	// before is nil where the object is new.
	before, after *object
	// others are all of the cluster's objects but the one that is written.
	others []*object
	// partners are those among them that the change reaches: a pool's class, or a class's pools.
	partners []*object
}

func newJudgement(b basis, c *change, live []*object, knownRules []string) (*judgement, error) {
	after, err := newObject(c.after)
	if err != nil {
		return nil, err
	}
	if after.fault != nil {
		return nil, after.fault
	}
	j := &judgement{basis: b, change: c, knownRules: knownRules, after: after}
	if c.before != nil {
		j.before, err = newObject(c.before)
		if err != nil {
			return nil, err
		}
	}
	for _, other := range live {
		if other.Title() == after.Title() {
			continue
		}
		j.others = append(j.others, other)
		if other.goesWith(after) {
			j.partners = append(j.partners, other)
		}
	}
	return j, nil
}

// answer gives check's findings on what the change reaches, and the errors among them that could refuse it.
func (j *judgement) answer() (answer, error) {
	today, err := j.checkToday()
	if err != nil {
		return answer{}, err
	}
	findings, annotationNotes, err := j.unsilenced(today.findings)
	if err != nil {
		return answer{}, err
	}
	a := answer{
		outcome:  accepted,
		findings: j.rewordForCluster(findings),
		notes:    slices.Concat(j.basis.caveats(), j.partnerNotes(), annotationNotes, gatesWithoutData(today.reached)),
	}
	if !j.basis.knowsBasics() {
		a.outcome = notJudged
		return a, nil
	}
	a.newErrors, err = j.newErrors(findings, today.reached)
	return a, err
}

// checked is what the rules make of the objects that a change reaches.
type checked struct {
	// reached is the survey with only the pools that the change reaches.
	reached  *survey.Survey
	findings []finding.Finding
}

func (j *judgement) survey(site *fit.Site, objects []*object) (*survey.Survey, error) {
	u, err := unitOf(j.basis.unit, objects)
	if err != nil {
		return nil, err
	}
	return survey.At(site, u, j.basis.options)
}

// checkToday applies the rules to the cluster as it would be. Its other pools count for what they take of quota, and for
// what a remedy would do to them, but no remedy is worked out for them.
func (j *judgement) checkToday() (checked, error) {
	all, err := j.survey(j.basis.today(), append(slices.Clone(j.others), j.after))
	if err != nil {
		return checked{}, err
	}
	reached := all.Copy()
	reached.Pools = slices.DeleteFunc(reached.Pools, j.isBystander)
	bystanders := slices.DeleteFunc(all.Pools, func(pool *survey.Pool) bool { return !j.isBystander(pool) })
	all.Pools = slices.Concat(reached.Pools, bystanders) // a finding on several pools stands on the first

	findings := rule.Apply(all, j.narrowedRules()...)
	findings = slices.DeleteFunc(findings, func(f finding.Finding) bool { return j.reachedObject(f.Object) == nil })
	finding.Sort(findings)
	return checked{reached: reached, findings: findings}, nil
}

// reachedObject is the written object or a partner, by its title, or else nil.
func (j *judgement) reachedObject(title string) *object {
	if title == j.after.Title() {
		return j.after
	}
	for _, partner := range j.partners {
		if partner.Title() == title {
			return partner
		}
	}
	return nil
}

func (j *judgement) isBystander(pool *survey.Pool) bool {
	return pool.Implied || j.reachedObject(pool.Title()) == nil
}

// narrowedRules are check's rules on NodePools, made to pass over bystanders.
func (j *judgement) narrowedRules() []*rule.Rule {
	var rules []*rule.Rule
	for _, whole := range nodepool.Rules {
		onPool := func(s *survey.Survey, pool *survey.Pool, found *rule.Findings) {
			if j.isBystander(pool) {
				return
			}
			if whole.Pool != nil {
				whole.Pool(s, pool, found)
			}
			if whole.Judged != nil && pool.Verdict != nil {
				whole.Judged(pool, pool.Verdict, found)
			}
		}
		rules = append(rules, &rule.Rule{Name: whole.Name, Inputs: whole.Inputs, Pool: onPool})
	}
	return rules
}

// unsilenced takes out the findings that annotations silence, and has a note for each annotation that is faulty.
func (j *judgement) unsilenced(findings []finding.Finding) (kept []finding.Finding, notes []string, err error) {
	u, err := unitOf(j.basis.unit, append(slices.Clone(j.partners), j.after))
	if err != nil {
		return nil, nil, err
	}
	summary := finding.Summarize(findings, nil)
	if err := check.MuteAnnotated(&summary, u, j.knownRules); err != nil {
		return nil, nil, err
	}
	for _, f := range summary.Findings {
		if f.Rule == input.RuleBrokenFile {
			notes = append(notes, fmt.Sprintf("%s: %s", f.Object, f.Message))
		} else {
			kept = append(kept, f)
		}
	}
	return kept, notes, nil
}
