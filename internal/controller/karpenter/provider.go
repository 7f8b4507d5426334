package karpenter

import (
	"context"
	"fmt"
	"strings"
	"time"

	opstatus "github.com/awslabs/operatorpkg/status"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/controller/launcher"
)

// Provider implements cloudprovider.CloudProvider.
//
// Karpenter deletes a NodeClaim that List leaves out if its node is not ready, and skips the drain where Get says "not
// found". So both hold on to a machine until Azure, asked about that one, says that it is gone.
type Provider struct {
	*parts
	creator *creator
}

// Name is the provider's name in Karpenter's metrics.
func (p *Provider) Name() string { return "nodefit" }

// GetSupportedNodeClasses names AKSNodeClass.
func (p *Provider) GetSupportedNodeClasses() []opstatus.Object {
	return []opstatus.Object{&v1beta1.AKSNodeClass{}}
}

// RepairPolicies has a node replaced, where Karpenter's NodeRepair gate is on: one that stays unready, and at once one that
// AKS finds unhealthy or is about to take back.
func (p *Provider) RepairPolicies() []cloudprovider.RepairPolicy {
	return []cloudprovider.RepairPolicy{
		{ConditionType: corev1.NodeReady, ConditionStatus: corev1.ConditionFalse, TolerationDuration: 10 * time.Minute},
		{ConditionType: corev1.NodeReady, ConditionStatus: corev1.ConditionUnknown, TolerationDuration: 10 * time.Minute},
		{ConditionType: "kubernetes.azure.com/NodeHealthy", ConditionStatus: corev1.ConditionFalse},
		{ConditionType: "PreemptionScheduled", ConditionStatus: corev1.ConditionTrue},
	}
}

func (p *parts) class(ctx context.Context, ref *karpv1.NodeClassReference) (*v1beta1.AKSNodeClass, error) {
	class := &v1beta1.AKSNodeClass{}
	return class, p.API.Get(ctx, client.ObjectKey{Name: ref.Name}, class)
}

// GetInstanceTypes lists every size. An offering that any gate refuses now is unavailable.
func (p *Provider) GetInstanceTypes(ctx context.Context, pool *karpv1.NodePool) ([]*cloudprovider.InstanceType, error) {
	class, err := p.class(ctx, pool.Spec.Template.Spec.NodeClassRef)
	if err != nil {
		return nil, err
	}
	if err := p.awaitFirstRead(ctx); err != nil {
		return nil, err
	}
	_, types := p.offerings.offer(pool, class)
	return types, nil
}

// Create adopts the NodeClaim's machine, or launches the best offering that is available. It does not wait for the VM.
func (p *Provider) Create(ctx context.Context, claim *karpv1.NodeClaim) (*karpv1.NodeClaim, error) {
	return p.creator.create(ctx, claim)
}

func instance(name, providerID string) *karpv1.NodeClaim {
	return &karpv1.NodeClaim{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Status:     karpv1.NodeClaimStatus{ProviderID: providerID},
	}
}

