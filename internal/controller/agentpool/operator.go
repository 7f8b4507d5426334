// Package agentpool is the operator for node pools. It shares observe, diff and apply with the pools commands.
package agentpool

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/arm"
	"github.com/nodefit/nodefit/internal/crossplane"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/manifest"
	"github.com/nodefit/nodefit/internal/pools"
)

const (
	finalizer = "nodefit.io/agent-pool"
	// AllowReplace, set to "true", lets the operator replace a pool where a change needs that.
	AllowReplace = "nodefit.io/allow-replace"
	// set marks the pools that the operator creates.
	set = "operator"
	// driftInterval is how often a settled pool is held against Azure, and failureInterval when one that failed is tried again.
	driftInterval, failureInterval = time.Minute, 10 * time.Minute
	poolIndex                      = "pool"
)

// Kind is what the operator reconciles.
var Kind = schema.GroupVersionKind{Group: crossplane.OperatorGroup, Version: crossplane.OperatorVersion, Kind: crossplane.PoolKind}

func newObject() *unstructured.Unstructured {
	o := &unstructured.Unstructured{}
	o.SetGroupVersionKind(Kind)
	return o
}

type operator struct {
	client.Client
	cache client.Reader
	azure *arm.Client

	mu       sync.Mutex
	attempts map[client.ObjectKey]*attempt
	listings map[string]*listing
}

// attempt is the work on one version of an object.
type attempt struct {
	pools.Task
	version string
	ended   time.Time
}

// listing is a cluster's last LIST, which all of its pools share.
type listing struct {
	mu       sync.Mutex
	began    time.Time
	observed pools.Observed
	err      error
}

// Register adds the operator to a manager.
func Register(ctx context.Context, mgr manager.Manager, azure *arm.Client) error {
	o := &operator{Client: mgr.GetClient(), cache: mgr.GetCache(), azure: azure, attempts: map[client.ObjectKey]*attempt{}, listings: map[string]*listing{}}
	if err := mgr.GetFieldIndexer().IndexField(ctx, newObject(), poolIndex, func(object client.Object) []string {
		if pool, err := read(object); err == nil {
			return []string{pool.ID.Key()}
		}
		return nil
	}); err != nil {
		return err
	}
	return builder.ControllerManagedBy(mgr).Named("agentpool").WithOptions(controller.Options{MaxConcurrentReconciles: 50}).
		For(newObject(), builder.WithPredicates(predicate.Or(predicate.GenerationChangedPredicate{}, predicate.AnnotationChangedPredicate{}))).Complete(o)
}

func read(object client.Object) (*crossplane.Pool, error) {
	n, err := doc.From(object)
	if err != nil {
		return nil, err
	}
	return crossplane.ReadPool(manifest.Object{Node: n})
}

// observe gives a cluster's pools from a LIST that is recent and began after a moment, or nothing if that is yet to come.
func (o *operator) observe(ctx context.Context, cluster aks.ID, after time.Time) (pools.Observed, error) {
	o.mu.Lock()
	l := cmp.Or(o.listings[cluster.Key()], &listing{})
	o.listings[cluster.Key()] = l
	o.mu.Unlock()
	l.mu.Lock()
	defer l.mu.Unlock()
	if o.azure.Time.Since(l.began) >= pools.PollInterval || l.began.IsZero() {
		l.began = time.Now()
		l.observed, l.err = pools.Observe(ctx, o.azure, cluster)
	}
	if l.began.Before(after) {
		return nil, nil
	}
	return l.observed, l.err
}

// attemptOn goes on with the work on an object, or starts afresh once the object has changed or its rest is over.
func (o *operator) attemptOn(object *unstructured.Unstructured, pool *crossplane.Pool) *attempt {
	o.mu.Lock()
	defer o.mu.Unlock()
	key, version := client.ObjectKeyFromObject(object), fmt.Sprint(object.GetUID(), object.GetGeneration(), object.GetAnnotations())
	a := cmp.Or(o.attempts[key], &attempt{})
	if a.version != version || a.Done && (a.Failure == nil || o.azure.Time.Since(a.ended) >= failureInterval) {
		a = &attempt{version: version, Task: pools.Task{Wrote: a.Wrote, Goal: pools.Goal{Pool: pool, Set: set,
			Remove: object.GetDeletionTimestamp() != nil, AllowReplace: pool.Annotation(AllowReplace) == "true"}}}
		o.attempts[key] = a
	}
	return a
}

