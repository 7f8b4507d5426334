package plan

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	clocktesting "k8s.io/utils/clock/testing"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"
	"sigs.k8s.io/karpenter/pkg/cloudprovider/overlay"
	"sigs.k8s.io/karpenter/pkg/controllers/nodeoverlay"
	"sigs.k8s.io/karpenter/pkg/controllers/provisioning"
	scheduler "sigs.k8s.io/karpenter/pkg/controllers/provisioning/scheduling"
	"sigs.k8s.io/karpenter/pkg/controllers/state"
	"sigs.k8s.io/karpenter/pkg/events"
	karpoptions "sigs.k8s.io/karpenter/pkg/operator/options"

	"github.com/nodefit/nodefit/internal/allocator"
	"github.com/nodefit/nodefit/internal/buyer"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/survey"
)

// simulation is a cluster in memory, with Karpenter's scheduler and a provider.
type simulation struct {
	in    *inputs
	store *store
	cloud *cloud
	// provider is the cloud with NodeOverlays applied.
	provider    cloudprovider.CloudProvider
	overlays    *nodeoverlay.Controller
	cluster     *state.Cluster
	provisioner *provisioning.Provisioner
	buyer       *buyer.Buyer
	clock       *clocktesting.FakeClock

	// nodes are those that the simulation has launched. Those among the inputs are called the given nodes.
	nodes            []*node
	nodesInZone      map[string]int
	refused          []RefusedLaunch
	podsOnGivenNodes int
	// onGivenNodes holds all pods of each given node, those that ran there and those that the plan has put there.
	onGivenNodes map[string][]*corev1.Pod
	// unplaced holds, for each pod without a node, the refusal or Karpenter's error that it last met.
	unplaced map[*corev1.Pod]error
	// packerFault is why the packer has left its pods to Karpenter, if it has failed.
	packerFault error
	// unsynced holds the bindings that Karpenter has yet to be told of.
	unsynced []binding
}

// noEvents drops Karpenter's events.
type noEvents struct{}

func (noEvents) Publish(...events.Event) {}

// schedulerMilliCPU is the CPU that Karpenter is told it has, from which it takes its number of workers.
const schedulerMilliCPU = 1000

// karpenterContext holds the settings that Karpenter's code fetches from its context.
func karpenterContext(ctx context.Context, withOverlays bool) context.Context {
	ctx = ctrllog.IntoContext(ctx, logr.Discard())
	return karpoptions.ToContext(ctx, &karpoptions.Options{
		CPURequests:       schedulerMilliCPU,
		IgnoreDRARequests: true,
		PreferencePolicy:  karpoptions.PreferencePolicyRespect,
		MinValuesPolicy:   karpoptions.MinValuesPolicyStrict,
		FeatureGates: karpoptions.FeatureGates{
			NodeOverlay:             withOverlays,
			StaticCapacity:          true,
			SpotToSpotConsolidation: true,
		},
	})
}

func newSimulation(in *inputs, site *fit.Site, pools []*pool, now time.Time) *simulation {
	s := &simulation{
		in:           in,
		store:        newStore(),
		cloud:        &cloud{site: site, allocator: allocator.NewForSite(site), pools: pools},
		clock:        clocktesting.NewFakeClock(now),
		nodesInZone:  map[string]int{},
		onGivenNodes: map[string][]*corev1.Pod{},
		unplaced:     map[*corev1.Pod]error{},
	}
	overlaid := nodeoverlay.NewInstanceTypeStore()
	s.provider = overlay.Decorate(s.cloud, s.store, overlaid)
	s.cluster = state.NewCluster(s.clock, s.store, s.provider)
	s.overlays = nodeoverlay.NewController(s.clock, s.store, s.cloud, overlaid, s.cluster)
	s.provisioner = provisioning.NewProvisioner(s.store, noEvents{}, s.provider, s.cluster, s.clock, nil, nil)
	s.buyer = s.newBuyer()
	for _, p := range pools {
		s.store.add(p.ready)
	}
	addAll(s.store, in.lookedUp)
	addAll(s.store, in.daemonSets)
	addAll(s.store, in.budgets)
	addAll(s.store, in.overlays)
	return s
}

