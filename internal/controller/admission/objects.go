package admission

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nodefit/nodefit/internal/controller/insight"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/manifest"
	"github.com/nodefit/nodefit/internal/unit"
)

// object is a NodePool or node class, held against nodefit's schema. Nothing changes it.
type object struct {
	manifest.Object
	// alone is a unit of just this object. It is nil where there is a fault.
	alone *unit.Unit
	// fault says why nodefit cannot judge it.
	fault error
}

func newObject(source *unstructured.Unstructured) (*object, error) {
	tree, err := doc.From(source)
	if err != nil {
		return nil, err
	}
	o := &object{Object: manifest.Object{Node: tree.With(nil, "metadata", "managedFields")}}
	alone, err := unit.New("", []manifest.Object{o.Object}, &estate.Estate{})
	if err != nil {
		o.fault = finding.FaultOf(err, finding.Place{}).Cause
		return o, nil
	}
	if refusals := admissionOf(
		alone,
	).Refusals; len(
		refusals,
	) > 0 { // the API server has taken it, so its schema is another
		o.fault = fmt.Errorf("nodefit's schema, which may be older than the cluster's, says: %s", refusals[0].Message)
		return o, nil
	}
	o.alone = alone
	return o, nil
}

// admissionOf is what the schema makes of a unit's only object.
func admissionOf(alone *unit.Unit) manifest.Admission {
	switch {
	case len(alone.NodePools) > 0:
		return alone.NodePools[0].Admission
	case len(alone.NodeClasses) > 0:
		return alone.NodeClasses[0].Admission
	}
	return manifest.Admission{Refusals: []manifest.Problem{{Message: "it is neither a NodePool nor a node class"}}}
}

func (o *object) isPool() bool { return unit.IsNodePool(o.Object) }

// className is the name of a pool's node class, or a class's own.
func (o *object) className() string {
	if o.isPool() {
		return o.Node.At("spec.template.spec.nodeClassRef.name").Str()
	}
	return o.Name()
}

// goesWith reports whether one is a pool, and the other its class.
func (o *object) goesWith(other *object) bool {
	return o.isPool() != other.isPool() && o.className() == other.className()
}

// unitOf puts the objects that can be judged into a cluster's unit, without validating any of them again.
func unitOf(cluster *unit.Unit, objects []*object) (*unit.Unit, error) {
	seeded := *cluster
	seeded.NodePools = nil
	seeded.NodeClasses = nil
	var manifests []manifest.Object
	for _, o := range objects {
		if o.fault == nil {
			seeded.NodePools = append(seeded.NodePools, o.alone.NodePools...)
			seeded.NodeClasses = append(seeded.NodeClasses, o.alone.NodeClasses...)
			manifests = append(manifests, o.Object)
		}
	}
	return seeded.With(manifests...)
}

// liveObjects reads from the API server and never from a cache, which would lack what the same apply has just written.
type liveObjects struct {
	api client.Reader
	// last holds the objects of the last reading, for validating one takes longer than reading it.
	last atomic.Pointer[map[revision]*object]
}

// revision is one state of one object.
type revision struct{ kind, name, resourceVersion string }

// read gives the node classes and NodePools that are not being deleted.
func (l *liveObjects) read(ctx context.Context) ([]*object, error) {
	sources, err := l.listBothKinds(ctx)
	if err != nil {
		return nil, fmt.Errorf("reading the cluster's NodePools and node classes: %w", err)
	}
	var objects []*object
	current := map[revision]*object{}
	for _, source := range sources {
		if source.GetDeletionTimestamp() != nil {
			continue
		}
		key := revision{kind: source.GetKind(), name: source.GetName(), resourceVersion: source.GetResourceVersion()}
		current[key], err = l.objectOf(key, &source)
		if err != nil {
			return nil, err
		}
		objects = append(objects, current[key])
	}
	l.last.Store(&current)
	return objects, nil
}

func (l *liveObjects) objectOf(key revision, source *unstructured.Unstructured) (*object, error) {
	if last := l.last.Load(); last != nil && (*last)[key] != nil {
		return (*last)[key], nil
	}
	return newObject(source)
}

func (l *liveObjects) listBothKinds(ctx context.Context) ([]unstructured.Unstructured, error) {
	kinds := []schema.GroupVersionKind{insight.ClassKind, insight.PoolKind}
	lists := make([][]unstructured.Unstructured, len(kinds))
	errs := make([]error, len(kinds))
	var group sync.WaitGroup
	for i, kind := range kinds {
		group.Go(func() { lists[i], errs[i] = insight.List(ctx, l.api, kind) })
	}
	group.Wait()
	return slices.Concat(lists...), errors.Join(errs...)
}
