package report

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/nodefit/nodefit/internal/check/promises"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/quota"
)

// Quota writes each quota with a bar and its pools, the fullest first, and then the requests that would cover them.
func (p *Page) Quota(r *promises.Result) {
	p.width = narrowWidth
	headline := quotaVerdict(r)
	p.wrappedVerdict(headline)
	for _, q := range r.Quotas {
		p.line("")
		p.spans(span{style: p.bold, text: quotaTitle(q)}, span{style: p.plain, text: " in " + quotaPlace(r, q)})
		p.quotaBar(q)
		if rows := holderRows(r, q); len(rows) > 1 {
			p.table(rows)
		}
	}
	if legend := quotaLegend(r); legend != "" {
		p.line("")
		p.styledLine(p.faint, legend)
	}
	if asking := quotaRequests(r); len(asking.Commands) > 0 {
		p.heading(asking.Title)
		for _, text := range asking.Texts {
			p.paragraph("  ", text)
		}
		p.commands(asking.Commands)
	}
	p.summary(&r.Summary)
}

func quotaVerdict(r *promises.Result) verdict {
	clusters := finding.Count(r.Clusters, "cluster")
	switch over := len(r.Overpromised()); {
	case over == 1:
		return verdict{severity: finding.Error, text: clusters + ": 1 quota is promised beyond its limit"}
	case over > 1:
		return verdict{
			severity: finding.Error,
			text:     fmt.Sprintf("%s: %d quotas are promised beyond their limits", clusters, over),
		}
	case r.Clusters == 0:
		return verdict{severity: finding.Warning, text: "No cluster or pool is seen, so this is only what is in use"}
	case !r.KnowsLimits():
		return verdict{severity: finding.Warning, text: clusters + ": no quota's limit is known"}
	case r.Fails(finding.Warning):
		return verdict{severity: finding.Warning, text: clusters + ": quota covers what is counted, but see the warnings"}
	}
	return verdict{severity: finding.Info, text: clusters + ": quota covers all that is promised"}
}

func quotaTitle(q *promises.Quota) string {
	switch quota.KeyOf(q.Name) {
	case quota.Regional:
		return "Regional total (cores)"
	case quota.Spot:
		return "Spot (lowPriorityCores)"
	}
	return q.Name
}

// quotaPlace adds the subscription where the quotas are of several.
func quotaPlace(r *promises.Result, q *promises.Quota) string {
	place := cmp.Or(q.Region, "a region that no input names")
	if slices.ContainsFunc(r.Quotas, func(other *promises.Quota) bool { return other.Subscription != q.Subscription }) {
		place += " (" + cmp.Or(shortSubscription(q.Subscription), "subscription unknown") + ")"
	}
	return place
}

func quotaNumbers(q *promises.Quota) string {
	promised := strconv.Itoa(q.Promised)
	if q.Unlimited {
		promised += "+"
	}
	text := fmt.Sprintf("%d used, %s promised, limit %s", q.Used, promised, orUnknown(q.Limit, "%d"))
	if q.Overpromised {
		text += fmt.Sprintf(": %d short", q.Promised-*q.Limit)
	}
	return text
}

// quotaBar is as wide as the limit, and ends in an arrow where the promise goes on beyond that.
func (p *Page) quotaBar(q *promises.Quota) {
	if q.Limit == nil {
		p.styledLine(p.wary, "  "+quotaNumbers(q))
		return
	}
	used := barCells(q.Used, *q.Limit)
	promised := barCells(q.Promised, *q.Limit)
	style := p.good
	end := " "
	if q.Unlimited {
		style = p.wary
	}
	if q.Overpromised {
		style = p.bad
		end = ">"
	}
	p.spans(
		span{style: style, text: "  " + strings.Repeat("█", used) + strings.Repeat("▒", promised-used)},
		span{style: p.faint, text: strings.Repeat("·", textBarWidth-promised)},
		span{style: style, text: end + " " + quotaNumbers(q)},
	)
}

// barCells fills a bar for any part above a limit of 0.
func barCells(part, limit int) int { return strings.Count(textBar(part, max(limit, 1)), "█") }

func holderRows(r *promises.Result, q *promises.Quota) [][]string {
	rows := [][]string{{"cluster", "pool", "used", "promised", ""}}
	for _, share := range q.Clusters {
		name := clusterLabel(r, share)
		for _, pool := range share.Pools {
			rows = append(rows, []string{name, poolLabel(pool), strconv.Itoa(pool.Used), promisedText(pool), pool.Basis})
		}
	}
	if q.UsedByOthers > 0 {
		others := strconv.Itoa(q.UsedByOthers)
		rows = append(rows, []string{"other VMs", "", others, others, ""})
	}
	return rows
}

// clusterLabel is the shortest end of a unit's path that tells it from the others, or a cluster's name with its resource
// group if another has that name too.
func clusterLabel(r *promises.Result, share *promises.Share) string {
	pathOf := func(s *promises.Share) string { return path.Join(s.ResourceGroup, s.Name) }
	steps := strings.Split(pathOf(share), "/")
	for first := len(steps) - 1; first > 0; first-- {
		label := path.Join(steps[first:]...)
		endsAlike := func(other *promises.Share) bool {
			return pathOf(other) != pathOf(share) && strings.HasSuffix("/"+pathOf(other), "/"+label)
		}
		if !slices.ContainsFunc(
			r.Quotas,
			func(q *promises.Quota) bool { return slices.ContainsFunc(q.Clusters, endsAlike) },
		) {
			return label
		}
	}
	return pathOf(share)
}

func poolLabel(pool *promises.PoolShare) string {
	if pool.Kind == "NodePool" {
		return "NodePool/" + pool.Name
	}
	return pool.Name
}

func promisedText(pool *promises.PoolShare) string {
	if pool.Unlimited {
		return "unknown"
	}
	return strconv.Itoa(pool.Promised)
}

func quotaLegend(r *promises.Result) string {
	var sentences []string
	if r.KnowsLimits() && len(r.Quotas) > 0 {
		sentences = append(sentences, "vCPUs: █ used, ▒ promised too, · free.")
	}
	return strings.TrimSpace(strings.Join(append(sentences, unusedText(r)), " "))
}

func unusedText(r *promises.Result) string {
	if r.Unused == 0 {
		return ""
	}
	return fmt.Sprintf("--all adds %d that no one uses.", r.Unused)
}

func quotaRequests(r *promises.Result) remark {
	asking := remark{
		Title: "Requests that would cover the promises",
		Texts: []string{"They need the quota extension of az, and the role Quota Request Operator. Azure may refuse them."},
	}
	for _, q := range r.Overpromised() {
		asking.Commands = append(asking.Commands, q.Request.Command)
	}
	return asking
}
