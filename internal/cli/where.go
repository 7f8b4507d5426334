package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/check/evidence"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/kube"
	"github.com/nodefit/nodefit/internal/plan"
	"github.com/nodefit/nodefit/internal/report"
	"github.com/nodefit/nodefit/internal/repository"
	"github.com/nodefit/nodefit/internal/unit"
	"github.com/nodefit/nodefit/internal/where"
)

type whereFlags struct {
	inputs
	output
	nodes     where.Nodes
	regions   []string
	asksAzure bool
	scales    []string
	autoscale choice
}

func newWhere() *cobra.Command {
	var o whereFlags
	cmd := &cobra.Command{
		Use:   "where [PATH...]",
		Short: "In which regions does this fit, and at what cost?",
		Long: `Tries some nodes in each region, and lists the regions, the best first: whether all the nodes fit, which
gate refuses them, the quota to ask for where only that is short, and the cost at the region's own prices.

Ask for a size or for GPUs, or give NodePools, agent pools and workloads. Those are tried as a new cluster,
with their zones carried over to each region. Without workloads, a NodePool counts at its limits.

Each folder of one region's exports among the paths is a region. Without any, it asks Azure about all the
subscription's regions. No one can know capacity beforehand, so a region that fits may still have no VMs free.

Exit status 1 means that it fits nowhere, and 2 that it could fit only where the sizes or quota are unknown.`,
		Example: `  nodefit where --size Standard_D8s_v5 --nodes 20 --zones 3
  nodefit where --gpu H100 --gpus 8 --spot --regions eastus,westeurope
  nodefit where pools/ workloads/ regions/
  nodefit where -g platform -n demo --kube -o html > where.html`,
		RunE: o.run,
	}
	o.reads = kube.Workloads
	o.addLiveFlags(cmd)
	o.provider.add(cmd, "provider", "", "provider to predict for NodePools", fit.NAP.Name, fit.Nodefit.Name)
	o.addLauncherFlag(cmd)
	o.output.addFlags(cmd, "html")
	addScaleFlag(cmd, &o.scales)
	const autoscaleUsage = "end of each autoscaler's range to count, for pods and agent pools"
	o.autoscale.add(cmd, "autoscale", "", autoscaleUsage, string(plan.AtMinimum), string(plan.AtMaximum))
	flags := cmd.Flags()
	flags.StringVar(&o.nodes.Size, "size", "", "VM size, such as Standard_D8s_v5")
	flags.IntVar(&o.nodes.Count, "nodes", 0, "number of nodes; with --gpu, the most that may hold the GPUs")
	flags.StringVar(&o.nodes.GPU, "gpu", "", "model of GPU, such as H100")
	flags.IntVar(&o.nodes.GPUs, "gpus", 0, "number of GPUs in all")
	flags.BoolVar(&o.nodes.Spot, "spot", false, "ask for Spot nodes")
	flags.IntVar(&o.nodes.Zones, "zones", 0, "least number of zones that must have the size")
	flags.StringSliceVar(&o.regions, "regions", nil, "regions to try, with commas between (default: all)")
	flags.BoolVar(&o.asksAzure, "live", false, "ask Azure about the regions, even if there are exports among the inputs")
	completeWith(cmd, "gpu", fit.Chips())
	return cmd
}

func (o *whereFlags) run(cmd *cobra.Command, paths []string) error {
	if err := o.checkRequest(cmd, paths); err != nil {
		return err
	}
	o.splitWorkloads = !o.asksForNodes(cmd)
	repo, err := o.files.load(cmd, paths, input.Options{Workloads: o.splitWorkloads})
	if err != nil {
		return err
	}
	progress := report.NewProgress(cmd.ErrOrStderr(), false)
	result, u, err := o.ask(cmd, repo, progress)
	progress.Close()
	if err != nil {
		return err
	}
	if u != nil {
		repo.nameUnit(u, &result.Summary)
	}
	if err := repo.finishAcrossSites(&result.Summary, u); err != nil {
		return err
	}
	if err := writeOrDraw(cmd, &o.output, result, (*report.Page).Where, report.WherePicture); err != nil {
		return err
	}
	fitsSomewhere := result.Count(where.Fits)+result.Count(where.MayFit) > 0
	if !fitsSomewhere && result.Count(where.Unknown) > 0 {
		return exitStatus(statusNoAnswer)
	}
	return answer(fitsSomewhere)
}

func (o *whereFlags) asksForNodes(cmd *cobra.Command) bool {
	return slices.ContainsFunc([]string{"size", "nodes", "gpu", "gpus", "spot", "zones"}, cmd.Flags().Changed)
}

