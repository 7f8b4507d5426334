package karpenter

import (
	"context"
	"fmt"

	"k8s.io/utils/clock"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	podutils "sigs.k8s.io/karpenter/pkg/utils/pod"

	"github.com/nodefit/nodefit/internal/controller/launcher"
)

// cordonAnnotation marks a Node that the provider has cordoned, so that it can undo that. Its value is cordonAllowed where a
// person has allowed the removal, which so outlasts a restart.
const (
	cordonAnnotation = "nodefit.io/cordoned-as-orphan"
	cordonAllowed    = "allowed"
	cordonUnasked    = "unasked"
)

// cordon keeps new pods off an orphan's Node.
func (p *parts) cordon(ctx context.Context, m *launcher.Machine, node *corev1.Node, allowed bool) error {
	cordoned := node.DeepCopy()
	cordoned.Spec.Unschedulable = true
	metav1.SetMetaDataAnnotation(&cordoned.ObjectMeta, cordonAnnotation, cordonUnasked)
	if allowed {
		cordoned.Annotations[cordonAnnotation] = cordonAllowed
	}
	if err := p.API.Patch(ctx, cordoned, client.MergeFrom(node)); err != nil {
		return fmt.Errorf("cordoning %s: %w", node.Name, err)
	}
	p.story.tell(ctx, m, warning(cordoned, "DrainingOrphan", "Draining the node: it has no NodeClaim."))
	return nil
}

// uncordon undoes cordon, for a Node whose NodeClaim has come back.
func (p *parts) uncordon(ctx context.Context, m *launcher.Machine, node *corev1.Node) error {
	uncordoned := node.DeepCopy()
	uncordoned.Spec.Unschedulable = false
	delete(uncordoned.Annotations, cordonAnnotation)
	if err := p.API.Patch(ctx, uncordoned, client.MergeFrom(node)); err != nil {
		return fmt.Errorf("uncordoning %s: %w", node.Name, err)
	}
	p.story.tell(ctx, m, news(uncordoned, "OrphanAdopted", "The drain has ended: the node has its NodeClaim again."))
	return nil
}

// drain takes one step in emptying a cordoned node that Karpenter does not drain, and reports whether it is empty. It
// evicts, so PodDisruptionBudgets hold, and it waits for a pod that asks not to be disrupted.
func (p *parts) drain(ctx context.Context, m *launcher.Machine, node *corev1.Node) (empty bool, err error) {
	pods := &corev1.PodList{}
	if err := p.Uncached.List(ctx, pods, client.MatchingFields{"spec.nodeName": node.Name}); err != nil {
		return false, fmt.Errorf("listing the pods of %s: %w", node.Name, err)
	}
	empty = true
	for i := range pods.Items {
		pod := &pods.Items[i]
		if !holdsUpDrain(pod) {
			continue
		}
		empty = false
		obstacle, err := p.evict(ctx, pod)
		if err != nil {
			return false, err
		}
		if obstacle != "" && p.inventory.once(m.Claim, "drain blocked") {
			const message = "The drain waits for the pod %s/%s: %s."
			p.story.tell(ctx, m, warning(node.DeepCopy(), "DrainBlocked", message, pod.Namespace, pod.Name, obstacle))
		}
	}
	return empty, nil
}

// holdsUpDrain is false of a pod that has ended, belongs to the node, or was evicted and has no kubelet to end it.
func holdsUpDrain(pod *corev1.Pod) bool {
	hasEnded := podutils.IsTerminal(pod) || podutils.IsStuckTerminating(pod, clock.RealClock{})
	return !hasEnded && !podutils.IsOwnedByDaemonSet(pod) && !podutils.IsOwnedByNode(pod)
}

// evict asks for a pod to leave, or says what keeps it.
func (p *parts) evict(ctx context.Context, pod *corev1.Pod) (obstacle string, err error) {
	if pod.DeletionTimestamp != nil {
		return "", nil
	}
	if value, set := pod.Annotations[karpv1.DoNotDisruptAnnotationKey]; set && value != "false" {
		return "it has the annotation " + karpv1.DoNotDisruptAnnotationKey, nil
	}
	onlyThisOne := &policyv1.Eviction{
		DeleteOptions: &metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &pod.UID}},
	}
	err = p.API.SubResource("eviction").Create(ctx, pod, onlyThisOne)
	switch {
	case apierrors.IsTooManyRequests(err):
		return "its PodDisruptionBudget allows no eviction", nil
	case err != nil && !apierrors.IsNotFound(err) && !apierrors.IsConflict(err):
		return "", fmt.Errorf("evicting %s/%s: %w", pod.Namespace, pod.Name, err)
	}
	return "", nil
}
