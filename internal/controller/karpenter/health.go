package karpenter

import (
	"context"
	"maps"
	"sync"
)

// Conditions of a node class that inform, and do not keep it from being Ready.
const (
	conditionFresh   = "AzureDataFresh"
	conditionListed  = "MachinesListed"
	conditionDeleted = "MachinesDeleted"
	conditionTagged  = "MachinesTagged"
	conditionImages  = "ImagesListed"
	conditionOrphans = "OrphansHandled"
	conditionBound   = "NodesBound"
	conditionScaled  = "PoolsScaled"
	conditionChecked = "ChecksPassed"
)

// state is how one condition stands. It holds where there is no fault.
type state struct {
	reason string
	fault  error
}

// health holds the conditions that are the same for every node class. One that is missing is not known yet.
type health struct {
	mu     sync.Mutex
	states map[string]state
}

func newHealth() *health { return &health{states: map[string]state{}} }

// report sets a condition. The reason counts only with a fault.
func (h *health) report(condition, reason string, fault error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.states[condition] = state{reason: reason, fault: fault}
	value := 1.0
	if fault != nil {
		value = 0
	}
	conditionGauge.WithLabelValues(condition).Set(value)
}

func (h *health) all() map[string]state {
	h.mu.Lock()
	defer h.mu.Unlock()
	return maps.Clone(h.states)
}

// watching makes a condition of whether a job's last run has worked.
func (h *health) watching(condition, reason string, work func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		err := work(ctx)
		h.report(condition, reason, err)
		return err
	}
}
