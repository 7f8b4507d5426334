package karpenter

import (
	"context"
	"errors"
	"fmt"

	opcontroller "github.com/awslabs/operatorpkg/controller"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/record"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	cloudmetrics "sigs.k8s.io/karpenter/pkg/cloudprovider/metrics"
	"sigs.k8s.io/karpenter/pkg/cloudprovider/overlay"
	"sigs.k8s.io/karpenter/pkg/controllers"
	"sigs.k8s.io/karpenter/pkg/controllers/nodeoverlay"
	karpstate "sigs.k8s.io/karpenter/pkg/controllers/state"
	"sigs.k8s.io/karpenter/pkg/events"
	karpoptions "sigs.k8s.io/karpenter/pkg/operator/options"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/buyer"
	"github.com/nodefit/nodefit/internal/controller/insight"
	"github.com/nodefit/nodefit/internal/controller/loop"
	"github.com/nodefit/nodefit/internal/controller/waves"
)

// Register adds Karpenter's controllers and the provider's jobs to a manager. While the NodeClaims are another provider's
// it adds only what watches.
func Register(
	ctx context.Context,
	mgr manager.Manager,
	azure *insight.Azure,
	recorder record.EventRecorder,
	settings Settings,
) error {
	system := &corev1.Namespace{}
	if err := mgr.GetAPIReader().Get(ctx, client.ObjectKey{Name: metav1.NamespaceSystem}, system); err != nil {
		return fmt.Errorf("reading the cluster's identity: %w", err)
	}
	config := Config{
		Settings:    settings,
		Clock:       azure.Clock,
		Azure:       azure,
		API:         mgr.GetClient(),
		Uncached:    mgr.GetAPIReader(),
		Events:      recorder,
		ClusterName: azure.Cluster.Name(),
		ClusterUID:  system.UID,
	}
	source, err := azure.Client.Cluster(ctx, azure.Cluster)
	if err != nil { // it may have NAP on, so the NodeClaims are not known to be ours
		return standAside(mgr, azure, role{Config: config, aside: true, unreadable: err})
	}
	cluster := aks.ReadCluster(source)
	config = config.WithLaunchers(azure.Client, cluster)
	why, err := whyAside(ctx, config.Uncached, cluster, config.Launcher)
	if err != nil {
		return err
	}
	r := role{Config: config, cluster: cluster, aside: why.fault != nil}
	if r.aside {
		return standAside(mgr, azure, r)
	}
	return errors.Join(mgr.Add(r), provide(ctx, mgr, azure, config))
}

func standAside(mgr manager.Manager, azure *insight.Azure, r role) error {
	explain := loop.Loop{Name: "providing nodes", Interval: classInterval, Clock: r.Clock, Work: r.explainAside}
	return errors.Join(mgr.Add(r), mgr.Add(explain), insight.Watch(mgr, azure, r.Events))
}

func provide(ctx context.Context, mgr manager.Manager, azure *insight.Azure, config Config) error {
	if err := addIndexes(ctx, mgr.GetFieldIndexer()); err != nil {
		return err
	}
	config.Overlays = nodeoverlay.NewInstanceTypeStore()
	system := NewSystem(config)
	advisor := &insight.Advisor{Azure: azure, Events: config.Events, Provider: config.Gates, Quota: system.Allocator.Quota}
	conditions := classes{parts: system.Provider.parts, findings: advisor.Findings}
	errs := []error{
		advisor.Register(mgr),
		mgr.Add(loop.Loop{Name: "updating node classes", Interval: classInterval, Clock: config.Clock, Work: conditions.run}),
	}
	for _, job := range system.Jobs {
		errs = append(errs, mgr.Add(job))
	}
	for _, c := range coreControllers(ctx, mgr, config, system.Provider) {
		errs = append(errs, c.Register(ctx, mgr))
	}
	return errors.Join(errs...)
}

// coreControllers is Karpenter's own controllers, over a provider.
func coreControllers(
	ctx context.Context,
	mgr manager.Manager,
	config Config,
	provider *Provider,
) []opcontroller.Controller {
	measured := cloudmetrics.Decorate(provider)
	overlaid := overlay.Decorate(measured, config.API, config.Overlays)
	wallClock := clock.RealClock{} // Karpenter holds its timers against the API server's timestamps
	nodes := karpstate.NewCluster(wallClock, config.API, overlaid)
	recorder := events.NewRecorder(config.Events)
	all := controllers.NewControllers(
		ctx,
		mgr,
		wallClock,
		config.API,
		recorder,
		overlaid,
		measured,
		nodes,
		config.Overlays,
	)
	// Only Karpenter's own provisioner can keep the status of CapacityBuffers.
	if !config.Gates.Packs || karpoptions.FromContext(ctx).FeatureGates.CapacityBuffer {
		return all
	}
	b := buyer.Buyer{
		API:       config.API,
		Cluster:   nodes,
		Provider:  overlaid,
		Allocator: provider.allocator,
		VerdictOf: provider.offerings.lastVerdict,
	}
	if config.Gates.UsesPools {
		b.Shapes = func() buyer.ShapeBudget { return shapeBudget(config.Pools.Room()) }
	}
	return waves.Replace(all, b, recorder, wallClock)
}
