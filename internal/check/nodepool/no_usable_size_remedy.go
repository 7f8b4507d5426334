package nodepool

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/api/labels"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/policy"
	"github.com/nodefit/nodefit/internal/quota"
	"github.com/nodefit/nodefit/internal/vmsize"
)

// maxAddedValues is the most values that a remedy adds to one requirement.
const maxAddedValues = 3

// seeWhatRefuses is the remedy where no one edit is enough.
const seeWhatRefuses = "It takes more than one change: nodefit sizes --all lists all that refuses each size."

const tryAnotherRegion = "Another region may have the GPU that you want."

// emptyPoolRemedy lists the ways in which loosening one culprit gives the pool an offering, the last culprit first.
func (r review) emptyPoolRemedy(culprits []*fit.Constraint) string {
	var ways []string
	for _, culprit := range slices.Backward(culprits) {
		for _, words := range r.howToLoosen(culprit) {
			ways = appendNew(ways, words)
		}
	}
	switch {
	case len(ways) > 0 && r.lacksNamedGPU(culprits):
		return tryAnotherRegion + " If another GPU will do, " + strings.Join(ways, "; or ") + "."
	case r.wantsGPUs():
		return anyOf(ways, "nodefit sizes --all lists all that refuses each GPU size. "+tryAnotherRegion)
	}
	return anyOf(ways, seeWhatRefuses)
}

// lacksNamedGPU reports whether all that empties a pool is a GPU that the region does not have, however it is spelt.
func (r review) lacksNamedGPU(culprits []*fit.Constraint) bool {
	isOnlyCulprit := len(culprits) == 1 && culprits[0].Key == labels.GPUName
	return isOnlyCulprit && len(r.meantValues(labels.GPUName)) == 0
}

func launchesSomething(after review) bool { return !launchesNothing(after.Verdict) }

// howToLoosen says how to get past one culprit, or nothing if that alone is not enough or cannot be done.
func (r review) howToLoosen(culprit *fit.Constraint) []string {
	opened := usableWithout(r.Verdict, culprit)
	if r.wantsGPUs() {
		opened = slices.DeleteFunc(opened, func(offering *fit.Offering) bool { return offering.Size.GPUs == 0 })
	}
	if len(opened) == 0 {
		return nil
	}
	slices.SortStableFunc(opened, fit.Preference)
	cheapest := opened[0].Size
	switch culprit.Gate {
	case fit.GateQuota:
		return r.firstProved(launchesSomething, r.waysToPayForFirstNodes(opened)...)
	case fit.GateRequirements:
		return r.firstProved(launchesSomething, r.waysToLoosenKey(culprit.Key, opened)...)
	case fit.GateLimits:
		return r.proved(launchesSomething, r.raiseLimitsFor(cheapest))
	case fit.GateOSDisk:
		return r.proved(launchesSomething, r.shrinkOSDiskFor([]*fit.Size{cheapest}))
	case fit.GateAKS:
		if culprit.Key == fit.SpotWithoutTaint {
			return r.proved(launchesSomething, r.declareSpotTaint())
		}
	case fit.GateSubscription:
		return []string{"ask Azure support for access to " + vmsize.Short(cheapest.Name)}
	case fit.GateNodeClass:
		return []string{"do without " + culprit.Title}
	case fit.GatePolicy:
		return []string{"meet the policy", askForExemption(slices.Concat(Causes(r.Verdict, policy.Denied)...))}
	case fit.GateSubnet:
		site := r.Verdict.Site
		return waysToEnlarge(site.NetworkRoom(r.Verdict.Class).Limit, site.Cluster)
	}
	return nil
}

// wantsGPUs reports whether a pool asks for GPUs, by their labels or by the sizes that it names.
func (r review) wantsGPUs() bool {
	verdict := r.Verdict
	for _, term := range fit.Terms(r.Value) {
		namesGPU := term.Key == labels.GPUName || term.Key == labels.GPUManufacturer
		if namesGPU && (term.Operator == corev1.NodeSelectorOpIn || term.Operator == corev1.NodeSelectorOpExists) {
			return true
		}
	}
	if !verdict.Requirements.Get(labels.GPUCount).Has("0") {
		return true
	}
	choice := SizeChoice(verdict)
	named := verdict.Sizes(func(offering *fit.Offering) bool { return verdict.Refusals(offering)&choice == 0 })
	return len(named) > 0 && !slices.ContainsFunc(named, func(size *fit.Size) bool { return size.GPUs == 0 })
}

// waysToPayForFirstNodes asks for the quota that some offerings lack: enough for the pool, or else for one node.
func (r review) waysToPayForFirstNodes(opened []*fit.Offering) []way {
	ledger := r.Verdict.Site.Quota
	offering := offeringToPayFor(opened)
	oneNode := offering.Size.VCPUs
	wanted, limited := Growth(r.Pool)
	switch {
	case isStatic(r.Pool):
		wanted = r.Unpaid * oneNode
	case !limited:
		wanted = largestInFamily(opened, offering.Size.Family)
	}
	return slices.Concat(waysToPayFor(ledger, nil, offering, wanted), waysToPayFor(ledger, nil, offering, oneNode))
}

func largestInFamily(offerings []*fit.Offering, family quota.Key) (vCPUs int) {
	for _, offering := range offerings {
		if offering.Size.Family == family {
			vCPUs = max(vCPUs, offering.Size.VCPUs)
		}
	}
	return vCPUs
}

// raiseLimitsFor raises each limit that one node of a size exceeds.
func (r review) raiseLimitsFor(size *fit.Size) way {
	capacity := r.Verdict.Capacity(size)
	var edits way
	for _, name := range slices.Sorted(maps.Keys(r.Value.Spec.Limits)) {
		if needed := capacity[name]; needed.Cmp(r.Value.Spec.Limits[name]) > 0 {
			edits = append(edits, r.setLimit(name, needed))
		}
	}
	return edits
}
