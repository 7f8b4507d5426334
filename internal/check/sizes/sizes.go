// Package sizes lists the VM sizes that a NodePool can use, and says why not the others.
package sizes

import (
	"cmp"
	"fmt"
	"slices"

	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/check/nodepool"
	"github.com/nodefit/nodefit/internal/check/rule"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/survey"
	"github.com/nodefit/nodefit/internal/unit"
	"github.com/nodefit/nodefit/internal/vmsize"
)

// Query says which sizes to list.
type Query struct {
	// Pool may be empty where there is one pool, or none.
	Pool string
	// All includes refused sizes; Size picks one, refused or not.
	All  bool
	Size string
}

// Result is the report of sizes.
type Result struct {
	finding.Summary
	// Region is the region of the sizes.
	Region string `json:"region"`
	// Provider is the provider that is predicted: nap or nodefit.
	Provider string `json:"provider"`
	// Launcher is the launcher of nodefit's provider: machines or scale-sets. It is absent for NAP.
	Launcher string `json:"launcher,omitempty"`
	// NodePool is the NodePool's name, and is empty where there is none.
	NodePool string `json:"nodePool"`
	// Currency is that of the prices.
	Currency string `json:"currency"`
	// Sizes lists the usable sizes, or those that were asked for.
	Sizes []SizeRow `json:"sizes"`

	Query Query `json:"-"`
}

// AnyUsable reports whether a size that is listed can be launched.
func (r *Result) AnyUsable() bool {
	return slices.ContainsFunc(r.Sizes, func(row SizeRow) bool { return row.Usable })
}

// List lists what one pool can launch. With no pool among the inputs it answers for one without requirements.
func List(u *unit.Unit, options fit.Options, query Query) (*Result, error) {
	s, err := survey.New(u, options)
	if err != nil {
		return nil, err
	}
	verdict, err := verdictOf(s, query.Pool)
	if err != nil {
		return nil, err
	}
	rows, err := rowsFor(query, s.Site, verdict)
	if err != nil {
		return nil, err
	}
	return &Result{
		Summary:  finding.Summarize(rule.Apply(s, nodepool.Caveats...), s.NotChecked()),
		Region:   s.Site.Region,
		Provider: s.Site.Provider.Name,
		Launcher: s.Site.Provider.Launcher,
		NodePool: verdict.NodePool.Name,
		Currency: s.Site.Currency,
		Sizes:    rows,
		Query:    query,
	}, nil
}

// verdictOf finds the verdict on the pool that the user named, or on the only one.
func verdictOf(s *survey.Survey, name string) (*fit.Verdict, error) {
	if name == "" {
		switch len(s.Pools) {
		case 0:
			return fit.Judge(s.Site, &karpv1.NodePool{}, v1beta1.Default("default")), nil
		case 1:
			name = s.Pools[0].Name()
		default:
			return nil, fmt.Errorf("choose a NodePool with --pool: there are %s", poolNames(s))
		}
	}
	pool := s.Pool(name)
	if pool == nil {
		return nil, fmt.Errorf("there is no NodePool %q among the inputs; they have %s", name, cmp.Or(poolNames(s), "none"))
	}
	if pool.Verdict == nil {
		return nil, pool.At("").Errorf("it or its node class is invalid or missing; nodefit check says why")
	}
	return pool.Verdict, nil
}

func poolNames(s *survey.Survey) string {
	var names []string
	for _, pool := range s.Pools {
		names = append(names, pool.Name())
	}
	return finding.List(names, 10)
}

func rowsFor(query Query, site *fit.Site, verdict *fit.Verdict) ([]SizeRow, error) {
	if query.Size != "" {
		size := site.Size(query.Size)
		if size == nil {
			return nil, NoSuchSize(site, query.Size)
		}
		row := sizeRow(verdict, size)
		row.Offerings = offeringRows(verdict, size)
		return []SizeRow{row}, nil
	}
	rows := []SizeRow{}
	for _, size := range slices.SortedStableFunc(slices.Values(site.Sizes), bySeriesAndVCPUs) {
		if query.All || slices.ContainsFunc(size.Offerings, verdict.Usable) {
			rows = append(rows, sizeRow(verdict, size))
		}
	}
	return rows, nil
}

func bySeriesAndVCPUs(a, b *fit.Size) int {
	return cmp.Or(cmp.Compare(a.Parts.Series, b.Parts.Series), cmp.Compare(a.VCPUs, b.VCPUs))
}

// NoSuchSize is the error for a size that a site does not list.
func NoSuchSize(site *fit.Site, name string) error {
	lacking := "the size listing for " + site.Region + " (az leaves restricted sizes out without --all)"
	if site.Reference {
		lacking = "the reference catalogue; it may still exist, so give a size listing"
	}
	if near := finding.Nearest("Standard_"+vmsize.Short(name), fit.Names(site.Sizes), 2); near != "" {
		return fmt.Errorf("%q is not in %s; did you mean %s?", name, lacking, near)
	}
	return fmt.Errorf("%q is not in %s", name, lacking)
}
