// Package input turns files, as people save them, into typed objects that know their file and line.
package input

import (
	"cmp"
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/manifest"
	"github.com/nodefit/nodefit/internal/policy"
	"github.com/nodefit/nodefit/internal/quota"
	"github.com/nodefit/nodefit/internal/vmsize"
)

// Set is everything that the inputs hold.
type Set struct {
	NodePools   []*NodePool
	NodeClasses []*NodeClass

	Cluster       *aks.Cluster
	ClusterSource manifest.Object
	// Sizes holds the listings of every region.
	Sizes   []*vmsize.Size
	Quota   quota.Ledger
	Subnets []*aks.Subnet
	// Prices is by region.
	Prices map[string]vmsize.Prices
	Policy policy.Library
	// Scopes holds resource groups and subscriptions by the key of their ID.
	Scopes map[string]*doc.Node
	// Features holds the state of preview features by their name in lower case.
	Features map[string]string
	// AzVersion is the version that "az version" printed.
	AzVersion string
	// Terraform holds the resources in the output of "terraform show -json".
	Terraform []manifest.Object
	Snapshot  *Snapshot

	// Resources holds every Azure resource and listing entry as it was given.
	Resources []Resource
	// Skipped counts the documents that nodefit has no use for, by kind.
	Skipped map[string]int
	// FirstPages lists the replies that have a next page which is not among the inputs.
	FirstPages []finding.Place

	objects []manifest.Object
	clashes map[string]error
}

// Load reads paths as Files does, and then the files that came from elsewhere.
func Load(paths []string, stdin io.Reader, live ...File) (*Set, error) {
	files, err := Files(paths, stdin)
	if err != nil {
		return nil, err
	}
	return Read(append(files, live...)...)
}

// Read recognises every document by its content.
func Read(files ...File) (*Set, error) {
	r := reader{seen: map[string]sighting{}, lastPages: map[ResourceKind]bool{}, firstPages: map[ResourceKind]finding.Place{}, set: &Set{
		Quota: quota.Ledger{}, Prices: map[string]vmsize.Prices{}, Scopes: map[string]*doc.Node{},
		Features: map[string]string{}, Skipped: map[string]int{}, clashes: map[string]error{},
	}}
	for _, live := range []bool{false, true} {
		for _, r.file = range files {
			if r.file.Live != live {
				continue
			}
			documents, err := r.file.Documents()
			for _, n := range documents {
				err = cmp.Or(err, r.document(n))
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return r.set, r.finish()
}

type reader struct {
	set        *Set
	file       File
	seen       map[string]sighting
	pools      []aks.AgentPool
	retail     []retailPrice
	firstPages map[ResourceKind]finding.Place
	lastPages  map[ResourceKind]bool
}

// sighting is the first object that was seen under a name.
type sighting struct {
	place finding.Place
	live  bool
	value reflect.Value
}

// isNew reports whether an object is the first of its name. A second one must be the same, unless it is live.
func isNew[T any](r *reader, key, title string, n *doc.Node, value T, same func(a, b T) bool) (bool, error) {
	place := finding.Place{File: r.file.Name, Line: n.LineOf("")}
	first, seen := r.seen[key]
	if !seen {
		r.seen[key] = sighting{place, r.file.Live, reflect.ValueOf(value)}
		return true, nil
	}
	if earlier, _ := reflect.TypeAssert[T](first.value); r.file.Live || same(earlier, value) {
		return false, nil
	}
	return false, fmt.Errorf("%s is given twice and differently, at %s and at %s; leave one out", title, first.place.Position(), place.Position())
}

func deepEqual[T any](a, b T) bool { return reflect.DeepEqual(a, b) }

func (r *reader) document(n *doc.Node) error {
	switch {
	case n.Is(doc.Array):
		return r.each(n.Items)
	case n.Get("apiVersion").Is(doc.String) && n.Get("kind").Is(doc.String):
		return r.kubernetes(n)
	case n.Get("terraform_version") != nil:
		return r.terraform(n)
	}
	for _, key := range []string{"value", "Items", "data"} {
		if page := n.Get(key); page.Is(doc.Array) && n.Get("id") == nil {
			r.notePage(n, page)
			return r.each(page.Items)
		}
	}
	return r.azure(n)
}

func (r *reader) each(documents []*doc.Node) error {
	for _, n := range documents {
		if err := r.document(n); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) notePage(reply, page *doc.Node) {
	kind := kindOf(page.Step("0"))
	if next := cmp.Or(reply.Get("nextLink"), reply.Get("NextPageLink")); next.Str() == "" {
		r.lastPages[kind] = true
	} else if kind != "" {
		r.firstPages[kind] = finding.Place{File: r.file.Name, Line: next.LineOf("")}
	}
}

func (r *reader) finish() error {
	s := r.set
	for kind, place := range r.firstPages {
		if !r.lastPages[kind] {
			s.FirstPages = append(s.FirstPages, place)
		}
	}
	slices.SortFunc(s.FirstPages, func(a, b finding.Place) int { return cmp.Compare(a.Position(), b.Position()) })
	slices.SortStableFunc(s.objects, func(a, b manifest.Object) int { return cmp.Compare(a.Key(), b.Key()) })
	slices.SortFunc(s.Subnets, func(a, b *aks.Subnet) int { return cmp.Compare(a.ID.Key(), b.ID.Key()) })
	for _, pool := range r.pools {
		if s.Cluster != nil {
			s.Cluster.SetPool(pool)
		}
	}
	if err := r.finishPrices(); err != nil {
		return err
	}
	return s.admit()
}
