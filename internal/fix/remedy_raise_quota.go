package fix

import (
	"fmt"
	"slices"

	"github.com/nodefit/nodefit/internal/check/nodepool"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/plan"
	"github.com/nodefit/nodefit/internal/quota"
	"github.com/nodefit/nodefit/internal/survey"
)

var raiseQuota = &Kind{
	Name:        "raise-quota",
	Description: "Prints the request for the quota that the pool's limits or its Pending pods need, the regional total included.",
	OnlyIfNamed: true,
	propose:     proposeMoreQuota,
}

func (f *fixer) lacksQuota(a *attempt, p *survey.Pool) bool {
	quotaIsKnown := len(p.Verdict.Site.Quota) > 0
	hasFinding := a.has(p, "no-usable-size", "limits-exceed-quota", "quota-traps", "shared-quota")
	return quotaIsKnown && (hasFinding || f.blocks(a, p, plan.NoQuota))
}

func proposeMoreQuota(f *fixer, a *attempt, p *survey.Pool) []Remedy {
	if !f.lacksQuota(a, p) {
		return nil
	}
	v := p.Verdict
	wanted := v.Offerings(v.Ignoring(v.ConstraintsOf(fit.GateQuota)))
	if len(wanted) == 0 {
		return nil
	}
	wanted = slices.SortedStableFunc(slices.Values(wanted), fit.Preference)
	need := nodepool.RoundUp(max(vCPUsNeeded(p, wanted), f.vCPUsWanted(a, p)), wanted[0].Size.VCPUs)
	request := newQuotaRequest(a, v.Site)
	if i := slices.IndexFunc(wanted, func(o *fit.Offering) bool { return !o.Spot }); i >= 0 {
		// The other families give what they can, and the cheapest size's is asked for the rest.
		family := wanted[i].Size.Family
		request.askForRoom(family, need-nodepool.RoomInOtherFamilies(v.Shapes, v.Site.Quota, family))
		request.askForRoom(quota.Regional, need)
	}
	if slices.ContainsFunc(wanted, func(o *fit.Offering) bool { return o.Spot }) {
		request.askForRoom(quota.Spot, need)
	}
	if len(request.commands) == 0 {
		return nil
	}
	return []Remedy{{
		Summary:       request.summary(),
		Commands:      request.commands,
		afterCommands: withQuota(request.raised),
	}}
}

// vCPUsNeeded is what a static pool's nodes take, or what a pool's limits allow, or else one node of its largest size.
// The offerings are in the provider's order.
func vCPUsNeeded(p *survey.Pool, wanted []*fit.Offering) int {
	if isStatic(p) {
		return (len(p.Static) + p.Unpaid) * wanted[0].Size.VCPUs
	}
	if growth, limited := nodepool.Growth(p); limited {
		return growth
	}
	largest := 0
	for _, offering := range wanted {
		largest = max(largest, offering.Size.VCPUs)
	}
	return largest
}

// quotaRequest gathers the increases to ask Azure for.
type quotaRequest struct {
	site *fit.Site
	at   estate.Location
	// raised is the quota among the inputs, with the increases granted.
	raised quota.Ledger
	// increases says in words what each of the commands does.
	increases []string
	commands  []string
}

func newQuotaRequest(a *attempt, site *fit.Site) *quotaRequest {
	return &quotaRequest{
		site:   site,
		at:     survey.LocationOf(site, a.unit.Estate),
		raised: a.Survey.Given.Quota.Clone(),
	}
}

// askForRoom asks for the limit that leaves so many vCPUs of a quota free, unless they are free already.
func (r *quotaRequest) askForRoom(key quota.Key, vCPUs int) {
	entry, known := r.site.Quota[key]
	if !known || entry.Free() >= vCPUs {
		return
	}
	limit := entry.Used + vCPUs
	r.raised[key] = quota.Entry{Name: entry.Name, Used: r.raised[key].Used, Limit: limit}
	r.increases = append(r.increases, fmt.Sprintf("%s from %d to %d", entry.Title(), entry.Limit, limit))
	r.commands = append(r.commands, r.at.QuotaRequest(entry, limit).Command)
}

func (r *quotaRequest) summary() string {
	summary := "Ask Azure to raise " + finding.List(r.increases, 3) + " vCPUs."
	regional, known := r.site.Quota[quota.Regional]
	if known && r.raised[quota.Regional].Limit == regional.Limit {
		summary += fmt.Sprintf(" The regional total, at %d of %d, has room.", regional.Used, regional.Limit)
	}
	return summary
}

// withQuota is the change in Azure after which the site has another ledger.
func withQuota(ledger quota.Ledger) func(*estate.Estate) *estate.Estate {
	return func(e *estate.Estate) *estate.Estate { return e.WithQuota(estate.Location{}, ledger) }
}
