package repository

import (
	"errors"
	"slices"

	"github.com/nodefit/nodefit/internal/azjson"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/manifest"
	"github.com/nodefit/nodefit/internal/unit"
)

// How many names a message lists before it only counts the rest.
const (
	maxClustersListed = 4
	maxUnitsListed    = 5
	maxChoicesListed  = 20
)

// The rules of the findings on how inputs are sorted.
const (
	RuleAmbiguousSite = "ambiguous-site"
	RuleAmbiguousUnit = "ambiguous-unit"
)

const configAdvice = "name each cluster with its paths and data under clusters in " + input.ConfigName + "."

// draft is a unit in the making.
type draft struct {
	*group
	// parts are the groups that it stands for: several, where they were joined.
	parts []*group
	// supporters are the groups without pools that go to the same cluster.
	supporters []*group
	objects    []manifest.Object
	notes      []finding.Finding
}

func (d *draft) standsFor(g *group) bool { return slices.Contains(d.parts, g) }

// build makes the unit of a group, which stands for some parts, with the groups that support it.
func (r *Repository) build(g *group, parts, supporters []*group, live Live) (*unit.Unit, error) {
	d := &draft{group: g, parts: parts, supporters: supporters}
	r.gatherObjects(d, live)
	r.noteSharedWorkloads(d)
	r.noteBorrowedCluster(d)
	azure, err := r.estateOf(g.site, live.Azure)
	if err != nil {
		return nil, err
	}
	u, err := unit.New(g.name, d.objects, azure)
	if err != nil {
		return nil, err
	}
	members := slices.Concat(g.members, membersOf(supporters))
	u.Specs = specsOf(members)
	for _, member := range members {
		u.Terraform = append(u.Terraform, member.Terraform...)
		u.Reads = append(u.Reads, member.Reads...)
	}
	u.UnreadClasses = r.found.UnreadClasses
	u.Notes = d.notes
	u.AllClusters = r.Clusters()
	if g.configured != nil {
		u.Region = g.configured.Region
	}
	if live.ClusterID != "" {
		return u, setLiveCluster(u, live.ClusterID)
	}
	setConfiguredCluster(u, g.configured)
	noteAmbiguousCluster(u, g)
	return u, nil
}

func (r *Repository) gatherObjects(d *draft, live Live) {
	d.objects = d.group.objects()
	for _, supporter := range d.supporters {
		d.objects = append(d.objects, without(supporter.objects(), isDefinition)...)
	}
	for _, page := range live.Cluster {
		d.objects = append(d.objects, without(page.Objects, unit.IsNodeClass)...)
	}
	r.borrow(d)
	for _, page := range live.Cluster { // only now, or the files' classes, which override these, would not be borrowed
		d.objects = append(d.objects, filter(page.Objects, unit.IsNodeClass)...)
	}
}

// estateOf assembles a site's data, once for all its units.
func (r *Repository) estateOf(s site, live []*azjson.Export) (*estate.Estate, error) {
	if len(live) > 0 {
		return r.assemble(slices.Concat(r.sites.exportsFor(s), live))
	}
	key := keyOf(s.folders)
	if r.estates[key] == nil {
		known, err := r.assemble(r.sites.exportsFor(s))
		if err != nil {
			return nil, err
		}
		r.estates[key] = known
	}
	return r.estates[key], nil
}

// assemble leaves out, and reports, the files found in folders that contradict another. Neither of two is believed.
func (r *Repository) assemble(exports []*azjson.Export) (*estate.Estate, error) {
	for {
		assembly, err := azjson.Assemble(exports...)
		if err == nil {
			return assembly.Estate, nil
		}
		atFault := []string{finding.FaultOf(err, finding.Place{}).File}
		if clash, ok := errors.AsType[*finding.Clash](err); ok {
			atFault = append(atFault, clash.First.File)
		}
		rest := without(exports, func(x *azjson.Export) bool { return slices.Contains(atFault, x.Source) })
		if len(rest) == len(exports) || slices.ContainsFunc(atFault, r.isNamed) {
			return nil, err
		}
		r.report(input.BrokenFinding(err, ""))
		exports = rest
	}
}

func (r *Repository) isNamed(file string) bool {
	return slices.ContainsFunc(r.found.Contents, func(c *input.Contents) bool { return c.Named && c.Name == file })
}
