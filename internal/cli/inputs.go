package cli

import (
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/input"
)

// inputs are the flags that say where a command's inputs come from and how the gates are asked.
type inputs struct {
	region    string
	provider  choice
	assignAll bool
}

func (in *inputs) addFlags(cmd *cobra.Command) {
	in.provider.add(cmd, "provider", "", "provider to predict", fit.NAP.Name, fit.Nodefit.Name)
	cmd.Flags().StringVar(&in.region, "region", "", "Azure region (default: the cluster's, else the size listing's)")
	cmd.Flags().BoolVar(&in.assignAll, "assign-all", false, "try each policy definition that has no assignment as a deny, with its defaults")
}

func (in *inputs) options() fit.Options {
	o := fit.Options{Region: in.region, AssignAll: in.assignAll, Now: time.Now()}
	for _, provider := range fit.Providers {
		if provider.Name == in.provider.value {
			o.Provider = provider
		}
	}
	return o
}

func (in *inputs) load(cmd *cobra.Command, paths []string) (*input.Set, error) {
	return input.Load(paths, cmd.InOrStdin())
}

// needSome refuses a command line that names no input at all.
func (in *inputs) needSome(cmd *cobra.Command, paths []string) error {
	if len(paths) == 0 {
		return fmt.Errorf("give files, folders or - for standard input; see %s --help", cmd.CommandPath())
	}
	return nil
}

func oneFile(path string, stdin io.Reader) (input.File, error) {
	files, err := input.Files([]string{path}, stdin)
	if err != nil {
		return input.File{}, err
	}
	if len(files) != 1 {
		return input.File{}, fmt.Errorf("%s: expected one file", path)
	}
	return files[0], nil
}
