// Command demo brings up a Kubernetes control plane, the sandbox and the controller on loopback, for a person to use
// with kubectl.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"k8s.io/client-go/kubernetes"

	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/sandbox"
	"github.com/nodefit/nodefit/test/cluster"
	"github.com/nodefit/nodefit/test/fixture"
)

// timeScale is how many times faster than Azure the sandbox runs.
const timeScale = 10

const instructions = `The cluster is up, in a sandbox where policy denies managed disks. Logs are in %s. Ctrl-C ends it all.

  export KUBECONFIG=%s PATH=%s:$PATH
  kubectl apply -f examples/invisible-policy/app.yaml -f examples/workloads
  kubectl get nodeclaims,nodes -L agentpool,kubernetes.azure.com/storageprofile
  curl %s/sandbox/stats
`

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	folder, err := os.MkdirTemp("", "nodefit-demo")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }() // it holds only logs and kubeconfigs

	controlPlane, err := cluster.Start(folder)
	if err != nil {
		return err
	}
	defer func() { _ = controlPlane.Stop() }() // the processes are killed either way

	azure, err := newSandbox(controlPlane)
	if err != nil {
		return err
	}
	endpoint, stopAzure, err := azure.Listen(0)
	if err != nil {
		return err
	}
	defer stopAzure()

	if err := startController(ctx, controlPlane, endpoint, azure.Subscription); err != nil {
		return err
	}
	kubectl, _ := cluster.Tool("kubectl") // without it, the user's own will do
	fmt.Printf(instructions, folder, controlPlane.Kubeconfig, filepath.Dir(kubectl), endpoint)
	<-ctx.Done()
	return nil
}

// newSandbox makes the Azure of the invisible-policy example, whose machines join the control plane. Its policy
// on disks does not reach a scale set, so it gets one that does.
func newSandbox(controlPlane *cluster.Cluster) (*sandbox.Server, error) {
	example := filepath.Join(fixture.Root(), "examples", "invisible-policy")
	files, err := input.Files([]string{example}, nil)
	if err != nil {
		return nil, err
	}
	files = append(files, fixture.NoManagedDisksInScaleSets(sandbox.DefaultSubscription))
	seed, err := input.Azure(cluster.WithoutNAP(files)...)
	if err != nil {
		return nil, err
	}
	api, err := kubernetes.NewForConfig(controlPlane.Config)
	if err != nil {
		return nil, err
	}
	nodes := &sandbox.Nodes{API: api, Failed: func(err error) { log.Print(err) }}
	return sandbox.New(seed, sandbox.Options{Time: timeScale, Nodes: nodes}), nil
}

// startController installs the chart, and runs the binary that "make build" leaves as the chart's Deployment would.
func startController(ctx context.Context, controlPlane *cluster.Cluster, endpoint, subscription string) error {
	values := []string{
		"provider.launcher=scale-sets",
		"nodePools.enabled=true",
		"azure.endpoint=" + endpoint,
		"azure.subscriptionID=" + subscription,
	}
	args, err := controlPlane.Install(ctx, values...)
	if err != nil {
		return err
	}
	if err := controlPlane.Complete(); err != nil {
		return err
	}
	environment := []string{fmt.Sprint("NODEFIT_TIME_SCALE=", timeScale)}
	binary := filepath.Join(fixture.Root(), "bin", "nodefit")
	_, err = controlPlane.Run(environment, binary, args...)
	return err
}
