package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/sandbox"
)

type sandboxFlags struct {
	sandbox.Options
	port          int
	faults        map[string]string
	kubeconfig    string
	regionCount   int
	regionFolders []string
}

func newSandbox() *cobra.Command {
	var o sandboxFlags
	cmd := &cobra.Command{
		Use:   "sandbox [PATH...] [-- COMMAND...]",
		Short: "A local Azure, to try everything without a subscription",
		Long: `Simulates Azure Resource Manager on 127.0.0.1. It starts from a snapshot or exports, or else from the
invisible-policy example: the cluster "demo" in the resource group "platform". Given a command, it runs it with
` + envEndpoint + `, ` + envSubscription + ` and ` + envTimeScale + ` set, and returns its exit status.`,
		Example: `  nodefit sandbox -- nodefit check pool.yaml -g platform -n demo
  nodefit sandbox --fault race=0.33 -- nodefit pools apply pools/ --yes
  nodefit sandbox snapshot/ --port 8080`,
		RunE: o.run,
	}
	o.addFlags(cmd)
	return cmd
}

func (o *sandboxFlags) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.IntVar(&o.port, "port", 0, "port on 127.0.0.1 (default: any free one)")
	const timeUsage = "how many times faster than Azure it runs; 0.01 means the same as 100"
	flags.Float64Var((*float64)(&o.Time), "time-scale", 60, timeUsage)
	flags.IntVar(&o.PageSize, "page-size", 1000, "most items in a page of a listing")
	flags.Uint64Var(&o.Seed, "seed", 1, "seed for the faults")
	faultUsage := "share of calls that get a fault, as KIND=SHARE: " + strings.Join(sandbox.FaultKinds, ", ")
	flags.StringToStringVar(&o.faults, "fault", nil, faultUsage)
	const forbidUsage = "answer 403 to requests whose path holds this, such as policyAssignments"
	flags.StringSliceVar(&o.Forbid, "forbid", nil, forbidUsage)
	flags.StringSliceVar(&o.NoCapacity, "no-capacity", nil, "zone, such as 1, in which every allocation fails")
	flags.DurationVar(&o.UsageLag, "usage-lag", 0, "how far quota usage lags behind launches, in simulated time")
	flags.DurationVar(&o.Latency, "latency", 0, "how long each reply takes, in simulated time")
	flags.StringArrayVar(&o.regionFolders, "add-region", nil, "folder with the exports of one more region")
	const regionsUsage = "also list this many of Azure's regions, up to 45; one without exports has the seed's sizes"
	flags.IntVar(&o.regionCount, "regions", 0, regionsUsage)
	flags.StringSliceVar(&o.FailingRegions, "failing-region", nil, "region whose sizes and usage answer 500")
	flags.StringSliceVar(&o.WithoutCompute, "no-compute", nil, "region that is listed but has no Compute provider")
	const scoreUsage = "Spot placement score, as REGION=SCORE or REGION/SIZE=SCORE; any other is High"
	flags.StringToStringVar(&o.SpotScores, "spot-score", nil, scoreUsage)
	flags.IntVar(
		&o.PricesPerMinute,
		"prices-per-minute",
		0,
		"most calls for retail prices in a minute (default: no limit)",
	)
	flags.BoolVar(&o.StableOnly, "stable-only", false, "refuse every preview API version")
	const previewUsage = "with --stable-only, still serve previews on paths that hold this, such as policyExemptions"
	flags.StringSliceVar(&o.PreviewAllowed, "allow-preview", nil, previewUsage)
	flags.BoolVar(&o.NoMachinesPools, "no-machines-pools", false, "refuse agent pools of the mode Machines")
	flags.StringVar(&o.kubeconfig, "kubeconfig", "", "register a Node in this cluster for each VM that comes up")
}

func (o *sandboxFlags) run(cmd *cobra.Command, args []string) error {
	paths, command := splitAtDash(cmd, args)
	server, err := o.newServer(cmd, paths)
	if err != nil {
		return err
	}
	endpoint, stop, err := server.Listen(o.port)
	if err != nil {
		return err
	}
	defer stop()
	defer printStats(cmd, server)
	env := []string{
		envEndpoint + "=" + endpoint,
		envSubscription + "=" + server.Subscription,
		fmt.Sprintf("%s=%v", envTimeScale, o.Time),
	}
	if len(command) > 0 {
		return runChild(cmd, command, env)
	}
	export := append([]string{"export"}, env...)
	_, err = fmt.Fprintln(cmd.OutOrStdout(), finding.Command(export...))
	<-cmd.Context().Done()
	return err
}

func splitAtDash(cmd *cobra.Command, args []string) (paths, command []string) {
	dash := cmd.ArgsLenAtDash()
	if dash < 0 {
		return args, nil
	}
	return args[:dash], args[dash:]
}

func printStats(cmd *cobra.Command, server *sandbox.Server) {
	stats := server.Stats()
	var refusals []string
	for _, code := range slices.Sorted(maps.Keys(stats.Refusals)) {
		refusals = append(refusals, fmt.Sprintf("%s:%d", code, stats.Refusals[code]))
	}
	cmd.PrintErrf(
		"sandbox: %s, %s, at most %s at once, refusals: %s\n",
		finding.Count(stats.Requests, "request"),
		finding.Count(stats.Writes, "write"),
		finding.Count(stats.MostOperations, "operation"),
		cmp.Or(strings.Join(refusals, " "), "none"),
	)
}

// childGracePeriod is how long a command has to end after it is interrupted.
const childGracePeriod = 10 * time.Second

// runChild runs a command with some more environment variables, and passes on its exit status.
func runChild(cmd *cobra.Command, command, env []string) error {
	child := exec.CommandContext(cmd.Context(), programFor(command[0]), command[1:]...)
	child.Env = append(os.Environ(), env...)
	child.Stdin = cmd.InOrStdin()
	child.Stdout = cmd.OutOrStdout()
	child.Stderr = cmd.ErrOrStderr()
	child.Cancel = func() error { return child.Process.Signal(os.Interrupt) }
	child.WaitDelay = childGracePeriod
	err := child.Run()
	if exit, ran := errors.AsType[*exec.ExitError](err); ran && exit.ExitCode() > 0 {
		return exitStatus(exit.ExitCode())
	}
	return err
}

// programFor takes "nodefit" to mean this very program, if there is none on the PATH.
func programFor(name string) string {
	if name != "nodefit" {
		return name
	}
	if _, err := exec.LookPath(name); err == nil {
		return name
	}
	self, err := os.Executable()
	if err != nil {
		return name
	}
	return self
}
