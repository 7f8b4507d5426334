package cli

import (
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/arm"
	"github.com/nodefit/nodefit/internal/check/evidence"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/report"
)

// saveRegions saves each region in a folder of its name, as a snapshot that is whole by itself. It gives their names,
// and what they lack. The policy is that which reaches a cluster, or without one the subscription's.
func (o *snapshotFlags) saveRegions(
	cmd *cobra.Command,
	client *arm.Client,
	cluster *aks.Cluster,
) ([]string, finding.Summary, error) {
	ctx := cmd.Context()
	names, err := regionsOf(ctx, client, o.regions)
	if err != nil {
		return nil, finding.Summary{}, err
	}
	policy, err := client.FetchPolicy(ctx, cluster)
	if err != nil {
		return nil, finding.Summary{}, err
	}
	progress := report.NewProgress(cmd.ErrOrStderr(), false)
	defer progress.Close()
	step := progress.Counter("regions saved", len(names))
	lacking := make([]finding.Summary, len(names))
	err = client.FetchRegions(ctx, arm.RegionQuery{Regions: names}, func(fetched *arm.Fetched) error {
		defer step()
		name := fetched.Location.Region
		lacking[slices.Index(names, name)] = evidence.Missing(fetched.Record)
		fetched.Include(policy)
		return fetched.Save(filepath.Join(o.folder, name))
	})
	summary := evidence.Missing(policy.Record)
	for i, part := range lacking {
		for j := range part.Findings {
			part.Findings[j].Object = names[i]
		}
		summary.Include("", part)
	}
	finding.Sort(summary.Findings)
	return names, summary, err
}
