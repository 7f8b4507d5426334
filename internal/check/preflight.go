package check

import (
	"cmp"
	"slices"
	"time"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/crossplane"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/policy"
)

// PoolChange is an agent pool as it is to be.
type PoolChange struct {
	*crossplane.Pool
	// Request is the resource that would be sent.
	Request *doc.Node
	// Have is nil for a pool that is yet to be made. Replaces is set where a stand-in runs beside it for a while.
	Have     *aks.AgentPool
	Replaces bool

	want    aks.AgentPool
	verdict *fit.Verdict
	size    *fit.Size
}

// Site is one cluster's changes, and what is known of Azure there. The set's cluster holds the pools that exist.
type Site struct {
	Set     *input.Set
	Changes []*PoolChange

	world *fit.World
	now   time.Time
}

// poolRule is a rule on the agent pools of all sites at once.
type poolRule struct {
	Rule
	run func([]*Site, *found)
}

var poolRules = []poolRule{poolName, poolCount, poolSize, poolOSDisk, poolPolicy, poolQuota, poolSubnet}

// PoolRules lists the rules of the agent pools' preflight.
func PoolRules() []*Rule {
	rules := []*Rule{crossplaneSerial}
	for i := range poolRules {
		rules = append(rules, &poolRules[i].Rule)
	}
	return rules
}

// eachPool makes a rule's function out of one for a single pool.
func eachPool(run func(*Site, *PoolChange, *found)) func([]*Site, *found) {
	return func(sites []*Site, f *found) {
		for _, site := range sites {
			for _, change := range site.Changes {
				run(site, change, f)
			}
		}
	}
}

// Preflight puts a whole set of agent pools through the gates at once.
func Preflight(sites []*Site, options fit.Options) (finding.Summary, error) {
	var f found
	var notChecked []string
	for _, site := range sites {
		// AKS places an ephemeral disk as nodefit's provider expects. Policy has a rule of its own, on other resources.
		gates := *site.Set
		gates.Policy, gates.Snapshot = policy.Library{}, nil
		var err error
		if site.world, err = fit.NewWorld(&gates, fit.Options{Provider: fit.Nodefit, Region: cmp.Or(site.Set.Cluster.Region, options.Region)}); err != nil {
			return finding.Summary{}, err
		}
		site.now = options.Now
		survey := &fit.Survey{Set: site.Set, Options: options, World: site.world}
		unknownSubnet := false
		for _, c := range site.Changes {
			c.want = aks.ReadAgentPool(c.Request.With(doc.Text(c.ID.Name()), "name"))
			if c.size = site.world.Size(c.want.Size); c.Request.Prop("count") == nil {
				c.want.Count = max(c.want.MinCount, 1)
			}
			if c.size != nil {
				pool, class := fit.AsNodePool(c.want, site.world)
				c.verdict = fit.Judge(site.world.Only(c.size), pool, class)
			}
			unknownSubnet = unknownSubnet || site.world.SubnetOf(c.want.SubnetID) == nil
		}
		for gate, missing := range map[fit.Gate]bool{fit.GateSubscription: site.world.Reference, fit.GateQuota: len(site.Set.Quota) == 0, fit.GateSubnet: unknownSubnet,
			fit.GatePolicy: len(site.Set.Policy.Assignments) == 0 && (site.Set.Snapshot == nil || !slices.Contains(site.Set.Snapshot.Parts, "policy-assignments"))} {
			if missing {
				notChecked = append(notChecked, string(gate))
			}
		}
		for _, note := range Apply(survey, referenceCatalogue, incompleteInput, staleQuota) {
			if !slices.Contains(f.list, note) {
				f.list = append(f.list, note)
			}
		}
	}
	for _, rule := range poolRules {
		f.rule = rule.Name
		rule.run(sites, &f)
	}
	return finding.Summarize(f.list, slices.Compact(slices.Sorted(slices.Values(notChecked)))), nil
}

// Declared reads the Crossplane resources among the inputs. Without a subscription it takes the one that the exports are of.
func Declared(set *input.Set, subscription string) (*crossplane.Desired, error) {
	objects, err := set.Select(crossplane.Relevant)
	if err != nil {
		return nil, err
	}
	for _, r := range set.Resources {
		subscription = cmp.Or(subscription, aks.ID(r.Node.Get("id").Str()).Subscription())
	}
	return crossplane.Read(objects, cmp.Or(subscription, "00000000-0000-0000-0000-000000000000"))
}

// ClusterFor describes a cluster from its export, or else from its manifest with no pool made yet.
func ClusterFor(id aks.ID, set *input.Set, desired *crossplane.Desired) *aks.Cluster {
	if set.Cluster != nil && set.Cluster.ID.Key() == id.Key() {
		return set.Cluster
	}
	c := &aks.Cluster{ID: id, Name: id.Name()}
	if i := slices.IndexFunc(desired.Clusters, func(m *crossplane.Managed) bool { return m.ID.Key() == id.Key() }); i >= 0 {
		c = desired.AsCluster(desired.Clusters[i])
	}
	c.Pools = nil
	return c
}

// declaredPools runs the preflight on the agent pools among check's inputs.
func declaredPools(set *input.Set, options fit.Options) (summary finding.Summary, pools int, err error) {
	desired, err := Declared(set, "")
	if err != nil {
		return summary, 0, err
	}
	var sites []*Site
	for i, pool := range desired.Pools {
		if i == 0 || pool.ID.Parent().Key() != desired.Pools[i-1].ID.Parent().Key() {
			sites = append(sites, &Site{Set: new(*set)})
			sites[len(sites)-1].Set.Cluster = ClusterFor(pool.ID.Parent(), set, desired)
		}
		site, change := sites[len(sites)-1], &PoolChange{Pool: pool, Request: pool.Whole()}
		if j := slices.IndexFunc(site.Set.Cluster.Pools, func(p aks.AgentPool) bool { return p.Name == pool.ID.Name() }); j >= 0 {
			change.Have = &site.Set.Cluster.Pools[j]
		}
		if pool.May("Create") || pool.May("Update") {
			site.Changes = append(site.Changes, change)
		}
	}
	summary, err = Preflight(sites, options)
	return summary, len(desired.Pools), err
}
