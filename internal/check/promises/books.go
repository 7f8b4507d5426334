package promises

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/check/agentpool"
	"github.com/nodefit/nodefit/internal/check/evidence"
	"github.com/nodefit/nodefit/internal/check/nodepool"
	"github.com/nodefit/nodefit/internal/check/rule"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/quota"
	"github.com/nodefit/nodefit/internal/survey"
	"github.com/nodefit/nodefit/internal/unit"
)

// books sorts pools by the subscription and region whose quota they draw on.
type books struct {
	accounts []*account
	findings []finding.Finding

	onlyRegion string
	nodesSeen  []aks.ID
}

func (b *books) shows(region string) bool { return b.onlyRegion == "" || region == b.onlyRegion }

// account is the quota of one subscription in one region, and the clusters that draw on it.
type account struct {
	// Location lacks what the inputs do not say.
	estate.Location
	usage    estate.Usage
	clusters []*cluster
	// site names the families. It is nil where there is no cluster.
	site *fit.Site
}

// cluster is a managed cluster, or a unit whose cluster is not among the inputs.
type cluster struct {
	key, name, group string
	pools            []*pool
	// hasKarpenter is set where Karpenter is known to make nodes, and seesKarpenter where a NodePool is given.
	hasKarpenter, seesKarpenter bool
}

// pool is an agent pool or a NodePool. Its numbers are vCPUs.
type pool struct {
	name, kind string
	place      finding.Place
	// unit is the one that declares it, and is nil for a pool that no unit has.
	unit *unit.Unit
	// declared is set for an agent pool that a manifest or a plan changes.
	declared bool
	// onlyNodes is set where the pool itself is not given.
	onlyNodes bool
	held      map[quota.Key]int
	// growth is what it may add to each quota. For a NodePool that is worked out from its wish.
	growth map[quota.Key]int
	wish   wish
	// basis says in a few words what sets its promise.
	basis string
}

// The kinds of pool.
const (
	kindAgentPool = "agent pool"
	kindNodePool  = "NodePool"
)

func keyOf(c *aks.Cluster) string { return cmp.Or(c.ID.Key(), c.Name) }

// addUnit judges a unit that has an estate of its own, and adds its pools.
func (b *books) addUnit(u *unit.Unit, options fit.Options) error {
	inItsRegion := fit.Options{Region: u.Region, Now: options.Now}
	preflight, err := agentpool.CheckUnit(u, inItsRegion)
	if err != nil { // the listing may be of another region, and the catalogue knows the vCPUs and family of most sizes
		u.Estate.Sizes = nil
		preflight, err = agentpool.CheckUnit(u, inItsRegion)
	}
	if err != nil {
		return err
	}
	b.addAgentPools(u, preflight)
	b.keepUnread(preflight.Findings)
	if len(u.NodePools)+len(survey.NodesOf(u)) == 0 || u.Cluster != nil && !b.shows(u.Cluster.Region) {
		return nil
	}
	if len(u.NodePools) > 0 && u.Cluster == nil {
		b.warnOfUnknownCluster(u)
	}
	surveyed, err := survey.New(u, options)
	if err != nil {
		return err
	}
	b.addNodePools(surveyed)
	b.keepUnread(rule.Apply(surveyed, nodepool.Caveats...))
	return nil
}

// warnOfUnknownCluster says that a unit is counted by itself, where there are clusters that it could go to.
func (b *books) warnOfUnknownCluster(u *unit.Unit) {
	if len(u.AllClusters) > 0 {
		message := "Nothing says which cluster " + u.Name + " goes to, so it is counted as a cluster of its own."
		b.warn(finding.Place{}, message, "Keep its cluster's export beside it, or name the clusters in "+input.ConfigName+".")
	}
}

// onReading names the rules on pools that could not be read whole, and so are not counted whole.
var onReading = []string{
	input.RuleBrokenFile,
	input.RuleNotRendered,
	nodepool.InvalidManifest.Name,
	"missing-node-class",
}

