package where

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/check/evidence"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/vmsize"
)

// The most that may be asked for. AKS allows no more nodes in a cluster.
const (
	maxNodes = 5000
	maxGPUs  = 8 * maxNodes
	maxZones = 4
)

// leastVCPUs is the fewest that AKS runs a node on.
const leastVCPUs = 2

// Nodes is a question about some nodes of one size, which is either named or has a model of GPU.
type Nodes struct {
	Size string
	// Count is the number of nodes. With a GPU it is the most that there may be, or 0 for any.
	Count int
	GPU   string
	GPUs  int
	Spot  bool
	// Zones is the least number of zones that must have the size.
	Zones int
	// Cluster, if set, is the one whose resource groups policy is asked about.
	Cluster *aks.Cluster
}

var sizeName = regexp.MustCompile(`(?i)^(?:standard_|basic_)?[a-z]+\d[\w-]*$`)

// Validate refuses what cannot be asked, in the words of the command line.
func (n Nodes) Validate() error {
	switch {
	case n.Size == "" && n.GPU == "":
		return errors.New("--nodes, --gpus, --spot and --zones need --size or --gpu")
	case n.Size != "" && (n.GPU != "" || n.GPUs != 0):
		return errors.New("give either --size with --nodes, or --gpu with --gpus")
	case n.Size != "" && !sizeName.MatchString(n.Size):
		return fmt.Errorf("--size: %q is not a VM size name such as Standard_D4s_v5", n.Size)
	case n.Count < 0, n.Count > maxNodes, n.Size != "" && n.Count == 0:
		return fmt.Errorf("give --nodes, from 1 to %d", maxNodes)
	case n.GPU != "" && (n.GPUs < 1 || n.GPUs > maxGPUs):
		return fmt.Errorf("give --gpus, from 1 to %d", maxGPUs)
	case n.Zones < 0 || n.Zones > maxZones:
		return fmt.Errorf("--zones is a number of zones, from 1 to %d", maxZones)
	}
	return nil
}

func (n Nodes) String() string {
	text := fmt.Sprintf("%d × %s", n.Count, n.Size)
	if n.GPU != "" {
		text = finding.Count(n.GPUs, strings.ToUpper(n.GPU)+" GPU")
	}
	if n.GPU != "" && n.Count > 0 {
		text += " on at most " + finding.Count(n.Count, "node")
	}
	if n.Spot {
		text += " as Spot"
	}
	if n.Zones > 0 {
		text += " in " + finding.Count(n.Zones, "zone")
	}
	return text
}

// WantsSize reports whether the size of some name could be what is asked for.
func (n Nodes) WantsSize(name string) bool {
	if n.Size != "" {
		return (&vmsize.Size{Name: name}).Named(n.Size)
	}
	parts, err := vmsize.ParseName(name)
	return err == nil && strings.EqualFold(fit.Chip(parts), n.GPU)
}

func (n Nodes) sizes(regions []*estate.Region) []string {
	var names []string
	for _, region := range regions {
		for _, size := range region.Sizes {
			if n.WantsSize(size.Name) {
				names = appendNew(names, size.Name)
			}
		}
	}
	return names
}

// refusal is a gate and its reason.
type refusal struct {
	gate   fit.Gate
	reason string
}

// candidate is a size that passes every gate but quota, and how many nodes of it are needed.
type candidate struct {
	choice
	count int
	// offerings are those that can be had.
	offerings []*fit.Offering
}

