// Package promises adds up who holds each vCPU quota, and what autoscalers, upgrades and NodePool limits have promised
// of it. It is the command quota, and the rule of check on clusters that count on the same vCPUs.
package promises

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/check/evidence"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/manifest"
	"github.com/nodefit/nodefit/internal/quota"
	"github.com/nodefit/nodefit/internal/unit"
	"github.com/nodefit/nodefit/internal/vmsize"
)

// Options are the choices of the command.
type Options struct {
	fit.Options
	// All also lists the quotas of which nothing is used or promised.
	All bool
	// OnlyRegion, if set, is the one region to report on. A unit for which no input names a region is taken to be there.
	OnlyRegion string
	// NodesSeen lists the clusters whose units hold all of Karpenter's nodes, even if that is none.
	NodesSeen []aks.ID
	// UnplacedUsage is the usage among the inputs that is of none of the regions. It may be a unit's own.
	UnplacedUsage []estate.UnplacedUsage
}

// Run reports on the clusters of some units. Of two that have the same pool of one cluster, the first counts. The regions
// fill in the sizes and usage that a unit lacks.
func Run(units []*unit.Unit, regions []*estate.Region, o Options) (*Result, error) {
	merged, err := mergeByCluster(units)
	if err != nil {
		return nil, err
	}
	b := books{onlyRegion: o.OnlyRegion, nodesSeen: o.NodesSeen}
	var firstErr error
	for _, u := range merged {
		if err := b.addUnit(withRegions(u, regions, o.OnlyRegion), o.Options); err != nil {
			firstErr = cmp.Or(firstErr, fmt.Errorf("%s: %w", u.Name, err))
			b.findings = append(b.findings, notCounted(u, err))
		}
	}
	if len(b.accounts) == 0 && firstErr != nil {
		return nil, firstErr
	}
	b.accounts = slices.DeleteFunc(b.accounts, func(a *account) bool { return !b.shows(a.Region) })
	b.addRegions(slices.DeleteFunc(slices.Clone(regions), func(r *estate.Region) bool { return !b.shows(r.Region) }))
	b.addUnplacedUsage(o.UnplacedUsage)
	if len(b.accounts) == 0 {
		return nil, whyNoAccount(o)
	}
	return b.result(o), nil
}

func notCounted(u *unit.Unit, err error) finding.Finding {
	fault := finding.FaultOf(err, finding.Place{})
	return finding.Finding{
		Rule:     evidence.UnitNotChecked.Name,
		Severity: finding.Error,
		Place:    fault.Place,
		Message:  finding.Sentence("The pools of " + u.Name + " are not counted: " + fault.Cause.Error()),
		Remedy:   "The others are counted as usual.",
	}
}

// mergeByCluster gives the NodePools and nodes of each cluster to the first unit that goes there, so that a pool meets
// its nodes.
func mergeByCluster(units []*unit.Unit) ([]*unit.Unit, error) {
	var merged []*unit.Unit
	first := map[string]int{}
	for _, u := range units {
		if u.Cluster == nil {
			merged = append(merged, u)
			continue
		}
		i, seen := first[keyOf(u.Cluster)]
		if !seen {
			first[keyOf(u.Cluster)] = len(merged)
			merged = append(merged, u)
			continue
		}
		ofKarpenter := func(o manifest.Object) bool { return unit.IsPoolOrClass(o) || unit.IsNodeOrClaim(o) }
		theirs, _ := u.Select(ofKarpenter) // of two that clash, the first counts
		joined, err := merged[i].WithOnly(withNew(merged[i].AllObjects(), theirs))
		if err != nil {
			return nil, err
		}
		merged[i] = joined
		rest, err := u.WithOnly(slices.DeleteFunc(u.AllObjects(), ofKarpenter))
		if err != nil {
			return nil, err
		}
		merged = append(merged, rest) // it may declare agent pools
	}
	return merged, nil
}

func withNew(objects, more []manifest.Object) []manifest.Object {
	have := map[string]bool{}
	for _, object := range objects {
		have[object.Key()] = true
	}
	return append(objects, slices.DeleteFunc(more, func(o manifest.Object) bool { return have[o.Key()] })...)
}

// withRegions copies a unit, with the sizes and usage of the regions of which its estate has none.
func withRegions(u *unit.Unit, regions []*estate.Region, onlyRegion string) *unit.Unit {
	known := *u.Estate
	known.Sizes = estate.ByLocation[[]*vmsize.Size]{}
	known.Quota = estate.ByLocation[quota.Ledger]{}
	maps.Copy(known.Sizes, u.Estate.Sizes)
	maps.Copy(known.Quota, u.Estate.Quota)
	isLeftOut := func(c *estate.Cluster) bool { return onlyRegion != "" && c.Region != onlyRegion }
	known.Clusters = slices.DeleteFunc(slices.Clone(known.Clusters), isLeftOut)
	filled := *u
	filled.Estate = &known
	if u.Cluster == nil { // its own data and zones say where it is, and the other regions do not
		filled.Region = cmp.Or(u.Region, u.Where("").LikelyRegion, onlyRegion)
		if view, err := u.Estate.View(u.Where("")); err == nil && !view.RegionAssumed {
			filled.Region = view.Region
		}
	}
	for _, region := range regions {
		if len(region.Sizes) > 0 && !slices.ContainsFunc(u.Estate.Sizes.Locations(), region.MayBe) {
			known.Sizes[region.Location] = region.Sizes
		}
		if len(region.Usage.Ledger) > 0 && !slices.ContainsFunc(u.Estate.Quota.Locations(), region.MayBe) {
			known.Quota[region.Location] = region.Usage.Ledger
		}
	}
	if u.Cluster != nil && !slices.ContainsFunc(known.Sizes.Locations(), estate.LocationOf(u.Cluster).MayBe) {
		known.Sizes = nil // the catalogue knows the vCPUs and family of most sizes
	}
	return &filled
}
