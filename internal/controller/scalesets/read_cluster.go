package scalesets

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	nodeutils "sigs.k8s.io/karpenter/pkg/utils/node"

	"github.com/nodefit/nodefit/api/labels"
	"github.com/nodefit/nodefit/internal/controller/launcher"
)

// ClaimAnnotation, on a Node, names its NodeClaim. So one that is restored without its status finds its machine again.
const ClaimAnnotation = "nodefit.io/nodeclaim"

// goneMemory is how long an instance that is gone is remembered, once nothing names it.
const goneMemory = 15 * time.Minute

// view is the cluster's NodeClaims and Nodes at one time. They are the cache's own, and must not be changed.
type view struct {
	began  time.Time
	claims map[string]*karpv1.NodeClaim
	// nodes holds those in our pools.
	nodes map[address]*corev1.Node
}

func (l *Launcher) readCluster(ctx context.Context) (view, error) {
	v := view{began: l.Clock.Now(), claims: map[string]*karpv1.NodeClaim{}, nodes: map[address]*corev1.Node{}}
	claims := &karpv1.NodeClaimList{}
	if err := l.API.List(ctx, claims, client.UnsafeDisableDeepCopy); err != nil {
		return view{}, fmt.Errorf("listing NodeClaims: %w", err)
	}
	nodes := &corev1.NodeList{}
	if err := l.API.List(ctx, nodes, client.UnsafeDisableDeepCopy); err != nil {
		return view{}, fmt.Errorf("listing Nodes: %w", err)
	}
	for i := range claims.Items {
		v.claims[claims.Items[i].Name] = &claims.Items[i]
	}
	for i := range nodes.Items {
		if at, found := l.locate(nodes.Items[i].Spec.ProviderID); found {
			v.nodes[at] = &nodes.Items[i]
		}
	}
	return v, nil
}

// takeView brings the waiters and the instances up to date.
func (l *Launcher) takeView(v view) {
	for _, p := range l.pools {
		for _, i := range p.instances {
			i.node = nodeState{}
			i.isNamed = false
			i.isWanted = false
		}
	}
	for _, claim := range v.claims {
		l.takeBoundClaim(claim)
	}
	for at, node := range v.nodes {
		l.takeNode(v, l.instanceIn(at, node.Spec.ProviderID), node)
	}
	for _, claim := range v.claims {
		l.takeWaitingClaim(claim)
	}
	maps.DeleteFunc(l.waiting, func(_ string, w *waiter) bool { return v.hasDropped(w) })
	l.forgetGone()
	l.clusterIsRead = true
}

func (l *Launcher) takeBoundClaim(claim *karpv1.NodeClaim) {
	at, isBound := l.locate(claim.Status.ProviderID)
	if !isBound {
		return
	}
	i := l.instanceIn(at, claim.Status.ProviderID)
	i.providerID = claim.Status.ProviderID
	i.isNamed = true
	i.isWanted = claim.DeletionTimestamp == nil
	l.own(claim.Name, i)
}

func (l *Launcher) takeNode(v view, i *instance, node *corev1.Node) {
	now := l.Clock.Now()
	i.node = nodeState{
		exists:       true,
		isReady:      nodeutils.GetCondition(node, corev1.NodeReady).Status == corev1.ConditionTrue,
		isOpen:       !node.Spec.Unschedulable && node.DeletionTimestamp == nil,
		isRegistered: node.Labels[karpv1.NodeRegisteredLabelKey] == "true",
	}
	i.providerID = node.Spec.ProviderID
	i.doubt = nil
	if !i.hadNode {
		i.hadNode = true
		i.madeAt = now.Add(-max(l.Azure.Time.Since(node.CreationTimestamp.Time), now.Sub(i.madeAt)))
	}
	if i.node.isOpen && v.began.After(i.deleteAskedAt) { // as after a reimage: pods may have landed since the drain
		i.deleteAskedAt = time.Time{}
	}
	claim := node.Annotations[ClaimAnnotation]
	if claim != "" && i.claim == "" && !i.isGone() && l.owned[claim] == nil && l.mayReturnTo(v.claims[claim], i) {
		l.own(claim, i)
	}
}

// mayReturnTo reports whether an instance can be the one of the NodeClaim that its Node names, which may be nil.
func (l *Launcher) mayReturnTo(claim *karpv1.NodeClaim, i *instance) bool {
	if claim == nil || claim.Status.ProviderID == "" {
		return true
	}
	shape, isWaiting := shapeIn(claim.Status.ProviderID, claim.Name)
	return isWaiting && shape == i.pool.shape()
}

// takeWaitingClaim takes in a NodeClaim once it is Launched, or being deleted. Before that, Karpenter would write the
// placeholder over a binding.
func (l *Launcher) takeWaitingClaim(claim *karpv1.NodeClaim) {
	shape, isWaiting := shapeIn(claim.Status.ProviderID, claim.Name)
	isBeingLaunched := !isLaunched(claim) && claim.DeletionTimestamp == nil
	if !isWaiting || isBeingLaunched {
		return
	}
	if i := l.owned[claim.Name]; i != nil && !i.isGone() { // the binding has yet to be stored
		return
	}
	l.disown(claim.Name)
	w := l.waiting[claim.Name]
	if w == nil || w.shape != shape {
		w = &waiter{name: claim.Name, shape: shape, offering: offeringOf(claim), since: l.Clock.Now()}
		l.waiting[w.name] = w
	}
	w.claim = claim
}

func isLaunched(claim *karpv1.NodeClaim) bool {
	for _, condition := range claim.Status.Conditions {
		if condition.Type == karpv1.ConditionTypeLaunched {
			return condition.IsTrue()
		}
	}
	return false
}

func offeringOf(claim *karpv1.NodeClaim) launcher.Offering {
	o := launcher.Offering{
		NodePool: claim.Labels[karpv1.NodePoolLabelKey],
		Size:     claim.Labels[corev1.LabelInstanceTypeStable],
		Spot:     claim.Labels[karpv1.CapacityTypeLabelKey] == karpv1.CapacityTypeSpot,
	}
	if zone := claim.Labels[corev1.LabelTopologyZone]; zone != labels.RegionalZone {
		o.Zone = zone[strings.LastIndexByte(zone, '-')+1:]
	}
	return o
}

// hasDropped reports whether a waiter's NodeClaim is gone, or has another provider ID than its placeholder.
func (v view) hasDropped(w *waiter) bool {
	if !w.since.Before(v.began) {
		return false
	}
	claim := v.claims[w.name]
	return claim == nil || claim.Status.ProviderID != "" && claim.Status.ProviderID != placeholderID(w.shape, w.name)
}

// forgetGone forgets the instances and pools that are gone, once nothing names them. Until then a pool's name is not used
// again, for the new pool's instances would have the provider IDs of the old one's.
func (l *Launcher) forgetGone() {
	for _, p := range l.pools {
		for _, i := range p.instances {
			isOver := p.isGone || i.isGone() && l.since(i.goneAt) >= goneMemory
			if isOver && !i.isNamed && !i.node.exists {
				l.disown(i.claim)
				delete(p.instances, i.name)
			}
		}
		if p.isGone && len(p.instances) == 0 && !p.isWorking && p.writeFault == nil {
			delete(l.pools, p.name)
		}
	}
}
