// Package waves takes the place of Karpenter's provisioner. It buys the packer's nodes in at most two waves, and hands every
// other pod to Karpenter's own scheduling. A buyer beside Karpenter's provisioner would race it, so there is one loop for both.
package waves

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/karpenter/pkg/controllers/provisioning"
	scheduler "sigs.k8s.io/karpenter/pkg/controllers/provisioning/scheduling"
	"sigs.k8s.io/karpenter/pkg/events"
	"sigs.k8s.io/karpenter/pkg/metrics"
	"sigs.k8s.io/karpenter/pkg/operator/injection"

	"github.com/nodefit/nodefit/internal/buyer"
	"github.com/nodefit/nodefit/internal/controller/loop"
)

// provisioner runs in one goroutine. Only its batcher and its record are shared, with the triggers.
type provisioner struct {
	buyer.Buyer
	clock      clock.Clock
	events     events.Recorder
	batcher    *provisioning.Batcher[types.UID]
	record     *record
	karpenter  *karpenter
	promised   promises
	roundIsDue bool
}

// step waits a second for pods, or for a batch of them, and then does what is due.
func (p *provisioner) step(ctx context.Context) (err error) {
	defer func() {
		if fault := recover(); fault != nil { // as controller-runtime does for Karpenter's provisioner
			err = fmt.Errorf("panic: %v\n%s", fault, debug.Stack())
		}
	}()
	ctx = injection.WithControllerName(ctx, p.Provisioner.Name())
	if p.batcher.Wait(ctx) {
		p.roundIsDue = true
	}
	if err := p.watchWaves(ctx); err != nil {
		return err
	}
	// Until every NodeClaim is launched, neither its room nor its quota is known.
	if !p.roundIsDue || !p.Cluster.Synced(ctx) {
		return nil
	}
	p.roundIsDue = false
	return p.round(ctx)
}

// round lets Karpenter go first, for it cannot tell which room on the packer's nodes is spoken for. The packer is asked before
// that, to learn which pods are Karpenter's, and again afterwards if Karpenter has taken any room.
func (p *provisioner) round(ctx context.Context) error {
	first, err := p.propose(ctx, nil, promises{})
	if err != nil {
		return err
	}
	if err := p.runKarpenter(ctx, first.forKarpenter); err != nil || !first.packerHasPods {
		return err
	}
	if len(p.promised.podsOn) == 0 {
		p.launchWave(ctx, first)
		return nil
	}
	if !p.awaitLaunches(ctx) {
		return nil
	}
	karpenters := uidsOf(first.forKarpenter)
	second, err := p.propose(ctx, karpenters, p.promised)
	if err != nil {
		return err
	}
	p.launchWave(ctx, second)
	// With less room and quota left, the packer may have declined more pods. They get what quota its wave leaves.
	if karpenters.IsSuperset(uidsOf(second.forKarpenter)) || !p.awaitLaunches(ctx) {
		return nil
	}
	return p.runKarpenter(ctx, second.forKarpenter)
}

// syncPatience is how long a round waits for its NodeClaims to be launched.
const syncPatience = 30 * time.Second

// awaitLaunches waits until the room and the quota of every NodeClaim are known. If they are not, another round is due.
func (p *provisioner) awaitLaunches(ctx context.Context) (launched bool) {
	launched = loop.Await(ctx, p.clock, syncPatience, func() bool { return p.Cluster.Synced(ctx) })
	p.roundIsDue = p.roundIsDue || !launched
	return launched
}

// runKarpenter has Karpenter schedule some pods, and those of nodes that are going. It notes the room that they are to get.
func (p *provisioner) runKarpenter(ctx context.Context, pods []*corev1.Pod) error {
	results, err := p.karpenter.schedule(ctx, pods)
	if err != nil {
		return err
	}
	p.promised = p.promised.renewed(results.ExistingNodes, p.launchedClaims())
	if len(results.NewNodeClaims) == 0 {
		return nil
	}
	payable, err := p.Payable(ctx, results.NewNodeClaims)
	if err != nil {
		return err
	}
	// With those launched, Karpenter sees what is left, and may find other sizes for the rest.
	if len(payable) > 0 && len(payable) < len(results.NewNodeClaims) {
		p.roundIsDue = true
	}
	for i, name := range p.create(ctx, payable, byKarpenter) {
		p.promised.add(name, payable[i].Pods...)
	}
	return nil
}

func (p *provisioner) launchWave(ctx context.Context, proposed proposal) {
	order := proposed.order
	if len(order.Taken) == 0 {
		return
	}
	p.Cluster.MarkPodSchedulingDecisions(ctx, nil, order.NodePoolToPodMapping(), order.ExistingNodeToPodMapping())
	order.Record(ctx, p.events, p.Cluster)
	bought := p.create(ctx, order.NewNodeClaims, labelOf(proposed.wave))
	var older []string
	for _, n := range order.ExistingNodes {
		if len(n.Pods) > 0 && n.Managed() && !n.Initialized() {
			older = append(older, n.NodeClaim.Name)
		}
	}
	p.record.open(order.Taken, bought, older, p.clock.Now())
}

// create gives the name of each NodeClaim, which is empty for one that the API server has refused.
func (p *provisioner) create(ctx context.Context, claims []*scheduler.NodeClaim, chosenBy string) []string {
	reason := provisioning.WithReason(metrics.ProvisionedReason)
	names, err := p.Provisioner.CreateNodeClaims(ctx, claims, reason, provisioning.RecordPodNomination)
	if err != nil { // their pods are still Pending, and so come back
		ctrllog.FromContext(ctx).Error(err, "failed creating NodeClaims")
	}
	for _, name := range names {
		if name != "" {
			claimsChosen.WithLabelValues(chosenBy).Inc()
		}
	}
	return names
}
