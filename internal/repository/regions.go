package repository

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nodefit/nodefit/internal/azjson"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/vmsize"
)

// policyKinds hold in every region of a subscription.
var policyKinds = []azjson.Kind{
	azjson.PolicyAssignment, azjson.PolicyDefinition, azjson.PolicyExemption,
	azjson.AliasListing, azjson.ResourceGroup, azjson.Subscription,
}

// reading is what one folder says of Azure.
type reading struct {
	*dataFolder
	known *estate.Estate
	// subscription is empty where nothing says which it is.
	subscription string
	// faults says what is wrong with the folder's data.
	faults []string
}

// Regions sorts Azure's exports by subscription and region, whatever units there are. It also gives each
// listing of usage whose region it cannot tell.
func (r *Repository) Regions() ([]*estate.Region, []estate.UnplacedUsage) {
	readings := r.readings()
	byLocation := estate.ByLocation[*estate.Region]{}
	for _, folder := range readings {
		for _, part := range folder.regions() {
			byLocation[part.Location] = mergeRegions(byLocation[part.Location], part)
		}
	}
	unplaced := placeUsage(byLocation, readings)
	var regions []*estate.Region
	for _, location := range byLocation.Locations() {
		region := byLocation[location]
		givePrices(region, readings)
		givePolicy(region, readings)
		region.Faults = append(region.Faults, r.faultsOutside(readings)...)
		regions = append(regions, region)
	}
	return regions, unplaced
}

// Policy lists the exports of policy that are no part of a snapshot, to be laid over what Azure has.
func (r *Repository) Policy() []*azjson.Export {
	var exports []*azjson.Export
	for _, folder := range without(byFolder(r.found.Contents), (*dataFolder).isSnapshot) {
		exports = append(exports, folder.policy()...)
	}
	return exports
}

// HoldsRegions reports whether any region's sizes or usage are among the inputs, or a snapshot that could hold them.
func (r *Repository) HoldsRegions() bool {
	return slices.ContainsFunc(r.found.Contents, func(file *input.Contents) bool {
		return file.Azure.Has(azjson.SizeEntry, azjson.UsageEntry, azjson.SnapshotRecord)
	})
}

// readings reads each folder by itself, the newest snapshot first and plain exports last.
func (r *Repository) readings() []*reading {
	var readings []*reading
	for _, folder := range byFolder(r.found.Contents) {
		readings = append(readings, r.read(folder))
	}
	named := map[string]bool{}
	for _, folder := range readings {
		named[folder.subscription] = true
	}
	delete(named, "")
	if len(named) == 1 { // what does not say which subscription it is of is taken to be of the only one
		for _, folder := range readings {
			folder.subscription = slices.Collect(maps.Keys(named))[0]
		}
	}
	slices.SortStableFunc(readings, func(a, b *reading) int { return b.takenAt().Compare(a.takenAt()) })
	return readings
}

func (r *Repository) read(folder *dataFolder) *reading {
	result := &reading{dataFolder: folder, known: &estate.Estate{}}
	assembly, err := azjson.Assemble(folder.exports...)
	if err != nil {
		result.faults = append(result.faults, finding.Sentence(err.Error()))
	} else {
		result.known = assembly.Estate
	}
	result.placeByPrices()
	result.subscription = cmp.Or(folder.location.Subscription, strings.ToLower(result.known.Subscription))
	for _, page := range result.known.FirstPages {
		result.faults = append(result.faults, page.File+" has a next page that is not among the inputs.")
	}
	for _, file := range r.unreadExports() {
		if filepath.Dir(input.RealPath(file)) == folder.path {
			result.faults = append(result.faults, file+" cannot be read.")
		}
	}
	return result
}

// placeByPrices takes a folder to be of the one region of its prices, if it has usage and nothing else says where from.
func (f *reading) placeByPrices() {
	priced := f.known.Prices.Regions()
	ledger, isUnplaced := f.known.Quota[estate.Location{}]
	if isUnplaced && len(priced) == 1 && len(f.known.Sizes) == 0 {
		f.location = estate.Location{Region: priced[0]}
		f.known = f.known.WithQuota(f.location, ledger)
	}
}

// unreadExports lists the files that seem to be inputs, and are broken.
func (r *Repository) unreadExports() []string {
	var files []string
	for _, problem := range r.found.Problems {
		if problem.Rule == input.RuleBrokenFile {
			files = append(files, problem.File)
		}
	}
	return files
}

// faultsOutside lists the faults that belong to no one region, and so may bear on any.
func (r *Repository) faultsOutside(readings []*reading) []string {
	var faults []string
	for _, folder := range readings {
		if len(folder.locations()) == 0 && !folder.namesAPlace() {
			faults = append(faults, folder.faults...)
		}
	}
	for _, file := range r.unreadExports() {
		holdsIt := func(folder *reading) bool { return folder.path == filepath.Dir(input.RealPath(file)) }
		if !slices.ContainsFunc(readings, holdsIt) {
			faults = append(faults, file+" cannot be read.")
		}
	}
	return faults
}

