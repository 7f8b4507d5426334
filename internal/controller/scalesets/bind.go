package scalesets

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/internal/controller/aksapi"
)

// bindingsAtOnce is how many bindings are stored side by side.
const bindingsAtOnce = 16

// binding is a NodeClaim that still has its placeholder, and the Node that it is to have.
type binding struct {
	claim *karpv1.NodeClaim
	node  *corev1.Node
	pool  string
	image string
}

// Bind implements launcher.Pools. A pair is made in memory first, and stored until that has worked, so that neither is
// ever given to another.
func (l *Launcher) Bind(ctx context.Context) error {
	v, err := l.readCluster(ctx)
	if err != nil {
		return err
	}
	var writers errgroup.Group
	writers.SetLimit(bindingsAtOnce)
	for _, b := range l.pair(v) {
		writers.Go(func() error { return l.store(ctx, b) })
	}
	return writers.Wait()
}

// pair gives each spare Node to the NodeClaim that has waited longest, and lists the pairs that are yet to be stored.
func (l *Launcher) pair(v view) []binding {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.takeView(v)
	for _, q := range l.queues() {
		joined := l.joined(q)
		waiters := q.wanting
		if len(q.arriving) == 0 { // or a Node that is about to be wanted would be deleted
			waiters = slices.Concat(q.wanting, q.leaving)
		}
		for n := range min(len(joined), len(waiters)) {
			l.own(waiters[n].name, joined[n])
		}
	}
	var unstored []binding
	for name, i := range l.owned {
		claim := v.claims[name]
		node := v.nodes[address{pool: i.pool.name, machine: i.name}]
		if claim == nil || node == nil || !isLaunched(claim) {
			continue
		}
		if _, isWaiting := shapeIn(claim.Status.ProviderID, name); isWaiting {
			image := aksapi.Value(i.pool.spec.NodeImageVersion)
			unstored = append(unstored, binding{claim: claim, node: node, pool: i.pool.name, image: image})
		}
	}
	return unstored
}

// joined lists a queue's spare instances that have Nodes. A Node that is older than its pool's first list may have
// outlived its machine.
func (l *Launcher) joined(q *queue) []*instance {
	var joined []*instance
	for _, p := range q.pools {
		for _, i := range p.spares(l.Clock.Now()) {
			if i.node.exists && p.census.isTaken() && !i.isUnlisted {
				joined = append(joined, i)
			}
		}
	}
	return joined
}

// store writes a binding. Where an object has changed or gone meanwhile, the next round decides again.
func (l *Launcher) store(ctx context.Context, b binding) error {
	err := l.markNode(ctx, b)
	if err == nil {
		err = l.pointClaim(ctx, b)
	}
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("binding the NodeClaim %s to the Node %s: %w", b.claim.Name, b.node.Name, err)
	}
	message := fmt.Sprintf("The node %s has joined, in the agent pool %s.", b.node.Name, b.pool)
	ctrllog.FromContext(ctx).Info(message,
		"reason", "BoundNode",
		"claim", b.claim.Name,
		"size", b.claim.Labels[corev1.LabelInstanceTypeStable],
		"pool", b.pool,
		"providerID", b.node.Spec.ProviderID,
	)
	l.Events.Event(b.claim, corev1.EventTypeNormal, "BoundNode", message)
	return nil
}

// markNode names the NodeClaim on its Node. The label keeps Karpenter from reporting, for every node, the lack of a taint
// that no pool can have.
func (l *Launcher) markNode(ctx context.Context, b binding) error {
	if b.node.Annotations[ClaimAnnotation] == b.claim.Name {
		return nil
	}
	marked := b.node.DeepCopy()
	metav1.SetMetaDataAnnotation(&marked.ObjectMeta, ClaimAnnotation, b.claim.Name)
	metav1.SetMetaDataLabel(&marked.ObjectMeta, karpv1.NodeRegisteredLabelKey, "false")
	return l.API.Patch(ctx, marked, client.MergeFromWithOptions(b.node, client.MergeFromWithOptimisticLock{}))
}

func (l *Launcher) pointClaim(ctx context.Context, b binding) error {
	bound := b.claim.DeepCopy()
	bound.Status.ProviderID = b.node.Spec.ProviderID
	bound.Status.ImageID = b.image
	return l.API.Status().Patch(ctx, bound, client.MergeFromWithOptions(b.claim, client.MergeFromWithOptimisticLock{}))
}
