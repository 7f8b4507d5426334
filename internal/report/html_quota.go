package report

import (
	"k8s.io/utils/ptr"

	"github.com/nodefit/nodefit/internal/check/promises"
)

// quotaPicture is one quota in a picture. Its bar is as wide as the limit, or as the promise where that is more.
type quotaPicture struct {
	Title, Place, Numbers string
	Bad, HasBar           bool
	// Used, Promised and Limit are where each ends, in percent.
	Used, Promised, Limit float64
	Holders               textTable
}

// QuotaPicture draws each quota and who holds it, the fullest first.
func QuotaPicture(r *promises.Result) Picture {
	p := Picture{Title: "nodefit quota", Summary: &r.Summary, Lead: []string{quotaVerdict(r).text + "."}}
	if r.KnowsLimits() {
		const legend = "In vCPUs. The dark part of a bar is used, the coloured part is promised too, and the upright line is the limit. "
		p.Lead = append(p.Lead, legend+unusedText(r))
	}
	for _, q := range r.Quotas {
		limit := ptr.Deref(q.Limit, 0)
		whole := max(limit, q.Promised)
		p.Quotas = append(p.Quotas, quotaPicture{
			Title:    quotaTitle(q),
			Place:    quotaPlace(r, q),
			Numbers:  quotaNumbers(q),
			Bad:      q.Overpromised,
			HasBar:   q.Limit != nil,
			Used:     barPercent(q.Used, whole),
			Promised: barPercent(q.Promised, whole),
			Limit:    barPercent(limit, whole),
			Holders:  newTextTable(holderRows(r, q)),
		})
	}
	if asking := quotaRequests(r); len(asking.Commands) > 0 {
		p.Remarks = []remark{asking}
	}
	return p
}
