package arm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/vmsize"
)

// maxParallelRegions is how many regions are read at once. The throttle paces their requests.
const maxParallelRegions = 64

// regionName is safe in a filter, and as the name of a folder.
var regionName = regexp.MustCompile(`^[a-z0-9]+$`)

// policyParts hold in every region of a subscription.
var policyParts = []string{
	estate.PartGroups, estate.PartAssignments, estate.PartExemptions, estate.PartDefinitions, estate.PartAliases,
}

// Regions lists the subscription's regions. It leaves out those that only group others, such as "europe".
func (c *Client) Regions(ctx context.Context) ([]string, error) {
	locations, err := c.List(ctx, Path(subscriptionID(c.Subscription)+"/locations", resourcesVersion))
	if err != nil {
		return nil, fmt.Errorf("cannot list the subscription's regions: %w", err)
	}
	var regions []string
	for _, location := range locations {
		isLogical := strings.EqualFold(location.Get("metadata", "regionType").Str(), "Logical")
		isEdgeZone := strings.EqualFold(location.Get("type").Str(), "EdgeZone")
		name := vmsize.NormalRegion(location.Get("name").Str())
		if isLogical || isEdgeZone {
			continue
		}
		if !regionName.MatchString(name) {
			return nil, fmt.Errorf("the list of the subscription's regions holds %q, which is no region's name", name)
		}
		regions = append(regions, name)
	}
	if len(regions) == 0 {
		return nil, errors.New("the list of the subscription's regions is empty")
	}
	slices.Sort(regions)
	return slices.Compact(regions), nil
}

// Clusters lists the subscription's clusters, without the fields that could hold a secret.
func (c *Client) Clusters(ctx context.Context) ([]*estate.Cluster, error) {
	id := subscriptionID(c.Subscription) + "/providers/Microsoft.ContainerService/managedClusters"
	listed, err := c.List(ctx, Path(id, AKSVersion))
	if err != nil {
		return nil, fmt.Errorf("cannot list the subscription's clusters: %w", err)
	}
	return decodeClusters(listed)
}

// ReadCluster is Cluster, decoded.
func (c *Client) ReadCluster(ctx context.Context, id aks.ID) (*estate.Cluster, error) {
	cluster, err := c.Cluster(ctx, id)
	if err != nil {
		return nil, err
	}
	clusters, err := decodeClusters([]*doc.Node{cluster})
	if err != nil {
		return nil, err
	}
	if len(clusters) == 0 {
		return nil, fmt.Errorf("the reply on %s holds no cluster", id.Name())
	}
	return clusters[0], nil
}

func decodeClusters(listed []*doc.Node) ([]*estate.Cluster, error) {
	for i, cluster := range listed {
		listed[i] = withoutSecrets(cluster)
	}
	fetched := newFetched(estate.Location{})
	fetched.add(estate.PartCluster, listed, nil)
	known, err := fetched.Estate()
	if err != nil {
		return nil, err
	}
	return known.Clusters, nil
}

// FetchPolicy reads the policy that reaches a cluster. Without one it reads what holds for the whole subscription.
func (c *Client) FetchPolicy(ctx context.Context, cluster *aks.Cluster) (*Fetched, error) {
	if cluster == nil {
		cluster = &aks.Cluster{ID: subscriptionID(c.Subscription)}
	}
	return c.Fetch(ctx, Target{Cluster: cluster}, policyParts...)
}

// RegionQuery says what is wanted of each region.
type RegionQuery struct {
	Regions []string
	// WantsSize, if set, picks by their names the only sizes to keep.
	WantsSize func(name string) bool
	NoPrices  bool
}

// FetchRegions reads the sizes, usage and prices of regions side by side, and hands each on as it ends, from any
// goroutine. A part that fails is noted in its region's record.
func (c *Client) FetchRegions(ctx context.Context, query RegionQuery, take func(*Fetched) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(maxParallelRegions)
	for _, region := range query.Regions {
		group.Go(func() error {
			fetched, err := c.fetchRegion(ctx, region, query)
			if err != nil {
				return err
			}
			return take(fetched)
		})
	}
	return group.Wait()
}

func (c *Client) fetchRegion(ctx context.Context, region string, query RegionQuery) (*Fetched, error) {
	target := Target{Cluster: &aks.Cluster{ID: subscriptionID(c.Subscription), Region: region}}
	readers := c.partReaders(ctx, target)
	if query.WantsSize != nil {
		readers[estate.PartSizes] = func() ([]*doc.Node, error) { return c.someSizes(ctx, target, query.WantsSize) }
	}
	parts := []string{estate.PartSizes, estate.PartUsage}
	if !query.NoPrices {
		parts = append(parts, estate.PartPrices)
	}
	fetched := readParts(target, readers, parts)
	fetched.Record.Subscription = fetched.Location.Subscription
	fetched.Record.Region = region
	return fetched, ctx.Err()
}

func (c *Client) someSizes(ctx context.Context, target Target, wanted func(string) bool) ([]*doc.Node, error) {
	all, err := c.sizes(ctx, target)
	return slices.DeleteFunc(all, func(size *doc.Node) bool { return !wanted(size.Get("name").Str()) }), err
}

// Region decodes what was fetched of one region. A reply that cannot be read is that region's fault alone.
func (f *Fetched) Region() *estate.Region {
	known, err := f.Estate()
	if err != nil {
		return &estate.Region{Location: f.Location, Faults: []string{finding.Sentence(err.Error())}}
	}
	return known.RegionAt(f.Location)
}

// Include adds the parts of another reading, and what that lacks.
func (f *Fetched) Include(other *Fetched) {
	maps.Copy(f.Parts, other.Parts)
	f.Record.Parts = append(f.Record.Parts, other.Record.Parts...)
	f.Record.Missing = append(f.Record.Missing, other.Record.Missing...)
}
