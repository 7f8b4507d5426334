package nodepool

import (
	"slices"

	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/manifest"
	"github.com/nodefit/nodefit/internal/survey"
	"github.com/nodefit/nodefit/internal/unit"
)

// trial is what some edits make of the inputs.
type trial struct {
	edits way
	after review
	// newErrors are those that some pool has only with the edits.
	newErrors []launchError
}

// try makes some edits in a copy of the inputs, and judges anew the pools that they reach.
func (r review) try(edits way) trial {
	reached, site := r.reachOf(edits)
	judge := func() *survey.Survey { return judgeWith(r.survey, reached, withRaisedQuota(site, edits), edits) }
	judged := r.judgeOnce(edits, judge)

	after := r.survey.Copy()
	after.Site = judged.Site
	after.Given = withRaisedQuota(after.Given, edits)
	t := trial{edits: edits}
	for i, pool := range reached {
		edited := judged.Pools[i]
		edited.ClassSource = pool.ClassSource
		edited.Implied = pool.Implied
		after.Pools[slices.Index(after.Pools, pool)] = edited
		t.newErrors = append(t.newErrors, addedErrors(pool, edited)...)
	}
	t.after = review{Pool: after.Pool(r.Name()), survey: after}
	return t
}

// judgeOnce shares the outcome of one edit of a class among its pools. Each would otherwise judge all the others anew.
func (r review) judgeOnce(edits way, judge func() *survey.Survey) *survey.Survey {
	if len(edits) != 1 || edits[0].class == "" {
		return judge()
	}
	return r.survey.Variant(edits[0].class+": "+edits[0].words, judge)
}

// reachOf lists the pools whose verdict some edits can change, with the site at which to judge them.
func (r review) reachOf(edits way) ([]*survey.Pool, *fit.Site) {
	all := r.survey.Judged()
	var reached []*survey.Pool
	for _, pool := range all {
		reaches := func(e edit) bool { return e.reaches(pool) }
		if pool == r.Pool || slices.ContainsFunc(edits, reaches) {
			reached = append(reached, pool)
		}
	}
	if slices.ContainsFunc(reached, isStatic) { // its nodes take quota and addresses from all the others
		return all, r.survey.Given
	}
	return reached, r.survey.Site
}

func (e edit) reaches(pool *survey.Pool) bool {
	if e.quota == "" {
		return e.pool == pool.Name() || e.class == pool.ClassRef().Name
	}
	verdict := pool.Verdict
	requirements := verdict.ConstraintsOf(fit.GateRequirements)
	quotas := verdict.ConstraintsOf(fit.GateQuota)
	waitsForIt := func(offering *fit.Offering) bool {
		refusals := verdict.Refusals(offering)
		return refusals&requirements == 0 && refusals&quotas != 0 && slices.Contains(offering.Charge().Keys(), e.quota)
	}
	return isStatic(pool) || len(verdict.Sizes(waitsForIt)) > 0
}

func withRaisedQuota(site *fit.Site, edits way) *fit.Site {
	raised := *site
	raised.Quota = site.Quota.Clone()
	for _, e := range edits {
		if entry, known := raised.Quota[e.quota]; known {
			entry.Limit = e.limit
			raised.Quota[e.quota] = entry
		}
	}
	return &raised
}

// judgeWith surveys edited copies of some pools, in their order.
func judgeWith(s *survey.Survey, pools []*survey.Pool, site *fit.Site, edits way) *survey.Survey {
	u := *s.Unit
	u.Cluster = nil // the default pools that it implies are among the pools already
	u.NodePools = nil
	u.NodeClasses = nil
	for _, pool := range pools {
		u.NodePools = append(u.NodePools, editedPool(pool, edits))
		u.NodeClasses = append(u.NodeClasses, editedClass(pool, edits))
	}
	judged, _ := s.Again(site, &u) // only the implied pools of a cluster can fail
	return judged
}

func editedPool(pool *survey.Pool, edits way) *unit.NodePool {
	value := pool.Value.DeepCopy()
	for _, e := range edits {
		if e.pool == pool.Name() {
			e.changePool(value)
		}
	}
	return &unit.NodePool{Object: pool.Object, Value: value}
}

func editedClass(pool *survey.Pool, edits way) *unit.NodeClass {
	name := pool.ClassRef().Name
	value := pool.Verdict.Class.DeepCopy()
	for _, e := range edits {
		if e.class == name {
			e.changeClass(value)
		}
	}
	named := doc.Of(nil).With(doc.Text(name), "metadata", "name") // AKS's own class has no manifest
	return &unit.NodeClass{Object: manifest.Object{Node: named}, Value: value}
}
