// Package fix proposes remedies, proves each by running check and plan again on the result, and edits the YAML.
package fix

import (
	"cmp"
	"context"
	"slices"

	"github.com/nodefit/nodefit/internal/check"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/plan"
	"github.com/nodefit/nodefit/internal/unit"
)

// Options are the user's choices for fix.
type Options struct {
	fit.Options
	// Remedies names those to apply. Without any, the least invasive edits that clear the errors are.
	Remedies []string
	// Tags holds the values for tags that a policy asks for.
	Tags map[string]string
	// Scales and Autoscale say how many pods the workloads have, as for plan.
	Scales    []plan.Scale
	Autoscale plan.Autoscale
	// Mute takes silenced findings out of a summary, so that they are not fixed.
	Mute check.Muter
}

func (o Options) launcher() string { return cmp.Or(o.Provider, fit.NAP).Launcher }

// Result is the report of fix. Its findings are those that are left once the changes are made.
type Result struct {
	finding.Summary
	// Launcher is the launcher of nodefit's provider that is predicted: machines or scale-sets. It is absent for NAP.
	Launcher string `json:"launcher,omitempty"`
	// Remedies lists the remedies that have been proved.
	Remedies []Remedy `json:"remedies"`
	// Changes lists what the chosen ones do to files.
	Changes []Change `json:"changes"`
}

// Remedy is a way out that has been proved, with what it gives.
type Remedy struct {
	// Name is the kind of remedy.
	Name string `json:"name"`
	// Object is the object that it is for.
	Object string `json:"object"`
	// Unit is the unit that it is in, where there are several.
	Unit string `json:"unit,omitempty"`
	// Summary says what it does.
	Summary string `json:"summary"`
	// Caution says what to know before taking it.
	Caution string `json:"caution,omitempty"`
	// Commands are for a person to run. A remedy has either these or edits.
	Commands []string `json:"commands,omitempty"`
	// Clears names the rules whose findings it ends.
	Clears []string `json:"clears"`
	// Leaves names those of them that still have another finding on the pool.
	Leaves []string `json:"leaves,omitempty"`
	// Adds names the rules that get a new warning with it.
	Adds []string `json:"adds,omitempty"`
	// PendingPods is there if workloads are given, and some of their pods would stay Pending.
	PendingPods *PendingPods `json:"pendingPods,omitempty"`
	// UsableSizes counts the NodePool's usable sizes with it.
	UsableSizes int `json:"usableSizes"`
	// Headroom is how many more vCPUs quota can pay for with it.
	Headroom check.Headroom `json:"headroomVCPUs"`
	// Cost is what it does to the cost of the workloads.
	Cost *Cost `json:"cost,omitempty"`
	// Chosen is set where its edits are among the changes.
	Chosen bool `json:"chosen"`

	edits []edit
	// isForUserToChoose is set where it is applied only if it is named.
	isForUserToChoose bool
	// afterCommands gives the estate as it would be after the commands.
	afterCommands func(*estate.Estate) *estate.Estate
	// after is what check says with the remedy applied.
	after *attempt
}

func (r Remedy) hasEdits() bool { return len(r.edits) > 0 }

// fixer finds the remedies for one unit.
type fixer struct {
	Options
	ctx context.Context
	// afresh is set where the workloads are planned without the nodes that they have.
	afresh bool
	// notes are what stood in the way of a remedy.
	notes []finding.Finding
	// err is the first error in trying a remedy. The search goes on without that remedy, and then fails.
	err error
}

// Run lists the remedies that work, and works out the changes of those that are chosen, for a unit that cannot be
// read again. It writes nothing.
func Run(ctx context.Context, u *unit.Unit, o Options) (*Result, error) {
	result, edits, err := propose(ctx, u, o)
	if err != nil {
		return nil, err
	}
	result.Changes, err = changesOf(edits, nil)
	return result, err
}

// propose lists the remedies that work on a unit, and the edits of those that are chosen.
func propose(ctx context.Context, u *unit.Unit, o Options) (*Result, []edit, error) {
	f := &fixer{Options: o, ctx: ctx}
	given, err := f.check(u)
	if err != nil {
		return nil, nil, err
	}
	if err := f.checkWorkloads(given); err != nil {
		return nil, nil, err
	}
	chosen, err := f.choose(given)
	if err != nil {
		return nil, nil, err
	}
	result := &Result{Summary: chosen.outcome.Summary, Launcher: o.launcher(), Remedies: chosen.remedies}
	if len(o.Remedies) == 0 {
		result.Remedies = append(result.Remedies, f.alternatives(given, chosen)...)
	}
	if f.err != nil {
		return nil, nil, f.err
	}
	pending, err := f.pendingFindings(chosen.outcome, result.Remedies)
	if err != nil {
		return nil, nil, err
	}
	result.Add(pending.Findings...)
	result.Silenced += pending.Silenced
	for _, note := range f.notes {
		if !slices.Contains(result.Findings, note) {
			result.Findings = append(result.Findings, note)
		}
	}
	finding.Sort(result.Findings)
	return result, withCopies(u, chosen.edits), nil
}
