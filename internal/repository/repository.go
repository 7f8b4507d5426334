// Package repository sorts inputs into units, and gives each the Azure data that applies to it.
//
// A unit is what goes to one cluster. Load sorts the manifests into groups, and Azure's exports into data folders. Each
// group with pools becomes a unit: it gets the nearest data folders as its site, the workloads of the groups that support
// it, and the node classes that it borrows.
package repository

import (
	"slices"

	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/input"
)

// Repository is some inputs, sorted into units.
type Repository struct {
	grouper
	// given holds the real paths that the user named.
	given  realPaths
	found  *input.Found
	sites  *siteIndex
	groups []*group
	// clusters holds every cluster among the inputs.
	clusters []exportedCluster
	// problems are the findings on the inputs that belong to no unit.
	problems []finding.Finding

	// definitions holds what units can borrow, and definitionKeys its keys in order.
	definitions    map[string][]definition
	definitionKeys []string
	// borrowed holds the node classes that some unit has taken.
	borrowed map[*doc.Node]bool

	// served and estates cache the answers of unitsServedBy and estateOf.
	served  map[*group][]*group
	estates map[string]*estate.Estate
}

func (r *Repository) withPools() []*group { return filter(r.groups, hasPools) }

func (r *Repository) isReported(file string) bool {
	return slices.ContainsFunc(r.problems, func(f finding.Finding) bool { return f.File == file })
}

func (r *Repository) report(problem finding.Finding) {
	if !slices.Contains(r.problems, problem) {
		r.problems = append(r.problems, problem)
	}
}

// Problems lists the findings on the inputs that belong to no unit. Making units can add to them.
func (r *Repository) Problems() []finding.Finding { return r.problems }

// FileProblems lists those of the problems that are on files which cannot be read.
func (r *Repository) FileProblems() []finding.Finding { return r.found.Problems }

// Skipped lists the files that were met and not used.
func (r *Repository) Skipped() []finding.SkippedFile {
	return append([]finding.SkippedFile{}, r.found.Skipped...)
}

// SkippedKinds counts the documents that nodefit has no use for.
func (r *Repository) SkippedKinds() map[string]int { return r.found.SkippedKinds }

// Obstacle is why there is no answer at all: a file cannot be read, and no other holds a pool. It is nil otherwise.
func (r *Repository) Obstacle() error {
	if len(r.withPools()) > 0 {
		return nil
	}
	return r.found.Obstacle
}
