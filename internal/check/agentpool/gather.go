package agentpool

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/finding"
)

// gatherer sorts specs by cluster, and joins them with what the exports say of each.
type gatherer struct {
	// known is a copy of the estate that gains the declared subnets, and at last the declared clusters.
	known    estate.Estate
	specs    aks.Specs
	clusters []*ClusterChanges
	notes    []finding.Finding
	// byID holds the clusters by their IDs as the specs write them.
	byID map[aks.ID]*ClusterChanges
}

// gather gives the changes of each cluster that the specs name, and of some exported ones. A pool that exists and is not
// declared is kept as it is.
func gather(specs aks.Specs, known *estate.Estate, exported []*estate.Cluster) ([]*ClusterChanges, []finding.Finding) {
	g := &gatherer{known: *known, specs: specs, byID: map[aks.ID]*ClusterChanges{}}
	g.addSubnets()
	for _, declared := range specs.Clusters {
		g.clusterOf(declared.ID).declare(declared)
	}
	for _, pool := range specs.Pools {
		g.addPool(pool)
	}
	for _, cluster := range exported {
		g.clusterOf(cluster.ID)
	}
	for _, cluster := range g.clusters {
		g.keepUndeclaredPools(cluster)
		slices.SortStableFunc(cluster.Changes, func(a, b *PoolChange) int { return cmp.Compare(a.want.Name, b.want.Name) })
	}
	g.addClustersToEstate()
	g.clusters = slices.DeleteFunc(g.clusters, func(cluster *ClusterChanges) bool { return len(cluster.Changes) == 0 })
	slices.SortFunc(
		g.clusters,
		func(a, b *ClusterChanges) int { return cmp.Compare(a.Cluster.ID.Key(), b.Cluster.ID.Key()) },
	)
	return g.clusters, g.notes
}

// addSubnets adds the declared subnets. One that is exported too keeps the export's addresses in use.
func (g *gatherer) addSubnets() {
	exported := g.subnetIDs()
	g.known.Subnets = slices.Clone(g.known.Subnets)
	for _, spec := range g.specs.Subnets {
		subnet, err := aks.ReadSubnet(spec.Body)
		if err != nil {
			g.notes = append(g.notes, poolSubnet.finding(finding.Error, spec.At("addressPrefix"), finding.Sentence(err.Error())))
			continue
		}
		if len(subnet.Prefixes) == 0 || spec.Action == aks.Delete {
			continue
		}
		subnet.ID = spec.ID.Match(exported)
		i := slices.IndexFunc(g.known.Subnets, func(other *aks.Subnet) bool { return other.ID.Key() == subnet.ID.Key() })
		switch {
		case i < 0:
			g.known.Subnets = append(g.known.Subnets, subnet)
		case spec.Action == aks.Update || spec.Action == aks.Replace: // the plan knows that its range changes
			subnet.Used = g.known.Subnets[i].Used
			g.known.Subnets[i] = subnet
		}
	}
}

func (g *gatherer) subnetIDs() []aks.ID {
	var ids []aks.ID
	for _, subnet := range g.known.Subnets {
		ids = append(ids, subnet.ID)
	}
	return ids
}

// clusterOf finds or starts the changes of a cluster, whose ID may be known only in part.
func (g *gatherer) clusterOf(id aks.ID) *ClusterChanges {
	if g.byID[id] == nil {
		g.byID[id] = g.findOrStart(g.match(id))
	}
	return g.byID[id]
}

func (g *gatherer) findOrStart(id aks.ID) *ClusterChanges {
	for _, cluster := range g.clusters {
		if cluster.Cluster.ID.Key() == id.Key() {
			return cluster
		}
	}
	cluster := &ClusterChanges{Cluster: &aks.Cluster{ID: id, Name: id.Name()}, Estate: &g.known}
	if exported := g.known.Cluster(id); exported != nil {
		cluster.Cluster = new(*exported.Cluster)
		cluster.Cluster.Pools = slices.Clone(exported.Pools)
	}
	g.clusters = append(g.clusters, cluster)
	return cluster
}

// match gives an ID as its declaration has it, and that as the export has it. A cluster that has neither a name nor a
// resource group yet is not taken for one that exists.
func (g *gatherer) match(id aks.ID) aks.ID {
	var declared, exported []aks.ID
	for _, cluster := range g.specs.Clusters {
		declared = append(declared, cluster.ID)
	}
	for _, cluster := range g.known.Clusters {
		exported = append(exported, cluster.ID)
	}
	id = id.Match(declared)
	if aks.IsUnknownName(id.Name()) && slices.Contains(declared, id) {
		return id
	}
	return id.Match(exported)
}

// declare describes a cluster by its declaration. Of one that exists, that changes only what can change in place.
func (cluster *ClusterChanges) declare(spec *aks.Spec) {
	existing := cluster.Cluster
	if spec.Tool == aks.Azure && existing.Region != "" { // a plan has only looked it up, and the export says more
		return
	}
	cluster.Declared = spec
	declared := aks.ReadCluster(spec.Body.With(doc.Text(string(existing.ID)), "id"))
	declared.Name = existing.Name
	if existing.Region == "" || spec.Action == aks.Replace {
		declared.Pools = existing.Pools
		cluster.Cluster = declared
		return
	}
	existing.Update(declared)
}

func (g *gatherer) addPool(declared *aks.PoolSpec) {
	cluster := g.clusterOf(declared.ID.Parent())
	spec := *declared
	spec.ID = cluster.Cluster.ID.Child("agentPools", declared.ID.Name())
	for _, setting := range []string{"vnetSubnetID", "podSubnetID"} {
		if subnet := aks.ID(spec.Body.Prop(setting).Str()); subnet != "" {
			spec.Body = doc.Merge(
				spec.Body,
				doc.Of(nil).With(doc.Text(string(subnet.Match(g.subnetIDs()))), "properties", setting),
			)
		}
	}
	have := spec.Before
	isIt := func(pool aks.AgentPool) bool { return strings.EqualFold(pool.Name, spec.ID.Name()) }
	if i := slices.IndexFunc(cluster.Cluster.Pools, isIt); have == nil && i >= 0 {
		have = new(cluster.Cluster.Pools[i])
	}
	change := NewChange(&spec, have)
	if change.Have != nil {
		cluster.Cluster.SetPool(*change.Have)
	}
	cluster.Changes = append(cluster.Changes, change)
}

// keepUndeclaredPools adds the exported pools that no spec names, for they grow and are upgraded too.
func (g *gatherer) keepUndeclaredPools(cluster *ClusterChanges) {
	exported := g.known.Cluster(cluster.Cluster.ID)
	if exported == nil {
		return
	}
	for _, pool := range exported.Pools {
		isDeclared := func(change *PoolChange) bool { return change.isOrWas(pool) }
		if !pool.IsKarpenters() && !slices.ContainsFunc(cluster.Changes, isDeclared) {
			spec := exportedPool(exported, pool.Name)
			cluster.Changes = append(cluster.Changes, &PoolChange{PoolSpec: spec, Have: &pool, want: pool})
		}
	}
}

// addClustersToEstate lets each cluster's site know of the others, which may share its subnets.
func (g *gatherer) addClustersToEstate() {
	exported := g.known.Clusters
	g.known.Clusters = nil
	for _, cluster := range g.clusters {
		g.known.Clusters = append(g.known.Clusters, &estate.Cluster{Cluster: cluster.Cluster})
	}
	for _, cluster := range exported {
		if g.known.Cluster(cluster.ID) == nil {
			g.known.Clusters = append(g.known.Clusters, cluster)
		}
	}
}
