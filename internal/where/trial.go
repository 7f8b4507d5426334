package where

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/allocator"
	"github.com/nodefit/nodefit/internal/check/evidence"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/quota"
)

// trial is the work on one region's answer.
type trial struct {
	*Answer
	region  *estate.Region
	options fit.Options
	// site and room are nil until the trial has entered the region.
	site *fit.Site
	room *allocator.Allocator
	// undecided is set where what is not known could hide that the nodes do not fit at all.
	undecided bool
	// choosesSizes is set where a NodePool leaves the size of its nodes to their prices.
	choosesSizes bool
	// headroom is what agent pools need beyond their nodes, to grow and be upgraded.
	headroom []allocator.Need
	findings []finding.Finding
}

func newTrial(region *estate.Region, options fit.Options) *trial {
	answer := &Answer{
		Region:        region.Region,
		Subscription:  region.Subscription,
		RefusedBy:     []fit.Gate{},
		Reasons:       []string{},
		NotChecked:    []fit.Gate{},
		Doubts:        []string{},
		Notes:         []string{},
		Nodes:         []NodeGroup{},
		Quota:         []QuotaNeed{},
		QuotaRequests: []estate.QuotaRequest{},
	}
	return &trial{Answer: answer, region: region, options: options}
}

// enter makes the site of a new cluster like a model, in an estate of the region.
func (t *trial) enter(known *estate.Estate, model *aks.Cluster, options fit.Options) (err error) {
	where := estate.Where{Cluster: known.Host(model, t.region.Location), Region: t.Region}
	t.site, err = fit.NewSite(known, where, options)
	if err != nil {
		return err
	}
	t.room = allocator.NewForSite(t.site)
	return nil
}

func (t *trial) refuse(gate fit.Gate, reason string) {
	t.RefusedBy = appendNew(t.RefusedBy, gate)
	t.Reasons = appendNew(t.Reasons, finding.Sentence(reason))
}

func (t *trial) isRefused() bool { return len(t.RefusedBy) > 0 }

// doubt keeps the region from plainly fitting.
func (t *trial) doubt(gate fit.Gate, text string) {
	t.NotChecked = appendNew(t.NotChecked, gate)
	t.Doubts = appendNew(t.Doubts, text)
}

// cannotTell is a doubt that leaves no answer, unless a gate refuses.
func (t *trial) cannotTell(gate fit.Gate, text string) {
	t.doubt(gate, text)
	t.undecided = true
}

// lacks says that a part of the data is missing, and either why or which command exports it.
func (t *trial) lacks(gate fit.Gate, part, subject string, export ...string) {
	text := subject + " are not among the inputs. Add the output of: " + finding.Command(export...)
	if why := t.region.WhyMissing(part); why != "" {
		text = subject + " could not be read. " + why
	}
	t.doubt(gate, text)
	t.undecided = t.undecided || gate != fit.GatePolicy
}

func (t *trial) note(format string, args ...any) {
	t.Notes = appendNew(t.Notes, fmt.Sprintf(format, args...))
}

// doubtPolicyOn notes a rule that may deny an offering.
func (t *trial) doubtPolicyOn(verdict *fit.Verdict, offering *fit.Offering) {
	if doubt := verdict.PolicyDoubt(offering); doubt != "" {
		t.doubt(fit.GatePolicy, finding.Sentence(doubt))
	}
}

// priceOf is nil where the region's own prices do not say.
func (t *trial) priceOf(size string, spot bool) *float64 {
	listed := t.region.Prices.BySize[strings.ToLower(size)]
	price := listed.OnDemand
	if spot {
		price = listed.Spot
	}
	if price == 0 {
		return nil
	}
	return &price
}

// launch counts some nodes of a choice, whether or not quota has room for them. It gives their group.
func (t *trial) launch(pool string, c choice, count int) *NodeGroup {
	t.room.ForceReserve(strconv.Itoa(len(t.Nodes)), c.need().Times(count))
	t.Nodes = append(t.Nodes, NodeGroup{
		Pool:         pool,
		Size:         c.Size.Name,
		Count:        count,
		CapacityType: c.CapacityType(),
		Zones:        append([]string{}, c.zones...),
		PricePerHour: t.priceOf(c.Size.Name, c.Spot),
		vCPUs:        c.Size.VCPUs,
	})
	return &t.Nodes[len(t.Nodes)-1]
}

