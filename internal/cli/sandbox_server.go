package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"k8s.io/client-go/kubernetes"

	"github.com/nodefit/nodefit/examples"
	"github.com/nodefit/nodefit/internal/azjson"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/kube"
	"github.com/nodefit/nodefit/internal/sandbox"
)

func (o *sandboxFlags) newServer(cmd *cobra.Command, paths []string) (*sandbox.Server, error) {
	valid := o.PageSize > 0 && o.Time > 0 // and so not NaN
	if !valid {
		return nil, errors.New("--page-size and --time-scale must be above 0")
	}
	faults, err := parseFaults(o.faults)
	if err != nil {
		return nil, err
	}
	o.Faults = faults
	o.CountSeed = true
	if o.kubeconfig != "" {
		o.Nodes, err = connectNodes(cmd, o.kubeconfig)
		if err != nil {
			return nil, err
		}
	}
	o.Regions = sandbox.Regions(o.regionCount)
	if len(o.Regions) != o.regionCount {
		return nil, fmt.Errorf("--regions must be from 0 to %d", len(sandbox.Regions(math.MaxInt)))
	}
	seed, err := readSeed(paths, cmd.InOrStdin())
	if err != nil {
		return nil, err
	}
	server := sandbox.New(seed, o.Options)
	for _, folder := range o.regionFolders {
		exports, err := readSeed([]string{folder}, cmd.InOrStdin())
		if err != nil {
			return nil, err
		}
		if err := server.AddRegion(exports); err != nil {
			return nil, fmt.Errorf("--add-region %s: %w", folder, err)
		}
	}
	return server, nil
}

func readSeed(paths []string, stdin io.Reader) (*azjson.Assembly, error) {
	files, err := seedFiles(paths, stdin)
	if err != nil {
		return nil, err
	}
	return input.Azure(files...)
}

// parseFaults reads the share of calls that get each kind of fault.
func parseFaults(texts map[string]string) (map[string]float64, error) {
	shares := map[string]float64{}
	for kind, text := range texts {
		share, err := strconv.ParseFloat(text, 64)
		isShare := err == nil && share >= 0 && share <= 1
		if !isShare || !slices.Contains(sandbox.FaultKinds, kind) {
			kinds := finding.List(sandbox.FaultKinds, len(sandbox.FaultKinds))
			return nil, fmt.Errorf("--fault %s=%s: give one of %s, and a share from 0 to 1", kind, text, kinds)
		}
		shares[kind] = share
	}
	return shares, nil
}

// connectNodes reaches the cluster in which the sandbox registers a Node for each machine.
func connectNodes(cmd *cobra.Command, kubeconfig string) (*sandbox.Nodes, error) {
	config, err := kube.Connect(kubeconfig, "")
	if err != nil {
		return nil, err
	}
	api, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	printFailure := func(err error) { cmd.PrintErrln("sandbox:", finding.Printable(err.Error())) }
	return &sandbox.Nodes{API: api, Failed: printFailure}, nil
}

// seedFiles reads the paths, or the built-in example if there are none.
func seedFiles(paths []string, stdin io.Reader) ([]input.File, error) {
	if len(paths) > 0 {
		return input.Files(paths, stdin)
	}
	names, err := fs.Glob(examples.Azure, "*/*.json")
	if err != nil {
		return nil, err
	}
	var files []input.File
	for _, name := range names {
		data, err := examples.Azure.ReadFile(name)
		if err != nil {
			return nil, err
		}
		files = append(files, input.File{Name: name, Data: data})
	}
	return files, nil
}
