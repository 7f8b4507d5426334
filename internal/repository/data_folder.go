package repository

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/azjson"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/input"
)

// dataKind is one or more of Azure's kinds that count as the same here.
type dataKind []azjson.Kind

var (
	clusterKind = dataKind{azjson.ClusterResource, azjson.SnapshotRecord}
	// placeKinds say which cluster, subscription or region is meant.
	placeKinds = []dataKind{clusterKind, {azjson.UsageEntry}, {azjson.SizeEntry}}
	// localKinds do not say so, but differ from one to the next.
	localKinds = []dataKind{{azjson.Subnet}, {azjson.PolicyAssignment}, {azjson.PolicyExemption}, {azjson.AgentPool}}
)

func holdsAny(x *azjson.Export, kinds []dataKind) bool {
	return slices.ContainsFunc(kinds, func(kind dataKind) bool { return x.Has(kind...) })
}

// dataFolder is the Azure data that lies in one folder.
type dataFolder struct {
	// name is how reports name it, and path is its real path.
	name, path string
	exports    []*azjson.Export
	location   estate.Location
}

// foldersOf gathers exports by their folder, and takes each to be from where its folder's cluster or size listing is.
func foldersOf(files []*input.Contents) []*dataFolder {
	folders := byFolder(files)
	for _, folder := range folders {
		for _, export := range folder.exports {
			export.Location = folder.location
		}
	}
	return folders
}

// byFolder gathers exports by their folder, and leaves them as they are.
func byFolder(files []*input.Contents) []*dataFolder {
	var folders []*dataFolder
	byPath := map[string]*dataFolder{}
	for _, file := range files {
		if file.Azure.Empty() {
			continue
		}
		path := filepath.Dir(file.Path)
		if byPath[path] == nil {
			byPath[path] = &dataFolder{name: nameAbove(file.Name, file.Path, path), path: path}
			folders = append(folders, byPath[path])
		}
		byPath[path].exports = append(byPath[path].exports, file.Azure)
	}
	for _, folder := range folders {
		folder.location = azjson.LocationOf(folder.exports)
	}
	slices.SortFunc(folders, func(a, b *dataFolder) int { return cmp.Compare(a.path, b.path) })
	return folders
}

func (f *dataFolder) has(kind dataKind) bool {
	return slices.ContainsFunc(f.exports, func(x *azjson.Export) bool { return x.Has(kind...) })
}

func (f *dataFolder) namesAPlace() bool { return slices.ContainsFunc(placeKinds, f.has) }

// lendable lists the exports in a site's own folder that are given once, and are not bound to its cluster. A snapshot lends
// nothing: it holds only what reaches its own cluster, so for another it would pass for more than it is.
func (f *dataFolder) lendable(all []*dataFolder) []*azjson.Export {
	if f.has(dataKind{azjson.SnapshotRecord}) {
		return nil
	}
	ofCluster := []dataKind{{azjson.ClusterResource}, {azjson.AgentPool}, {azjson.Subnet}}
	ofSubscription := []dataKind{
		{azjson.UsageEntry},
		{azjson.SizeEntry},
		{azjson.PolicyAssignment},
		{azjson.PolicyDefinition},
	}
	withheld := slices.Concat(ofCluster, repeated(all, ofSubscription))
	return without(f.exports, func(x *azjson.Export) bool { return holdsAny(x, withheld) })
}

// repeated lists the kinds that more than one folder has.
func repeated(folders []*dataFolder, kinds []dataKind) []dataKind {
	return filter(kinds, func(kind dataKind) bool { return countHolding(folders, kind) > 1 })
}

func countHolding(folders []*dataFolder, kind dataKind) int {
	count := 0
	for _, folder := range folders {
		if folder.has(kind) {
			count++
		}
	}
	return count
}

// keyOf goes by files, for the configuration can split the files of one folder.
func keyOf(folders []*dataFolder) string {
	var sources []string
	for _, export := range exportsOf(folders) {
		sources = append(sources, export.Source)
	}
	slices.Sort(sources)
	return strings.Join(sources, "\n")
}

func exportsOf(folders []*dataFolder) []*azjson.Export {
	var exports []*azjson.Export
	for _, folder := range folders {
		exports = append(exports, folder.exports...)
	}
	return exports
}
