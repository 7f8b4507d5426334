package fix

import (
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/survey"
)

// Clearing one error can uncover another. A remedy may then take in so many further edits, its follow-ups.
const (
	maxFollowUps = 3
	noFollowUps  = 0
)

// provedRemedies gives those of one kind that work for one pool.
func (f *fixer) provedRemedies(before *attempt, kind *Kind, pool string, followUps int) []Remedy {
	p := before.Survey.Pool(pool)
	if p.Verdict == nil {
		return nil
	}
	var proved []Remedy
	for _, candidate := range kind.propose(f, before, p) {
		candidate.Name = kind.Name
		r, works := f.prove(before, p, candidate, followUps)
		if !works {
			continue
		}
		proved = append(proved, r)
		if !kind.offersAll {
			break
		}
	}
	return proved
}

// prove fills in what a remedy gives. It works if it clears a finding, places pods or saves money, and adds no error.
func (f *fixer) prove(before *attempt, p *survey.Pool, r Remedy, followUps int) (proved Remedy, works bool) {
	r.Object = p.Title()
	r.after = f.try(before, r)
	for range followUps {
		uncoversError := r.hasEdits() && clearsError(before, r.after) && addsError(before, r.after)
		if !uncoversError {
			break
		}
		next, found := f.leastInvasiveFix(r.after, p.Name(), noFollowUps)
		if !found {
			break
		}
		r.addFollowUp(next)
	}

	if addsError(before, r.after) {
		return r, false
	}
	pool := r.after.poolResult(p.Name())
	r.UsableSizes = len(pool.UsableSizes)
	r.Headroom = pool.Headroom
	f.compareFindings(&r, before, p)
	r.PendingPods = f.pendingPods(before, r.after)
	return r, len(r.Clears) > 0 || r.PendingPods.areFewer() || r.Cost != nil
}

// compareFindings says which findings a remedy clears, leaves and adds.
func (f *fixer) compareFindings(r *Remedy, before *attempt, p *survey.Pool) {
	severities := []finding.Severity{finding.Error}
	if r.UsableSizes > 0 { // an empty pool has no warnings only because it has nothing
		severities = append(severities, finding.Warning)
		if slices.Contains(f.Remedies, r.Name) { // an info is worth a change only to someone who asks for it
			severities = append(severities, finding.Info)
		}
	}
	r.Clears = []string{}
	for _, severity := range severities {
		for _, rule := range clearedRules(before.Summary, r.after.Summary, severity) {
			if !slices.Contains(r.Clears, rule) {
				r.Clears = append(r.Clears, rule)
			}
		}
	}
	r.Leaves = slices.DeleteFunc(slices.Clone(r.Clears), func(rule string) bool { return !r.after.notes(p, rule) })
	r.Adds = addedRules(before.Summary, r.after.Summary, finding.Warning)
}

func (r *Remedy) addFollowUp(next Remedy) {
	r.edits = slices.Concat(r.edits, next.edits)
	r.after = next.after
	r.Summary += " It also needs " + next.Name + ": " + next.Summary
	r.Caution = strings.TrimSpace(r.Caution + " " + next.Caution)
}

// leastInvasiveFix finds the first edit, in the order of Kinds, that clears an error of a pool that has one.
func (f *fixer) leastInvasiveFix(before *attempt, pool string, followUps int) (fix Remedy, found bool) {
	if !before.hasError(pool) {
		return Remedy{}, false
	}
	for _, kind := range Kinds {
		if kind.OnlyIfNamed {
			continue
		}
		for _, r := range f.provedRemedies(before, kind, pool, followUps) {
			if r.hasEdits() && !r.isForUserToChoose && clearsError(before, r.after) {
				return r, true
			}
		}
	}
	return Remedy{}, false
}
