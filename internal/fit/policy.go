package fit

import (
	"fmt"
	"slices"

	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/policy"
)

// Oracle settles a result that is unknown, by asking Azure about the request. If it cannot, it returns Unknown, and
// may say why.
type Oracle func(request *doc.Node, result *policy.Result) (policy.Outcome, string)

// policyGate refuses the offerings for which Azure Policy denies one of the requests of a launch.
func policyGate(v *Verdict) []Constraint {
	if v.Site.Policy == nil {
		return nil
	}
	answers := v.Site.policyCache.answersFor(v)
	v.policyAnswers = answers
	if !slices.ContainsFunc(answers.distinct, (*answer).denies) {
		return nil
	}
	return []Constraint{{
		Title:           "Azure Policy",
		Why:             func(o *Offering) string { return answers.of(o).denial },
		refusesOffering: func(o *Offering) bool { return answers.of(o).denies() },
	}}
}

// PolicyDoubt names a rule that may deny an offering, and says why nodefit cannot tell. It is empty where there is none.
func (v *Verdict) PolicyDoubt(o *Offering) string {
	if v.policyAnswers == nil {
		return ""
	}
	for _, h := range v.policyAnswers.of(o).hits {
		if h.Outcome == policy.Unknown {
			return fmt.Sprintf("nodefit cannot tell whether %s denies the %s: %s", h.Rule, h.request.Noun, h.Reason)
		}
	}
	return ""
}

// hit is a result other than Allowed for one request.
type hit struct {
	request *Request
	*policy.Result
}

// like reports whether the same rule has the same outcome on the same request.
func (h hit) like(other hit) bool {
	return h.request == other.request && h.Rule == other.Rule && h.Outcome == other.Outcome
}

// answer is what policy makes of all the offerings that it cannot tell apart.
type answer struct {
	hits []hit
	// denial is why they are denied, if they are.
	denial string
	// index is its place in poolAnswers.distinct.
	index int
}

func (a *answer) denies() bool { return a.denial != "" }

// poolAnswers holds the answers for all the pools that policy cannot tell apart.
type poolAnswers struct {
	byOffering []*answer
	distinct   []*answer
}

func (p *poolAnswers) of(o *Offering) *answer { return p.byOffering[o.index] }

// intern gives one answer for all offerings on which the same rules have the same outcomes.
func (p *poolAnswers) intern(hits []hit) *answer {
	for _, known := range slices.Backward(p.distinct) {
		if slices.EqualFunc(known.hits, hits, hit.like) {
			return known
		}
	}
	added := &answer{hits: slices.Clone(hits), denial: firstDenial(hits), index: len(p.distinct)}
	p.distinct = append(p.distinct, added)
	return added
}

func firstDenial(hits []hit) string {
	for _, h := range hits {
		if h.Outcome == policy.Denied {
			return fmt.Sprintf("%s denies its %s", h.Rule, h.request.Noun)
		}
	}
	return ""
}
