package launcher

import (
	"context"
	"errors"
)

// Handover launches through one launcher, and looks after the machines that another has made until they are gone.
type Handover struct {
	// Launcher is the one in use.
	Launcher
	Former Launcher
}

// Made implements Launcher.
func (h Handover) Made(claim, providerID string) bool {
	return h.Launcher.Made(claim, providerID) || h.Former.Made(claim, providerID)
}

// List implements Launcher. One launcher's error does not hide the other's machines.
func (h Handover) List(ctx context.Context) ([]*Machine, error) {
	machines, err := h.Launcher.List(ctx)
	former, formerErr := h.Former.List(ctx)
	for _, m := range former {
		machines = append(machines, asFormer(m))
	}
	return machines, errors.Join(err, formerErr)
}

// Find implements Launcher. A machine is gone only if both say so.
func (h Handover) Find(ctx context.Context, claim string) (*Machine, error) {
	m, err := h.Launcher.Find(ctx, claim)
	if err == nil {
		return m, nil
	}
	former, formerErr := h.Former.Find(ctx, claim)
	switch {
	case formerErr == nil:
		return asFormer(former), nil
	case errors.Is(err, ErrNotFound):
		return nil, formerErr
	}
	return nil, err
}

// Delete implements Launcher.
func (h Handover) Delete(ctx context.Context, machines []*Machine) error {
	var current, former []*Machine
	for _, m := range machines {
		if m.Former {
			former = append(former, m)
		} else {
			current = append(current, m)
		}
	}
	return errors.Join(h.Launcher.Delete(ctx, current), h.Former.Delete(ctx, former))
}

// Retag implements Launcher.
func (h Handover) Retag(ctx context.Context, machine *Machine, tags map[string]string) error {
	if machine.Former {
		return h.Former.Retag(ctx, machine, tags)
	}
	return h.Launcher.Retag(ctx, machine, tags)
}

func asFormer(m *Machine) *Machine {
	former := *m
	former.Former = true
	return &former
}