func (n Nodes) try(_ context.Context, t *trial) error {
	narrowed := *t.region
	narrowed.Sizes = slices.DeleteFunc(
		slices.Clone(narrowed.Sizes),
		func(s *vmsize.Size) bool { return !n.WantsSize(s.Name) },
	)
	if len(narrowed.Sizes) == 0 {
		t.refuse(fit.GateSubscription, "The subscription is offered no "+n.subject()+" there")
		return nil
	}
	options := t.options
	if options.Provider != fit.ScaleSets {
		options.Provider = fit.Nodefit // its OS disk is the one that AKS gives an agent pool
	}
	if err := t.enter(narrowed.Estate(), n.Cluster, options); err != nil {
		return err
	}
	anySize := &karpv1.NodePool{ObjectMeta: metav1.ObjectMeta{Name: "default"}}
	anySize.Spec.Template.Spec.Taints = []corev1.Taint{fit.SpotTaint} // or else a scale set could not be Spot
	verdict := fit.Judge(t.site.WithoutQuota(), anySize, v1beta1.Default(anySize.Name))

	var candidates []candidate
	var refusals []refusal
	for _, size := range t.site.Sizes {
		found, against := n.candidateOf(verdict, size)
		if len(against) == 0 {
			candidates = append(candidates, found)
		}
		refusals = append(refusals, against...)
	}
	if len(candidates) == 0 {
		for _, r := range refusals {
			t.refuse(r.gate, r.reason)
		}
		return nil
	}
	n.take(t, verdict, slices.MinFunc(candidates, t.betterCandidate(verdict)))
	return nil
}

func (n Nodes) subject() string {
	if n.GPU != "" {
		return "size with " + strings.ToUpper(n.GPU) + " GPUs"
	}
	return n.Size
}

func (n Nodes) take(t *trial, verdict *fit.Verdict, best candidate) {
	t.launch("", best.choice, best.count).spread = n.Zones
	for _, offering := range best.offerings {
		t.doubtPolicyOn(verdict, offering)
	}
	for constraint := range verdict.Each(verdict.Refusals(best.Offering) & verdict.ConstraintsOf(fit.GateAKS)) {
		why := strings.TrimPrefix(constraint.Why(best.Offering), fit.Nodefit.Title+" ")
		t.note("Only an agent pool can have %s: Karpenter %s.", best.Size.Name, why)
	}
}

// candidateOf gives the nodes of one size, or else all that refuses them.
func (n Nodes) candidateOf(verdict *fit.Verdict, size *fit.Size) (candidate, []refusal) {
	count, unsuited := n.countOf(size)
	wanted := slices.DeleteFunc(slices.Clone(size.Offerings), func(o *fit.Offering) bool {
		return o.Spot != n.Spot || n.Zones > 0 && o.Zone == ""
	})
	least := max(n.Zones, 1)
	switch {
	case size.VCPUs < leastVCPUs || size.Parts.Basic:
		const format = "%s cannot be a node: AKS needs at least %d vCPUs, and a size that is not Basic"
		return candidate{}, []refusal{{gate: fit.GateAKS, reason: fmt.Sprintf(format, size.Name, leastVCPUs)}}
	case unsuited != "":
		return candidate{}, []refusal{{gate: fit.GateRequirements, reason: size.Name + " " + unsuited}}
	case n.Spot && !size.Spot:
		return candidate{}, []refusal{{gate: fit.GateSubscription, reason: size.Name + " is not offered as Spot"}}
	case len(wanted) < least:
		return candidate{}, []refusal{{gate: fit.GateSubscription, reason: size.Name + " is offered " + inZones(size.Zones)}}
	}
	ignored := n.ignoredGates(verdict)
	usable := slices.DeleteFunc(slices.Clone(wanted), func(o *fit.Offering) bool { return !verdict.Ignoring(ignored)(o) })
	if len(usable) < least {
		return candidate{}, refusalsOf(verdict, wanted, ignored)
	}
	usable = decidedIfAny(verdict, usable, least)
	return candidate{choice: choicesOf(usable)[0], count: count, offerings: usable}, nil
}