// finish weighs the nodes against quota, and settles the answer.
func (t *trial) finish() {
	t.findings = append(t.findings, evidence.OnUsage(t.region.Usage, t.Region, t.options.Now)...)
	if t.isRefused() {
		t.Status = Refused
		t.Fits = new(false)
		t.Nodes = []NodeGroup{}
		t.Notes = []string{}
		t.Doubts = []string{} // whatever the answer to those, it stays refused
		t.NotChecked = []fit.Gate{}
		if why := t.region.WhyMissing(estate.PartExemptions); why != "" && slices.Contains(t.RefusedBy, fit.GatePolicy) {
			t.note("An exemption may lift the denial, and those could not be read. %s", why)
		}
		return
	}
	if t.site != nil {
		t.checkPolicyIsKnown()
		t.weighQuota()
	}
	switch {
	case len(t.QuotaRequests) > 0:
		t.Status = NeedsQuota
		t.Fits = new(false)
	case t.undecided:
		t.Status = Unknown
	case len(t.Doubts) > 0:
		t.Status = MayFit
	default:
		t.Status = Fits
		t.Fits = new(true)
	}
}

func (t *trial) checkPolicyIsKnown() {
	if !t.region.HasPolicy {
		export := []string{"az", "policy", "assignment", "list", "--disable-scope-strict-match"}
		t.lacks(fit.GatePolicy, estate.PartAssignments, "Policy assignments", export...)
	}
}

func (t *trial) weighQuota() {
	if len(t.site.Quota) == 0 {
		t.lacks(fit.GateQuota, estate.PartUsage, "Its quotas", "az", "vm", "list-usage", "-l", t.Region)
		return
	}
	for _, resource := range t.room.Reserved() {
		entry, known := t.site.QuotaEntry(resource.Quota)
		if !known {
			t.cannotTell(fit.GateQuota, "Its usage leaves out "+entry.Title()+".")
			continue
		}
		need := t.needOf(resource, entry)
		t.Quota = append(t.Quota, need)
		if need.Spare() < 0 {
			t.refuse(fit.GateQuota, fmt.Sprintf("The nodes need %d vCPUs, and %s", need.Needed, entry))
			t.QuotaRequests = append(t.QuotaRequests, t.region.QuotaRequest(entry, need.Used+need.Needed))
		}
	}
	t.weighHeadroom()
}

func (t *trial) needOf(resource allocator.Resource, entry quota.Entry) QuotaNeed {
	balance, _ := t.room.Balance(resource) // the entry is known
	return QuotaNeed{Name: entry.Name, Limit: entry.Limit, Used: entry.Used, Needed: balance.Reserved}
}

// weighHeadroom notes the limits that agent pools need later on, where those are higher than what they need now.
func (t *trial) weighHeadroom() {
	for i, need := range t.headroom {
		t.room.ForceReserve("headroom "+strconv.Itoa(i), need)
	}
	var limits []string
	for _, resource := range t.room.Reserved() {
		entry, known := t.site.QuotaEntry(resource.Quota)
		need := t.needOf(resource, entry)
		if known && need.Spare() < 0 && !slices.Contains(t.Quota, need) {
			limits = append(limits, fmt.Sprintf("%d on %s", need.Used+need.Needed, entry.Title()))
		}
	}
	if len(limits) > 0 {
		t.note(
			"To grow to their maxima and be upgraded, the agent pools need a limit of %s.",
			finding.List(limits, len(limits)),
		)
	}
}

func (t *trial) addUpCost() {
	t.Currency = t.region.Prices.Unit()
	if t.Status == Refused || len(t.Nodes) == 0 && t.undecided {
		return
	}
	cost := 0.0
	for _, group := range t.Nodes {
		if group.PricePerHour == nil {
			t.noteMissingPrice(group)
			return
		}
		cost += float64(group.Count) * *group.PricePerHour
	}
	const millionths = 1e6 // the finest that Azure prices in
	t.CostPerHour = new(math.Round(cost*millionths) / millionths)
}

func (t *trial) noteMissingPrice(group NodeGroup) {
	switch why := t.region.WhyMissing(estate.PartPrices); {
	case why != "":
		t.note("Its prices could not be read. %s", why)
	case len(t.region.Prices.BySize) == 0:
		t.note("There are no prices of the region, so the cost is not known.")
	default:
		t.note("The region's prices leave out %s (%s), so the cost is not known.", group.Size, group.CapacityType)
	}
}
