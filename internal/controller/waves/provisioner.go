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

// syncPatience is how long a round waits for Karpenter's NodeClaims to be launched, before it leaves the rest to the next.
const syncPatience = 30 * time.Second

// round lets Karpenter go first, for it cannot tell which room on the packer's nodes is spoken for. The packer is asked before
// that, to learn which pods are Karpenter's, and again afterwards if Karpenter has taken any room.
func (p *provisioner) round(ctx context.Context) error {
	first, err := p.propose(ctx, nil, nil)
	if err != nil {
		return err
	}
	promised, err := p.runKarpenter(ctx, first.forKarpenter)
	if err != nil || !first.packerHasPods {
		return err
	}
	if len(promised) == 0 {
		p.launchWave(ctx, first)
		return nil
	}
	if !loop.Await(ctx, p.clock, syncPatience, func() bool { return p.Cluster.Synced(ctx) }) {
		p.roundIsDue = true
		return nil
	}
	second, err := p.propose(ctx, uidsOf(first.forKarpenter), promised)
	if err != nil {
		return err
	}
	if !uidsOf(first.forKarpenter).IsSuperset(uidsOf(second.forKarpenter)) {
		// Without the promised room, the packer declines more. What it still takes is in other NodePools.
		_, err = p.runKarpenter(ctx, second.forKarpenter)
	}
	p.launchWave(ctx, second)
	return err
}

// runKarpenter has Karpenter schedule some pods, and those of nodes that are going. It gives the room that they are to get.
func (p *provisioner) runKarpenter(ctx context.Context, pods []*corev1.Pod) (buyer.Promises, error) {
	results, err := p.karpenter.schedule(ctx, pods)
	if err != nil {
		return nil, err
	}
	promised := buyer.Promises{}
	for _, n := range results.ExistingNodes {
		if len(n.Pods) > 0 {
			promised[n.Name()] = n.Pods
		}
	}
	if len(results.NewNodeClaims) == 0 {
		return promised, nil
	}
	payable, err := p.Payable(ctx, results.NewNodeClaims)
	if err != nil {
		return nil, err
	}
	// With those launched, Karpenter sees what is left, and may find other sizes for the rest.
	if len(payable) > 0 && len(payable) < len(results.NewNodeClaims) {
		p.roundIsDue = true
	}
	for i, name := range p.create(ctx, payable, byKarpenter) {
		promised[name] = payable[i].Pods
	}
	return promised, nil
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
