package admission

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/internal/check/rule"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/survey"
)

// overrideAnnotation holds the reason for which a pool, or every pool of a class, is admitted with errors.
const overrideAnnotation = "nodefit.io/admit-anyway"

const noUsableSize = "no-usable-size"

// newErrors lists the errors that check reports today, that are there without today's quota and addresses too, and that
// were not there before the change. They are worded as they are without those.
func (j *judgement) newErrors(today []finding.Finding, reached *survey.Survey) ([]finding.Finding, error) {
	oldErrorsAreUnknown := j.before != nil && j.before.fault != nil
	if oldErrorsAreUnknown {
		return nil, nil
	}
	var all []finding.Finding
	for _, pool := range reached.Pools {
		suspects := slices.DeleteFunc(slices.Clone(today), func(f finding.Finding) bool { return !mayRefuse(f, pool) })
		confirmed, err := j.confirm(suspects)
		if err != nil {
			return nil, err
		}
		all = append(all, confirmed...)
	}
	return all, nil
}

// confirm lists those of one pool's errors that are new and last. All are new with a new object, for a pool's errors
// begin to count when its class arrives.
func (j *judgement) confirm(suspects []finding.Finding) ([]finding.Finding, error) {
	var known []finding.Finding
	if j.before != nil {
		var err error
		known, err = j.lastingLike(suspects, j.before)
		if err != nil {
			return nil, err
		}
	}
	if len(withoutKnown(suspects, known)) == 0 {
		return nil, nil
	}
	lasting, err := j.lastingLike(suspects, j.after)
	return withoutKnown(lasting, known), err
}

// lastingLike lists the errors like the suspects that their pool has at the lasting site, with one state of the written
// object. The pool is judged alone, since others only use things up.
func (j *judgement) lastingLike(suspects []finding.Finding, state *object) ([]finding.Finding, error) {
	if len(suspects) == 0 {
		return nil, nil
	}
	title := suspects[0].Object
	isNeedless := func(o *object) bool { return o.isPool() && o.Title() != title }
	s, err := j.survey(j.basis.lasting(), append(slices.DeleteFunc(slices.Clone(j.others), isNeedless), state))
	if err != nil {
		return nil, err
	}
	rules := slices.DeleteFunc(j.narrowedRules(), func(r *rule.Rule) bool {
		return !slices.ContainsFunc(suspects, func(f finding.Finding) bool { return f.Rule == r.Name })
	})
	isOther := func(f finding.Finding) bool { return !slices.ContainsFunc(suspects, isLike(f)) }
	return slices.DeleteFunc(rule.Apply(s, rules...), isOther), nil
}

// mayRefuse reports whether a finding is an error of a pool, and that has been judged with its real class.
func mayRefuse(f finding.Finding, pool *survey.Pool) bool {
	if f.Severity != finding.Error || f.Object != pool.Title() {
		return false
	}
	isMeant := f.Rule == noUsableSize && isPaused(pool)
	return pool.ClassSource != nil && pool.Verdict != nil && !isMeant
}

// isPaused reports whether a pool has a limit of zero, which is how operators stop one from growing.
func isPaused(pool *survey.Pool) bool {
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, fit.ResourceNodes} {
		if limit, isSet := pool.Value.Spec.Limits[name]; isSet && limit.IsZero() {
			return true
		}
	}
	return false
}

// isLike is a test for the same finding in any words. Those hold counts and sizes, which most edits move.
func isLike(f finding.Finding) func(finding.Finding) bool {
	return func(other finding.Finding) bool {
		return other.Object == f.Object && other.Rule == f.Rule && other.Severity == f.Severity && other.Cause == f.Cause
	}
}

// withoutKnown lets each earlier finding account for one later: for the very same if it is there, or else for one like it.
func withoutKnown(later, earlier []finding.Finding) []finding.Finding {
	left := slices.Clone(later)
	var reworded []finding.Finding
	for _, known := range earlier {
		if i := slices.Index(left, known); i >= 0 {
			left = slices.Delete(left, i, i+1)
		} else {
			reworded = append(reworded, known)
		}
	}
	for _, known := range reworded {
		if i := slices.IndexFunc(left, isLike(known)); i >= 0 {
			left = slices.Delete(left, i, i+1)
		}
	}
	return left
}

// overrideFor is the pool of an error, or its class, if either has the annotation.
func (j *judgement) overrideFor(f finding.Finding) *object {
	pool := j.reachedObject(f.Object)
	for _, o := range append([]*object{j.after}, j.partners...) {
		hasReason := strings.TrimSpace(o.Annotation(overrideAnnotation)) != ""
		if hasReason && (o == pool || o.goesWith(pool)) {
			return o
		}
	}
	return nil
}

// withoutOverride lists the errors that no annotation lets through.
func (j *judgement) withoutOverride(errors []finding.Finding) []finding.Finding {
	return slices.DeleteFunc(slices.Clone(errors), func(f finding.Finding) bool { return j.overrideFor(f) != nil })
}

// overriderOf is an object whose annotation lets errors through, and nil unless all of them get through.
func (j *judgement) overriderOf(errors []finding.Finding) *object {
	if len(j.withoutOverride(errors)) > 0 {
		return nil
	}
	return j.overrideFor(errors[0])
}
