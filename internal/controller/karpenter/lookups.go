package karpenter

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/internal/controller/launcher"
)

// hasClaim looks for a machine's NodeClaim by its name, or where that is not known, by the provider ID.
func hasClaim(ctx context.Context, api client.Reader, m *launcher.Machine) (bool, error) {
	if m.Unnamed {
		claims := &karpv1.NodeClaimList{}
		err := api.List(ctx, claims, client.UnsafeDisableDeepCopy)
		namesIt := func(claim karpv1.NodeClaim) bool { return strings.EqualFold(claim.Status.ProviderID, m.ProviderID) }
		return slices.ContainsFunc(claims.Items, namesIt), err
	}
	err := api.Get(ctx, client.ObjectKey{Name: m.Claim}, &karpv1.NodeClaim{})
	if apierrors.IsNotFound(err) {
		return false, nil
	}
	return err == nil, err
}

// nodesByProviderID holds the Nodes by their provider IDs in lower case. They are the cache's own, and must not be changed.
func nodesByProviderID(ctx context.Context, api client.Reader) (map[string]*corev1.Node, error) {
	nodes := &corev1.NodeList{}
	if err := api.List(ctx, nodes, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("listing Nodes: %w", err)
	}
	byID := make(map[string]*corev1.Node, len(nodes.Items))
	for i := range nodes.Items {
		if id := nodes.Items[i].Spec.ProviderID; id != "" {
			byID[strings.ToLower(id)] = &nodes.Items[i]
		}
	}
	return byID, nil
}
