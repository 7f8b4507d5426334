package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/kube"
	"github.com/nodefit/nodefit/internal/manifest"
)

// cluster holds the flags that reach a Kubernetes cluster, spelled as in kubectl.
type cluster struct {
	kube       bool
	kubeconfig string
	context    string
}

func (c *cluster) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&c.kubeconfig, "kubeconfig", "", "kubeconfig file (default: as kubectl)")
	cmd.Flags().StringVar(&c.context, "context", "", "kubeconfig context (default: the current one)")
}

// wanted reports whether any flag asks for a Kubernetes cluster to be read.
func (c *cluster) wanted() bool { return c.kube || c.kubeconfig != "" || c.context != "" }

func (c *cluster) read(ctx context.Context, kinds []kube.Resource) ([]input.File, error) {
	if !c.wanted() {
		return nil, nil
	}
	config, err := kube.Connect(c.kubeconfig, c.context)
	if err != nil {
		return nil, err
	}
	return kube.Read(ctx, config, kinds)
}

// objects is read, parsed.
func (c *cluster) objects(ctx context.Context, kinds []kube.Resource) ([]manifest.Object, error) {
	pages, err := c.read(ctx, kinds)
	if err != nil {
		return nil, err
	}
	contents, err := parsePages(pages)
	found := input.Found{Contents: contents}
	return found.Objects(), err
}
