package cli

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/nodefit/nodefit/internal/check/evidence"
	"github.com/nodefit/nodefit/internal/check/promises"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/kube"
	"github.com/nodefit/nodefit/internal/manifest"
	"github.com/nodefit/nodefit/internal/report"
	"github.com/nodefit/nodefit/internal/survey"
	"github.com/nodefit/nodefit/internal/unit"
	"github.com/nodefit/nodefit/internal/vmsize"
)

type quotaFlags struct {
	files
	azure
	output
	kube       bool
	kubeconfig string
	contexts   []string
	units      []string
	region     string
	asksAzure  bool
	all        bool
}

func newQuota() *cobra.Command {
	var o quotaFlags
	cmd := &cobra.Command{
		Use:   "quota [PATH...]",
		Short: "Who holds each quota, and who has promised it?",
		Long: `Shows each vCPU quota's limit and use, which cluster and pool holds it, and what has been promised: autoscalers'
maxima, an upgrade's surge, and the limits of NodePools. The fullest comes first. For those that are promised
beyond their limit, it prints the requests that would cover them.

It reports on the clusters among the paths. Without paths, or with --live, it asks Azure for every cluster of
the subscription. Azure does not know the limits of NodePools: those come from the paths, or from --kube.

Exit status 1 means that a quota is promised beyond its limit, and 2 that no limit is known.`,
		Example: `  nodefit quota
  nodefit quota --context prod --context staging
  nodefit quota clusters/ -o html > quota.html
  nodefit quota pools/ -g platform -n demo`,
		RunE: o.run,
	}
	o.files.addFlags(cmd)
	o.addClusterFlags(cmd)
	o.output.addFlags(cmd, "html")
	flags := cmd.Flags()
	flags.Lookup("name").Usage = "name of the cluster that the NodePools go to; only its region is shown"
	flags.BoolVar(&o.kube, "kube", false, "read the NodePools and nodes of the current context")
	flags.StringVar(&o.kubeconfig, "kubeconfig", "", "kubeconfig file (default: as kubectl)")
	flags.StringArrayVar(
		&o.contexts,
		"context",
		nil,
		"kubeconfig context whose NodePools and nodes to read; may be repeated",
	)
	flags.StringArrayVar(
		&o.units,
		"unit",
		nil,
		"unit (the manifests of one cluster) to count, where not all should be; may be repeated",
	)
	flags.StringVar(&o.region, "region", "", "the only region to show, and that of pools for which no input names one")
	flags.BoolVar(
		&o.asksAzure,
		"live",
		false,
		"ask Azure for the subscription's clusters and usage, even if there are paths",
	)
	flags.BoolVar(&o.all, "all", false, "also list the quotas of which nothing is used or promised")
	return cmd
}

func (o *quotaFlags) run(cmd *cobra.Command, paths []string) error {
	repo, err := o.load(cmd, paths, input.Options{})
	if err != nil {
		return err
	}
	census, err := o.exported(repo)
	if err != nil {
		return err
	}
	if err := o.readContexts(cmd.Context(), census); err != nil {
		return err
	}
	if len(paths) == 0 || o.asksAzure || o.named() || cmd.Flags().Changed("subscription") {
		err = o.askAzure(cmd, census)
	} else {
		err = census.placeContexts(repo.Clusters(), nil)
	}
	if err != nil {
		return err
	}
	census.Now = time.Now()
	result, err := promises.Run(census.units, census.regions, census.Options)
	if err != nil {
		return cmp.Or(repo.Obstacle(), err)
	}
	result.Add(census.notes...)
	if err := repo.finishAcrossSites(&result.Summary, census.units...); err != nil {
		return err
	}
	if err := writeOrDraw(cmd, &o.output, result, (*report.Page).Quota, report.QuotaPicture); err != nil {
		return err
	}
	if len(result.Overpromised()) == 0 && (!result.KnowsLimits() || result.Fails(finding.Error)) {
		return exitStatus(statusNoAnswer)
	}
	return answer(len(result.Overpromised()) == 0)
}

