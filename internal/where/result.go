package where

import (
	"cmp"
	"slices"

	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
)

const capacityCaveat = "No one can know capacity beforehand: Azure may still have no VMs free in a region that fits."

// Status is the answer in one region.
type Status string

// The statuses.
const (
	// Fits is where every gate has its data, and all the nodes pass.
	Fits Status = "fits"
	// MayFit is where the sizes and the quota are there, and policy is not known, or a workload or pool is not counted.
	MayFit Status = "may-fit"
	// NeedsQuota is where nothing but quota refuses.
	NeedsQuota Status = "needs-quota"
	// Unknown is where nothing refuses, and the sizes or the quota are not known.
	Unknown Status = "unknown"
	// Refused is where more quota would not help.
	Refused Status = "refused"
)

var statusesBestFirst = []Status{Fits, MayFit, NeedsQuota, Unknown, Refused}

// Result is the report of where.
type Result struct {
	finding.Summary
	// Request says what is to fit.
	Request string `json:"request"`
	// Launcher is the launcher of nodefit's provider: machines or scale-sets. It is absent for NAP.
	Launcher string `json:"launcher,omitempty"`
	// Regions has the answer in each region, the best first.
	Regions []*Answer `json:"regions"`
	// Capacity says what no answer can tell.
	Capacity string `json:"capacity"`
}

// Answer is how a request fares in one region.
type Answer struct {
	// Region is the region's name.
	Region string `json:"region"`
	// Subscription is the subscription's ID, where the data names it.
	Subscription string `json:"subscription,omitempty"`
	// Fits is true if all the nodes pass every gate, false if a gate refuses, and null if nodefit cannot tell.
	Fits *bool `json:"fits"`
	// Status is fits, may-fit (sizes and quota pass), needs-quota, unknown or refused.
	Status Status `json:"status"`
	// RefusedBy lists the gates that refuse. It has quota only where no other does.
	RefusedBy []fit.Gate `json:"refusedBy"`
	// Reasons says why they refuse.
	Reasons []string `json:"reasons"`
	// NotChecked lists the gates that lack data, or cannot decide.
	NotChecked []fit.Gate `json:"notChecked"`
	// Doubts says what is not known.
	Doubts []string `json:"doubts"`
	// Notes says what else to know before choosing the region.
	Notes []string `json:"notes"`
	// Nodes lists the nodes that are counted. It is empty where the region is refused.
	Nodes []NodeGroup `json:"nodes"`
	// CostPerHour is their cost, and is null unless the region's own prices cover them all.
	CostPerHour *float64 `json:"costPerHour"`
	// Currency is that of the cost.
	Currency string `json:"currency"`
	// Quota lists the known quotas that they draw on.
	Quota []QuotaNeed `json:"quota"`
	// QuotaRequests lists what to ask for, where only quota is short.
	QuotaRequests []estate.QuotaRequest `json:"quotaRequests"`
	// SpotScore is Azure's Spot Placement Score for the largest group of Spot nodes, where it was had.
	SpotScore string `json:"spotScore,omitempty"`
}

// NodeGroup is some nodes of one size.
type NodeGroup struct {
	// Pool is the NodePool or agent pool that has them, where there is one.
	Pool string `json:"pool,omitempty"`
	// Size is their VM size.
	Size string `json:"size"`
	// Count is how many there are.
	Count int `json:"count"`
	// CapacityType is on-demand or spot.
	CapacityType string `json:"capacityType"`
	// Zones lists the zones in which they can be, as bare numbers.
	Zones []string `json:"zones"`
	// PricePerHour is the price of one, if the region's own is known.
	PricePerHour *float64 `json:"pricePerHour"`

	vCPUs int
	// spread is the number of zones that they must be in, and is 0 where any will do.
	spread int
}

// QuotaNeed is what some nodes need of one quota, in vCPUs.
type QuotaNeed struct {
	// Name is the quota's name.
	Name string `json:"name"`
	// Limit is its limit.
	Limit int `json:"limit"`
	// Used is its use without the nodes.
	Used int `json:"used"`
	// Needed is what the nodes add.
	Needed int `json:"needed"`
}

// Spare is what is left with the nodes, and is negative where they do not fit.
func (q QuotaNeed) Spare() int { return q.Limit - q.Used - q.Needed }

// Tightest is the quota with the least to spare, if any is known.
func (a *Answer) Tightest() (QuotaNeed, bool) {
	if len(a.Quota) == 0 {
		return QuotaNeed{}, false
	}
	return slices.MinFunc(a.Quota, func(x, y QuotaNeed) int { return cmp.Compare(x.Spare(), y.Spare()) }), true
}

// Count is the number of regions with a status.
func (r *Result) Count(status Status) int {
	count := 0
	for _, answer := range r.Regions {
		if answer.Status == status {
			count++
		}
	}
	return count
}

// uncheckedEverywhere lists the gates that no region has data for. None has subnets, which are yet to be made.
func (r *Result) uncheckedEverywhere() []string {
	var gates []string
	for _, gate := range []fit.Gate{fit.GateSubscription, fit.GatePolicy, fit.GateQuota} {
		isLacking := func(a *Answer) bool { return slices.Contains(a.NotChecked, gate) }
		isChecked := func(a *Answer) bool { return a.hasChecked(gate) }
		if slices.ContainsFunc(r.Regions, isLacking) && !slices.ContainsFunc(r.Regions, isChecked) {
			gates = append(gates, string(gate))
		}
	}
	return append(gates, string(fit.GateSubnet))
}

// hasChecked is false too where the answer was settled before the gate was reached.
func (a *Answer) hasChecked(gate fit.Gate) bool {
	if a.Status == Refused {
		return gate == fit.GateSubscription || slices.Contains(a.RefusedBy, gate)
	}
	return !slices.Contains(a.NotChecked, gate) && !slices.Contains(a.NotChecked, fit.GateSubscription)
}

// bestFirst orders by status, then by Spot score, then by cost with an unknown one last.
func bestFirst(a, b *Answer) int {
	return cmp.Or(
		cmp.Compare(slices.Index(statusesBestFirst, a.Status), slices.Index(statusesBestFirst, b.Status)),
		cmp.Compare(scoreRank(a.SpotScore), scoreRank(b.SpotScore)),
		compareCosts(a, b),
		cmp.Compare(a.Region, b.Region),
		cmp.Compare(a.Subscription, b.Subscription),
	)
}

// compareCosts keeps the costs of one currency together.
func compareCosts(a, b *Answer) int {
	switch {
	case a.CostPerHour == nil && b.CostPerHour == nil:
		return 0
	case a.CostPerHour == nil:
		return 1
	case b.CostPerHour == nil:
		return -1
	}
	return cmp.Or(cmp.Compare(a.Currency, b.Currency), cmp.Compare(*a.CostPerHour, *b.CostPerHour))
}
