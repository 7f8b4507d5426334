package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/arm"
	"github.com/nodefit/nodefit/internal/check/agentpool"
	"github.com/nodefit/nodefit/internal/check/evidence"
	"github.com/nodefit/nodefit/internal/check/promises"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/report"
	"github.com/nodefit/nodefit/internal/unit"
)

// maxParallelClusters is how many clusters are asked about at once.
const maxParallelClusters = 8

// askAzure puts the subscription's clusters, sizes and usage in the place of those among the inputs.
func (o *quotaFlags) askAzure(cmd *cobra.Command, c *census) error {
	ctx := cmd.Context()
	client, err := o.connect(ctx)
	if err != nil {
		return err
	}
	progress := report.NewProgress(cmd.ErrOrStderr(), false)
	defer progress.Close()
	progress.Set("clusters", "reading")
	clusters, err := client.Clusters(ctx)
	if err != nil {
		return err
	}
	progress.End("clusters", "read")

	known := &estate.Estate{Clusters: clusters, Subscription: client.Subscription}
	var named *estate.Cluster
	if o.named() {
		named = known.Cluster(o.clusterID(client))
		if named == nil {
			return fmt.Errorf("the subscription has no cluster %s in the resource group %s", o.name, o.group)
		}
		c.OnlyRegion = cmp.Or(c.OnlyRegion, named.Region)
	}
	if err := c.sendUnitsTo(known, named); err != nil {
		return err
	}
	if err := c.placeContexts(clusters, named); err != nil {
		return err
	}
	shown := slices.DeleteFunc(slices.Clone(clusters), func(cluster *estate.Cluster) bool {
		return c.OnlyRegion != "" && cluster.Region != c.OnlyRegion
	})
	if err := c.addLiveClusters(ctx, client, shown); err != nil {
		return err
	}
	query := arm.RegionQuery{Regions: c.regionsToAsk(shown), NoPrices: true}
	if len(query.Regions) == 0 {
		return errors.New("the subscription has no cluster that you may read; --region shows a region's quota all the same")
	}
	c.UnplacedUsage = nil
	c.regions, err = fetchRegions(ctx, client, query, progress)
	return err
}

// sendUnitsTo keeps of the inputs' units only what they declare, and finds each one's cluster in Azure.
func (c *census) sendUnitsTo(known *estate.Estate, named *estate.Cluster) error {
	withNodePools := 0
	for _, u := range c.units {
		withNodePools += min(len(u.NodePools), 1)
	}
	if named != nil && withNodePools > 1 {
		return errors.New("several units have NodePools, and -n names one cluster; choose one with --unit")
	}
	var sent []*unit.Unit
	for _, u := range c.units {
		owner := liveClusterOf(u, known)
		if len(u.NodePools) > 0 && named != nil {
			owner = named
		}
		if len(u.NodePools) > 0 && u.Cluster == nil && withNodePools == 1 {
			owner = cmp.Or(owner, soleCluster(known.Clusters))
		}
		if owner == nil && (len(u.NodePools) > 0 || u.Cluster != nil) {
			c.warn("No cluster of the subscription is known to be that of "+u.Name+", so its pools are not counted.",
				"Name the cluster with -g and -n, or keep its export beside its manifests.")
			continue
		}
		live := *known
		live.Policy = u.Estate.Policy
		moved := *u
		moved.Estate = &live
		if owner != nil {
			moved.SetCluster(owner)
		}
		sent = append(sent, &moved)
	}
	c.units = sent
	return nil
}

// liveClusterOf goes by the unit's exported cluster, or else by the name that the configuration gives it.
func liveClusterOf(u *unit.Unit, known *estate.Estate) *estate.Cluster {
	if u.Cluster != nil {
		return known.Cluster(u.Cluster.ID)
	}
	return soleCluster(
		slices.DeleteFunc(slices.Clone(known.Clusters), func(c *estate.Cluster) bool { return c.Name != u.Name }),
	)
}

// liveCluster is what Azure has of one cluster beside the cluster itself.
type liveCluster struct {
	vms    []arm.VM
	vmsErr error
	// policy is nil for a cluster without NodePools, whose sizes it could narrow.
	policy *estate.Estate
}

// addLiveClusters adds a unit for each cluster, with the VMs that Karpenter has made there.
func (c *census) addLiveClusters(ctx context.Context, client *arm.Client, clusters []*estate.Cluster) error {
	details := make([]liveCluster, len(clusters))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(maxParallelClusters)
	for i, cluster := range clusters {
		group.Go(func() (err error) {
			details[i], err = c.readCluster(ctx, client, cluster.Cluster)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for i, cluster := range clusters {
		c.givePolicy(cluster.Cluster, details[i].policy)
		if err := details[i].vmsErr; err != nil {
			c.warn(finding.Sentence(finding.Capitalized(err.Error())), arm.MissingPart("", err).Remedy)
		} else {
			c.NodesSeen = append(c.NodesSeen, cluster.ID)
		}
		if err := c.addObjects(cluster, promises.NodeClaimsOf(details[i].vms)); err != nil {
			return err
		}
	}
	return nil
}

func (c *census) readCluster(ctx context.Context, client *arm.Client, cluster *aks.Cluster) (liveCluster, error) {
	var details liveCluster
	details.vms, details.vmsErr = client.VMs(ctx, cluster)
	hasNodePools := func(u *unit.Unit) bool { return u.Cluster == cluster && len(u.NodePools) > 0 }
	if !slices.ContainsFunc(c.units, hasNodePools) {
		return details, nil
	}
	fetched, err := client.FetchPolicy(ctx, cluster)
	if err != nil {
		return details, err
	}
	details.policy, err = fetched.Estate()
	return details, err
}

func (c *census) givePolicy(cluster *aks.Cluster, policy *estate.Estate) {
	if policy == nil {
		return
	}
	c.notes = append(c.notes, evidence.Missing(policy.Snapshot).Findings...)
	for _, u := range c.units {
		if u.Cluster == cluster && policy.Fetched(estate.PartAssignments) {
			u.Estate.Policy = policy.Policy
			u.Estate.Scopes = policy.Scopes
		}
	}
}

// regionsToAsk lists those of the clusters, and of the clusters that the inputs would make.
func (c *census) regionsToAsk(clusters []*estate.Cluster) []string {
	if c.OnlyRegion != "" {
		return []string{c.OnlyRegion}
	}
	var regions []string
	for _, cluster := range clusters {
		regions = append(regions, cluster.Region)
	}
	for _, u := range c.units {
		if declared, err := agentpool.NewPortable(u); err == nil { // counting the unit reports the error
			regions = append(regions, declared.Regions()...)
		}
	}
	return normalRegions(regions)
}
