package nodepool

import (
	"fmt"
	"slices"

	"github.com/nodefit/nodefit/internal/check/rule"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/quota"
	"github.com/nodefit/nodefit/internal/survey"
)

var sharedQuota = &rule.Rule{
	Name:        "shared-quota",
	Severity:    "warning",
	Description: "Pools that draw on the same quota together promise more than it holds.",
	Remedy:      "Raise the quota, or lower the limits. Different families help only while the regional total has room.",
	Inputs:      checkSharedQuota,
}

// quotaClaim is what a pool's limit asks of quota, in vCPUs.
type quotaClaim struct {
	pool     *survey.Pool
	promised int
	// payable is how much of that quota could pay for if the pool were alone.
	payable int
}

func checkSharedQuota(s *survey.Survey, found *rule.Findings) {
	contests := findContests(s)
	for _, c := range contests {
		var names []string
		for _, rival := range c.rivals {
			names = append(names, rival.pool.Name())
		}
		message := fmt.Sprintf("Pools %s together promise %d vCPUs, but the quota that they share pays for %d.",
			finding.List(names, 5), c.promised, c.room)
		first := review{Pool: c.rivals[0].pool, survey: s}
		found.Add(finding.Warning, first.At("spec.limits.cpu"), message, c.remedy(first, len(contests)))
	}
}

// contest is some pools for which the quota that they share cannot pay.
type contest struct {
	rivals []quotaClaim
	shapes fit.Shapes
	// promised and payable add up those of the rivals, and room is what their quota pays for.
	promised, payable, room int
}

// findContests lists the contests, each of which has a pool that no earlier one has.
func findContests(s *survey.Survey) []contest {
	claims := quotaClaims(s)
	var contests []contest
	inContest := map[*survey.Pool]bool{}
	isNew := func(claim quotaClaim) bool { return !inContest[claim.pool] }
	consider := func(rivals []quotaClaim) {
		if len(rivals) < 2 || !slices.ContainsFunc(rivals, isNew) {
			return
		}
		c := contestAmong(rivals, s.Site.Quota)
		if c.payable <= c.room || c.room == fit.Unlimited {
			return
		}
		contests = append(contests, c)
		for _, rival := range rivals {
			inContest[rival.pool] = true
		}
	}
	// The pools within one pool's quotas compete for those.
	for i, claim := range claims {
		if isNew(claim) && !slices.ContainsFunc(claims[:i], claim.sameQuotas) {
			consider(claimsWithin(claim, claims))
		}
	}
	// All of them compete for the regional total.
	consider(claims)
	return contests
}

func contestAmong(rivals []quotaClaim, ledger quota.Ledger) contest {
	c := contest{rivals: rivals, shapes: fit.Shapes{}}
	for _, rival := range rivals {
		c.shapes.Merge(rival.pool.Verdict.Shapes)
		c.promised += rival.promised
		c.payable += rival.payable
	}
	c.room = TotalRoom(c.shapes.Headroom(ledger))
	return c
}

func (c contest) remedy(first review, contestsBefore int) string {
	isSettled := func(after review) bool {
		left := findContests(after.survey)
		isOfFirst := func(other contest) bool { return other.rivals[0].pool == after.Pool }
		return len(left) < contestsBefore && !slices.ContainsFunc(left, isOfFirst)
	}
	verdict := first.Verdict
	offering := offeringToPayFor(verdict.Offerings(verdict.Usable))
	ways := slices.Concat(
		first.firstProved(isSettled, waysToPayFor(verdict.Site.Quota, c.shapes, offering, c.promised)...),
		first.proved(isSettled, c.shareOut()),
	)
	return anyOf(ways, askForQuota)
}

// shareOut gives each pool a part of the room, in proportion to what it can use. It is empty for too many pools to name.
func (c contest) shareOut() way {
	const maxNamedPools = 5
	if len(c.rivals) > maxNamedPools {
		return nil
	}
	var edits way
	for _, rival := range c.rivals {
		limit := rival.pool.VCPUsInUse + c.room*rival.payable/c.payable
		e := review{Pool: rival.pool}.setCPULimit(limit)
		e.words = fmt.Sprintf("set limits.cpu of %s to %d", rival.pool.Name(), limit)
		edits = append(edits, e)
	}
	return edits
}

// quotaClaims lists the pools that have a limit, and can grow.
func quotaClaims(s *survey.Survey) []quotaClaim {
	var claims []quotaClaim
	for _, pool := range s.Judged() {
		growth, limited := Growth(pool)
		room := TotalRoom(pool.Verdict.Shapes.Headroom(s.Site.Quota))
		if limited && growth > 0 && room > 0 {
			claims = append(claims, quotaClaim{pool: pool, promised: growth, payable: min(growth, room)})
		}
	}
	return claims
}

func claimsWithin(outer quotaClaim, claims []quotaClaim) []quotaClaim {
	var inner []quotaClaim
	for _, claim := range claims {
		if claim.within(outer) {
			inner = append(inner, claim)
		}
	}
	return inner
}

// within reports whether the other pool draws on every quota that this one does.
func (c quotaClaim) within(other quotaClaim) bool {
	for key := range c.pool.Verdict.Shapes {
		if other.pool.Verdict.Shapes[key] == nil {
			return false
		}
	}
	return true
}

func (c quotaClaim) sameQuotas(other quotaClaim) bool {
	return c.within(other) && other.within(c)
}
