package cli

import (
	"github.com/spf13/cobra"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/check/evidence"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/report"
)

type snapshotFlags struct {
	files
	azure
	output
	folder  string
	regions []string
}

func newSnapshot() *cobra.Command {
	var o snapshotFlags
	cmd := &cobra.Command{
		Use:   "snapshot [-g GROUP -n CLUSTER] [--regions REGIONS] -d DIR [PATH...]",
		Short: "Save all that the other commands need from Azure, for use offline and in CI",
		Long: `Reads the cluster, its pools, the region's sizes, quota and prices, subnets, and the policy that applies,
and saves Azure's own JSON in a folder. It only reads, and Reader is the only role that it needs. A part
that cannot be read is named, and later reported as not checked. Node classes among the paths add the
subnets that they name.

With --regions it saves the sizes, quota, prices and policy of each of those regions in a folder of its
own, for where. That needs no cluster.`,
		Example: `  nodefit snapshot -g platform -n demo -d snapshot/
  nodefit snapshot --regions eastus,westeurope,swedencentral -d regions/`,
		RunE: o.run,
	}
	o.files.addFlags(cmd)
	o.addClusterFlags(cmd)
	o.output.addFlags(cmd)
	cmd.Flags().StringVarP(&o.folder, "dir", "d", "", "folder to write")
	cmd.Flags().
		StringSliceVar(&o.regions, "regions", nil, "regions to save for where, with commas between, or "+allRegions)
	markRequired(cmd, "dir")
	cmd.MarkFlagsOneRequired("name", "regions")
	return cmd
}

func (o *snapshotFlags) run(cmd *cobra.Command, paths []string) error {
	repo, err := o.load(cmd, paths, input.Options{})
	if err != nil {
		return err
	}
	units, err := repo.Units()
	if err != nil {
		return err
	}
	var subnets []aks.ID
	for _, u := range units {
		subnets = append(subnets, u.NamedSubnets()...)
	}
	saved, err := o.save(cmd, subnets)
	if err != nil {
		return err
	}
	summary := saved.summary
	summary.Add(repo.FileProblems()...)
	text := func(page *report.Page, summary *finding.Summary) {
		page.Saved(o.folder, saved.parts, saved.regions, summary)
	}
	if err := write(cmd, &o.output, &summary, text); err != nil {
		return err
	}
	return answer(!summary.Fails(finding.Error))
}

// savedSnapshot is the parts of a cluster and the regions that have been saved, and what they lack.
type savedSnapshot struct {
	parts, regions []string
	summary        finding.Summary
}

func (o *snapshotFlags) save(cmd *cobra.Command, subnets []aks.ID) (savedSnapshot, error) {
	if !o.named() {
		client, err := o.connect(cmd.Context())
		if err != nil {
			return savedSnapshot{}, err
		}
		regions, summary, err := o.saveRegions(cmd, client, nil)
		return savedSnapshot{regions: regions, summary: summary}, err
	}
	client, fetched, err := o.snapshot(cmd, subnets)
	if err != nil {
		return savedSnapshot{}, err
	}
	if err := fetched.Save(o.folder); err != nil {
		return savedSnapshot{}, err
	}
	saved := savedSnapshot{parts: fetched.Record.Parts, summary: evidence.Missing(fetched.Record)}
	if len(o.regions) == 0 {
		return saved, nil
	}
	regions, summary, err := o.saveRegions(cmd, client, aks.ReadCluster(fetched.Parts[estate.PartCluster]))
	saved.regions = regions
	saved.summary.Include("", summary)
	return saved, err
}

func markRequired(cmd *cobra.Command, flags ...string) {
	for _, name := range flags {
		_ = cmd.MarkFlagRequired(name) // the flag exists
	}
}
