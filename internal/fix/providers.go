package fix

import (
	"cmp"
	"context"

	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/plan"
	"github.com/nodefit/nodefit/internal/unit"
)

// CompareProviders plans all of the workloads afresh: under NAP, under NAP with the remedy cheaper, and under nodefit.
func CompareProviders(ctx context.Context, u *unit.Unit, o Options) (*plan.Providers, error) {
	o.Remedies = []string{cheaperName}
	withLauncher := cmp.Or(fit.WithLauncher(o.launcher()), fit.Nodefit)
	o.Provider = fit.NAP
	f := &fixer{Options: o, ctx: ctx, afresh: true}
	given, err := f.check(u)
	if err != nil {
		return nil, err
	}
	if err := f.checkWorkloads(given); err != nil {
		return nil, err
	}
	chosen, err := f.choose(given)
	if err != nil || f.err != nil {
		return nil, cmp.Or(err, f.err)
	}
	if f.planOf(chosen.outcome) == nil {
		return nil, chosen.outcome.planErr
	}
	ours := f.planOptions()
	ours.Provider = withLauncher
	packed, err := plan.Run(ctx, u, ours)
	if err != nil {
		return nil, err
	}
	providers := &plan.Providers{
		NAP:        f.planOf(given).Fleet,
		CheaperNAP: f.planOf(chosen.outcome).Fleet,
		Edits:      []string{},
		Nodefit:    packed.Fleet,
	}
	for _, remedy := range chosen.remedies {
		if remedy.Chosen {
			providers.Edits = append(providers.Edits, remedy.Object+": "+remedy.Summary)
		}
	}
	return providers, nil
}
