package estate

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/policy"
	"github.com/nodefit/nodefit/internal/quota"
	"github.com/nodefit/nodefit/internal/vmsize"
)

// Region is what is known of one subscription in one region, whether or not a cluster is there.
type Region struct {
	Location
	// Listed is set where the size listing was had, even if it is empty.
	Listed bool
	Sizes  []*vmsize.Size
	Prices vmsize.Prices
	Usage  Usage
	// Policy and Scopes are the subscription's. HasPolicy is set where its assignments were had, even if there is none.
	HasPolicy bool
	Policy    policy.Library
	Scopes    map[string]*doc.Node
	// Missing lists the parts that could not be fetched.
	Missing []MissingPart
	// Faults says what is wrong with the rest of its data, so that no answer can rest on that.
	Faults []string
}

// RegionAt takes one location's data out of an estate that holds one reading of Azure.
func (e *Estate) RegionAt(at Location) *Region {
	region := &Region{
		Location: at,
		Listed:   len(e.Sizes[at]) > 0 || e.Fetched(PartSizes),
		Sizes:    e.Sizes[at],
		Prices:   e.Prices[Location{Region: at.Region}],
		Usage:    e.UsageOf(e.Quota[at]),
	}
	if e.Snapshot != nil {
		region.Missing = e.Snapshot.Missing
	}
	return region
}

// TakePolicy gives the region the policy of an estate.
func (r *Region) TakePolicy(e *Estate) {
	r.HasPolicy = e.Fetched(PartAssignments) || len(e.Policy.Assignments) > 0
	r.Policy = e.Policy
	r.Scopes = e.Scopes
}

// WhyMissing says why a part could not be fetched, and is empty if it was not asked for or was had.
func (r *Region) WhyMissing(part string) string {
	for _, missing := range r.Missing {
		if missing.Part == part {
			return finding.Sentence(missing.Reason) + " " + missing.Remedy
		}
	}
	return ""
}

// Estate is an estate that knows this region and no other.
func (r *Region) Estate() *Estate {
	e := &Estate{
		Sizes:        ByLocation[[]*vmsize.Size]{r.Location: r.Sizes},
		Prices:       ByLocation[vmsize.Prices]{{Region: r.Region}: r.Prices},
		Quota:        ByLocation[quota.Ledger]{r.Location: r.Usage.Ledger},
		Policy:       r.Policy,
		Scopes:       map[string]*doc.Node{},
		Subscription: r.Subscription,
	}
	maps.Copy(e.Scopes, r.Scopes)
	return e
}

// newClusterName names the cluster, and its resource group, that stands in where none is given.
const newClusterName = "new"

// Host adds to an estate of one region a new cluster like another, with no pool yet. Without a model it is a cluster in
// a resource group of its own, or nil where the subscription is not known either.
func (e *Estate) Host(model *aks.Cluster, at Location) *aks.Cluster {
	if model == nil && at.Subscription == "" {
		return nil
	}
	if model == nil {
		model = &aks.Cluster{ID: aks.ClusterID(at.Subscription, newClusterName, newClusterName), Name: newClusterName}
	}
	cluster := *model
	cluster.Region = at.Region
	cluster.Pools = nil
	cluster.Before = nil
	cluster.ID = aks.ClusterID(cmp.Or(at.Subscription, model.ID.Subscription()), model.ID.Group(), model.Name)
	if model.NodeResourceGroup == "" || strings.EqualFold(model.NodeResourceGroup, defaultNodeGroup(model)) {
		cluster.NodeResourceGroup = defaultNodeGroup(&cluster)
	}
	if group := e.Scopes[model.NodeGroupID().Key()]; group != nil { // policy may read its tags and its location
		e.Scopes[cluster.NodeGroupID().Key()] = group.With(doc.Text(at.Region), "location")
	}
	return &cluster
}

func defaultNodeGroup(c *aks.Cluster) string {
	return fmt.Sprintf("MC_%s_%s_%s", c.ID.Group(), c.Name, c.Region)
}
