// Package controller runs nodefit in a cluster: the Karpenter provider, the watcher of managed NAP, and the node pool operator.
package controller

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"net/http"

	"github.com/go-logr/logr"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	karpoptions "sigs.k8s.io/karpenter/pkg/operator/options"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/arm"
	"github.com/nodefit/nodefit/internal/controller/admission"
	"github.com/nodefit/nodefit/internal/controller/agentpool"
	"github.com/nodefit/nodefit/internal/controller/insight"
	"github.com/nodefit/nodefit/internal/controller/karpenter"
	"github.com/nodefit/nodefit/internal/fit"
)

// Options say what runs, and how it is served.
type Options struct {
	// Provider is nil where Karpenter is not to run.
	Provider  *karpenter.Settings
	WatchOnly bool
	NodePools bool
	// Admission needs a provider or WatchOnly, which read Azure for it.
	Admission admission.Options
	Cluster   aks.ID
	// LeaderNamespace holds the lease. Without it there is no election.
	LeaderNamespace  string
	LeaderElectionID string
	MetricsAddress   string
	ProbeAddress     string
	Log              io.Writer
}

// Run serves until the context ends.
func Run(ctx context.Context, config *rest.Config, azure *arm.Client, o Options) error {
	log := logr.FromSlogHandler(slog.NewJSONHandler(o.Log, nil))
	ctrllog.SetLogger(log)
	klog.SetLogger(log)
	settings := &karpoptions.Options{}
	flags := &karpoptions.FlagSet{FlagSet: flag.NewFlagSet("karpenter", flag.ContinueOnError)}
	settings.AddFlags(flags)
	if err := settings.Parse(flags); err != nil { // Karpenter's own settings come from its environment variables
		return err
	}
	ctx = karpoptions.ToContext(ctx, settings)
	mgr, err := newManager(ctx, config, o)
	if err != nil {
		return err
	}
	err = register(ctx, mgr, azure, o)
	if apimeta.IsNoMatchError(err) {
		return fmt.Errorf("a custom resource definition is missing, which nodefit's Helm chart installs: %w", err)
	}
	if err != nil {
		return err
	}
	return mgr.Start(ctx)
}

func newManager(ctx context.Context, config *rest.Config, o Options) (manager.Manager, error) {
	settings := karpoptions.FromContext(ctx)
	config = rest.CopyConfig(config)
	config.QPS = float32(settings.KubeClientQPS)
	config.Burst = settings.KubeClientBurst
	config.Timeout = 0 // or it would end every watch
	nodeLeases := cache.ByObject{Namespaces: map[string]cache.Config{corev1.NamespaceNodeLease: {}}}
	mgr, err := manager.New(config, manager.Options{
		BaseContext:                   func() context.Context { return context.WithoutCancel(ctx) },
		Metrics:                       metricsserver.Options{BindAddress: o.MetricsAddress},
		HealthProbeBindAddress:        o.ProbeAddress,
		LeaderElection:                o.LeaderNamespace != "",
		LeaderElectionNamespace:       o.LeaderNamespace,
		LeaderElectionID:              o.LeaderElectionID,
		LeaderElectionReleaseOnCancel: true,
		Cache: cache.Options{
			ByObject: map[client.Object]cache.ByObject{&coordinationv1.Lease{}: nodeLeases},
		},
	})
	if err != nil {
		return nil, err
	}
	cacheIsSynced := func(r *http.Request) error {
		if !mgr.GetCache().WaitForCacheSync(r.Context()) {
			return errors.New("the cache has not synced")
		}
		return nil
	}
	return mgr, errors.Join(mgr.AddHealthzCheck("ping", healthz.Ping), mgr.AddReadyzCheck("cache", cacheIsSynced))
}

// register adds the controllers of each mode that is on.
func register(ctx context.Context, mgr manager.Manager, azure *arm.Client, o Options) error {
	recorder := mgr.GetEventRecorderFor("nodefit") //nolint:staticcheck // Karpenter takes this kind of recorder
	known := insight.NewAzure(azure, o.Cluster, azure.Time.Clock())
	var errs []error
	if o.WatchOnly {
		errs = append(errs, insight.Watch(mgr, known, recorder))
	} else if o.Provider != nil {
		errs = append(errs, karpenter.Register(ctx, mgr, known, recorder, *o.Provider))
	}
	if o.Admission.Mode.IsOn() {
		errs = append(errs, admission.Register(mgr, known, o.gates(), o.Admission))
	}
	if o.NodePools {
		errs = append(errs, agentpool.Register(ctx, mgr, azure))
	}
	return errors.Join(errs...)
}

// gates is the provider that launches the cluster's nodes.
func (o Options) gates() *fit.Provider {
	if o.WatchOnly || o.Provider == nil {
		return fit.NAP
	}
	return o.Provider.Gates
}
