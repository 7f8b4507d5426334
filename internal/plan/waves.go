package plan

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/internal/buyer"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/packer"
)

func (s *simulation) newBuyer() *buyer.Buyer {
	return &buyer.Buyer{
		API:         s.store,
		Cluster:     s.cluster,
		Provider:    s.provider,
		Provisioner: s.provisioner,
		Allocator:   s.cloud.allocator,
		VerdictOf:   func(pool *karpv1.NodePool) *fit.Verdict { return s.cloud.pool(pool.Name).Verdict },
	}
}

// runPacker buys in two waves, as nodefit's provider does. Pods land where the packer expects them.
func (s *simulation) runPacker(ctx context.Context, waiting []*corev1.Pod) error {
	index := indexPods(waiting)
	for _, wave := range []packer.Wave{packer.FirstWave, packer.LastWave} {
		order, err := s.order(ctx, waiting, wave)
		if err == nil && len(order.Declined) > 0 {
			// Karpenter goes first, for it cannot tell which room on the packer's nodes is spoken for.
			if err := s.runKarpenter(ctx, order.Declined); err != nil {
				return err
			}
			order, err = s.order(ctx, order.Taken, wave)
		}
		if err != nil {
			return err
		}
		s.carryOut(order.Results, index)
		waiting = s.stillWaiting(order.Taken)
	}
	return nil
}

// order asks the packer. If that fails it declines every pod, and the plan says so.
func (s *simulation) order(ctx context.Context, pods []*corev1.Pod, wave packer.Wave) (buyer.Order, error) {
	if len(pods) == 0 {
		return buyer.Order{}, nil
	}
	if _, err := s.refresh(ctx); err != nil {
		return buyer.Order{}, err
	}
	if err := s.sync(ctx); err != nil {
		return buyer.Order{}, err
	}
	order, err := s.buyer.Buy(ctx, buyer.Request{Nodes: s.cluster.DeepCopyNodes().Active(), Pods: pods, Wave: wave})
	if err != nil {
		s.packerFault = err
		return buyer.Order{Declined: pods}, ctx.Err()
	}
	return order, nil
}

func (s *simulation) packerFindings() []finding.Finding {
	if s.packerFault == nil {
		return nil
	}
	return []finding.Finding{{
		Rule:     packerFailed.Name,
		Severity: finding.Warning,
		Message:  finding.Sentence("Some nodes are Karpenter's choice, for " + s.packerFault.Error()),
		Remedy:   packerFailed.Remedy,
	}}
}
