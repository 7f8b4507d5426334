package arm

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"sync"

	"github.com/nodefit/nodefit/internal/azjson"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/estate"
)

type partReader func() ([]*doc.Node, error)

// partReaders says how each part is read. The assignments are read once, though two parts need them.
func (c *Client) partReaders(ctx context.Context, target Target) map[string]partReader {
	forTarget := func(read func(context.Context, Target) ([]*doc.Node, error)) partReader {
		return func() ([]*doc.Node, error) { return read(ctx, target) }
	}
	assignments := sync.OnceValues(forTarget(c.assignments))
	definitions := func() ([]*doc.Node, error) {
		assigned, _ := assignments() // a failure is that part's own
		return c.definitions(ctx, assigned)
	}
	return map[string]partReader{
		estate.PartAgentPools:  forTarget(c.agentPools),
		estate.PartSizes:       forTarget(c.sizes),
		estate.PartUsage:       forTarget(c.usage),
		estate.PartSubnets:     forTarget(c.subnets),
		estate.PartGroups:      forTarget(c.scopes),
		estate.PartAssignments: assignments,
		estate.PartExemptions:  forTarget(c.exemptions),
		estate.PartDefinitions: definitions,
		estate.PartAliases:     forTarget(c.aliases),
		estate.PartPrices:      forTarget(c.retailPrices),
		estate.PartFeatures:    forTarget(c.features),
	}
}

func (c *Client) agentPools(ctx context.Context, target Target) ([]*doc.Node, error) {
	return c.List(ctx, Path(target.ID+"/agentPools", AKSVersion))
}

func (c *Client) sizes(ctx context.Context, target Target) ([]*doc.Node, error) {
	id := target.subscriptionID() + "/providers/Microsoft.Compute/skus"
	skus, err := c.List(ctx, Path(id, sizesVersion, "$filter", "location eq '"+target.Region+"'"))
	notASize := func(sku *doc.Node) bool { return sku.Get("resourceType").Str() != "virtualMachines" }
	return slices.DeleteFunc(skus, notASize), err
}

func (c *Client) usage(ctx context.Context, target Target) ([]*doc.Node, error) {
	location := target.subscriptionID().Child("providers", "Microsoft.Compute").Child("locations", target.Region)
	return c.List(ctx, Path(location+"/usages", computeVersion))
}

// scopes reads the subscription and the cluster's two resource groups, whose tags policy may ask about.
func (c *Client) scopes(ctx context.Context, target Target) ([]*doc.Node, error) {
	subscription := Path(target.subscriptionID(), resourcesVersion)
	if !target.hasGroups() {
		return c.findAll(ctx, subscription)
	}
	group := Path(target.groupID(), GroupsVersion)
	nodeGroup := Path(target.NodeGroupID(), GroupsVersion)
	return c.findAll(ctx, subscription, group, nodeGroup)
}

func (c *Client) features(ctx context.Context, target Target) ([]*doc.Node, error) {
	const feature = "/providers/Microsoft.Features/providers/Microsoft.ContainerService/features/AllowClusterAutoscalerAndNAP"
	return c.findAll(ctx, Path(target.subscriptionID()+feature, featuresVersion))
}

func (c *Client) subnets(ctx context.Context, target Target) ([]*doc.Node, error) {
	named, err := c.findAll(ctx, subnetLinks(target)...)
	if err != nil || target.SubnetID() != "" {
		return named, err
	}
	managed, err := c.managedSubnets(ctx, target)
	return append(named, managed...), err
}

// subnetLinks gives one link for each subnet that the target or its pools name.
func subnetLinks(target Target) []string {
	ids := slices.Clone(target.Subnets)
	for _, pool := range target.Pools {
		ids = append(ids, pool.SubnetID, pool.PodSubnetID)
	}
	links := map[string]string{}
	for _, id := range ids {
		if id != "" {
			links[id.Key()] = Path(id, NetworkVersion)
		}
	}
	return slices.Sorted(maps.Values(links))
}

// managedSubnets reads the network that AKS makes in the node resource group, which may not exist yet.
func (c *Client) managedSubnets(ctx context.Context, target Target) ([]*doc.Node, error) {
	id := target.NodeGroupID() + "/providers/Microsoft.Network/virtualNetworks"
	networks, err := c.List(ctx, Path(id, NetworkVersion))
	if StatusOf(err) == http.StatusNotFound {
		return nil, nil
	}
	var subnets []*doc.Node
	for _, network := range networks {
		subnets = append(subnets, network.Prop("subnets").Elements()...)
	}
	return subnets, err
}

var errNoPriceList = errors.New(
	"this cloud has no retail price list that nodefit knows, so list prices from the reference catalogue stand in",
)

func (c *Client) retailPrices(ctx context.Context, target Target) ([]*doc.Node, error) {
	return c.filteredPrices(ctx, "armRegionName eq '"+target.Region+"'")
}

func (c *Client) filteredPrices(ctx context.Context, filter string) ([]*doc.Node, error) {
	if c.prices.base == nil {
		return nil, errNoPriceList
	}
	filter = "serviceName eq 'Virtual Machines' and priceType eq 'Consumption' and " + filter
	link := Path("/api/retail/prices", pricesVersion, "$filter", filter)
	rows, err := pricePages.readAll(link, func(page string) (*doc.Node, error) { return c.prices.get(ctx, page) })
	return slices.DeleteFunc(rows, func(row *doc.Node) bool { return !azjson.NodePrice(row) }), err
}
