package karpenter

import "github.com/nodefit/nodefit/internal/controller/launcher"

// markForDeletion reports whether a machine had not been marked before.
func (v *inventory) markForDeletion(claim string) (first bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	e := v.entries[claim]
	if e == nil || e.toDelete {
		return false
	}
	e.toDelete = true
	v.allocator.SetMayBeGone(claim, true)
	return true
}

// isGoing reports whether a machine is being deleted, or is to be.
func (v *inventory) isGoing(m *launcher.Machine) bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	e := v.entries[m.Claim]
	return m.State == launcher.Deleting || e == nil || e.toDelete
}

// marked lists the machines that are to be deleted, and whose deletion has not begun.
func (v *inventory) marked() []*launcher.Machine {
	v.mu.Lock()
	defer v.mu.Unlock()
	var marked []*launcher.Machine
	for _, e := range v.entries {
		if e.toDelete && e.machine != nil && e.machine.State != launcher.Deleting {
			marked = append(marked, e.machine)
		}
	}
	return marked
}

// takeDeletions lists the marked machines whose deletion is due and allowed, and notes it as sent. It counts
// those whose deletion was sent a moment ago and has not begun.
func (v *inventory) takeDeletions(allowed func(*launcher.Machine) bool) (due []*launcher.Machine, waiting int) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, e := range v.entries {
		if !e.toDelete || e.machine == nil || e.machine.State == launcher.Deleting || !allowed(e.machine) {
			continue
		}
		if e.deletionSentAt.IsZero() || v.clock.Since(e.deletionSentAt) >= resendInterval {
			e.deletionSentAt = v.clock.Now()
			due = append(due, e.machine)
		} else {
			waiting++
		}
	}
	return due, waiting
}