func (o *whereFlags) checkRequest(cmd *cobra.Command, paths []string) error {
	if !o.asksForNodes(cmd) {
		if len(paths) == 0 && !o.live() {
			return where.ErrNoPools
		}
		return nil
	}
	if err := o.nodes.Validate(); err != nil {
		return err
	}
	for _, flag := range []string{"scale", "autoscale", "provider", "unit", "kube", "kubeconfig", "context"} {
		if cmd.Flags().Changed(flag) {
			return fmt.Errorf("--%s is for pools and workloads, and not for --size or --gpu", flag)
		}
	}
	return nil
}

// ask gives the report, and the unit that it is on if there is one.
func (o *whereFlags) ask(
	cmd *cobra.Command,
	repo *loaded,
	progress *report.Progress,
) (*where.Result, *unit.Unit, error) {
	u, err := o.chooseUnit(cmd, repo)
	if err != nil {
		return nil, nil, err
	}
	source := &regionSource{flags: &o.azure, repo: repo, chosen: o.regions, progress: progress}
	wantsLive := o.asksAzure || o.named() || cmd.Flags().Changed("subscription")
	source.live = wantsLive || !repo.HoldsRegions()
	if source.live {
		if err := repo.refuseProblems(finding.Error); err != nil { // a fault in the files needs no login to be told
			return nil, nil, err
		}
	}
	model, err := o.modelCluster(cmd.Context(), repo, source, u)
	if err != nil {
		return nil, nil, err
	}
	question, err := o.question(u, model)
	if err != nil {
		return nil, nil, err
	}
	if u == nil {
		source.wantsSize = o.nodes.WantsSize
	}
	regions, options, err := source.read(cmd.Context(), model)
	if err != nil && source.live && !wantsLive && cmd.Flags().NArg() > 0 {
		err = fmt.Errorf("the paths hold no size listing, usage or snapshot, so Azure is asked: %w", err)
	}
	if err != nil {
		return nil, nil, err
	}
	options.Options = o.options()
	options.Progress = progress.Counter("regions tried", len(regions))
	result, err := where.Run(cmd.Context(), question, regions, options)
	if err != nil {
		return nil, nil, err
	}
	result.Add(source.notes...)
	result.Add(unusedInputs(repo, source.live, u)...)
	return result, u, nil
}

// unusedInputs says which of the inputs the flags have set aside.
func unusedInputs(repo *loaded, live bool, u *unit.Unit) []finding.Finding {
	var notes []finding.Finding
	if u == nil && len(repo.Names()) > 0 {
		const message = "The pools among the inputs are not counted, since the flags say what is to fit."
		notes = append(notes, evidence.Incomplete(finding.Info, message, "To ask about the pools, leave those flags out."))
	}
	if live && repo.HoldsRegions() {
		const message = "The sizes, usage and prices among the inputs are not used, since Azure is asked."
		notes = append(
			notes,
			evidence.Incomplete(finding.Info, message, "To use them, leave out --live, --subscription, -g and -n."),
		)
	}
	return notes
}

// chooseUnit gives nil where the flags ask for nodes.
func (o *whereFlags) chooseUnit(cmd *cobra.Command, repo *loaded) (*unit.Unit, error) {
	if o.asksForNodes(cmd) {
		return nil, nil
	}
	if err := repo.Obstacle(); err != nil {
		return nil, err
	}
	objects, err := o.readObjects(cmd)
	if err != nil {
		return nil, err
	}
	u, err := repo.One(o.units, repository.Live{Cluster: objects})
	if err != nil {
		return nil, err
	}
	if u.Cluster != nil || len(repo.Clusters()) < 2 || o.named() { // the data of many regions is no riddle here
		u.Notes = slices.DeleteFunc(u.Notes, isOnSites)
	}
	return u, nil
}

// modelCluster is the one that the new cluster is like: that of the command line, the unit's, or the only one given.
func (o *whereFlags) modelCluster(
	ctx context.Context,
	repo *loaded,
	source *regionSource,
	u *unit.Unit,
) (*aks.Cluster, error) {
	var model *estate.Cluster
	switch given := repo.Clusters(); {
	case o.named():
		client, err := source.connect(ctx)
		if err != nil {
			return nil, err
		}
		model, err = client.ReadCluster(ctx, o.clusterID(client))
		if err != nil {
			return nil, err
		}
	case u != nil && u.Cluster != nil:
		return u.Cluster, nil
	case len(given) == 1:
		model = given[0]
	default:
		return nil, nil
	}
	if u != nil {
		known := *u.Estate
		known.Clusters = []*estate.Cluster{model}
		u.Estate = &known
		u.SetCluster(model)
	}
	return model.Cluster, nil
}

func (o *whereFlags) question(u *unit.Unit, model *aks.Cluster) (where.Question, error) {
	if u == nil {
		o.nodes.Cluster = model
		return o.nodes, nil
	}
	scales, err := parseScales(o.scales)
	if err != nil {
		return nil, err
	}
	return where.NewManifests(u, scales, plan.Autoscale(o.autoscale.value))
}
