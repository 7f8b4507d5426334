package arm

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/estate"
)

// Target is where nodes are to run. Its cluster may be yet to be made.
type Target struct {
	*aks.Cluster
	// Subnets are wanted beside those that the cluster's pools name.
	Subnets []aks.ID
	// Progress, if set, is told of each part as it ends.
	Progress func(part string, err error)
}

func (t Target) subscriptionID() aks.ID { return subscriptionID(t.ID.Subscription()) }

func (t Target) groupID() aks.ID { return t.ID.Parent().Parent() }

// hasGroups is false for a target that is a whole subscription.
func (t Target) hasGroups() bool { return t.ID.Group() != "" }

func (t Target) report(part string, err error) {
	if t.Progress != nil {
		t.Progress(part, err)
	}
}

// secretFields are the fields of a cluster that could hold a secret. A proxy's URL may have a password in it.
var secretFields = []string{
	"properties.servicePrincipalProfile.secret",
	"properties.windowsProfile.adminPassword",
	"properties.aadProfile.serverAppSecret",
	"properties.httpProxyConfig",
}

// Cluster reads a cluster, without the fields that could hold a secret.
func (c *Client) Cluster(ctx context.Context, id aks.ID) (*doc.Node, error) {
	cluster, err := c.Get(ctx, Path(id, AKSVersion))
	if err != nil {
		return nil, fmt.Errorf("cannot read the cluster %s in the resource group %s: %w", id.Name(), id.Group(), err)
	}
	return withoutSecrets(cluster), nil
}

func withoutSecrets(cluster *doc.Node) *doc.Node {
	for _, field := range secretFields {
		cluster = cluster.With(nil, doc.SplitPath(field)...)
	}
	return cluster
}

// Snapshot fetches every part for a cluster. Only the cluster itself must be readable.
func (c *Client) Snapshot(ctx context.Context, id aks.ID, target Target) (*Fetched, error) {
	cluster, err := c.Cluster(ctx, id)
	if err != nil {
		return nil, err
	}
	target.Cluster = aks.ReadCluster(cluster)
	target.report(estate.PartCluster, nil)
	isCluster := func(part string) bool { return part == estate.PartCluster }
	otherParts := slices.DeleteFunc(slices.Clone(estate.Parts), isCluster)
	fetched, err := c.Fetch(ctx, target, otherParts...)
	fetched.Parts[estate.PartCluster] = cluster
	fetched.Record.Parts = slices.Insert(fetched.Record.Parts, 0, estate.PartCluster)
	return fetched, err
}

// Fetch reads parts side by side. One that fails is noted in the record, and the rest are kept.
func (c *Client) Fetch(ctx context.Context, target Target, parts ...string) (*Fetched, error) {
	return readParts(target, c.partReaders(ctx, target), parts), ctx.Err()
}

func readParts(target Target, readers map[string]partReader, parts []string) *Fetched {
	items := make([][]*doc.Node, len(parts))
	errs := make([]error, len(parts))
	var reading sync.WaitGroup
	for i, part := range parts {
		reading.Go(func() {
			items[i], errs[i] = readers[part]()
			target.report(part, errs[i])
		})
	}
	reading.Wait()
	fetched := newFetched(estate.LocationOf(target.Cluster))
	for i, part := range parts {
		fetched.add(part, items[i], errs[i])
	}
	return fetched
}
