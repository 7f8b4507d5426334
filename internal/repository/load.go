package repository

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/azjson"
	"github.com/nodefit/nodefit/internal/crossplane"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/input"
)

// Options say how a repository is read.
type Options struct {
	input.Options
	// Config may be nil.
	Config  *Config
	Exclude Patterns
	// PartWorkloads is set by a command that needs one version of each workload, so that it can be chosen.
	PartWorkloads bool
	// More holds files that have been read already. They count as named, and as lying in the working folder.
	More []input.File
}

// Load reads files, folders and "-".
func Load(paths []string, o Options) (*Repository, error) {
	o.Config = cmp.Or(o.Config, &Config{})
	clusters := o.Config.clustersAmong(paths)
	found, err := scan(paths, clusters, o)
	if err != nil {
		return nil, err
	}
	r := &Repository{
		grouper:  grouper{composites: crossplane.CompositesOf(found.Objects()), splitsWorkloads: o.PartWorkloads},
		given:    resolve(paths),
		found:    found,
		problems: slices.Clone(found.Problems),
		borrowed: map[*doc.Node]bool{},
		served:   map[*group][]*group{},
		estates:  map[string]*estate.Estate{},
	}
	r.clusters = r.exportedClusters()
	r.makeGroups(clusters)
	r.definitions = definitionsOf(r.groups)
	r.definitionKeys = slices.Sorted(maps.Keys(r.definitions))
	return r, nil
}

// scan reads the paths, and the data of the configured clusters among them.
func scan(paths []string, clusters []*Cluster, o Options) (*input.Found, error) {
	var dataPaths []string
	for _, cluster := range clusters {
		if err := cluster.checkPaths(); err != nil {
			return nil, err
		}
		dataPaths = append(dataPaths, cluster.Data...)
	}
	given := resolve(paths)
	data := resolve(dataPaths)
	if len(o.Exclude) > 0 || len(o.Config.Exclude) > 0 {
		o.Excluded = o.exclusionTest(given, data)
	}
	found, err := input.Scan(slices.Concat(paths, dataPaths), o.Options)
	if err != nil {
		return nil, err
	}
	for _, file := range found.Contents {
		readForDataAlone := data.contain(file) && !given.contain(file) && file.Name != input.StdinName
		if readForDataAlone {
			file.Objects = nil
			file.Terraform = nil
			file.Specs = aks.Specs{}
		}
	}
	return found, found.Add(o.More...)
}

// exclusionTest picks what to leave out. To name a path, on the command line or as a cluster's data, is to ask for it,
// whatever the configuration excludes.
func (o Options) exclusionTest(given, data realPaths) func(path string) bool {
	matchesGiven := func(p Pattern) bool { return slices.ContainsFunc(given, p.matches) }
	configured := Patterns(without(o.Config.Exclude, matchesGiven))
	return func(path string) bool {
		if o.Exclude.Match(path) {
			return true
		}
		return configured.Match(path) && !data.containPath(path)
	}
}

// makeGroups makes first the groups of the configured clusters, and then those of the files that are left.
func (r *Repository) makeGroups(clusters []*Cluster) {
	rest := r.found.Contents
	for _, cluster := range clusters {
		if g := r.configuredGroup(cluster, r.found.Contents); g != nil {
			r.groups = append(r.groups, g)
		}
		rest = without(rest, resolve(cluster.Paths, cluster.Data).contain)
	}
	folders := r.withoutOtherRegions(foldersOf(rest))
	r.indexSites(folders, filter(rest, r.holdsPools))
	r.groups = append(r.groups, r.groupsOf(filter(rest, holdsManifests), r.sites)...)
	r.splitSupporters()
	giveUniqueNames(r.groups)
	r.withholdUnplacedUsage(folders)
	r.reportUnusedData(folders)
}

// indexSites shares out the data that no configured cluster owns. A configured cluster without data finds its site as
// any other pools do.
func (r *Repository) indexSites(folders []*dataFolder, poolFiles []*input.Contents) {
	var poolFolders []string
	for _, file := range poolFiles {
		poolFolders = append(poolFolders, folderOf(file))
	}
	withoutData := filter(r.groups, func(g *group) bool { return len(g.site.folders) == 0 })
	for _, g := range withoutData {
		poolFolders = append(poolFolders, g.path)
	}
	r.sites = newSiteIndex(folders, poolFolders)
	for _, g := range withoutData {
		g.site = r.sites.siteOf(g.path)
	}
}

// reportUnusedData says which folders of Azure data go with no unit.
func (r *Repository) reportUnusedData(folders []*dataFolder) {
	groups := r.withPools()
	if len(groups) == 0 {
		return
	}
	used := map[*azjson.Export]bool{}
	for _, g := range groups {
		for _, export := range slices.Concat(r.sites.exportsFor(g.site), exportsOf(g.site.conflicting)) {
			used[export] = true
		}
	}
	for _, data := range folders {
		unused := filter(data.exports, func(x *azjson.Export) bool { return !used[x] && holdsAny(x, placeKinds) })
		switch {
		case len(unused) == 0 || r.isReported(unused[0].Source):
		case isNeighbour(data, groups):
			r.report(neighbourNote(data, unused[0].Source))
		default:
			r.report(r.unusedDataProblem(data, unused[0].Source))
		}
	}
}

// isNeighbour reports whether some data is of another cluster that draws on the same quota as a unit's own.
func isNeighbour(data *dataFolder, groups []*group) bool {
	if !data.has(dataKind{azjson.ClusterResource}) || data.location.Subscription == "" {
		return false
	}
	return slices.ContainsFunc(groups, func(g *group) bool { return g.location() == data.location })
}

func neighbourNote(data *dataFolder, file string) finding.Finding {
	const format = "No unit goes to the cluster in %s. Its agent pools count only against the quota that it shares with others."
	return finding.Finding{
		Rule:     RuleAmbiguousSite,
		Severity: finding.Warning,
		Place:    finding.Place{File: file},
		Message:  fmt.Sprintf(format, data.name),
		Remedy:   "If one does, " + configAdvice,
	}
}

// unusedDataProblem is an error for data that the user named, and a warning otherwise.
func (r *Repository) unusedDataProblem(data *dataFolder, file string) finding.Finding {
	severity := finding.Warning
	if r.isNamed(file) || slices.Contains(r.given, data.path) {
		severity = finding.Error
	}
	const format = "This Azure data in %s is not used: every unit has other data, or is in another region."
	return finding.Finding{
		Rule:     RuleAmbiguousSite,
		Severity: severity,
		Place:    finding.Place{File: file},
		Message:  fmt.Sprintf(format, data.name),
		Remedy:   "If it is not needed, leave it out. If it is, " + configAdvice,
	}
}
