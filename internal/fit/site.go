package fit

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/policy"
	"github.com/nodefit/nodefit/internal/quota"
	"github.com/nodefit/nodefit/internal/vmsize"
)

// Options are the user's choices that bear on the gates.
type Options struct {
	Provider *Provider
	// Region is the user's choice, which overrides any other.
	Region string
	// AssignAll tries each policy definition that has no assignment.
	AssignAll bool
	Now       time.Time
	// OwnPrices leaves a size without a price where the region's price list lacks it. The catalogue's are East US's.
	OwnPrices bool
	// Oracle, if set, is asked about the requests on which nodefit's own verdict is unknown.
	Oracle Oracle
}

// Site is all that the gates know of Azure around one cluster, or in one region where there is no cluster.
// Nothing changes it once it is made, so goroutines share it. What nodes use up is an allocator's to count.
type Site struct {
	*Market
	Provider *Provider
	// Cluster is nil where it is not among the inputs.
	Cluster *aks.Cluster
	Quota   quota.Ledger
	Subnets []*aks.Subnet
	// Nodes counts the nodes that the cluster has.
	Nodes int
	// Policy holds the rules of the node resource group, and is nil where policy was not given.
	Policy *policy.Engine
	// RegionAssumed is set where nothing among the inputs names a region.
	RegionAssumed bool

	// othersSubnets is set where some of the subnets may be another cluster's.
	othersSubnets bool
	// clusterGroupPolicy holds the rules of the cluster's own resource group, for a provider that makes agent pools.
	clusterGroupPolicy *policy.Engine
	// policyCache is nil where policy was not given.
	policyCache *policyCache
	// neverLaunched holds, by a size's index, why no provider launches it.
	neverLaunched []string
}

// NewSite takes one cluster's view of an estate.
func NewSite(e *estate.Estate, where estate.Where, options Options) (*Site, error) {
	view, err := e.View(where)
	if err != nil {
		return nil, err
	}
	site := &Site{
		Provider:      cmp.Or(options.Provider, NAP),
		Cluster:       where.Cluster,
		Quota:         view.Quota,
		Subnets:       view.Subnets,
		RegionAssumed: view.RegionAssumed,
		othersSubnets: view.OthersSubnets,
	}
	sizes := view.Sizes
	if len(sizes) == 0 {
		sizes = vmsize.Catalogue(view.Region)
	}
	site.Market = NewMarket(view.Region, sizes, view.Prices)
	site.Reference = len(view.Sizes) == 0
	for _, s := range site.Sizes {
		site.neverLaunched = append(site.neverLaunched, neverLaunchedKind(s.Size))
		if options.OwnPrices && len(view.Prices.BySize) > 0 {
			s.Price = view.Prices.BySize[strings.ToLower(s.Name)]
			s.CataloguePrice = false
		}
	}
	var clusterGroup, nodeGroup aks.ID
	if site.Cluster != nil {
		site.Nodes = site.Cluster.NodeCount()
		clusterGroup = aks.GroupID(site.Cluster.ID.Subscription(), site.Cluster.ID.Group())
		nodeGroup = site.Cluster.NodeGroupID()
	}
	if e.HasPolicy() {
		scope := ScopeOf(e, nodeGroup, view.Region, options.Now)
		site.Policy = policy.NewEngine(&e.Policy, scope, options.AssignAll)
		if site.Provider.UsesPools {
			scope = ScopeOf(e, clusterGroup, view.Region, options.Now)
			site.clusterGroupPolicy = policy.NewEngine(&e.Policy, scope, options.AssignAll)
		}
		site.policyCache = &policyCache{evaluator: newEvaluator(site, options.Oracle)}
	}
	return site, nil
}

// ScopeOf is a resource group as policy sees it.
func ScopeOf(e *estate.Estate, group aks.ID, region string, now time.Time) policy.Scope {
	return policy.Scope{
		SubscriptionID: group.Subscription(),
		GroupName:      group.Group(),
		Location:       region,
		Now:            now,
		Group:          e.Scopes[group.Key()],
		Subscription:   e.Scopes["/subscriptions/"+strings.ToLower(group.Subscription())],
	}
}

// What maxPods is where a node class does not set it.
const (
	defaultMaxPods             = 250
	defaultMaxPodsOnNodeSubnet = 30
)

// MaxPods is the most pods on a node of the class.
func (site *Site) MaxPods(class *v1beta1.AKSNodeClass) int {
	switch {
	case class.Spec.MaxPods != nil:
		return int(*class.Spec.MaxPods)
	case site.Cluster.PodsOnNodeSubnet():
		return defaultMaxPodsOnNodeSubnet
	}
	return defaultMaxPods
}

// WithoutLimits is the site as a provider would see it without quota, subnets and policy.
func (site *Site) WithoutLimits(provider *Provider) *Site {
	free := *site
	free.Provider = provider
	free.Quota = quota.Ledger{}
	free.Subnets = nil
	free.Policy = nil
	return &free
}

// WithoutQuota is the site with no quota known, for a caller that counts many nodes against it with an allocator.
func (site *Site) WithoutQuota() *Site {
	free := *site
	free.Quota = quota.Ledger{}
	return &free
}

// QuotaEntry is a quota as Azure names it, if it is known. A usage table has only display names, so a family is named as
// the size listing has it.
func (site *Site) QuotaEntry(key quota.Key) (entry quota.Entry, known bool) {
	entry, known = site.Quota[key]
	i := slices.IndexFunc(site.Sizes, func(s *Size) bool { return s.Family == key })
	switch {
	case i >= 0 && (!known || !site.Reference):
		entry.Name = site.Sizes[i].QuotaFamily
	case !known && key == quota.Spot:
		entry.Name = "lowPriorityCores"
	case !known:
		entry.Name = string(key)
	}
	return entry, known
}

// WithOnlySize is the site with a single size in it and no policy, for judging an agent pool.
func (site *Site) WithOnlySize(s *Size) *Site {
	narrow := *site
	narrow.Market = NewMarket(site.Region, []*vmsize.Size{s.Size}, vmsize.Prices{})
	narrow.neverLaunched = []string{site.neverLaunched[s.index]}
	narrow.Policy = nil
	return &narrow
}
