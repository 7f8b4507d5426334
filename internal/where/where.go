// Package where tries some nodes, or a cluster's pools and workloads, in many regions, and ranks the regions.
package where

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
)

// Options are the choices that hold in every region.
type Options struct {
	fit.Options
	// Prices, if set, is asked for the prices of just the sizes that matter, and the regions have none of their own.
	Prices PriceLister
	// SpotScores is nil where Azure is not asked.
	SpotScores SpotScorer
	// Progress, if set, is called from any goroutine as each region is done.
	Progress func()
}

// Question is what is to fit.
type Question interface {
	// String says what that is, for a headline.
	String() string
	// sizes lists those whose prices decide which is taken. It is empty where they are too many to name.
	sizes([]*estate.Region) []string
	// try puts it to the gates in one region whose sizes are known.
	try(context.Context, *trial) error
	// findings are those on the question itself, once every region has been tried.
	findings([]*estate.Region) []finding.Finding
}

// Run tries a question in each region.
func Run(ctx context.Context, question Question, regions []*estate.Region, o Options) (*Result, error) {
	o.OwnPrices = true
	named := question.sizes(regions)
	askPrices(ctx, o.Prices, named, regions)
	trials := make([]*trial, len(regions))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, region := range regions {
		group.Go(func() (err error) {
			trials[i], err = tryIn(groupCtx, question, region, o.Options)
			if o.Progress != nil {
				o.Progress()
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}

	result := &Result{Request: question.String(), Launcher: cmp.Or(o.Provider, fit.NAP).Launcher, Capacity: capacityCaveat}
	findings := question.findings(regions)
	if o.Prices != nil && len(named) == 0 {
		findings = append(findings, priceChosen(ctx, o.Prices, trials)...)
	}
	for _, t := range trials {
		t.addUpCost()
		result.Regions = append(result.Regions, t.Answer)
		findings = appendNew(findings, t.findings...)
	}
	findings = append(findings, addSpotScores(ctx, result.Regions, o.SpotScores)...)
	slices.SortStableFunc(result.Regions, bestFirst)
	result.Summary = finding.Summarize(findings, nil)
	result.NotChecked = append(result.NotChecked, result.uncheckedEverywhere()...)
	return result, ctx.Err()
}

func tryIn(ctx context.Context, question Question, region *estate.Region, options fit.Options) (*trial, error) {
	t := newTrial(region, options)
	switch {
	case len(region.Faults) > 0:
		t.cannotTell(fit.GateSubscription, strings.Join(region.Faults, " "))
	case !region.Listed:
		t.lacks(fit.GateSubscription, estate.PartSizes, "Its sizes", "az", "vm", "list-skus", "--all", "-l", region.Region)
	default:
		if err := question.try(ctx, t); err != nil {
			return nil, err
		}
	}
	t.finish()
	return t, nil
}

func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
