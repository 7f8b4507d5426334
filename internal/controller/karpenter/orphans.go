package karpenter

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nodefit/nodefit/internal/controller/launcher"
	"github.com/nodefit/nodefit/internal/finding"
)

// OrphanGrace is how long a machine is without its NodeClaim before anything is done about that.
const OrphanGrace = 10 * time.Minute

// orphans removes the machines that are ours and have no NodeClaim.
type orphans struct {
	*parts
	known map[string]*orphan
	// haltedAt is when removal last waited for a person.
	haltedAt time.Time
}

type orphan struct {
	machine *launcher.Machine
	// node is nil where it has none now.
	node  *corev1.Node
	since time.Time
	// hadNode is set once it has had one, or has come up and so will have.
	hadNode bool
	// allowed is set once a person has allowed its removal.
	allowed bool
}

// census is how the machines stand.
type census struct {
	orphans []*orphan
	// fleet counts those that are ours, and others those that are not, or not provably.
	fleet  int
	others int
}

func newOrphans(p *parts) *orphans { return &orphans{parts: p, known: map[string]*orphan{}} }

func (o *orphans) run(ctx context.Context) error {
	if !o.inventory.listedSince(time.Time{}) {
		return nil
	}
	c, err := o.count(ctx)
	if err != nil {
		return err
	}
	orphansGauge.Set(float64(len(c.orphans)))
	othersGauge.Set(float64(c.others))
	if err := o.checkScale(ctx, c); err != nil {
		o.haltedAt = o.Clock.Now()
		haltedGauge.Set(1)
		o.health.report(conditionOrphans, "TooManyOrphans", err)
		return err
	}
	haltedGauge.Set(0)
	var errs []error
	for _, each := range c.orphans {
		errs = append(errs, o.remove(ctx, each))
	}
	if c.others > 0 {
		machines := finding.Count(c.others, "machine")
		err := fmt.Errorf("%s in nodefit's pools cannot be proved to be this cluster's, and will not be changed", machines)
		o.health.report(conditionOrphans, "MachinesOfAnotherCluster", err)
		return errors.Join(append(errs, err)...)
	}
	o.health.report(conditionOrphans, "RemovalFailed", errors.Join(errs...))
	return errors.Join(errs...)
}

func (o *orphans) count(ctx context.Context) (census, error) {
	nodes, err := nodesByProviderID(ctx, o.API)
	if err != nil {
		return census{}, err
	}
	var c census
	still := map[string]*orphan{}
	for _, m := range o.inventory.machines() {
		if m.Placeholder {
			continue
		}
		claimed, err := hasClaim(ctx, o.API, m)
		if err != nil {
			return census{}, err
		}
		node := nodes[strings.ToLower(m.ProviderID)]
		owner := o.identity.of(m)
		isGoing := o.inventory.isGoing(m)
		isNamedHere := claimed || node != nil || isGoing
		if owner == theirs || owner == unproved && !isNamedHere {
			c.others++
			continue
		}
		c.fleet++
		switch {
		case isGoing:
		case !claimed:
			still[m.Claim] = o.note(ctx, m, node)
			c.orphans = append(c.orphans, still[m.Claim])
		case node != nil && node.Annotations[cordonAnnotation] != "":
			if err := o.uncordon(ctx, m, node); err != nil {
				return census{}, err
			}
		}
	}
	o.known = still
	return c, nil
}

// note brings what is known of an orphan up to date, and tells of a new one.
func (o *orphans) note(ctx context.Context, m *launcher.Machine, node *corev1.Node) *orphan {
	each := o.known[m.Claim]
	if each == nil {
		each = &orphan{since: o.Clock.Now()}
		o.story.tell(ctx, m, warning(o.identity.reference(), "Orphaned", "The machine of %s has no NodeClaim.", m.Claim))
	}
	each.machine = m
	each.node = node
	each.hadNode = each.hadNode || node != nil || m.State == launcher.Running
	each.allowed = each.allowed || node != nil && node.Annotations[cordonAnnotation] == cordonAllowed
	return each
}

// isInGrace reports whether an orphan is still left alone. The grace starts anew when a halt ends by itself, for then the
// NodeClaims are being restored, and its own may be next.
func (o *orphans) isInGrace(each *orphan) bool {
	if o.Clock.Since(each.since) < OrphanGrace {
		return true
	}
	return !each.allowed && o.Clock.Since(o.haltedAt) < OrphanGrace
}

func (each *orphan) isWithoutVM() bool {
	m := each.machine
	neverCameUp := m.State == launcher.Failed && !m.HasVM && !each.hadNode
	return m.State == launcher.Evicted || neverCameUp
}

// remove takes the next step for one orphan. A cache may lag, so the API server itself is asked first.
func (o *orphans) remove(ctx context.Context, each *orphan) error {
	m := each.machine
	if !each.isWithoutVM() && o.isInGrace(each) {
		return nil
	}
	if claimed, err := hasClaim(ctx, o.Uncached, m); claimed || err != nil {
		return err
	}
	node := each.node
	if node == nil {
		nodes, err := nodesByProviderID(ctx, o.Uncached)
		if err != nil {
			return err
		}
		node = nodes[strings.ToLower(m.ProviderID)]
	}
	if node == nil {
		o.delete(ctx, m, "it has neither a NodeClaim nor a Node")
		return nil
	}
	if !each.isWithoutVM() {
		if !node.Spec.Unschedulable { // the drain waits for the next round, for a pod may be bound meanwhile
			return o.cordon(ctx, m, node, each.allowed)
		}
		empty, err := o.drain(ctx, m, node)
		if !empty {
			return err
		}
	}
	o.delete(ctx, m, "it has no NodeClaim, and nothing runs on its node")
	return client.IgnoreNotFound(o.API.Delete(ctx, node))
}

func (o *orphans) delete(ctx context.Context, m *launcher.Machine, why string) {
	const message = "Deleting the machine of %s: %s."
	o.markForDeletion(ctx, m, warning(o.identity.reference(), "DeletingOrphan", message, m.Claim, why))
}
