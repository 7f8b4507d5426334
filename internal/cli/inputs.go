package cli

import (
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/kube"
	"github.com/nodefit/nodefit/internal/repository"
	"github.com/nodefit/nodefit/internal/unit"
	"github.com/nodefit/nodefit/internal/vmsize"
)

// inputs are the flags that say where a command's inputs come from and what they are checked against.
type inputs struct {
	files
	region    string
	provider  choice
	launcher  choice
	assignAll bool
	units     []string
	azure
	cluster
	// reads lists what --kube reads beside NodePools and node classes.
	reads []kube.Resource
	// checksUpgrades is set by a command that reads PodDisruptionBudgets where there are agent pools.
	checksUpgrades bool
	// oracle is Azure's own check of policy. It is set once the cluster has been read from Azure.
	oracle fit.Oracle
}

func (in *inputs) addFlags(cmd *cobra.Command) {
	in.addLiveFlags(cmd)
	in.provider.add(cmd, "provider", "", "provider to predict", fit.NAP.Name, fit.Nodefit.Name)
	in.addLauncherFlag(cmd)
	cmd.Flags().StringVar(&in.region, "region", "", "Azure region (default: the cluster's, else the size listing's)")
	addAssignAllFlag(cmd, &in.assignAll)
}

func (in *inputs) addLauncherFlag(cmd *cobra.Command) {
	const usage = "how nodefit's provider makes nodes; implies --provider nodefit"
	in.launcher.add(cmd, "launcher", "", usage, fit.Nodefit.Launcher, fit.ScaleSets.Launcher)
	cmd.PreRunE = launcherImplies("provider", fit.Nodefit.Name)
}

// launcherImplies has --launcher set another flag, and refuses a command line that gives that one another value.
func launcherImplies(flag, value string) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		if !cmd.Flags().Changed("launcher") {
			return nil
		}
		implied := cmd.Flags().Lookup(flag)
		if implied.Changed && implied.Value.String() != value {
			return fmt.Errorf("--launcher is for --%s %s, not %s", flag, value, implied.Value)
		}
		return implied.Value.Set(value)
	}
}

func addAssignAllFlag(cmd *cobra.Command, value *bool) {
	const usage = "treat each policy definition that has no assignment as an assigned deny, with its default parameters"
	cmd.Flags().BoolVar(value, "assign-all", false, usage)
}

func (in *inputs) options() fit.Options {
	o := fit.Options{Region: vmsize.NormalRegion(in.region), AssignAll: in.assignAll, Now: time.Now(), Oracle: in.oracle}
	o.Provider = fit.NAP
	if in.provider.value == fit.Nodefit.Name {
		o.Provider = fit.WithLauncher(in.launcher.value)
	}
	return o
}

func (in *inputs) addLiveFlags(cmd *cobra.Command) {
	in.files.addFlags(cmd)
	in.addClusterFlags(cmd)
	in.cluster.addFlags(cmd)
	const kubeUsage = "read the Kubernetes objects from the cluster; a file overrides the live object of the same name"
	const unitUsage = "unit (the manifests of one cluster) to answer for, where there are several; may be repeated"
	cmd.Flags().BoolVar(&in.kube, "kube", false, kubeUsage)
	cmd.Flags().StringArrayVar(&in.units, "unit", nil, unitUsage)
}

// live reports whether anything is to be read from a cluster or from Azure.
func (in *inputs) live() bool { return in.wanted() || in.named() }

// load reads the paths. A command that reads more from a cluster than pools and classes reads more from files too.
func (in *inputs) load(cmd *cobra.Command, paths []string) (*loaded, error) {
	return in.files.load(cmd, paths, input.Options{Workloads: len(in.reads) > 0, Budgets: in.budgetReading()})
}

// loadOne is load for a command that needs just one unit.
func (in *inputs) loadOne(cmd *cobra.Command, paths []string) (*loaded, *unit.Unit, error) {
	in.splitWorkloads = true
	repo, err := in.load(cmd, paths)
	if err != nil {
		return nil, nil, err
	}
	u, err := in.one(cmd, repo)
	return repo, u, err
}

// all gives the chosen units, each by itself. What is read live is of one cluster, so with that there is one.
func (in *inputs) all(cmd *cobra.Command, repo *loaded) ([]*unit.Unit, error) {
	switch {
	case in.live():
		u, err := in.one(cmd, repo)
		return []*unit.Unit{u}, err
	case len(in.units) > 0:
		return repo.Only(in.units)
	}
	return repo.Units()
}

// one gives the one unit that is chosen, with what the flags ask to be read from the cluster and from Azure.
func (in *inputs) one(cmd *cobra.Command, repo *loaded) (*unit.Unit, error) {
	// The unit is made anew after each reading: a fault in the files needs no login to be told, and the node classes
	// say which subnets to ask Azure for.
	var live repository.Live
	u, err := repo.One(in.units, live)
	if err != nil || !in.live() {
		return u, err
	}
	live.Cluster, err = in.readObjects(cmd)
	if err != nil {
		return nil, err
	}
	budgets, err := in.readBudgets(cmd, u)
	if err != nil {
		return nil, err
	}
	live.Cluster = append(live.Cluster, budgets...)
	u, err = repo.One(in.units, live)
	if err != nil || !in.named() {
		return u, err
	}
	client, fetched, err := in.snapshot(cmd, u.NamedSubnets())
	if err != nil {
		return nil, err
	}
	live.Azure, err = fetched.Exports()
	if err != nil {
		return nil, err
	}
	cluster := aks.ReadCluster(fetched.Parts[estate.PartCluster])
	live.ClusterID = cluster.ID
	in.oracle = client.Restrictions(cmd.Context(), cluster.NodeGroupID())
	return repo.One(in.units, live)
}

func (in *inputs) readObjects(cmd *cobra.Command) ([]*input.Contents, error) {
	pages, err := in.read(cmd.Context(), slices.Concat(kube.Pools, in.reads))
	if err != nil {
		return nil, err
	}
	return parsePages(pages)
}

func parsePages(pages []input.File) ([]*input.Contents, error) {
	var all []*input.Contents
	for _, page := range pages {
		contents, err := input.Parse(page)
		if err != nil {
			return nil, err
		}
		all = append(all, contents)
	}
	return all, nil
}

// needSome refuses a command line that names no input at all.
func (in *inputs) needSome(cmd *cobra.Command, paths []string) error {
	if len(paths) == 0 && !in.live() {
		return fmt.Errorf("give files, folders, - for standard input, or --kube; see %s --help", cmd.CommandPath())
	}
	return nil
}
