package karpenter

import (
	"context"
	"errors"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"
	"sigs.k8s.io/karpenter/pkg/scheduling"
	"sigs.k8s.io/karpenter/pkg/utils/resources"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/allocator"
	"github.com/nodefit/nodefit/internal/buyer"
	"github.com/nodefit/nodefit/internal/controller/launcher"
	"github.com/nodefit/nodefit/internal/controller/loop"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/instancetype"
)

// launch asks Azure for a machine, and goes on to the next offering while it refuses.
func (c *creator) launch(ctx context.Context, claim *karpv1.NodeClaim) (*launcher.Machine, error) {
	class, err := c.launchableClass(ctx, claim)
	if err != nil {
		return nil, err
	}
	pool, err := c.poolFor(ctx, claim)
	if err != nil {
		return nil, err
	}
	for retries := c.Retries; ; retries-- {
		request, err := c.reserve(claim, pool, class)
		if err != nil {
			return nil, err
		}
		m, err := c.Launcher.Launch(ctx, request)
		if errors.Is(err, launcher.ErrNoRoom) { // another NodeClaim has taken the last pool since the choice
			c.inventory.refuseLaunch(claim.Name)
			return nil, err
		}
		refusal, refused := errors.AsType[*launcher.Refusal](err)
		if !refused {
			c.inventory.endLaunch(claim.Name, m)
			return m, c.tellLaunch(ctx, claim, request, err)
		}
		c.tellRefusal(ctx, poolOf(claim), request.Machine(), refusal.Cause)
		if !refusal.Cause.DependsOnSize() {
			c.inventory.refuseLaunch(claim.Name)
			advice := refusal.Cause.Summary + " " + refusal.Cause.Remedy
			return nil, cloudprovider.NewCreateError(refusal, refusedBy(refusal.Cause), advice)
		}
		c.avoid(request.Machine(), class.Name, refusal.Cause)
		c.inventory.refuseLaunch(claim.Name)
		if retries == 0 {
			return nil, cloudprovider.NewInsufficientCapacityError(refusal)
		}
	}
}

// launchableClass gives a NodeClaim's node class, or says why nothing can be launched for it now.
func (c *creator) launchableClass(ctx context.Context, claim *karpv1.NodeClaim) (*v1beta1.AKSNodeClass, error) {
	class, err := c.class(ctx, claim.Spec.NodeClassRef)
	if apierrors.IsNotFound(err) {
		return nil, cloudprovider.NewNodeClassNotReadyError(err)
	}
	if err != nil {
		return nil, err
	}
	if err := c.Launcher.Supports(class); err != nil {
		return nil, cloudprovider.NewNodeClassNotReadyError(err)
	}
	var cluster state
	known := loop.Await(ctx, c.Clock, firstReadPatience, func() (known bool) {
		cluster, known = c.health.all()[v1beta1.ConditionClusterReady]
		return known
	})
	switch {
	case !known:
		return nil, errors.New("the cluster is still being prepared for launches")
	case cluster.fault != nil && cluster.reason == reasonUnsupported:
		return nil, cloudprovider.NewNodeClassNotReadyError(cluster.fault)
	case cluster.fault != nil: // it may pass
		return nil, cloudprovider.NewCreateError(cluster.fault, cluster.reason, cluster.fault.Error())
	}
	return class, c.awaitFirstRead(ctx)
}

// poolFor gives a NodeClaim's NodePool. One that a person wrote has none, and is judged by its own requirements.
func (p *parts) poolFor(ctx context.Context, claim *karpv1.NodeClaim) (*karpv1.NodePool, error) {
	pool := &karpv1.NodePool{}
	if name := claim.Labels[karpv1.NodePoolLabelKey]; name != "" {
		return pool, p.API.Get(ctx, client.ObjectKey{Name: name}, pool)
	}
	pool.UID = claim.UID
	pool.Spec.Template.Spec.Requirements = claim.Spec.Requirements
	pool.Spec.Template.Spec.Taints = claim.Spec.Taints
	pool.Spec.Template.Spec.NodeClassRef = claim.Spec.NodeClassRef
	return pool, nil
}

