package pools

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/doc"
)

// What a task is to do to its pool.
const (
	Nothing = "nothing"
	Create  = "create"
	Update  = "update"
	Replace = "replace"
	Delete  = "delete"
)

// wait is the action for a cluster that is in the middle of an operation.
const wait = "wait"

var (
	errLastSystemPool   = errors.New("it is the cluster's last system pool, which is never deleted")
	errProviderPool     = errors.New("it holds a Karpenter provider's nodes, so it is never deleted or replaced")
	errReplaceForbidden = errors.New("it must be replaced, which its management or deletion policy forbids")
)

// Goal is what one pool is to become. What to do next follows from it and from Azure alone, so work can be picked up anywhere.
type Goal struct {
	*aks.PoolSpec
	Remove bool
	// Set is the value of the tag that marks a pool which nodefit creates.
	Set          string
	AllowReplace bool
	// AnySet lets it change a pool of another set. The operator has its own record of which pools are whose.
	AnySet bool
}

// standIn is the pool that stands in for this one. If there is none, it gives the name that one would get.
func (g *Goal) standIn(observed Observed) (name string, pool *doc.Node) {
	for name, pool := range observed {
		if standsInFor(pool) == g.ID.Name() {
			return name, pool
		}
	}
	return g.StandIn, nil
}

// Found gives the pool, or its stand-in while a replacement has the pool itself away. It is nil if there is neither.
func (g *Goal) Found(observed Observed) *doc.Node {
	_, standIn := g.standIn(observed)
	return cmp.Or(observed[g.ID.Name()], standIn)
}

// HasStandIn reports whether a replacement of the pool has begun.
func (g *Goal) HasStandIn(observed Observed) bool {
	_, standIn := g.standIn(observed)
	return standIn != nil
}

// Diff says what the goal comes to, with the fields that differ.
func (g *Goal) Diff(observed Observed) (action string, changes []Change) {
	have := observed[g.ID.Name()]
	_, standIn := g.standIn(observed)
	found := cmp.Or(have, standIn)
	gone := have == nil || stateOf(have) == stateDeleting
	switch {
	case g.Remove && found != nil && g.May(aks.Delete):
		return Delete, nil
	case g.Remove, have == nil && !g.May(aks.Create), have != nil && !g.May(aks.Update):
		return Nothing, nil
	case gone && standIn == nil:
		return Create, g.settingsOfNewPool()
	}
	changes = differences(managedFields(g.Enforced, have), found)
	switch {
	case standIn != nil || needReplacement(changes):
		return Replace, changes
	case len(changes) > 0 || failed(have) || stateOf(have) == stateUpdating || stateOf(have) == stateScaling:
		return Update, changes
	case stateOf(have) == stateCreating:
		return Create, nil
	}
	return Nothing, nil
}

// settingsOfNewPool lists what a creation sets. That includes a count of 0, which may come as a surprise.
func (g *Goal) settingsOfNewPool() []Change {
	body := withoutName(g.AsCreated())
	settings := differences(body, nil)
	if count := body.Prop("count"); count != nil && count.Int() == 0 {
		settings = append(settings, Change{Field: "count", To: count})
	}
	return settings
}

// checkOwner refuses an action on a pool that belongs to a Karpenter provider, or to another set.
func (g *Goal) checkOwner(action string, observed Observed) error {
	found := g.Found(observed)
	destroys := action == Delete || action == Replace
	if destroys && IsProviderPool(g.ID.Name(), found) {
		return errProviderPool
	}
	owner := setOf(found)
	if g.AnySet || owner == "" || owner == g.Set {
		return nil
	}
	return fmt.Errorf("it belongs to the set %q, not %q; give that one with --set", owner, g.Set)
}

// checkReplacement says why the pool, which needs replacing, cannot be replaced. One that has begun needs no new permission.
func (g *Goal) checkReplacement(observed Observed) error {
	standInName, standIn := g.standIn(observed)
	begun := standIn != nil
	switch {
	case begun && observed[g.ID.Name()] == nil:
		return nil
	case !g.May(aks.Create) || !g.May(aks.Delete):
		return errReplaceForbidden
	case standInName == "", !begun && !g.AllowReplace:
		return replacementNeeds(standInName == "", !begun && !g.AllowReplace)
	case !begun && observed[standInName] != nil:
		return fmt.Errorf("its stand-in's name, %s, is another pool's", standInName)
	}
	return nil
}

// replacementNeeds names what a replacement lacks, and nothing that it has.
func replacementNeeds(standInName, permission bool) error {
	var needs []string
	if standInName {
		needs = append(needs, "temporaryNameForRotation in the manifest")
	}
	if permission {
		needs = append(needs, "--allow-replace (for the operator, the annotation nodefit.io/allow-replace)")
	}
	return errors.New("it must be replaced, which needs " + strings.Join(needs, " and "))
}
