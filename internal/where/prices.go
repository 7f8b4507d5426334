package where

import (
	"context"
	"fmt"
	"slices"

	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/internal/arm"
	"github.com/nodefit/nodefit/internal/check/evidence"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/vmsize"
)

// PriceLister asks Azure what some sizes cost in some regions.
type PriceLister func(ctx context.Context, sizes, regions []string) (estate.ByLocation[vmsize.Prices], error)

// askPrices gives some regions their own prices of some sizes, or else notes why they have none.
func askPrices(ctx context.Context, lister PriceLister, sizes []string, regions []*estate.Region) {
	if lister == nil || len(sizes) == 0 {
		return
	}
	var names []string
	for _, region := range regions {
		names = append(names, region.Region)
	}
	prices, err := lister(ctx, sizes, names)
	for _, region := range regions {
		region.Prices = prices[estate.Location{Region: region.Region}]
		if err != nil {
			region.Missing = append(slices.Clone(region.Missing), arm.MissingPart(estate.PartPrices, err))
		}
	}
}

// priceChosen prices the nodes that have been chosen without any price of their region.
func priceChosen(ctx context.Context, lister PriceLister, trials []*trial) []finding.Finding {
	var sizes []string
	var regions []*estate.Region
	for _, t := range trials {
		regions = append(regions, t.region)
		for _, group := range t.Nodes {
			sizes = appendNew(sizes, group.Size)
		}
	}
	askPrices(ctx, lister, sizes, regions)
	choosesSizes := false
	for _, t := range trials {
		for i := range t.Nodes {
			group := &t.Nodes[i]
			group.PricePerHour = t.priceOf(group.Size, group.CapacityType == karpv1.CapacityTypeSpot)
		}
		choosesSizes = choosesSizes || t.choosesSizes
	}
	if !choosesSizes {
		return nil
	}
	const (
		message = "The NodePools' sizes are chosen by the built-in catalogue's prices, and then costed at each region's own. " +
			"A region's whole price list may lead to cheaper ones."
		remedy = "Name at most %d regions with --regions, or give a snapshot of them."
	)
	return []finding.Finding{evidence.Incomplete(finding.Info, message, fmt.Sprintf(remedy, MostWholePriceLists))}
}

// MostWholePriceLists is the number of regions up to which it is worth reading each one's whole price list.
const MostWholePriceLists = 3
