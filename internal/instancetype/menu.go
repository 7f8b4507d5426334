package instancetype

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"

	"github.com/nodefit/nodefit/internal/allocator"
	"github.com/nodefit/nodefit/internal/fit"
)

// Menu is the instance types that a provider shows Karpenter for one NodePool. It is not safe for concurrent use.
type Menu struct {
	// Types is nil before the first refresh.
	Types []*cloudprovider.InstanceType
	// Allows, if it is set, is one more test that an offering must pass to be available.
	Allows func(*fit.Offering) bool

	verdict *fit.Verdict
	// offered holds the offerings that only quota, addresses or a refusal can make unavailable.
	offered []*fit.Offering
	// alwaysListed picks the sizes that stay on the menu when none of their offerings is available.
	alwaysListed func(*fit.Size) bool
	// available holds those of the offered that were available at the last refresh.
	available []*fit.Offering
}

// NewMenu makes a menu of the offerings that pass a test.
func NewMenu(v *fit.Verdict, offered func(*fit.Offering) bool, alwaysListed func(*fit.Size) bool) *Menu {
	return &Menu{verdict: v, offered: v.Offerings(offered), alwaysListed: alwaysListed}
}

// Refresh asks the allocator what is available now, and reports whether that has changed the instance types.
func (m *Menu) Refresh(a *allocator.Allocator) (changed bool) {
	isAvailable := a.Available(m.verdict)
	available := slices.DeleteFunc(slices.Clone(m.offered), func(o *fit.Offering) bool {
		return !isAvailable(o) || m.Allows != nil && !m.Allows(o)
	})
	if m.Types != nil && slices.Equal(available, m.available) {
		return false
	}
	m.available = available
	m.Types = m.build() // an instance type caches its availability, so it is made anew
	return true
}

func (m *Menu) build() []*cloudprovider.InstanceType {
	available := sets.New(m.available...)
	sizes := m.verdict.Sizes(func(o *fit.Offering) bool { return available.Has(o) || m.alwaysListed(o.Size) })
	return Build(m.verdict, sizes, available.Has)
}