// List gives every machine that exists or may exist, whoever made it.
func (p *Provider) List(ctx context.Context) ([]*karpv1.NodeClaim, error) {
	claims := &karpv1.NodeClaimList{}
	if err := p.API.List(ctx, claims, client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	var instances []*karpv1.NodeClaim
	claimed := map[string]bool{}
	for i := range claims.Items {
		claim := &claims.Items[i]
		if claim.Status.ProviderID != "" && !p.isGone(claim) {
			instances = append(instances, instance(claim.Name, claim.Status.ProviderID))
			claimed[claim.Name] = true
		}
	}
	for _, m := range p.inventory.machines() {
		if m.ProviderID != "" && !m.Placeholder && !claimed[m.Claim] && p.identity.of(m) == ours {
			instances = append(instances, instance(m.Claim, m.ProviderID))
		}
	}
	return instances, nil
}

// isGone is never true of another provider's NodeClaim, about which Azure was not asked.
func (p *Provider) isGone(claim *karpv1.NodeClaim) bool {
	return p.Launcher.Made(claim.Name, claim.Status.ProviderID) && p.inventory.isGone(claim.Name)
}

// Get says "not found" only of a machine that Azure has said is gone.
func (p *Provider) Get(_ context.Context, providerID string) (*karpv1.NodeClaim, error) {
	if p.inventory.isGoneByID(providerID) {
		return nil, cloudprovider.NewNodeClaimNotFoundError(fmt.Errorf("the machine %s is gone", providerID))
	}
	return instance("", providerID), nil
}

// Delete puts a machine in the next batch. Karpenter calls it, after the drain, until the machine is not found.
func (p *Provider) Delete(ctx context.Context, claim *karpv1.NodeClaim) error {
	providerID := claim.Status.ProviderID
	if !p.Launcher.Made(claim.Name, providerID) {
		return fmt.Errorf("%s was launched by another provider, which must delete it", providerID)
	}
	p.inventory.expect(claim.Name, providerID)
	if p.inventory.isGone(claim.Name) {
		return cloudprovider.NewNodeClaimNotFoundError(fmt.Errorf("the machine of %s is gone", claim.Name))
	}
	m := p.inventory.machine(claim.Name)
	if m == nil {
		return nil // the watcher is about to ask Azure, and Karpenter calls again
	}
	if m.Placeholder {
		p.tellAbandoned(ctx, claim, m)
		return nil
	}
	if p.identity.of(m) == theirs {
		return fmt.Errorf(
			"the machine of %s is not deleted, for its tag %s is another cluster's",
			claim.Name,
			launcher.TagClusterUID,
		)
	}
	p.markForDeletion(ctx, m, news(claim, "DeletingMachine", "Deleting the machine: %s.", whyDeleted(claim, m)))
	return nil
}

// tellAbandoned tells, once, of a NodeClaim that is deleted while it waits for a machine.
func (p *Provider) tellAbandoned(ctx context.Context, claim *karpv1.NodeClaim, m *launcher.Machine) {
	if m.State != launcher.Failed && p.inventory.once(m.Claim, "abandoned") {
		const message = "The NodeClaim was deleted before a node joined. A machine that comes for it will be deleted."
		p.story.tell(ctx, m, news(claim, "LaunchAbandoned", message))
	}
}

func whyDeleted(claim *karpv1.NodeClaim, m *launcher.Machine) string {
	conditions := claim.DeepCopy().StatusConditions()
	if disruption := conditions.Get(karpv1.ConditionTypeDisruptionReason); disruption.IsTrue() {
		return "Karpenter has disrupted it as " + disruption.Reason
	}
	switch {
	case m.State == launcher.Failed:
		return "it has failed"
	case !conditions.IsTrue(karpv1.ConditionTypeRegistered):
		return "its NodeClaim was deleted before a node registered"
	}
	return "its NodeClaim was deleted"
}

// IsDrifted says why a NodeClaim's machine is no longer what would be launched. What is not known changes nothing.
func (p *Provider) IsDrifted(ctx context.Context, claim *karpv1.NodeClaim) (cloudprovider.DriftReason, error) {
	m := p.inventory.machine(claim.Name)
	if m == nil {
		return driftSoFar(claim), nil
	}
	if p.identity.of(m) == theirs || !p.Launcher.Made(claim.Name, claim.Status.ProviderID) {
		return "", nil
	}
	class, err := p.class(ctx, claim.Spec.NodeClassRef)
	if err != nil {
		return "", client.IgnoreNotFound(err)
	}
	var cluster *aks.Cluster
	if known := p.Azure.Reading().Unit; known != nil {
		cluster = known.Cluster
	}
	reason, why := drift(m, class, cluster, p.images.known())
	if reason != "" && p.inventory.once(m.Claim, string(reason)) {
		p.story.tell(ctx, m, news(claim, string(reason), "The machine is to be replaced: %s.", strings.TrimSuffix(why, ".")))
	}
	return reason, nil
}

// driftSoFar is the reason that a NodeClaim has been marked with, if any.
func driftSoFar(claim *karpv1.NodeClaim) cloudprovider.DriftReason {
	drifted := claim.DeepCopy().StatusConditions().Get(karpv1.ConditionTypeDrifted)
	if !drifted.IsTrue() {
		return ""
	}
	return cloudprovider.DriftReason(drifted.Reason)
}
