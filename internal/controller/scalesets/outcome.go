package scalesets

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/nodefit/nodefit/internal/arm"
	"github.com/nodefit/nodefit/internal/controller/aksapi"
	"github.com/nodefit/nodefit/internal/explain"
)

// outcome is how an order has ended.
type outcome struct {
	// order is nil where there was none.
	order *order
	// isKnown is set where the operation has told.
	isKnown bool
	// failure is nil where it has succeeded, for all that is known.
	failure *explain.Cause
}

// outcomeOf asks an order's operation, once the pool shows no operation under way. The order may be nil.
func (l *Launcher) outcomeOf(ctx context.Context, o *order) (ended outcome, hasEnded bool) {
	if o == nil || o.operation == "" {
		return outcome{order: o}, true
	}
	operation, err := l.Azure.Operation(ctx, o.operation)
	switch {
	case err != nil: // the pool's own state must do
		return outcome{order: o}, true
	case operation.Status == arm.OperationSucceeded:
		return outcome{order: o, isKnown: true}, true
	case operation.Status == arm.OperationCanceled:
		overtaken := &explain.Cause{Kind: explain.Busy, Summary: "Another operation has taken its place."}
		return outcome{order: o, isKnown: true, failure: overtaken}, true
	case operation.Status == arm.OperationFailed:
		return outcome{order: o, isKnown: true, failure: aksapi.CauseOf(operation.Failure)}, true
	}
	return outcome{}, false
}

// hasDeleted reports whether Azure has said that it has deleted a machine.
func (o outcome) hasDeleted(i *instance) bool {
	return o.isKnown && o.failure == nil && slices.Contains(o.order.machines, i)
}

// finalCause is why an order for machines has failed, unless another try may work.
func (o outcome) finalCause() *explain.Cause {
	if o.failure == nil || o.failure.IsTransient() || !o.order.grows {
		return nil
	}
	return o.failure
}

// conclude ends a pool's order, once its machines have been counted. What came up is kept.
func (l *Launcher) conclude(ctx context.Context, p *pool, ended outcome) {
	o := ended.order
	if o == nil {
		return
	}
	p.order = nil
	if ended.failure == nil {
		p.setFault(o, nil)
		return
	}
	ctrllog.FromContext(ctx).Info("AKS has failed in "+o.what+": "+ended.failure.Summary,
		"reason", "PoolOperationFailed",
		"pool", p.name,
		"size", p.offering().Size,
		"machines", len(p.live()),
	)
	p.mustReconcile = o.grows
	switch {
	case ended.finalCause() != nil:
		p.setFault(o, nil)
		l.failUnserved(p.shape(), ended.failure)
	case ended.failure.Kind == explain.Busy:
		p.notBefore = l.Clock.Now().Add(busyPause)
	default:
		p.setFault(o, errors.New(ended.failure.Summary))
		p.notBefore = l.Clock.Now().Add(refusedPause)
	}
}

// failureShownBy is what a Failed pool says of itself, and nil for any other. Where it says nothing, another try may work,
// or tell why not.
func (l *Launcher) failureShownBy(p *pool) *explain.Cause {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !p.hasFailed() {
		return nil
	}
	detail := aksapi.Value(p.spec.Status).ProvisioningError
	text, err := json.Marshal(detail)
	if detail == nil || err != nil {
		return &explain.Cause{Kind: explain.AzureFault, Summary: "Azure left the pool Failed, and did not say why."}
	}
	return explain.Of(string(text))
}
