// Package cli is the command line: flags in, one call, a report out.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/nodefit/nodefit/internal/finding"
)

// Exit statuses.
const (
	statusYes      = 0
	statusNo       = 1
	statusNoAnswer = 2
)

// exitStatus is an error that only sets the status, because the report has said all there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// answer turns a command's yes or no into its exit status.
func answer(yes bool) error {
	if yes {
		return nil
	}
	return exitStatus(statusNo)
}

// Main runs nodefit on the process's arguments and returns its exit status.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends it at once
	root := NewRoot()
	if strings.HasPrefix(filepath.Base(os.Args[0]), "kubectl-") {
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl nodefit"}
	}
	return Run(ctx, root, os.Args[1:])
}

// Run runs a command line and returns its exit status.
func Run(ctx context.Context, root *cobra.Command, args []string) int {
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return statusYes
	}
	if status, isStatus := errors.AsType[exitStatus](err); isStatus {
		return int(status)
	}
	printError(root, err)
	return statusNoAnswer
}

// printError indents every line but the first, so that none of a file's own text can pass for a message of its own.
func printError(cmd *cobra.Command, err error) {
	prefix := "nodefit:"
	for line := range strings.SplitSeq(strings.TrimSpace(err.Error()), "\n") {
		cmd.PrintErrln(prefix, finding.Printable(line))
		prefix = " "
	}
}

// NewRoot makes the tree of commands.
func NewRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "nodefit",
		Short: "Know what Azure will refuse before you ask it for an AKS node",
		Long: `nodefit predicts which AKS nodes Azure will refuse to create, says why, and can provision nodes that it accepts.

Exit status: 0 fine, 1 the answer is no, 2 nodefit could not answer.`,
		Example:       "  nodefit check pools/",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(
		newCheck(),
		newSizes(),
		newPlan(),
		newWhere(),
		newQuota(),
		newFix(),
		newExplain(),
		newSnapshot(),
		newPools(),
		newMigrate(),
		newController(),
		newSandbox(),
		newPolicy(),
		newVersion(),
	)
	return root
}

// group makes a command that only holds others. Unlike cobra's own, it fails on a misspelt one.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use:   use,
		Short: short,
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	var examples []string
	for _, child := range commands {
		first, _, _ := strings.Cut(child.Example, "\n")
		examples = append(examples, first)
	}
	cmd.Example = strings.Join(examples, "\n")
	cmd.AddCommand(commands...)
	return cmd
}
