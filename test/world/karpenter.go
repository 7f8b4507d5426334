package world

import (
	"context"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"

	"github.com/nodefit/nodefit/internal/controller/karpenter"
)

// After these Karpenter deletes a NodeClaim.
const (
	launchTimeout       = 5 * time.Minute
	registrationTimeout = 15 * time.Minute
)

// fakeKarpenter does with NodeClaims what Karpenter's lifecycle, termination and garbage collection do.
type fakeKarpenter struct {
	world    *World
	provider *karpenter.Provider
	// creating names the NodeClaims with a call of Create in flight. The cluster's lock guards it.
	creating map[string]bool
}

func (k *fakeKarpenter) reconcile(ctx context.Context) error {
	c := k.world.Cluster
	var cached objects
	c.change(func() { cached = c.cache })
	listed, err := k.provider.List(ctx)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(cached.claims)) {
		claim := c.Claim(name)
		var node *corev1.Node
		isSkipped := claim == nil || claim.ResourceVersion != cached.claims[name].ResourceVersion
		c.change(func() {
			isSkipped = isSkipped || k.creating[name]
			if !isSkipped {
				node = c.nodeOf(claim)
			}
		})
		if !isSkipped {
			isListed := slices.ContainsFunc(listed, func(each *karpv1.NodeClaim) bool { return each.Name == name })
			k.step(ctx, claim, node, isListed)
		}
	}
	return nil
}

// step takes a NodeClaim's next step. The Node may be nil.
func (k *fakeKarpenter) step(ctx context.Context, claim *karpv1.NodeClaim, node *corev1.Node, isListed bool) {
	isRegistered := claim.StatusConditions().IsTrue(karpv1.ConditionTypeRegistered)
	switch {
	case claim.DeletionTimestamp != nil:
		k.terminate(ctx, claim, node)
	case claim.Status.ProviderID == "":
		k.create(ctx, claim)
	case !isRegistered && node != nil:
		k.register(claim, node)
	case !isRegistered && time.Since(claim.CreationTimestamp.Time) > registrationTimeout:
		k.world.DeleteClaims(claim.Name)
	case !isRegistered:
	case node != nil && node.DeletionTimestamp != nil, node == nil && !isListed:
		k.world.DeleteClaims(claim.Name)
	case !isListed:
		k.world.t.Errorf("List leaves out %s, whose node runs", claim.Name)
	}
}

func (k *fakeKarpenter) create(ctx context.Context, claim *karpv1.NodeClaim) {
	w := k.world
	w.change(func() { k.creating[claim.Name] = true })
	w.process.Go(func() {
		defer w.change(func() { delete(k.creating, claim.Name) })
		created, err := k.provider.Create(ctx, claim)
		switch {
		case ctx.Err() != nil:
		case err == nil:
			w.EditClaim(claim.Name, func(stored *karpv1.NodeClaim) {
				maps.Copy(stored.Labels, created.Labels)
				stored.Status.ProviderID = created.Status.ProviderID
				stored.StatusConditions().SetTrue(karpv1.ConditionTypeLaunched)
			})
		case cloudprovider.IsInsufficientCapacityError(err), time.Since(claim.CreationTimestamp.Time) > launchTimeout:
			w.Note("Karpenter gives " + claim.Name + " up: " + err.Error())
			w.DeleteClaims(claim.Name)
		}
	})
}

func (k *fakeKarpenter) register(claim *karpv1.NodeClaim, node *corev1.Node) {
	c := k.world.Cluster
	c.change(func() {
		if registered := c.nodes[node.Name].DeepCopy(); registered != nil {
			registered.Finalizers = []string{karpv1.TerminationFinalizer}
			metav1.SetMetaDataLabel(&registered.ObjectMeta, karpv1.NodeRegisteredLabelKey, "true")
			registered.Spec.Taints = claim.Spec.Taints
			c.putNode(registered)
		}
	})
	c.EditClaim(claim.Name, func(stored *karpv1.NodeClaim) {
		stored.Status.NodeName = node.Name
		stored.StatusConditions().SetTrue(karpv1.ConditionTypeRegistered)
		stored.StatusConditions().SetTrue(karpv1.ConditionTypeInitialized)
	})
}

// terminate drains only the Node of a NodeClaim that is registered.
func (k *fakeKarpenter) terminate(ctx context.Context, claim *karpv1.NodeClaim, node *corev1.Node) {
	c := k.world.Cluster
	isRegistered := claim.StatusConditions().IsTrue(karpv1.ConditionTypeRegistered)
	if isRegistered && node != nil && !k.drain(node) {
		return
	}
	if claim.Status.ProviderID != "" && !cloudprovider.IsNodeClaimNotFoundError(k.provider.Delete(ctx, claim)) {
		return
	}
	c.change(func() {
		if isRegistered && node != nil {
			delete(c.nodes, node.Name)
		}
		delete(c.claims, claim.Name)
	})
}

func (k *fakeKarpenter) drain(node *corev1.Node) (isEmpty bool) {
	c := k.world.Cluster
	c.change(func() {
		c.deleteNode(node.Name)
		if !c.budgetBlocks {
			delete(c.hasPod, node.Name)
		}
		isEmpty = !c.hasPod[node.Name]
	})
	return isEmpty
}
