package fix

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/nodefit/nodefit/internal/check"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/repository"
	"github.com/nodefit/nodefit/internal/unit"
)

// RunAll fixes the units of some names, one after another. A file that several units use, such as an overlay's base, is
// changed only if that fixes them all. It writes nothing.
func RunAll(
	ctx context.Context,
	workspace repository.Workspace,
	units []*unit.Unit,
	names []string,
	o Options,
) (*Result, error) {
	w := &workspaceFixer{
		fixer:     fixer{Options: o, ctx: ctx},
		workspace: workspace,
		units:     units,
		changes:   map[string]Change{},
		remaining: map[string]finding.Summary{},
		result:    &Result{Summary: finding.Summarize(nil, nil), Remedies: []Remedy{}, Changes: []Change{}},
	}
	w.result.Launcher = o.launcher()
	for _, name := range names {
		err := w.fixUnit(name)
		if err != nil && len(names) == 1 {
			return nil, err
		}
		if err != nil {
			w.result.Add(check.UnitNotChecked(unitNamed(w.units, name), err))
		}
	}
	for _, name := range names {
		w.result.Include(w.label(name), w.remaining[name])
	}
	finding.Sort(w.result.Findings)
	for _, path := range slices.Sorted(maps.Keys(w.changes)) {
		w.result.Changes = append(w.result.Changes, w.changes[path])
	}
	return w.result, nil
}

// workspaceFixer is the state of fix as it goes through the units.
type workspaceFixer struct {
	fixer
	workspace repository.Workspace
	// units are as the changes so far leave them.
	units []*unit.Unit
	// changes holds those that have been proved, by the file's real path.
	changes map[string]Change
	// remaining holds the findings that each unit has after them.
	remaining map[string]finding.Summary
	result    *Result
}

// unitFix is the changes that are proposed for one unit, and the rules whose findings they clear there.
type unitFix struct {
	unit    string
	changes []Change
	clears  []string
}

func unitNamed(units []*unit.Unit, name string) *unit.Unit {
	for _, u := range units {
		if u.Name == name {
			return u
		}
	}
	return nil
}

// label is how the report names a unit: not at all, if it is the only one.
func (w *workspaceFixer) label(name string) string {
	if len(w.units) == 1 {
		return ""
	}
	return name
}

func (w *workspaceFixer) fixUnit(name string) error {
	proposal, edits, err := propose(w.ctx, unitNamed(w.units, name), w.Options)
	if err != nil {
		return err
	}
	w.remaining[name] = proposal.Summary
	fix := unitFix{unit: name}
	for _, remedy := range proposal.Remedies {
		remedy.Unit = w.label(name)
		w.result.Remedies = append(w.result.Remedies, remedy)
		if remedy.Chosen {
			fix.clears = append(fix.clears, remedy.Clears...)
		}
	}
	fix.changes, err = changesOf(atOrigins(edits), w.changes)
	if err != nil || len(fix.changes) == 0 {
		return err
	}
	if obstacle := w.accept(fix); obstacle != nil {
		return w.reportObstacle(fix, edits, obstacle)
	}
	return nil
}

// accept adds a unit's changes to those that can be written, or says why it cannot.
func (w *workspaceFixer) accept(fix unitFix) error {
	all := maps.Clone(w.changes)
	for _, change := range fix.changes {
		if change.NotWritable != "" {
			return errors.New(change.NotWritable)
		}
		all[input.RealPath(change.File)] = change
	}
	isKustomization := len(unitNamed(w.units, fix.unit).Reads) > 0
	if isKustomization || len(w.units) > 1 {
		if err := w.proveEverywhere(fix, all); err != nil {
			return err
		}
	}
	w.changes = all
	return nil
}

// reportObstacle puts changes that were not accepted into the result, for the user to make by hand.
func (w *workspaceFixer) reportObstacle(fix unitFix, edits []edit, obstacle error) error {
	anyRendered := slices.ContainsFunc(edits, func(e edit) bool { return e.object.Rendered })
	if len(w.units) == 1 && !anyRendered {
		w.result.Changes = append(w.result.Changes, fix.changes...) // each says itself whether it can be written
		return nil
	}
	byHand, err := changesByHand(edits, obstacle)
	w.result.Changes = append(w.result.Changes, byHand...)
	return err
}