// countOf is how many nodes of a size are needed, or else why it will not do.
func (n Nodes) countOf(size *fit.Size) (count int, unsuited string) {
	if n.GPU == "" {
		return n.Count, ""
	}
	perNode := size.WholeGPUs()
	if perNode == 0 {
		return 0, "is not listed with a whole GPU"
	}
	count = (n.GPUs + perNode - 1) / perNode
	if n.Count > 0 && count > n.Count {
		return 0, fmt.Sprintf("has %s, so it takes %d nodes", finding.Count(perNode, "GPU"), count)
	}
	return count, ""
}

// ignoredGates are those that are about a node class or a network, of which the question has none. A size that is asked
// for by name need not be one that Karpenter launches either.
func (n Nodes) ignoredGates(verdict *fit.Verdict) fit.Refusals {
	ignored := verdict.ConstraintsOf(fit.GateNodeClass) | verdict.ConstraintsOf(fit.GateSubnet)
	if n.Size != "" {
		ignored |= verdict.ConstraintsOf(fit.GateAKS)
	}
	return ignored
}

func refusalsOf(verdict *fit.Verdict, offerings []*fit.Offering, ignored fit.Refusals) []refusal {
	var refusals []refusal
	for _, offering := range offerings {
		for constraint := range verdict.Each(verdict.Refusals(offering) &^ ignored) {
			reason := offering.Size.Name + ": " + constraint.Why(offering)
			if constraint.Gate == fit.GatePolicy { // the same for every size, and so said once
				reason = "For each node, " + constraint.Why(offering)
			}
			refusals = appendNew(refusals, refusal{gate: constraint.Gate, reason: reason})
		}
	}
	return refusals
}

func inZones(zones []string) string {
	switch len(zones) {
	case 0:
		return "in no zone"
	case 1:
		return "only in zone " + zones[0]
	}
	return "only in zones " + finding.List(zones, len(zones))
}

// betterCandidate puts first the sizes that quota is known to pay for, then those that policy is known to allow, and
// then the cheapest. Of two that cost the same it takes the fewer nodes.
func (t *trial) betterCandidate(verdict *fit.Verdict) func(a, b candidate) int {
	obstacle := func(c candidate) int {
		switch {
		case t.room.Room(c.need()) < c.count:
			return 2
		case !t.knowsQuotaOf(c.choice):
			return 3
		case verdict.PolicyDoubt(c.Offering) != "":
			return 1
		}
		return 0
	}
	cost := func(c candidate) float64 {
		return math.Round(1e4 * float64(c.count) * ptr.Deref(t.priceOf(c.Size.Name, c.Spot), unpriced))
	}
	return func(a, b candidate) int {
		return cmp.Or(
			cmp.Compare(obstacle(a), obstacle(b)),
			cmp.Compare(cost(a), cost(b)),
			cmp.Compare(a.count*a.Size.VCPUs, b.count*b.Size.VCPUs),
			cmp.Compare(a.count, b.count),
		)
	}
}

// unpriced puts a size without a price after all others.
var unpriced = math.Inf(1)

// findings looks for a misspelling where no region has what is asked for.
func (n Nodes) findings(regions []*estate.Region) []finding.Finding {
	known := vmsize.Catalogue("")
	for _, region := range regions {
		known = slices.Concat(known, region.Sizes)
	}
	var names []string
	for _, size := range known {
		if n.WantsSize(size.Name) {
			return nil
		}
		names = append(names, size.Name)
	}
	const mostTypos = 2
	remedy := "The models are " + finding.List(fit.Chips(), len(fit.Chips())) + "."
	if n.Size != "" {
		remedy = "Check its spelling."
		if near := finding.Nearest("Standard_"+vmsize.Short(n.Size), names, mostTypos); near != "" {
			remedy = "Did you mean " + near + "?"
		}
	} else if slices.Contains(fit.Chips(), strings.ToUpper(n.GPU)) {
		return nil
	}
	return []finding.Finding{evidence.Incomplete(finding.Warning, "nodefit knows of no "+n.subject()+" anywhere.", remedy)}
}
