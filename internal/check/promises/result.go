package promises

import (
	"cmp"
	"maps"
	"slices"

	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/quota"
)

// Result is the report of quota. Its numbers are vCPUs.
type Result struct {
	finding.Summary
	// Quotas lists the quotas, the fullest first: by what is promised, and then by what is used.
	Quotas []*Quota `json:"quotas"`
	// Clusters counts the clusters.
	Clusters int `json:"clusters"`
	// Unused counts the quotas that are left out, because nothing of them is used or promised.
	Unused int `json:"unused"`
}

// Quota is one quota of one subscription in one region.
type Quota struct {
	// Region is empty where no input names it.
	Region string `json:"region"`
	// Subscription is the subscription's ID, where an input names it.
	Subscription string `json:"subscription,omitempty"`
	// Name is the quota's name in Azure.
	Name string `json:"name"`
	// Limit is null where the usage is not among the inputs, or leaves the quota out.
	Limit *int `json:"limit"`
	// Used is what Azure counts now. Where it has no limit, it is what the pools hold.
	Used int `json:"used"`
	// Promised is the use once every pool has grown as far as it may, with an upgrade's surge. It includes what is used.
	Promised int `json:"promised"`
	// Overpromised is true where that is more than the limit.
	Overpromised bool `json:"overpromised"`
	// Unlimited is true where a NodePool without limits can take the rest.
	Unlimited bool `json:"unlimited"`
	// Clusters lists those that hold or have promised some, the largest promise first.
	Clusters []*Share `json:"clusters"`
	// UsedByOthers is what no pool is seen to hold: VMs outside AKS, and nodes that the inputs do not show.
	UsedByOthers int `json:"usedByOthers"`
	// Request covers what is promised, where that is more than the limit.
	Request *estate.QuotaRequest `json:"request,omitempty"`
}

// Share is one cluster's part of a quota.
type Share struct {
	// Name is the cluster's name, or that of a unit whose cluster is not among the inputs.
	Name string `json:"name"`
	// ResourceGroup is the cluster's, where it is known.
	ResourceGroup string `json:"resourceGroup,omitempty"`
	// Used is what its pools hold.
	Used int `json:"used"`
	// Promised is what they hold once they have grown.
	Promised int `json:"promised"`
	// Pools lists those pools, the largest promise first.
	Pools []*PoolShare `json:"pools"`
}

// PoolShare is one pool's part of a quota.
type PoolShare struct {
	// Name is the pool's name.
	Name string `json:"name"`
	// Kind is "agent pool" or "NodePool".
	Kind string `json:"kind"`
	// Used is what its nodes hold.
	Used int `json:"used"`
	// Promised is what they hold once it has grown.
	Promised int `json:"promised"`
	// Unlimited is true for a NodePool that no limit bounds. Its promise then counts only what it holds.
	Unlimited bool `json:"unlimited"`
	// Basis says in a few words what sets its promise.
	Basis string `json:"basis"`

	pool *pool
}

// Title is the quota's name for a sentence.
func (q *Quota) Title() string { return quota.Entry{Name: q.Name}.Title() }

// Overpromised lists the quotas that are promised beyond their limit.
func (r *Result) Overpromised() []*Quota {
	return slices.DeleteFunc(slices.Clone(r.Quotas), func(q *Quota) bool { return !q.Overpromised })
}

// KnowsLimits reports whether any usage was had.
func (r *Result) KnowsLimits() bool {
	return r.Unused > 0 || slices.ContainsFunc(r.Quotas, func(q *Quota) bool { return q.Limit != nil })
}

func (b *books) result(o Options) *Result {
	r := &Result{Quotas: []*Quota{}}
	var notChecked []string
	for _, a := range b.accounts {
		r.Clusters += len(a.clusters)
		quotas := a.quotas()
		for _, q := range quotas {
			if q.Promised == 0 && !q.Unlimited && !o.All {
				r.Unused++
				continue
			}
			r.Quotas = append(r.Quotas, q)
		}
		if len(a.usage.Ledger) == 0 {
			notChecked = []string{string(fit.GateQuota)}
		}
		b.addCaveats(a, quotas, o.Now)
	}
	slices.SortStableFunc(r.Quotas, fullestFirst)
	r.Summary = finding.Summarize(b.findings, notChecked)
	return r
}