func (b *books) keepUnread(findings []finding.Finding) {
	for _, f := range findings {
		if slices.Contains(onReading, f.Rule) && !slices.Contains(b.findings, f) {
			b.findings = append(b.findings, f)
		}
	}
}

func (b *books) warn(place finding.Place, message, remedy string) {
	f := evidence.Incomplete(finding.Warning, message, remedy)
	f.Place = place
	if !slices.Contains(b.findings, f) {
		b.findings = append(b.findings, f)
	}
}

// accountOf finds or opens the account on which a site draws. Where a subscription is not known, only the same usage
// shows that two are one.
func (b *books) accountOf(site *fit.Site, known *estate.Estate) *account {
	at := survey.LocationOf(site, known)
	usage := known.UsageOf(site.Quota)
	if site.RegionAssumed && len(known.Quota.Regions()) > 0 { // the assumed region's usage is not known to be this one's
		usage = estate.Usage{}
	}
	for _, a := range b.accounts {
		isNamedAlike := a.Location == at && at.Subscription != ""
		hasSameUsage := a.MayBe(at) && maps.Equal(a.usage.Ledger, usage.Ledger) && (len(usage.Ledger) > 0 || a.Location == at)
		if isNamedAlike || hasSameUsage {
			a.Location = a.Or(at)
			a.usage = a.usage.Merge(usage)
			return a
		}
	}
	b.accounts = append(b.accounts, &account{Location: at, usage: usage, site: site})
	return b.accounts[len(b.accounts)-1]
}

// clusterOf finds or adds a cluster. Without one, a unit stands for it.
func (a *account) clusterOf(given *aks.Cluster, unitName string) *cluster {
	added := &cluster{key: "unit " + unitName, name: unitName}
	if given != nil {
		added = &cluster{key: keyOf(given), name: given.Name, group: given.ID.Group()}
		added.hasKarpenter = given.NAP || slices.ContainsFunc(given.Pools, aks.AgentPool.IsKarpenters)
	}
	if i := slices.IndexFunc(a.clusters, func(c *cluster) bool { return c.key == added.key }); i >= 0 {
		return a.clusters[i]
	}
	a.clusters = append(a.clusters, added)
	return added
}

// pool finds a pool, or is nil.
func (c *cluster) pool(kind, name string) *pool {
	for _, p := range c.pools {
		if p.kind == kind && strings.EqualFold(p.name, name) {
			return p
		}
	}
	return nil
}

func (c *cluster) add(kind, name string, place finding.Place, u *unit.Unit) *pool {
	p := &pool{name: name, kind: kind, place: place, unit: u, held: map[quota.Key]int{}, growth: map[quota.Key]int{}}
	c.pools = append(c.pools, p)
	return p
}

func (c *cluster) remove(unwanted *pool) {
	c.pools = slices.DeleteFunc(c.pools, func(p *pool) bool { return p == unwanted })
}

// addRegions dates the usage that has come from a region, and says what is wrong with that. Where there is no cluster at
// all, each region gets an account.
func (b *books) addRegions(regions []*estate.Region) {
	hasClusters := len(b.accounts) > 0
	for _, region := range regions {
		i := slices.IndexFunc(b.accounts, func(a *account) bool { return a.Location == region.Location })
		switch {
		case i >= 0 && region.Subscription != "" && len(region.Usage.Ledger) > 0:
			b.accounts[i].usage = region.Usage
		case !hasClusters && len(region.Usage.Ledger) > 0:
			b.accounts = append(b.accounts, &account{Location: region.Location, usage: region.Usage})
		}
		if i < 0 && hasClusters {
			continue
		}
		for _, part := range []string{estate.PartSizes, estate.PartUsage} {
			if why := region.WhyMissing(part); why != "" {
				b.warn(finding.Place{}, fmt.Sprintf("The %s of %s could not be read.", part, region.Region), why)
			}
		}
		for _, fault := range region.Faults {
			b.warn(finding.Place{}, "The data of "+region.Region+" is not whole. "+fault, "Export it again.")
		}
	}
}