// rival names an older object for the same pool, with which this one would fight.
func (o *operator) rival(ctx context.Context, object *unstructured.Unstructured, pool *crossplane.Pool) (string, error) {
	all := &unstructured.UnstructuredList{}
	all.SetGroupVersionKind(Kind.GroupVersion().WithKind(Kind.Kind + "List"))
	err := o.cache.List(ctx, all, client.MatchingFields{poolIndex: pool.ID.Key()})
	for _, other := range all.Items {
		if cmp.Or(other.GetCreationTimestamp().Compare(object.GetCreationTimestamp().Time), cmp.Compare(other.GetUID(), object.GetUID())) < 0 {
			return client.ObjectKeyFromObject(&other).String(), nil
		}
	}
	return "", err
}

// Reconcile makes at most one write to Azure, and comes back later instead of waiting.
func (o *operator) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	later := func(d time.Duration) reconcile.Result { return reconcile.Result{RequeueAfter: o.azure.Time.Real(d)} }
	object := newObject()
	if err := o.cache.Get(ctx, request.NamespacedName, object); apierrors.IsNotFound(err) {
		o.mu.Lock()
		defer o.mu.Unlock()
		delete(o.attempts, request.NamespacedName)
		return reconcile.Result{}, nil
	} else if err != nil {
		return reconcile.Result{}, err
	}
	deleting := object.GetDeletionTimestamp() != nil
	if object.GetAnnotations()[crossplane.Paused] == "true" {
		return reconcile.Result{}, o.report(ctx, object, nil, condition("Synced", false, "ReconcilePaused", ""))
	}
	pool, err := read(object)
	if err == nil {
		var rival string
		if rival, err = o.rival(ctx, object, pool); rival != "" {
			err = fmt.Errorf("%s already manages this pool", rival)
		}
	}
	if err != nil && deleting {
		return reconcile.Result{}, o.setFinalizer(ctx, object, false)
	} else if err != nil {
		return later(driftInterval), o.report(ctx, object, nil, condition("Synced", false, "ReconcileError", err.Error()))
	}
	if err := o.setFinalizer(ctx, object, true); err != nil {
		return reconcile.Result{}, err
	}
	a := o.attemptOn(object, pool)
	observed, err := o.observe(ctx, pool.ID.Parent(), a.Wrote)
	switch {
	case deleting && arm.StatusOf(err) == http.StatusNotFound:
		return reconcile.Result{}, o.setFinalizer(ctx, object, false)
	case err != nil:
		return later(driftInterval / 4), o.report(ctx, object, nil, condition("Synced", false, "ReconcileError", err.Error()))
	case observed == nil:
		return later(pools.PollInterval), nil
	case !a.Done:
		a.Advance(ctx, o.azure, observed)
		a.ended = time.Now()
	}
	if deleting && a.Done && a.Failure == nil {
		return reconcile.Result{}, o.setFinalizer(ctx, object, false)
	}
	have, next := observed[pool.ID.Name()], pools.PollInterval
	if a.Done {
		next = driftInterval
	}
	return later(next), o.report(ctx, object, have, conditionsOf(a, have)...)
}

func (o *operator) setFinalizer(ctx context.Context, object *unstructured.Unstructured, wanted bool) error {
	before := object.DeepCopy()
	if wanted && object.GetDeletionTimestamp() == nil && controllerutil.AddFinalizer(object, finalizer) || !wanted && controllerutil.RemoveFinalizer(object, finalizer) {
		return client.IgnoreNotFound(o.Patch(ctx, object, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})))
	}
	return nil
}
