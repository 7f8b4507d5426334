package repository

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/manifest"
)

// A supporter is a group without pools, such as workloads or node classes, that goes to the units near it.

// mayGoTo reports whether a group's manifests could go to the cluster of another.
func (g *group) mayGoTo(other *group) bool {
	if g == other || g.configured != nil {
		return false
	}
	if len(g.site.folders) == 0 || g.site.key() == other.site.key() {
		return true
	}
	return g.site.includes(other.site) || g.site.isOnlyOfSeveralRegions()
}

// unitsServedBy lists the units that a group without pools goes to: the nearest whose cluster it could go to.
func (r *Repository) unitsServedBy(g *group) []*group {
	if _, known := r.served[g]; !known {
		candidates := filter(r.groups, func(other *group) bool { return other.hasPools && g.mayGoTo(other) })
		r.served[g] = mostAlikeInName(g, nearest(g.path, candidates, pathOfGroup))
	}
	return r.served[g]
}

// mostAlikeInName narrows some units to those that share the most words of their name with a group: apps/prod goes to
// clusters/prod, and not to clusters/test.
func mostAlikeInName(g *group, units []*group) []*group {
	words := strings.Split(g.name, "/")
	isShared := func(word string) bool { return slices.Contains(words, word) }
	sharedWords := func(u *group) int { return len(filter(strings.Split(u.name, "/"), isShared)) }
	most := 0
	for _, u := range units {
		most = max(most, sharedWords(u))
	}
	return filter(units, func(u *group) bool { return sharedWords(u) == most })
}

// splitSupporters splits loose files without pools by folder where there are several units, so that each finds its own.
func (r *Repository) splitSupporters() {
	groups := r.withPools()
	if len(groups) < 2 {
		return
	}
	for _, g := range without(r.groups, hasPools) {
		if len(g.members) == 1 {
			groups = append(groups, g)
			continue
		}
		for _, files := range batchesBy(g.members, folderOf) {
			groups = append(groups, r.newGroup(files, g.site))
		}
	}
	r.groups = groups
}

// supportersOf lists the groups without pools that go to any of some groups.
func (r *Repository) supportersOf(parts []*group) []*group {
	isPart := func(g *group) bool { return slices.Contains(parts, g) }
	return filter(r.groups, func(g *group) bool {
		return !g.hasPools && !isPart(g) && slices.ContainsFunc(r.unitsServedBy(g), isPart)
	})
}

// chooseSupporters lists the supporters of some parts. Those that the user picked replace their other versions.
func (r *Repository) chooseSupporters(parts, picked []*group) ([]*group, error) {
	isReplaced := func(g *group) bool {
		return slices.ContainsFunc(picked, func(pick *group) bool { return pick == g || r.clashWith(pick, g) })
	}
	supporters := slices.Concat(picked, without(r.supportersOf(parts), isReplaced))
	if !r.splitsWorkloads {
		return supporters, nil
	}
	workloads := grouper{splitsWorkloads: true}
	found := workloads.findClashExcept(membersOf(supporters), isDefinition)
	if found == nil {
		return supporters, nil
	}
	versions := filter(supporters, func(g *group) bool {
		return slices.Contains(g.members, found.first) || slices.Contains(g.members, found.second)
	})
	names := finding.List(namesOfGroups(versions), 2)
	return nil, fmt.Errorf("%s differ in %s; choose one with --unit, or %s", names, found.title, configAdvice)
}

// unservedWorkloads warns of the workloads that go to no unit and have not been picked, so that no answer counts them.
func (r *Repository) unservedWorkloads(picked []*group) []finding.Finding {
	if !r.splitsWorkloads || len(r.withPools()) == 0 {
		return nil
	}
	unserved := filter(without(r.groups, hasPools), func(g *group) bool {
		return g.configured == nil && !slices.Contains(picked, g) && len(r.unitsServedBy(g)) == 0 && g.holds(isWorkload)
	})
	if len(unserved) == 0 {
		return nil
	}
	names := finding.List(namesOfGroups(unserved), maxUnitsListed)
	return []finding.Finding{
		{
			Rule:     RuleAmbiguousUnit,
			Severity: finding.Warning,
			Message: fmt.Sprintf(
				"The workloads in %s lie nearer to other Azure data than the pools do, and are not counted.",
				names,
			),
			Remedy: "To count them, name them with --unit, or " + configAdvice,
		},
	}
}

func isWorkload(o manifest.Object) bool { return manifest.RoleOf(o) == manifest.Workload }

// noteSharedWorkloads says which workloads a unit is given although they may as well be another unit's.
func (r *Repository) noteSharedWorkloads(d *draft) {
	shared := filter(d.supporters, func(g *group) bool {
		otherUnits := without(r.unitsServedBy(g), d.standsFor)
		return len(otherUnits) > 0 && g.holds(isWorkload)
	})
	if len(shared) == 0 {
		return
	}
	names := finding.List(namesOfGroups(shared), maxUnitsListed)
	d.notes = append(d.notes, finding.Finding{
		Rule:     RuleAmbiguousUnit,
		Severity: finding.Info,
		Message:  fmt.Sprintf("The workloads in %s lie as near to other units, and are taken to go to each.", names),
		Remedy:   "If they do not, leave them out with --exclude, or " + configAdvice,
	})
}