// census is all that quota counts.
type census struct {
	promises.Options
	units   []*unit.Unit
	regions []*estate.Region
	// contexts holds what has been read from Kubernetes, by the name of its context.
	contexts map[string][]manifest.Object
	notes    []finding.Finding
}

func (c *census) warn(message, remedy string) {
	if note := evidence.Incomplete(finding.Warning, message, remedy); !slices.Contains(c.notes, note) {
		c.notes = append(c.notes, note)
	}
}

// exported gathers the units among the inputs, and a unit for each cluster there.
func (o *quotaFlags) exported(repo *loaded) (*census, error) {
	c := &census{Options: promises.Options{All: o.all, OnlyRegion: vmsize.NormalRegion(o.region)}}
	c.regions, c.UnplacedUsage = repo.Regions()
	units, err := repo.Units()
	if len(o.units) > 0 {
		units, err = repo.Only(o.units)
	}
	if err != nil {
		return nil, err
	}
	if c.OnlyRegion != "" {
		if err := units[0].Estate.CheckRegion(c.OnlyRegion); err != nil && !c.hasRegion(c.OnlyRegion) {
			return nil, err
		}
	}
	ofClusters, err := repo.UnitsOfClusters()
	c.units = slices.Concat(units, ofClusters)
	return c, err
}

func (c *census) hasRegion(name string) bool {
	return slices.ContainsFunc(c.regions, func(r *estate.Region) bool { return r.Region == name })
}

// nodeKinds is what shows which VMs a cluster's pools have.
var nodeKinds = []kube.Resource{
	{Version: "v1", Resource: "nodes"},
	{Group: "karpenter.sh", Version: "v1", Resource: "nodeclaims"},
}

// readContexts reads each context that is asked for. Of several, one that cannot be read is a warning.
func (o *quotaFlags) readContexts(ctx context.Context, c *census) error {
	contexts := o.contexts
	if len(contexts) == 0 && (o.kube || o.kubeconfig != "") {
		contexts = []string{""}
	}
	c.contexts = map[string][]manifest.Object{}
	for _, name := range contexts {
		source := cluster{kube: true, kubeconfig: o.kubeconfig, context: name}
		objects, err := source.objects(ctx, slices.Concat(kube.Pools, nodeKinds))
		switch {
		case err == nil:
			c.contexts[name] = objects
		case len(contexts) == 1:
			return err
		default:
			c.warn(finding.Sentence("The context "+name+" could not be read: "+err.Error()), "The others are counted as usual.")
		}
	}
	return nil
}

// placeContexts makes a unit of each context, for the cluster in whose node resource group its nodes are. Where the
// nodes do not say, it goes to the named cluster, or to the only one.
func (c *census) placeContexts(clusters []*estate.Cluster, named *estate.Cluster) error {
	for _, name := range slices.Sorted(maps.Keys(c.contexts)) {
		owner, namesVMs := survey.ClusterOfNodes(c.contexts[name], clusters)
		if !namesVMs && len(c.contexts) == 1 {
			owner = cmp.Or(named, soleCluster(clusters))
		}
		if owner == nil {
			message := "The nodes of the context " + cmp.Or(
				name,
				"that is current",
			) + " are in none of the clusters, so its pools are not counted."
			c.warn(message, "Give its cluster among the paths, or its subscription with --subscription.")
			continue
		}
		if err := c.addObjects(owner, c.contexts[name]); err != nil {
			return err
		}
	}
	return nil
}

func soleCluster(clusters []*estate.Cluster) *estate.Cluster {
	if len(clusters) != 1 {
		return nil
	}
	return clusters[0]
}

// addObjects adds a unit of some objects that go to a cluster.
func (c *census) addObjects(owner *estate.Cluster, objects []manifest.Object) error {
	u, err := unit.New(owner.Name, objects, &estate.Estate{Clusters: []*estate.Cluster{owner}})
	c.units = append(c.units, u)
	return err
}
