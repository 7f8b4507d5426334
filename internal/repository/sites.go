package repository

import (
	"path/filepath"
	"slices"

	"github.com/nodefit/nodefit/internal/azjson"
	"github.com/nodefit/nodefit/internal/estate"
)

// site is the Azure data that is some units' own. What is shared comes on top.
type site struct {
	folders []*dataFolder
	// conflicting lists the folders of different clusters that could each be meant, where nothing says which.
	conflicting []*dataFolder
}

func (s site) has(kind dataKind) bool { return countHolding(s.folders, kind) > 0 }

// key is equal for equal sites.
func (s site) key() string { return keyOf(s.folders) + "?" + keyOf(s.conflicting) }

// includes reports whether a site has all the data of another, which has some.
func (s site) includes(other site) bool {
	isMissing := func(f *dataFolder) bool { return !slices.Contains(s.folders, f) }
	return len(other.folders) > 0 && !slices.ContainsFunc(other.folders, isMissing)
}

// isOnlyOfSeveralRegions reports whether a site is the exports of regions to compare, and so says nothing of a cluster.
func (s site) isOnlyOfSeveralRegions() bool {
	regions := map[string]bool{}
	for _, folder := range s.folders {
		regions[folder.location.Region] = true
	}
	delete(regions, "")
	return len(regions) > 1 && !s.has(clusterKind)
}

// siteIndex knows which Azure data is shared, and which is a site's own.
type siteIndex struct {
	// own holds the folders with a kind of data that another folder has too.
	own []*dataFolder
	// shared holds what is given once, and so applies to all.
	shared []*azjson.Export
	// sharedClusters holds the folder of the cluster among that, if there is one.
	sharedClusters []*dataFolder
	// lendable holds what is given once too, but in a site's own folder. It goes only to sites known to be in its subscription.
	lendable []*azjson.Export
	// unclaimed holds the folders of own that are no unit's first choice.
	unclaimed []*dataFolder
	// poolFolders holds the folders that have pools.
	poolFolders []string
	// agreed caches the answers of agree.
	agreed map[string]bool
}

func newSiteIndex(folders []*dataFolder, poolFolders []string) *siteIndex {
	index := &siteIndex{poolFolders: poolFolders, agreed: map[string]bool{}}
	repeatedPlaces := repeated(folders, placeKinds)
	repeatedLocals := repeated(folders, localKinds)
	for _, folder := range folders {
		distinguishing := repeatedLocals
		if folder.namesAPlace() {
			distinguishing = repeatedPlaces
		}
		if slices.ContainsFunc(distinguishing, folder.has) {
			index.own = append(index.own, folder)
			index.lendable = append(index.lendable, folder.lendable(folders)...)
			continue
		}
		index.shared = append(index.shared, folder.exports...)
		if folder.has(clusterKind) {
			index.sharedClusters = append(index.sharedClusters, folder)
		}
	}
	index.releaseUnclaimed()
	return index
}

// releaseUnclaimed deals with the data that no folder with pools finds first. Policy and subnets among it apply to all,
// and the rest can complete a site that has no cluster.
func (index *siteIndex) releaseUnclaimed() {
	claimed := map[*dataFolder]bool{}
	for _, folder := range index.poolFolders {
		for _, data := range index.search(folder, index.own, nil).folders {
			claimed[data] = true
		}
	}
	for _, data := range index.own {
		if claimed[data] {
			continue
		}
		if data.namesAPlace() {
			index.unclaimed = append(index.unclaimed, data)
		} else {
			index.shared = append(index.shared, data.exports...)
		}
	}
	index.own = filter(index.own, func(data *dataFolder) bool { return claimed[data] || data.namesAPlace() })
}

// agree reports whether some folders can be one site: they contradict each other in nothing, and are of one cluster at most.
func (index *siteIndex) agree(folders []*dataFolder) bool {
	if len(folders) < 2 {
		return true
	}
	key := keyOf(folders)
	if _, known := index.agreed[key]; !known {
		assembly, err := azjson.Assemble(exportsOf(folders)...)
		index.agreed[key] = err == nil && len(assembly.Estate.Clusters) <= 1
	}
	return index.agreed[key]
}

