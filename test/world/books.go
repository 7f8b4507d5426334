package world

import (
	"slices"
	"strings"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/nodefit/nodefit/internal/controller/karpenter"
	"github.com/nodefit/nodefit/internal/quota"
)

// UntilWorking waits until some NodeClaims are registered.
func (w *World) UntilWorking(limit time.Duration, claims ...string) {
	w.t.Helper()
	w.Within(limit, "the work of "+strings.Join(claims, ", "), func() bool { return w.IsWorking(claims...) })
}

// UntilGone waits until some NodeClaims no longer exist.
func (w *World) UntilGone(limit time.Duration, claims ...string) {
	w.t.Helper()
	exists := func(name string) bool { return w.Claim(name) != nil }
	w.Within(limit, "the end of "+strings.Join(claims, ", "), func() bool { return !slices.ContainsFunc(claims, exists) })
}

// Evict has Azure take a NodeClaim's VM back, if it has a Node.
func (w *World) Evict(claim string) {
	if stored := w.Claim(claim); stored != nil && stored.Status.NodeName != "" {
		w.ExpectLoss(stored.Status.NodeName)
		w.Azure.Steer("evict/" + stored.Status.NodeName)
	}
}

// AllowRemoval does as the condition on too many orphans asks, if it asks anything.
func (w *World) AllowRemoval() {
	if _, permit, asks := strings.Cut(w.Fault("removing orphans"), karpenter.RemoveOrphansAnnotation+"="); asks {
		w.change(func() { w.permit = permit })
	}
}

// CheckBooks wants one machine for each NodeClaim and no other, each pool's count equal to its machines, and the allocator
// equal to what is in use. Nothing may be under way, and the sandbox must answer truly.
func (w *World) CheckBooks() {
	w.t.Helper()
	var claimed []string
	vCPUs := 0
	for _, name := range w.Claims() {
		claim := w.Claim(name)
		claimed = append(claimed, strings.ToLower(claim.Status.ProviderID))
		if !w.IsWorking(name) {
			w.t.Errorf("%s is neither working nor gone", name)
		}
		if claim.Labels["node.kubernetes.io/instance-type"] == Size && claim.Labels["karpenter.sh/nodepool"] == OnDemandPool {
			vCPUs += VCPUs
		}
	}
	slices.Sort(claimed)
	if diff := cmp.Diff(claimed, w.Azure.ProviderIDs()); diff != "" {
		w.t.Errorf("NodeClaims (-) against machines (+):\n%s", diff)
	}
	for _, pool := range w.Azure.Pools() {
		if !pool.Machines && pool.Count != len(pool.ProviderIDs) {
			w.t.Errorf("%s has the count %d, and %d machines", pool.Name, pool.Count, len(pool.ProviderIDs))
		}
	}
	if counted := w.System.Allocator.Quota()[quota.KeyOf(Family)].Used; counted != vCPUs {
		w.t.Errorf("the allocator counts %d vCPUs of %s, and %d are in use", counted, Family, vCPUs)
	}
}
