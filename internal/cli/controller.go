package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/types"

	"github.com/nodefit/nodefit/internal/controller"
	"github.com/nodefit/nodefit/internal/controller/admission"
	"github.com/nodefit/nodefit/internal/controller/karpenter"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/kube"
	"github.com/nodefit/nodefit/internal/rulebook"
)

type controllerFlags struct {
	controller.Options
	azure     azure
	cluster   cluster
	karpenter bool
	launcher  choice
	// admissionService is NAMESPACE/NAME.
	admissionService string
}

func newController() *cobra.Command {
	var o controllerFlags
	cmd := &cobra.Command{
		Use:   "controller",
		Short: "Run in the cluster: the Karpenter provider, the watcher of NAP, or the node pool operator",
		Long: `With -g and -n it is a Karpenter provider that checks quota, policy and subnets before it launches a node.
The launcher scale-sets uses ordinary agent pools and stable APIs. The launcher machines needs the Machines API, a
preview that a subscription may not have. Karpenter's own settings, such as FEATURE_GATES and BATCH_MAX_DURATION,
are read from the environment.`,
		Example: `  nodefit controller -g platform -n demo --launcher scale-sets
  nodefit controller -g platform -n demo --watch-only
  nodefit controller --node-pools`,
		Args: cobra.NoArgs,
		RunE: o.run,
	}
	o.azure.addClusterFlags(cmd)
	o.cluster.addFlags(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&o.karpenter, "karpenter", true, "provide nodes to Karpenter in the named cluster")
	o.launcher.add(cmd, "launcher", "", "how the provider makes nodes", fit.Nodefit.Launcher, fit.ScaleSets.Launcher)
	const watchUsage = "beside managed NAP: launch nothing, and only publish events and metrics"
	flags.BoolVar(&o.WatchOnly, "watch-only", false, watchUsage)
	flags.BoolVar(&o.NodePools, "node-pools", false, "reconcile KubernetesClusterNodePool objects")
	flags.StringVar(&o.LeaderNamespace, "leader-election-namespace", "", "elect a leader by a lease in this namespace")
	const leaseUsage = "name of the lease; replicas that share it have one leader"
	flags.StringVar(&o.LeaderElectionID, "leader-election-id", "nodefit", leaseUsage)
	const metricsUsage = "where to serve Prometheus metrics, such as :8080; 0 for nowhere"
	flags.StringVar(&o.MetricsAddress, "metrics-address", "0", metricsUsage)
	flags.StringVar(&o.ProbeAddress, "probe-address", "0", "where to serve /healthz and /readyz; 0 for nowhere")
	o.addAdmissionFlags(cmd)
	return cmd
}

func (o *controllerFlags) addAdmissionFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	webhook := &o.Admission
	const modeUsage = "check NodePools as they are applied: off, warn or deny"
	flags.StringVar((*string)(&webhook.Mode), "admission", string(admission.Off), modeUsage)
	flags.StringVar(&webhook.Address, "admission-address", ":9443", "where to serve the admission webhook")
	flags.StringVar(&webhook.CertificateFolder, "admission-cert-dir", "", "folder with the webhook's tls.crt and tls.key")
	const serviceUsage = "make and renew a certificate for this Service, NAMESPACE/NAME, in the Secret and the webhook " +
		"configuration of that name"
	flags.StringVar(&o.admissionService, "admission-service", "", serviceUsage)
	const exemptUsage = "a user whose writes are never refused; may be repeated"
	flags.StringArrayVar(&webhook.ExemptUsers, "admission-exempt-user", nil, exemptUsage)
}

// completeAdmission checks the webhook's flags, and fills in what follows from them.
func (o *controllerFlags) completeAdmission() error {
	webhook := &o.Admission
	switch {
	case webhook.Mode == admission.Off:
		return nil
	case !webhook.Mode.IsOn():
		return fmt.Errorf("--admission is off, warn or deny, not %q", webhook.Mode)
	case !o.WatchOnly && !o.providesNodes():
		return errors.New("--admission needs the provider or --watch-only, with the cluster named by -g and -n")
	case webhook.CertificateFolder == "":
		return errors.New("--admission needs --admission-cert-dir")
	}
	webhook.KnownRules = rulebook.Names()
	if o.admissionService == "" {
		return nil
	}
	namespace, name, _ := strings.Cut(o.admissionService, "/") // without a slash the name is empty
	if namespace == "" || name == "" {
		return fmt.Errorf("--admission-service is NAMESPACE/NAME, not %q", o.admissionService)
	}
	webhook.Service = types.NamespacedName{Namespace: namespace, Name: name}
	return nil
}

func (o *controllerFlags) run(cmd *cobra.Command, _ []string) error {
	if !o.hasWork() {
		return errors.New("name the cluster with -g and -n, or run only the operator with --node-pools")
	}
	if err := o.completeAdmission(); err != nil {
		return err
	}
	config, err := kube.Connect(o.cluster.kubeconfig, o.cluster.context)
	if err != nil {
		return err
	}
	client, err := o.azure.connect(cmd.Context())
	if err != nil {
		return err
	}
	o.Cluster = o.azure.clusterID(client)
	o.Log = cmd.ErrOrStderr()
	if o.providesNodes() {
		o.Provider = karpenter.DefaultSettings()
		if o.launcher.value == fit.ScaleSets.Launcher {
			o.Provider.Gates = fit.ScaleSets
		}
	}
	return controller.Run(cmd.Context(), config, client, o.Options)
}

func (o *controllerFlags) providesNodes() bool { return o.karpenter && !o.WatchOnly && o.azure.named() }

// hasWork reports whether the flags ask for some job, and name the cluster if that job needs one.
func (o *controllerFlags) hasWork() bool {
	if o.WatchOnly {
		return o.azure.named()
	}
	return o.providesNodes() || o.NodePools
}