// search goes up from a folder to the first level that has candidates under it, and adds those to what a site has so far.
func (index *siteIndex) search(from string, candidates, soFar []*dataFolder) site {
	for level := from; ; level = filepath.Dir(level) {
		under := filter(candidates, func(f *dataFolder) bool { return within(f.path, level) })
		if len(under) > 0 {
			return index.chooseAt(level, under, soFar)
		}
		if level == filepath.Dir(level) {
			return site{folders: soFar}
		}
	}
}

// chooseAt takes all the folders under a level if they agree with each other and with what a site has so far; or else
// those that no pool lies nearer to; or else those in and beside that level.
func (index *siteIndex) chooseAt(level string, under, soFar []*dataFolder) site {
	withoutNearerPools := without(under, func(f *dataFolder) bool { return index.hasNearerPools(f, level) })
	beside := filter(under, func(f *dataFolder) bool { return f.path == level || filepath.Dir(f.path) == level })
	for _, choice := range [][]*dataFolder{under, withoutNearerPools, beside} {
		chosen := slices.Concat(soFar, choice)
		if len(choice) > 0 && index.agree(chosen) {
			return site{folders: chosen}
		}
	}
	return site{folders: soFar, conflicting: filter(under, (*dataFolder).namesAPlace)}
}

// hasNearerPools reports whether some data and a folder with pools have a folder in common that is deeper than a level.
func (index *siteIndex) hasNearerPools(data *dataFolder, level string) bool {
	isNearer := func(folder string) bool { return closeness(folder, data.path) > len(level) }
	return slices.ContainsFunc(index.poolFolders, isNearer)
}

// siteOf finds the site of the manifests in a folder.
func (index *siteIndex) siteOf(folder string) site {
	first := index.search(folder, index.own, nil)
	if len(first.folders) == 0 || first.has(clusterKind) {
		return first
	}
	location := azjson.LocationOf(exportsOf(first.folders))
	fitting := filter(index.unclaimed, func(data *dataFolder) bool {
		if slices.Contains(first.folders, data) || !data.location.MayBe(location) {
			return false
		}
		return index.agree(append(slices.Clone(first.folders), data))
	})
	completed := index.search(folder, fitting, first.folders)
	if slices.ContainsFunc(first.folders, (*dataFolder).namesAPlace) {
		completed.conflicting = nil // it says where it is by itself
	}
	return completed
}

// siteOfAll is all the data, if that can be one site.
func (index *siteIndex) siteOfAll() site {
	if index.agree(index.own) {
		return site{folders: index.own}
	}
	return site{conflicting: index.own}
}

// exportsFor adds to a site's own exports those shared ones that may be of its place, and of a kind that it lacks.
func (index *siteIndex) exportsFor(s site) []*azjson.Export {
	exports := exportsOf(s.folders)
	location := azjson.LocationOf(exports)
	ownKinds := filter(placeKinds, s.has)
	for _, export := range index.availableAt(location) {
		isBoundToPlace := holdsAny(export, placeKinds) || export.Has(azjson.Subnet)
		isFromElsewhere := isBoundToPlace && !export.Location.MayBe(location)
		if isFromElsewhere || holdsAny(export, ownKinds) || slices.Contains(exports, export) {
			continue
		}
		exports = append(exports, export)
	}
	return exports
}

// availableAt lists what is shared and, for a site that knows where it is, what others in its subscription lend.
func (index *siteIndex) availableAt(location estate.Location) []*azjson.Export {
	if location.Region == "" {
		return index.shared
	}
	subscription := estate.Location{Subscription: location.Subscription}
	lent := filter(index.lendable, func(x *azjson.Export) bool { return x.Location.MayBe(subscription) })
	return slices.Concat(index.shared, lent)
}