// startSimulation sets one up with the given nodes and those of the static pools, and returns the pods that need a node.
func startSimulation(
	ctx context.Context,
	surveyed *survey.Survey,
	in *inputs,
	leftOut nodeFilter,
) (*simulation, []*corev1.Pod, error) {
	judged := surveyed.Judged()
	var pools []*pool
	for _, p := range judged {
		pools = append(pools, newPool(p.Verdict, p.Verdict.MayPick))
	}
	s := newSimulation(in, surveyed.Site, pools, surveyed.Options.Now)
	if err := s.checkDaemonAffinities(ctx); err != nil {
		return nil, nil, err
	}
	if err := s.addGivenNodes(ctx, leftOut); err != nil {
		return nil, nil, err
	}
	waiting := s.addGivenPods(leftOut)
	for i, p := range judged {
		for _, offering := range p.Static {
			s.addFixedNode(pools[i], offering)
		}
	}
	if _, err := s.refresh(ctx); err != nil {
		return nil, nil, err
	}
	return s, waiting, nil
}

// checkDaemonAffinities refuses a term whose values do not suit its operator, such as Gt without a number.
// Karpenter validates pods before it schedules them, but takes DaemonSets on trust.
func (s *simulation) checkDaemonAffinities(ctx context.Context) error {
	for _, daemon := range s.in.daemonTemplates() {
		if daemon.Spec.Affinity == nil {
			continue
		}
		err := s.provisioner.Validate(ctx, daemon)
		if err != nil && strings.Contains(err.Error(), "must have") {
			return fmt.Errorf("DaemonSet/%s: %w", daemon.Name, err)
		}
	}
	return nil
}

// refresh brings the instance types up to date, and reports whether that changed them.
func (s *simulation) refresh(ctx context.Context) (changed bool, err error) {
	changed = s.cloud.refresh()
	if changed && len(s.in.overlays) > 0 {
		_, err = s.overlays.Reconcile(ctx, reconcile.Request{})
	}
	return changed, err
}

type typesByPool map[*pool][]*cloudprovider.InstanceType

// instanceTypes lists what each pool offers now, with NodeOverlays applied.
func (s *simulation) instanceTypes(ctx context.Context) (typesByPool, error) {
	offered := typesByPool{}
	for _, p := range s.cloud.pools {
		types, err := s.provider.GetInstanceTypes(ctx, p.ready)
		if err != nil {
			return nil, err
		}
		offered[p] = types
	}
	return offered, nil
}

// schedule runs Karpenter's scheduler once. It puts pods on the nodes that have room, and gives NodeClaims for the rest.
func (s *simulation) schedule(ctx context.Context, pods []*corev1.Pod) (scheduler.Results, error) {
	if err := s.sync(ctx); err != nil {
		return scheduler.Results{}, err
	}
	nodes := s.cluster.DeepCopyNodes().Active()
	solver, err := s.provisioner.NewScheduler(ctx, pods, nodes, nil)
	if errors.Is(err, provisioning.ErrNodePoolsNotFound) {
		solver, err = s.schedulerWithoutPools(ctx, pods, nodes)
	}
	if err != nil {
		return scheduler.Results{}, err
	}
	return solver.Solve(ctx, pods)
}

// schedulerWithoutPools can launch nothing, but the nodes that there are may still have room.
func (s *simulation) schedulerWithoutPools(
	ctx context.Context,
	pods []*corev1.Pod,
	nodes state.StateNodes,
) (*scheduler.Scheduler, error) {
	topology, err := scheduler.NewTopology(ctx, s.store, s.cluster, nodes, nil, nil, pods)
	if err != nil {
		return nil, err
	}
	daemons := s.in.daemonTemplates()
	solver := scheduler.NewScheduler(
		ctx, s.store, nil, s.cluster, nodes, topology, nil, daemons, noEvents{}, s.clock, nil, nil,
	)
	return solver, nil
}
