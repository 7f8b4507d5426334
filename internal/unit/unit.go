// Package unit holds the NodePools, node classes, agent pools and workloads that go to one cluster together, with what
// is known of Azure there.
package unit

import (
	"cmp"
	"slices"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/manifest"
)

// Unit is what goes to one cluster together.
type Unit struct {
	// Name is its folder or file, or the name that the configuration gives it.
	Name string

	NodePools   []*NodePool
	NodeClasses []*NodeClass
	// Terraform holds the resources in the output of "terraform show -json".
	Terraform []manifest.Object
	// Specs holds the clusters, pools and subnets in Terraform's and Bicep's output. Those in manifests are among its objects.
	Specs aks.Specs

	// Estate is the Azure data that applies to the unit. It is never nil.
	Estate *estate.Estate
	// Cluster is nil where the estate has none for the unit. ClusterSource is where it was read.
	Cluster       *aks.Cluster
	ClusterSource manifest.Object
	// AllClusters lists every cluster among the inputs, for they may draw on the same quota.
	AllClusters []*estate.Cluster
	// Region is the one that the configuration names, if any.
	Region string

	// Reads holds the real paths of the files that its kustomizations are made from.
	Reads []string
	// Notes are the findings on how the unit was put together.
	Notes []finding.Finding
	// UnreadClasses lists the node classes that files which cannot be read seem to hold.
	UnreadClasses []UnreadClass

	objects []manifest.Object
	// copies and clashes hold, by an object's key, the later objects that are the same and that differ.
	copies  map[string][]manifest.Object
	clashes map[string]error
}

// New makes a unit of some objects. Of two with one name the first counts, and a live one gives way to any other.
// If the estate has just one cluster, that is the unit's.
func New(name string, objects []manifest.Object, known *estate.Estate) (*Unit, error) {
	u := &Unit{Name: name, Estate: known, copies: map[string][]manifest.Object{}, clashes: map[string]error{}}
	if len(known.Clusters) == 1 {
		u.SetCluster(known.Clusters[0])
	}
	firstByKey := map[string]manifest.Object{}
	for _, object := range objects {
		if !object.Live {
			u.add(object, firstByKey)
		}
	}
	for _, object := range objects {
		if object.Live {
			u.add(object, firstByKey)
		}
	}
	slices.SortStableFunc(u.objects, func(a, b manifest.Object) int { return cmp.Compare(a.Key(), b.Key()) })
	return u, u.admit()
}

func (u *Unit) add(object manifest.Object, firstByKey map[string]manifest.Object) {
	key := object.Key()
	first, seen := firstByKey[key]
	switch {
	case !seen || object.Name() == "":
		firstByKey[key] = object
		u.objects = append(u.objects, object)
	case object.Live: // it gives way, whether it differs or not
	case doc.Equal(first.Node, object.Node):
		u.copies[key] = append(u.copies[key], object)
	case u.clashes[key] == nil:
		u.clashes[key] = Clash(first, object)
	}
}

// Clash is the error for two different objects of one kind and name.
func Clash(first, second manifest.Object) *finding.Clash {
	return &finding.Clash{Title: first.Title(), First: positionOf(first), Second: positionOf(second)}
}

// positionOf is an object's file and line, without its name.
func positionOf(object manifest.Object) finding.Place {
	place := object.At("")
	return finding.Place{File: place.File, Line: place.Line}
}

// Copies lists the other places in which an object is written just the same.
func (u *Unit) Copies(object manifest.Object) []manifest.Object { return u.copies[object.Key()] }

// SetCluster says which of the estate's clusters the unit goes to.
func (u *Unit) SetCluster(cluster *estate.Cluster) {
	u.Cluster = cluster.Cluster
	u.ClusterSource = cluster.Source
}

// Select lists the Kubernetes objects that pass a test, by kind and name. Two different objects of one name are
// an error only to a command that asks for them, and the list is whole even then.
func (u *Unit) Select(test func(manifest.Object) bool) ([]manifest.Object, error) {
	var objects []manifest.Object
	var clash error
	for _, object := range u.objects {
		if test(object) {
			objects = append(objects, object)
			clash = cmp.Or(clash, u.clashes[object.Key()])
		}
	}
	return objects, clash
}

// Objects lists the Kubernetes objects of some kinds in one API group.
func (u *Unit) Objects(group string, kinds ...string) ([]manifest.Object, error) {
	return u.Select(func(object manifest.Object) bool {
		return slices.Contains(kinds, object.Kind()) && object.Group() == group
	})
}

// With returns a copy of the unit in which objects are added, or replace those of their name.
func (u *Unit) With(objects ...manifest.Object) (*Unit, error) {
	isReplaced := func(old manifest.Object) bool {
		return slices.ContainsFunc(objects, func(object manifest.Object) bool {
			return object.Kind() == old.Kind() && object.Key() == old.Key() // a kind is quicker to compare than a key
		})
	}
	edited := *u
	edited.objects = slices.DeleteFunc(slices.Clone(u.objects), isReplaced)
	edited.objects = append(edited.objects, objects...)
	return &edited, edited.admit()
}

// WithOnly returns a copy of the unit that has just these objects.
func (u *Unit) WithOnly(objects []manifest.Object) (*Unit, error) {
	edited := *u
	edited.objects = objects
	return &edited, edited.admit()
}

// AllObjects lists every Kubernetes object. Of two with one name it has the first.
func (u *Unit) AllObjects() []manifest.Object { return slices.Clone(u.objects) }

// IsNodeOrClaim reports whether an object is a Node, or one of Karpenter's NodeClaims.
func IsNodeOrClaim(object manifest.Object) bool {
	return object.Group() == "" && object.Kind() == "Node" ||
		object.Group() == "karpenter.sh" && object.Kind() == "NodeClaim"
}
