package karpenter

import (
	"context"
	"errors"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/internal/controller/launcher"
)

// resendInterval is when a deletion that shows no effect is sent again.
const resendInterval = time.Minute

// deleter sends the deletions that have been asked for, in one batch.
type deleter struct {
	*parts
	// fault is the last batch's error. It stands while any machine waits for its deletion to begin.
	fault error
}

func (d *deleter) run(ctx context.Context) error {
	drained, drainErr := d.drainMarked(ctx)
	due, waiting := d.inventory.takeDeletions(func(m *launcher.Machine) bool { return drained[m.Claim] })
	switch {
	case len(due) > 0:
		d.fault = d.Launcher.Delete(ctx, due)
	case waiting == 0:
		d.fault = nil
	}
	return errors.Join(d.fault, drainErr)
}

// drainMarked takes a step in the drain of each machine of ours that is to be deleted, and names those that may go now.
func (d *deleter) drainMarked(ctx context.Context) (map[string]bool, error) {
	marked := d.inventory.marked()
	if len(marked) == 0 {
		return nil, nil
	}
	nodes, err := nodesByProviderID(ctx, d.API)
	if err != nil {
		return nil, err
	}
	drained := map[string]bool{}
	var errs []error
	for _, m := range marked {
		if d.identity.of(m) != theirs {
			drained[m.Claim], err = d.ensureDrained(ctx, m, nodes[strings.ToLower(m.ProviderID)])
			errs = append(errs, err)
		}
	}
	return drained, errors.Join(errs...)
}

// ensureDrained drains a Node that Karpenter has not: it deletes a NodeClaim that is not registered without a drain, though
// in an agent pool pods can land before that. The Node may be nil.
func (d *deleter) ensureDrained(ctx context.Context, m *launcher.Machine, node *corev1.Node) (bool, error) {
	if node == nil || m.State == launcher.Evicted {
		return true, nil
	}
	claim := &karpv1.NodeClaim{}
	isClaimRead := d.API.Get(ctx, client.ObjectKey{Name: m.Claim}, claim) == nil
	switch {
	case isClaimRead && isDrainedByKarpenter(claim, node):
		return true, nil
	case !node.Spec.Unschedulable: // the drain waits for the next round, for a pod may be bound meanwhile
		cordoned := node.DeepCopy()
		cordoned.Spec.Unschedulable = true
		return false, client.IgnoreNotFound(d.API.Patch(ctx, cordoned, client.MergeFrom(node)))
	case isClaimRead && isPastGracePeriod(claim):
		return true, nil
	}
	return d.drain(ctx, m, node)
}

// isDrainedByKarpenter is true where a registered NodeClaim's Node is being deleted: Karpenter asks for that one's machine to
// go only after the drain.
func isDrainedByKarpenter(claim *karpv1.NodeClaim, node *corev1.Node) bool {
	return node.DeletionTimestamp != nil && claim.StatusConditions().IsTrue(karpv1.ConditionTypeRegistered)
}

// isPastGracePeriod reports whether the terminationGracePeriod of a NodeClaim has run out.
func isPastGracePeriod(claim *karpv1.NodeClaim) bool {
	deadline, err := time.Parse(time.RFC3339, claim.Annotations[karpv1.NodeClaimTerminationTimestampAnnotationKey])
	return err == nil && clock.RealClock{}.Since(deadline) > 0 // Karpenter has written it by the wall clock
}

// markForDeletion has a machine deleted, and tells of that the first time.
func (p *parts) markForDeletion(ctx context.Context, m *launcher.Machine, h happening) {
	if p.inventory.markForDeletion(m.Claim) {
		p.story.tell(ctx, m, h)
	}
}