// quotas shares out the account, and lists every quota that is known or that a pool draws on.
func (a *account) quotas() []*Quota {
	a.shareOut()
	keys := a.usage.Ledger.Keys()
	for _, p := range a.pools() {
		keys = slices.AppendSeq(keys, maps.Keys(p.held))
		keys = slices.AppendSeq(keys, maps.Keys(p.growth))
		if p.wish.unlimited {
			keys = append(keys, p.wish.quotas()...)
		}
	}
	slices.Sort(keys)
	var quotas []*Quota
	for _, key := range slices.Compact(keys) {
		if q := a.quota(key); q.Limit != nil || len(q.Clusters) > 0 {
			quotas = append(quotas, q)
		}
	}
	return quotas
}

func (a *account) quota(key quota.Key) *Quota {
	entry, known := a.usage.Ledger[key]
	if a.site != nil {
		named, _ := a.site.QuotaEntry(key) // it has a name either way
		entry.Name = named.Name
	}
	held := a.held(key)
	q := &Quota{
		Region:       a.Region,
		Subscription: a.Subscription,
		Name:         entry.Name,
		Used:         held,
		Promised:     max(entry.Used, held) + a.growth(key),
		UsedByOthers: max(entry.Used-held, 0),
		Clusters:     []*Share{},
	}
	for _, c := range a.clusters {
		if share := c.shareOf(key); len(share.Pools) > 0 {
			q.Clusters = append(q.Clusters, share)
			q.Unlimited = q.Unlimited || slices.ContainsFunc(share.Pools, func(p *PoolShare) bool { return p.Unlimited })
		}
	}
	slices.SortStableFunc(q.Clusters, func(x, y *Share) int {
		return cmp.Or(cmp.Compare(y.Promised, x.Promised), cmp.Compare(x.Name, y.Name))
	})
	if known {
		q.Limit = &entry.Limit
		q.Used = entry.Used
		q.Overpromised = q.Promised > entry.Limit
	}
	if q.Overpromised {
		q.Request = new(a.QuotaRequest(entry, q.Promised))
	}
	return q
}

func (c *cluster) shareOf(key quota.Key) *Share {
	share := &Share{Name: c.name, ResourceGroup: c.group}
	for _, p := range c.pools {
		part := &PoolShare{
			Name:      p.name,
			Kind:      p.kind,
			Used:      p.held[key],
			Promised:  p.held[key] + p.growth[key],
			Unlimited: p.wish.unlimited && (p.held[key] > 0 || slices.Contains(p.wish.quotas(), key)),
			Basis:     p.basisIn(key),
			pool:      p,
		}
		if part.Promised > 0 || part.Unlimited {
			share.Pools = append(share.Pools, part)
			share.Used += part.Used
			share.Promised += part.Promised
		}
	}
	slices.SortStableFunc(share.Pools, func(x, y *PoolShare) int {
		return cmp.Or(cmp.Compare(y.Promised, x.Promised), cmp.Compare(x.Name, y.Name))
	})
	return share
}

// basisIn adds to a pool's basis where else its vCPUs may go, so that a promise below its limit is understood.
func (p *pool) basisIn(key quota.Key) string {
	isFamily := key != quota.Spot && key != quota.Regional
	switch {
	case p.wish.unlimited:
		return p.basis
	case isFamily && len(p.wish.families) > 1:
		return p.basis + ", over " + finding.Count(len(p.wish.families), "family")
	case p.wish.spot && len(p.wish.families) > 0:
		return p.basis + ", Spot first"
	}
	return p.basis
}

// fullestFirst puts last the quotas without a known limit.
func fullestFirst(a, b *Quota) int {
	return cmp.Or(
		cmp.Compare(b.shareOfLimit(b.Promised), a.shareOfLimit(a.Promised)),
		cmp.Compare(b.shareOfLimit(b.Used), a.shareOfLimit(a.Used)),
		cmp.Compare(b.Promised, a.Promised),
		cmp.Compare(a.Region, b.Region),
		cmp.Compare(a.Subscription, b.Subscription),
		cmp.Compare(a.Name, b.Name),
	)
}

func (q *Quota) shareOfLimit(vCPUs int) float64 {
	switch {
	case q.Limit == nil:
		return -1
	case vCPUs == 0:
		return 0
	}
	return float64(vCPUs) / float64(*q.Limit) // infinite where the limit is 0
}
