package waves

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// watchWaves closes those that are over, and keeps consolidation off the nodes of the others.
func (p *provisioner) watchWaves(ctx context.Context) error {
	if p.record.isEmpty() {
		return nil
	}
	pods, err := p.podsWithoutNode(ctx)
	if err != nil {
		return err
	}
	waiting := sets.New[types.UID]()
	for i := range pods {
		waiting.Insert(pods[i].UID)
	}
	launched := p.launchedClaims()
	stateOf := func(name string) claimState {
		if !p.Cluster.NodeClaimExists(name) {
			return gone
		}
		return launched[name].state
	}
	awaited, leftPods := p.record.update(sight{now: p.clock.Now(), waiting: waiting, claims: stateOf})
	for name := range awaited {
		p.Cluster.NominateNodeForPod(ctx, launched[name].providerID)
	}
	p.roundIsDue = p.roundIsDue || leftPods
	return nil
}

// podsWithoutNode gives the cache's own, which must not be changed.
func (p *provisioner) podsWithoutNode(ctx context.Context) ([]corev1.Pod, error) {
	pods := &corev1.PodList{}
	err := p.API.List(ctx, pods, client.MatchingFields{"spec.nodeName": ""}, client.UnsafeDisableDeepCopy)
	return pods.Items, err
}

type launchedClaim struct {
	state      claimState
	providerID string
}

func (p *provisioner) launchedClaims() map[string]launchedClaim {
	claims := map[string]launchedClaim{}
	for n := range p.Cluster.Nodes() {
		if !n.Managed() {
			continue
		}
		claim := launchedClaim{state: coming, providerID: n.ProviderID()}
		switch {
		case n.MarkedForDeletion():
			claim.state = gone
		case n.Initialized():
			claim.state = initialised
		}
		claims[n.NodeClaim.Name] = claim
	}
	return claims
}
