package karpenter

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/internal/controller/launcher"
	"github.com/nodefit/nodefit/internal/fit"
)

// request is what a launcher is asked for, once a NodeClaim's offering has been chosen.
func (p *parts) request(claim *karpv1.NodeClaim, verdict *fit.Verdict, offering *fit.Offering) launcher.Request {
	return launcher.Request{
		Node:          verdict.Node(offering),
		Claim:         claim.Name,
		Labels:        labelsOf(claim, verdict, offering),
		OwnLabels:     fit.OwnLabelKeys(verdict.NodePool),
		Tags:          p.launchTags(claim, verdict.Class),
		Taints:        claim.Spec.Taints,
		StartupTaints: claim.Spec.StartupTaints,
	}
}

// requestOf implements launcher.RequestOf. The labels of a NodeClaim that has been launched say which offering was chosen.
func (p *parts) requestOf(ctx context.Context, claim *karpv1.NodeClaim) (launcher.Request, error) {
	if p.offerings.site() == nil {
		return launcher.Request{}, launcher.ErrPending
	}
	class, err := p.class(ctx, claim.Spec.NodeClassRef)
	if err != nil {
		return launcher.Request{}, err
	}
	pool, err := p.poolFor(ctx, claim)
	if err != nil {
		return launcher.Request{}, err
	}
	verdict, _ := p.offerings.offer(pool, class) // the instance types are not needed
	name := claim.Labels[corev1.LabelInstanceTypeStable]
	if size := verdict.Site.Size(name); size != nil {
		for _, o := range size.Offerings {
			isInZone := o.ZoneLabel == claim.Labels[corev1.LabelTopologyZone]
			if isInZone && o.CapacityType() == claim.Labels[karpv1.CapacityTypeLabelKey] {
				return p.request(claim, verdict, o), nil
			}
		}
	}
	return launcher.Request{}, fmt.Errorf("%s is no longer on offer in its zone", name)
}
