package scalesets

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"time"

	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/nodefit/nodefit/internal/arm"
	"github.com/nodefit/nodefit/internal/controller/aksapi"
	"github.com/nodefit/nodefit/internal/explain"
)

// The pauses before a pool is written again.
const (
	// busyPause follows what passes by itself, such as another operation.
	busyPause = 15 * time.Second
	// refusedPause follows what a person must put right, such as a missing role.
	refusedPause = time.Minute
)

// orderKind is a kind of write. Its text is the reason in the log.
type orderKind string

const (
	creation        orderKind = "CreatingPool"
	update          orderKind = "ScalingPool"
	machineDeletion orderKind = "DeletingMachines"
	removal         orderKind = "RemovingPool"
)

// order is one write to a pool.
type order struct {
	kind orderKind
	// what says it in words, as in "scaling the agent pool X to 3 machines".
	what string
	// spec is the pool as it is to be, and count the machines that it is to have.
	spec  properties
	count int
	// grows is set where it is to bring machines.
	grows bool
	// tags are the wanted ones that it carries, and machines those that it deletes.
	tags     map[string]string
	machines []*instance
	// machineNames are read without the lock, so they are copies.
	machineNames []string
	// isAccepted is set once Azure has said so, or the pool shows it. operation is the link to ask how it has ended.
	isAccepted bool
	operation  string
}

func (o *order) is(kind orderKind) bool { return o != nil && o.kind == kind }

func (o *order) send(ctx context.Context, to azure, pool string) (operation string, err error) {
	switch o.kind {
	case creation:
		return to.createPool(ctx, pool, o.spec)
	case machineDeletion:
		return to.deleteMachines(ctx, pool, o.machineNames)
	case removal:
		return to.deletePool(ctx, pool, o.spec)
	default:
		return to.updatePool(ctx, pool, o.spec)
	}
}

// write sends a pool's order. Whatever the answer, nothing more is sent until the pool has been read again.
func (l *Launcher) write(ctx context.Context, p *pool, o *order) {
	operation, err := o.send(ctx, l.azure, p.name)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.writes++
	p.lastWrite = l.writes
	p.isStale = true
	p.census.agreedSince = time.Time{}
	o.operation = operation
	o.isAccepted = err == nil
	switch {
	case err == nil:
		o.noteDeletionSent()
		ctrllog.FromContext(ctx).Info("AKS is "+o.what+".", "reason", o.kind, "pool", p.name, "size", p.offering().Size)
		p.writeFault = nil
		if maps.Equal(o.tags, p.wantedTags) {
			p.wantedTags = nil
		}
	case aksapi.IsAbsent(err) && !o.is(creation), aksapi.IsNothingToDelete(err): // the next reading tells
		p.notBefore = l.Clock.Now().Add(busyPause)
	case aksapi.IsRefusal(err) && !aksapi.CauseOf(err).IsTransient():
		p.order = nil
		l.takeRefusal(p, o, aksapi.CauseOf(err))
	default: // an earlier try may have got through, so the order stands until the pool has been read
		p.notBefore = l.Clock.Now().Add(busyPause)
		o.noteDeletionSent()
		if !isBusy(err) {
			p.setFault(o, err)
		}
	}
}

// noteDeletionSent keeps the machines that an order may have deleted from being taken for evicted.
func (o *order) noteDeletionSent() {
	for _, i := range o.machines {
		i.isDeletionSent = true
	}
}

// reviewOrder decides, from a reading of the pool, about an order whose answer was lost or was "busy". It may have got
// through in an earlier try. If the pool does not show that, its own count tells what is coming.
func (p *pool) reviewOrder(countBefore int) {
	o := p.order
	if o == nil || o.isAccepted {
		return
	}
	hasNewCount := o.is(creation) || countBefore != o.count
	o.isAccepted = o.grows && hasNewCount && p.count() == o.count
	if !o.isAccepted {
		p.order = nil
		p.census.outdate()
	}
}

// isBusy reports whether a write has lost to another, which is no fault.
func isBusy(err error) bool {
	return arm.StatusOf(err) == http.StatusPreconditionFailed || aksapi.CauseOf(err).Kind == explain.Busy
}

// takeRefusal takes in Azure's final no to a write. Where another offering may fare better, the NodeClaims fail, so that
// Karpenter tries that. Otherwise they wait, and the fault shows.
func (l *Launcher) takeRefusal(p *pool, o *order, cause *explain.Cause) {
	if o.grows && cause.DependsOnSize() {
		l.failUnserved(p.shape(), cause)
		return
	}
	p.setFault(o, fmt.Errorf("%s %s", cause.Summary, cause.Remedy))
	p.notBefore = l.Clock.Now().Add(refusedPause)
}

// setFault notes how an order has gone. The error may be nil.
func (p *pool) setFault(o *order, err error) {
	if err != nil {
		err = fmt.Errorf("%s: %w", o.what, err)
	}
	if o.is(machineDeletion) {
		p.deleteFault = err
	} else {
		p.writeFault = err
	}
}

// failUnserved fails the NodeClaims of a shape for which no machine is there or on its way.
func (l *Launcher) failUnserved(shape string, cause *explain.Cause) {
	q := l.queues()[shape]
	if q == nil {
		return
	}
	for _, w := range q.unserved(l.Clock.Now()) {
		w.failure = cause
	}
}