func (f *reading) takenAt() time.Time {
	if f.known.Snapshot == nil {
		return time.Time{}
	}
	return f.known.Snapshot.TakenAt
}

// locations lists those of which the folder has sizes or usage, or should have.
func (f *reading) locations() []estate.Location {
	locations := slices.Concat(f.known.Sizes.Locations(), f.known.Quota.Locations())
	if f.isSnapshot() || len(f.faults) > 0 {
		locations = append(locations, f.location)
	}
	return without(locations, func(location estate.Location) bool { return location.Region == "" })
}

// regions gives what the folder says of each location. One may come several times.
func (f *reading) regions() []*estate.Region {
	var regions []*estate.Region
	for _, location := range f.locations() {
		region := f.known.RegionAt(location)
		region.Subscription = cmp.Or(location.Subscription, f.subscription)
		region.Faults = f.faults
		regions = append(regions, region)
	}
	return regions
}

// mergeRegions adds to a region what an older folder, or one of unknown age, says of it.
func mergeRegions(first, later *estate.Region) *estate.Region {
	if first == nil {
		first = &estate.Region{Location: later.Location, Missing: later.Missing}
	}
	if !first.Listed {
		first.Listed = later.Listed
		first.Sizes = later.Sizes
	}
	first.Usage = first.Usage.Merge(later.Usage)
	for _, fault := range later.Faults {
		if !slices.Contains(first.Faults, fault) {
			first.Faults = append(first.Faults, fault)
		}
	}
	return first
}

// placeUsage gives the usage that names no region to the only one that there is, and returns the rest.
func placeUsage(regions estate.ByLocation[*estate.Region], readings []*reading) []estate.UnplacedUsage {
	var unplaced []estate.UnplacedUsage
	for _, folder := range readings {
		for location, ledger := range folder.known.Quota {
			if location.Region != "" {
				continue
			}
			all := regions.Locations()
			if len(all) == 1 && all[0].MayBe(folder.likelyLocation()) {
				only := regions[all[0]]
				only.Usage = only.Usage.Merge(folder.known.UsageOf(ledger))
				continue
			}
			usage := filter(folder.exports, func(x *azjson.Export) bool { return x.Has(azjson.UsageEntry) })
			note := unplacedUsageProblem(usage[0].Source)
			note.Message = "This usage does not say which region it is of, so it is not used."
			unplaced = append(unplaced, estate.UnplacedUsage{Usage: folder.known.UsageOf(ledger), Warning: note})
		}
	}
	return unplaced
}

// likelyLocation has the region after which the folder is named, if any. That is too little to place its data, and
// enough to keep it from another region.
func (f *reading) likelyLocation() estate.Location {
	location := estate.Location{Subscription: f.subscription}
	if name := vmsize.NormalRegion(filepath.Base(f.path)); f.known.CheckRegion(name) == nil {
		location.Region = name
	}
	return location
}

// givePrices takes the newest list that there is, for list prices are the same in every subscription.
func givePrices(region *estate.Region, readings []*reading) {
	for _, folder := range readings {
		if prices, known := folder.known.Prices[estate.Location{Region: region.Region}]; known {
			region.Prices = prices
			return
		}
	}
}

// givePolicy gives a region all the exported policy of its subscription, and that of one snapshot: its own, or else the
// newest. Policy that names no subscription, and lies with no region's data, holds for all.
func givePolicy(region *estate.Region, readings []*reading) {
	isOwn := func(folder *reading) bool {
		return slices.ContainsFunc(folder.locations(), func(at estate.Location) bool { return at.Region == region.Region })
	}
	reaching := filter(readings, func(folder *reading) bool {
		isShared := folder.subscription == "" && len(folder.locations()) == 0
		return folder.subscription == region.Subscription || isShared
	})
	var exports []*azjson.Export
	for _, folder := range reaching {
		if !folder.isSnapshot() {
			exports = append(exports, folder.policy()...)
		}
	}
	snapshots := filter(reaching, func(folder *reading) bool { return folder.known.Fetched(estate.PartAssignments) })
	snapshots = slices.Concat(filter(snapshots, isOwn), snapshots)
	if len(snapshots) > 0 {
		for _, export := range snapshots[0].policy() {
			givingWay := *export
			givingWay.Live = true
			exports = append(exports, &givingWay)
		}
	}
	assembly, err := azjson.Assemble(exports...)
	if err != nil {
		region.Faults = append(region.Faults, finding.Sentence(err.Error()))
		return
	}
	region.TakePolicy(assembly.Estate)
	region.HasPolicy = region.HasPolicy || len(snapshots) > 0
}

func (f *dataFolder) isSnapshot() bool { return f.has(dataKind{azjson.SnapshotRecord}) }

// policy lists the policy in the folder, without anything else that its files hold.
func (f *dataFolder) policy() []*azjson.Export {
	var exports []*azjson.Export
	for _, export := range f.exports {
		if export.Has(policyKinds...) {
			exports = append(exports, export.OnlyPolicy())
		}
	}
	return exports
}
