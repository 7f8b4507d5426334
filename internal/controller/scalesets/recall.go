package scalesets

import (
	"context"
	"errors"
	"fmt"

	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/internal/controller/launcher"
	"github.com/nodefit/nodefit/internal/explain"
)

// recallWishes works out again which pools the NodeClaims of an earlier process need.
func (l *Launcher) recallWishes(ctx context.Context, requestOf launcher.RequestOf) error {
	faults := map[string]error{}
	for _, claim := range l.claimsWithoutWish() {
		request, err := requestOf(ctx, claim)
		if errors.Is(err, launcher.ErrPending) {
			return nil
		}
		var wanted *wish
		if err == nil {
			wanted, err = wishFor(request)
		}
		if err != nil {
			faults[claim.Name] = fmt.Errorf("working out the pool for the NodeClaim %s: %w", claim.Name, err)
			continue
		}
		l.mu.Lock()
		if w := l.waiting[claim.Name]; w != nil {
			w.wish = wanted
		}
		l.mu.Unlock()
	}
	return joinByName(faults)
}

func (l *Launcher) claimsWithoutWish() []*karpv1.NodeClaim {
	l.mu.Lock()
	defer l.mu.Unlock()
	var claims []*karpv1.NodeClaim
	for _, w := range l.waiting {
		if w.wish == nil && w.failure == nil && !w.isLeaving() {
			claims = append(claims, w.claim.DeepCopy())
		}
	}
	return claims
}

// classHasChanged is why a NodeClaim of an earlier process gets no machine, where its shape can no longer be made.
var classHasChanged = &explain.Cause{
	Kind:    explain.NodeClass,
	Summary: "Its node class has changed since it was launched, and no machine is on its way.",
}
