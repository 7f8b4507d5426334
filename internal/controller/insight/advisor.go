package insight

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/check"
	"github.com/nodefit/nodefit/internal/controller/loop"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/manifest"
	"github.com/nodefit/nodefit/internal/quota"
	"github.com/nodefit/nodefit/internal/rulebook"
	"github.com/nodefit/nodefit/internal/unit"
)

const (
	adviceInterval = 30 * time.Second
	// refreshInterval and pricesInterval are how soon a part that is due is read, or one that has failed is tried again.
	refreshInterval = 30 * time.Second
	pricesInterval  = 5 * time.Minute
	// repeatInterval is when a finding that still holds is told again, for events expire.
	repeatInterval = 30 * time.Minute
)

// The kinds that are checked.
var (
	ClassKind = v1beta1.GroupVersion.WithKind(v1beta1.Kind)
	PoolKind  = schema.GroupVersionKind{Group: "karpenter.sh", Version: "v1", Kind: "NodePool"}
)

// Advisor publishes the findings of check on the cluster's NodePools and node classes.
type Advisor struct {
	Azure    *Azure
	Events   record.EventRecorder
	Provider *fit.Provider
	// Quota gives the ledger as it stands.
	Quota func() quota.Ledger

	api client.Reader
	// told holds when each finding that still holds was last an event.
	told map[string]time.Time
	// checkedVersion is that of the inputs at the last check.
	checkedVersion string
	checkedAt      time.Time

	mu       sync.Mutex
	findings map[string][]finding.Finding
}

// Register has a manager refresh Azure's data and publish findings.
func (a *Advisor) Register(mgr manager.Manager) error {
	a.api = mgr.GetCache()
	readAzure := loop.Loop{Name: "reading Azure", Interval: refreshInterval, Work: a.refresh, OnStandby: true}
	readPrices := loop.Loop{Name: "reading prices", Interval: pricesInterval, Work: a.refreshPrices, OnStandby: true}
	checkPools := loop.Loop{Name: "checking NodePools", Interval: adviceInterval, Work: a.advise}
	var errs []error
	for _, job := range []loop.Loop{readAzure, readPrices, checkPools} {
		job.Clock = a.Azure.Clock
		errs = append(errs, mgr.Add(job))
	}
	return errors.Join(errs...)
}

// Findings gives the warnings and errors on a node class and on the NodePools that use it.
func (a *Advisor) Findings(class string) []finding.Finding {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.findings[class]
}

// List reads objects untyped, for on managed NAP their schema is AKS's own.
func List(ctx context.Context, api client.Reader, kind schema.GroupVersionKind) ([]unstructured.Unstructured, error) {
	all := &unstructured.UnstructuredList{}
	all.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	err := api.List(ctx, all)
	slices.SortFunc(all.Items, func(a, b unstructured.Unstructured) int { return cmp.Compare(a.GetName(), b.GetName()) })
	return all.Items, err
}

func (a *Advisor) refresh(ctx context.Context) error {
	classes, err := List(ctx, a.api, ClassKind)
	var subnets []aks.ID
	for _, class := range classes {
		if id := text(class, "spec", "vnetSubnetID"); id != "" {
			subnets = append(subnets, aks.ID(id))
		}
	}
	return errors.Join(err, a.Azure.Refresh(ctx, subnets))
}

func (a *Advisor) refreshPrices(ctx context.Context) error {
	loop.Await(ctx, a.Azure.Clock, pricesInterval, func() bool { return a.Azure.Reading().Unit != nil })
	return a.Azure.RefreshPrices(ctx)
}

// advise checks the cluster's NodePools, if anything has changed or the findings are due to be told again.
func (a *Advisor) advise(ctx context.Context) error {
	objects, err := a.listObjects(ctx)
	azure := a.Azure.Reading().Unit
	if err != nil || azure == nil {
		return err
	}
	ledger := a.Quota()
	version := versionOf(azure, ledger, objects)
	if version == a.checkedVersion && a.Azure.Clock.Since(a.checkedAt) < repeatInterval {
		return nil
	}
	result, err := a.check(azure, ledger, objects)
	if err != nil {
		return err
	}
	a.checkedVersion = version
	a.checkedAt = a.Azure.Clock.Now()
	measure(result, ledger)
	a.tell(result.Findings, objects)
	return nil
}

// listObjects lists the node classes, and then the NodePools.
func (a *Advisor) listObjects(ctx context.Context) ([]unstructured.Unstructured, error) {
	classes, err := List(ctx, a.api, ClassKind)
	if err != nil {
		return nil, err
	}
	pools, err := List(ctx, a.api, PoolKind)
	return append(classes, pools...), err
}

// versionOf changes whenever something does that a check depends on.
func versionOf(azure *unit.Unit, ledger quota.Ledger, objects []unstructured.Unstructured) string {
	var version strings.Builder
	fmt.Fprintf(&version, "%p %v", azure, ledger)
	for _, object := range objects {
		fmt.Fprint(&version, object.GetUID(), object.GetGeneration(), object.GetAnnotations())
	}
	return version.String()
}

func (a *Advisor) check(
	azure *unit.Unit,
	ledger quota.Ledger,
	objects []unstructured.Unstructured,
) (*check.Result, error) {
	var manifests []manifest.Object
	for _, object := range objects {
		tree, err := doc.From(&object)
		if err != nil {
			return nil, err
		}
		manifests = append(manifests, manifest.Object{Node: tree.With(nil, "metadata", "managedFields"), Named: true})
	}
	u, err := azure.With(manifests...)
	if err != nil {
		return nil, err
	}
	u.Estate = u.Estate.WithQuota(estate.LocationOf(u.Cluster), ledger)
	result, err := check.Run(u, fit.Options{Provider: a.Provider, Now: a.Azure.Clock.Now()})
	if err != nil {
		return nil, err
	}
	_ = check.MuteAnnotated(&result.Summary, u, rulebook.Names()) // a faulty annotation silences nothing
	return result, nil
}

// text is a field of an object, or empty where it is absent or not text.
func text(object unstructured.Unstructured, path ...string) string {
	value, _, _ := unstructured.NestedString(object.Object, path...) // the API server has checked the field's type
	return value
}
