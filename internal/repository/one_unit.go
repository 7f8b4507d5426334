package repository

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/azjson"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/unit"
)

// Live is what was read just now, for one unit. What files hold overrides it.
type Live struct {
	// Cluster is what the API server holds.
	Cluster []*input.Contents
	// Azure is what Azure holds around the cluster with ClusterID.
	Azure     []*azjson.Export
	ClusterID aks.ID
}

// choose finds groups by their names, each once.
func (r *Repository) choose(names []string, among []*group) ([]*group, error) {
	var chosen []*group
	for _, name := range names {
		g := findGroup(name, among)
		if g == nil {
			known := cmp.Or(finding.List(r.Names(), maxChoicesListed), "none with pools")
			return nil, fmt.Errorf("there is no unit %q; the inputs have %s", name, known)
		}
		if !slices.Contains(chosen, g) {
			chosen = append(chosen, g)
		}
	}
	return chosen, nil
}

// findGroup finds a group by its name, or else by any path to its folder.
func findGroup(name string, among []*group) *group {
	for _, g := range among {
		if g.name == filepath.ToSlash(filepath.Clean(name)) {
			return g
		}
	}
	if !exists(name) {
		return nil
	}
	path := input.RealPath(name)
	for _, g := range among {
		if g.path == path {
			return g
		}
	}
	return nil
}

// One makes a single unit of those with some names, or of all. It refuses units that cannot go to one cluster. A name may
// also be that of workloads, to choose among their versions.
func (r *Repository) One(names []string, live Live) (*unit.Unit, error) {
	chosen, err := r.choose(names, r.groups)
	if err != nil {
		return nil, err
	}
	parts := filter(chosen, hasPools)
	takesAll := len(parts) == 0
	if takesAll {
		parts = r.withPools()
	}
	joined, err := r.join(parts)
	if err != nil {
		return nil, err
	}
	supporters, err := r.chooseSupporters(parts, without(chosen, hasPools))
	if err != nil {
		return nil, err
	}
	u, err := r.build(joined, parts, supporters, live)
	if err != nil {
		return nil, err
	}
	u.Notes = append(u.Notes, r.unservedWorkloads(chosen)...)
	if takesAll && len(parts) > 1 {
		u.Notes = append(u.Notes, joinedNote(parts))
	}
	return u, nil
}

func joinedNote(parts []*group) finding.Finding {
	names := finding.List(namesOfGroups(parts), maxUnitsListed)
	return finding.Finding{
		Rule:     RuleAmbiguousUnit,
		Severity: finding.Info,
		Message:  fmt.Sprintf("The units %s are taken to go to one cluster, since nothing in them clashes.", names),
		Remedy:   "If they do not, choose one with --unit.",
	}
}

// join makes one group of several with pools. Of none, it makes one of all the manifests that there are.
func (r *Repository) join(parts []*group) (*group, error) {
	if len(parts) == 0 {
		return &group{name: ".", members: filter(r.found.Contents, holdsManifests), site: r.sites.siteOfAll()}, nil
	}
	if len(parts) == 1 {
		return parts[0], nil
	}
	joined := &group{
		name:     strings.Join(namesOfGroups(parts), " + "),
		path:     parts[0].path,
		site:     parts[0].site,
		hasPools: true,
	}
	choice := fmt.Sprintf("choose a unit with --unit: there are %s", finding.List(namesOfGroups(parts), maxChoicesListed))
	for _, part := range parts {
		if part.configured != nil || part.site.key() != joined.site.key() {
			return nil, fmt.Errorf("%s, which go to different clusters", choice)
		}
		joined.path = commonFolder(joined.path, part.path)
		joined.members = append(joined.members, part.members...)
	}
	if found := r.findClash(joined.members); found != nil {
		return nil, fmt.Errorf("%s, and they differ in %s", choice, found.title)
	}
	return joined, nil
}
