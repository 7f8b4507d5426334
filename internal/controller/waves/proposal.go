package waves

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
	nodeutil "sigs.k8s.io/karpenter/pkg/utils/node"
	podutil "sigs.k8s.io/karpenter/pkg/utils/pod"
	"sigs.k8s.io/karpenter/pkg/utils/resources"

	"github.com/nodefit/nodefit/internal/buyer"
	"github.com/nodefit/nodefit/internal/packer"
)

// proposal is what to do about the pods that are Pending at one moment.
type proposal struct {
	forKarpenter  []*corev1.Pod
	packerHasPods bool
	// order takes no pod if all of the packer's are in open waves.
	order buyer.Order
	wave  packer.Wave
}

// propose asks the packer about every pod that may be its own. Some are known to be Karpenter's, with room that is promised.
func (p *provisioner) propose(
	ctx context.Context,
	karpenters sets.Set[types.UID],
	promised promises,
) (proposal, error) {
	request := buyer.Request{Nodes: p.Cluster.DeepCopyNodes().Active(), Promised: promised.podsOn}
	pending, err := nodeutil.GetProvisionablePods(ctx, p.API)
	if err != nil {
		return proposal{}, err
	}
	request.Coming, err = p.coming(ctx)
	if err != nil {
		return proposal{}, err
	}
	var proposed proposal
	for _, pod := range pending {
		if karpenters.Has(pod.UID) || p.record.isKarpenters(pod.UID) || p.Provisioner.Validate(ctx, pod) != nil {
			proposed.forKarpenter = append(proposed.forKarpenter, pod)
		} else {
			request.Pods = append(request.Pods, pod)
		}
	}
	request.Deferred = p.deferredOf(request.Pods, promised)
	request.Wave = p.record.waveFor(request.Pods)
	proposed.wave = request.Wave
	proposed.packerHasPods = len(request.Pods) > 0
	isToBeBoughtFor := func(pod *corev1.Pod) bool { return !request.Deferred.Has(pod.UID) }
	if !slices.ContainsFunc(request.Pods, isToBeBoughtFor) {
		return proposed, nil
	}
	order := p.buy(ctx, request)
	proposed.forKarpenter = append(proposed.forKarpenter, order.Declined...)
	proposed.packerHasPods = len(order.Taken) > 0
	if slices.ContainsFunc(order.Taken, isToBeBoughtFor) {
		proposed.order = order
	}
	return proposed, nil
}

// coming adds up the pods that kube-scheduler has yet to look at. It takes minutes over a large burst.
func (p *provisioner) coming(ctx context.Context) (packer.Amounts, error) {
	pods, err := p.podsWithoutNode(ctx)
	if err != nil {
		return packer.Amounts{}, err
	}
	isVerdict := func(c corev1.PodCondition) bool { return c.Type == corev1.PodScheduled }
	var total packer.Amounts
	for i := range pods {
		pod := &pods[i]
		isQueued := podutil.IsActive(pod) && !slices.ContainsFunc(pod.Status.Conditions, isVerdict)
		if isQueued && !podutil.IsOwnedByDaemonSet(pod) {
			total = total.Plus(packer.AmountsOf(resources.RequestsForPods(pod)))
		}
	}
	return total, nil
}

// deferredOf picks the pods of open waves, which wait to see what is left over. If Karpenter has just promised room on a wave's
// nodes to other pods, it picks none: what that displaces is bought now, and not after a second wait.
func (p *provisioner) deferredOf(pods []*corev1.Pod, promised promises) sets.Set[types.UID] {
	if slices.ContainsFunc(promised.newlyTaken.UnsortedList(), p.record.awaits) {
		return nil
	}
	deferred := sets.New[types.UID]()
	for _, pod := range pods {
		if p.record.isHeld(pod.UID) {
			deferred.Insert(pod.UID)
		}
	}
	return deferred
}

// buy leaves the pods to Karpenter for good if the packer fails, or each round would wait for it to fail again.
func (p *provisioner) buy(ctx context.Context, request buyer.Request) buyer.Order {
	order, err := p.Buy(ctx, request)
	if err != nil {
		ctrllog.FromContext(ctx).Error(err, "leaving pods to Karpenter's packing", "pods", len(request.Pods))
		packerFailures.Inc()
		p.record.handOver(request.Pods)
		return buyer.Order{Declined: request.Pods}
	}
	return order
}

func uidsOf(pods []*corev1.Pod) sets.Set[types.UID] {
	uids := sets.New[types.UID]()
	for _, pod := range pods {
		uids.Insert(pod.UID)
	}
	return uids
}