// reserve chooses an offering, and takes its vCPUs and addresses.
func (c *creator) reserve(
	claim *karpv1.NodeClaim,
	pool *karpv1.NodePool,
	class *v1beta1.AKSNodeClass,
) (launcher.Request, error) {
	c.choosing.Lock()
	defer c.choosing.Unlock()
	verdict, types := c.offerWithOverlays(pool, class)
	requirements := scheduling.NewNodeSelectorRequirementsWithMinValues(claim.Spec.Requirements...)
	types = slices.DeleteFunc(types, func(it *cloudprovider.InstanceType) bool {
		return !requirements.Get(corev1.LabelInstanceTypeStable).Has(it.Name) ||
			it.Requirements.Intersects(requirements) != nil ||
			!resources.Fits(claim.Spec.Resources.Requests, it.Allocatable())
	})
	crowding := c.offerings.crowding(c.inventory.nodesByZone())
	choices := instancetype.Choices(verdict.Site.Market, types, requirements, crowding)
	if len(choices) == 0 {
		launches.WithLabelValues("unavailable").Inc()
		return launcher.Request{}, cloudprovider.NewInsufficientCapacityError(c.whyNone(verdict, claim))
	}
	offering := buyer.Chosen(choices, claim.Annotations).Offering
	c.inventory.beginLaunch(claim.Name, offering.Zone, allocator.NodeNeed(verdict.Site, offering.Charge(), class))
	return c.request(claim, verdict, offering), nil
}

// offerWithOverlays gives list prices where Karpenter has not looked at a pool's overlays, as when their gate is off.
func (p *parts) offerWithOverlays(
	pool *karpv1.NodePool,
	class *v1beta1.AKSNodeClass,
) (*fit.Verdict, []*cloudprovider.InstanceType) {
	verdict, types := p.offerings.offer(pool, class)
	if p.Overlays == nil {
		return verdict, types
	}
	overlaid, err := p.Overlays.ApplyAll(pool.Name, types)
	if err != nil {
		return verdict, types
	}
	return verdict, overlaid
}

func (c *creator) whyNone(verdict *fit.Verdict, claim *karpv1.NodeClaim) error {
	now := c.allocator.After(verdict.Site)
	if room, why := now.NodeRoom(verdict.Class); room == 0 {
		return errors.New("there is no room for a node, so Azure was not asked: " + why)
	}
	requirements := scheduling.NewNodeSelectorRequirementsWithMinValues(claim.Spec.Requirements...)
	sizes := requirements.Get(corev1.LabelInstanceTypeStable)
	short := map[string]bool{}
	for _, o := range verdict.Offerings(verdict.MayPick) {
		if key, lacks := now.Quota.FirstLacking(o.Charge()); lacks && sizes.Has(o.Size.Name) {
			short[now.Quota[key].String()] = true
		}
	}
	if len(short) == 0 && c.offerings.room().Free == 0 {
		return errors.New("no offering that fits is available and has an agent pool, and there is no room for another")
	}
	if len(short) == 0 {
		return errors.New("no offering that fits is available now, so Azure was not asked")
	}
	quotas := finding.List(slices.Sorted(maps.Keys(short)), 5)
	return errors.New("no offering that fits can be paid for, so Azure was not asked: " + quotas)
}

// tellLaunch counts and tells of a launch that Azure has not refused, and passes its error on.
func (c *creator) tellLaunch(ctx context.Context, claim *karpv1.NodeClaim, request launcher.Request, err error) error {
	if err != nil {
		launches.WithLabelValues("error").Inc()
		return err
	}
	launches.WithLabelValues("accepted").Inc()
	m := request.Machine()
	why := "the cheapest size that fits and is available"
	if offering := c.offerings.of(m); offering != nil && buyer.AsksFor(claim.Annotations, offering) {
		why = "the size that was chosen for its batch of pods"
	}
	c.story.tell(ctx, m, news(claim, "LaunchingMachine", "Launching a %s, %s.", m.Size, why))
	if !m.Ephemeral && request.Class.Annotations[v1beta1.OSDiskAnnotation] != fit.Managed {
		c.Events.Eventf(claim, corev1.EventTypeNormal, "ManagedOSDisk",
			"%s has no room for an ephemeral OS disk of %d GiB, so it gets a managed one.", m.Size, m.DiskGiB)
	}
	return nil
}
