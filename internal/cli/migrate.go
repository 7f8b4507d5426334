package cli

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/kube"
	"github.com/nodefit/nodefit/internal/migrate"
	"github.com/nodefit/nodefit/internal/report"
	"github.com/nodefit/nodefit/internal/unit"
)

type migrateFlags struct {
	inputs
	output
	target choice
	cilium bool
	bridge bool
}

func newMigrate() *cobra.Command {
	const question = "Is this cluster ready for NAP or Karpenter, and in what order do I get there?"
	return group("migrate", question, newMigrateCheck(), newMigratePlan(), newMigrateConvert())
}

const migrateCheckHelp = "Give the cluster, and if you have them its manifests, " +
	"the output of az version and az feature list, and of terraform show -json."

func newMigrateCheck() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Report every obstacle at once",
		Long:  migrateCheckHelp,
		Example: `  nodefit migrate check cluster.json
  nodefit migrate check -g platform -n demo --kube --target nodefit`,
	}
	o := addMigrateFlags(cmd)
	o.addGateFlags(cmd)
	o.addCiliumFlag(cmd)
	cmd.RunE = o.check
	return cmd
}

func newMigratePlan() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan [PATH...]",
		Short: "Give the steps that this cluster needs, in an order that Azure accepts",
		Example: `  nodefit migrate plan cluster.json
  nodefit migrate plan -g platform -n demo --cilium -o sh > migrate.sh`,
	}
	o := addMigrateFlags(cmd)
	o.output.addFlags(cmd, "markdown", "sh")
	o.addCiliumFlag(cmd)
	cmd.RunE = o.plan
	return cmd
}

func newMigrateConvert() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "convert [PATH...]",
		Short:   "Turn the user agent pools into NodePools and AKSNodeClasses",
		Long:    "The manifests go to standard output, and what there is to know of them to standard error.",
		Example: "  nodefit migrate convert snapshot/ > nodepools.yaml",
	}
	o := addMigrateFlags(cmd)
	o.format.add(cmd, "output", "o", "format", "yaml", "json")
	cmd.RunE = o.convert
	return cmd
}

// addMigrateFlags gives a command the arguments and flags that all of migrate's have.
func addMigrateFlags(cmd *cobra.Command) *migrateFlags {
	o := &migrateFlags{inputs: inputs{reads: slices.Concat(kube.Workloads, kube.NetworkPolicies)}}
	cmd.Args = o.needSome
	o.addLiveFlags(cmd)
	targets := []string{string(migrate.NAP), string(migrate.SelfHosted), string(migrate.Nodefit)}
	o.target.add(cmd, "target", "", "what is to provide nodes", targets...)
	const launcherUsage = "how nodefit's provider is to make nodes; implies --target nodefit"
	o.launcher.add(cmd, "launcher", "", launcherUsage, fit.ScaleSets.Launcher, fit.Nodefit.Launcher)
	cmd.PreRunE = launcherImplies("target", string(migrate.Nodefit))
	cmd.Flags().BoolVar(&o.bridge, "bridge", false, "keep the cluster autoscaler on beside NAP for a short time")
	return o
}

func (o *migrateFlags) addCiliumFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.cilium, "cilium", false, "move to Cilium even if nothing else needs that")
}

func (o *migrateFlags) migrateOptions() migrate.Options {
	return migrate.Options{
		Target:   migrate.Target(o.target.value),
		Machines: o.launcher.value == fit.Nodefit.Launcher,
		Cilium:   o.cilium,
		Bridge:   o.bridge,
	}
}

// loadWhole refuses inputs of which a part cannot be read, because steps and manifests are acted on.
func (o *migrateFlags) loadWhole(cmd *cobra.Command, paths []string) (*unit.Unit, error) {
	loaded, u, err := o.loadOne(cmd, paths)
	if err != nil {
		return nil, err
	}
	return u, loaded.refuseProblems(finding.Error)
}

func (o *migrateFlags) check(cmd *cobra.Command, paths []string) error {
	loaded, u, err := o.loadOne(cmd, paths)
	if err != nil {
		return err
	}
	result, err := migrate.Check(u, o.migrateOptions())
	if err != nil {
		return err
	}
	if _, err := loaded.finishOne(u, &result.Summary); err != nil {
		return err
	}
	return cmp.Or(write(cmd, &o.output, result, (*report.Page).Eligibility), answer(!result.Fails(finding.Error)))
}

func (o *migrateFlags) plan(cmd *cobra.Command, paths []string) error {
	u, err := o.loadWhole(cmd, paths)
	if err != nil {
		return err
	}
	result, err := migrate.Plan(u, o.migrateOptions())
	if err != nil {
		return err
	}
	switch o.format.value {
	case "markdown":
		err = report.RunbookMarkdown(cmd.OutOrStdout(), result)
	case "sh":
		err = report.RunbookScript(cmd.OutOrStdout(), result)
	default:
		err = write(cmd, &o.output, result, (*report.Page).Runbook)
	}
	return cmp.Or(err, answer(!result.NeedsNewCluster))
}

func (o *migrateFlags) convert(cmd *cobra.Command, paths []string) error {
	u, err := o.loadWhole(cmd, paths)
	if err != nil {
		return err
	}
	result, err := migrate.Convert(u, o.migrateOptions())
	if err != nil {
		return err
	}
	if o.format.value == "json" {
		err = report.JSON(cmd.OutOrStdout(), result)
	} else {
		report.NewPage(cmd.ErrOrStderr()).Converted(result)
		err = writeYAML(cmd, result.Manifests)
	}
	return cmp.Or(err, answer(!result.Fails(finding.Error)))
}
