package where

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/check/agentpool"
	"github.com/nodefit/nodefit/internal/check/evidence"
	"github.com/nodefit/nodefit/internal/check/rule"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/manifest"
	"github.com/nodefit/nodefit/internal/plan"
	"github.com/nodefit/nodefit/internal/survey"
	"github.com/nodefit/nodefit/internal/unit"
)

// Manifests is a question about a new cluster with a unit's NodePools, agent pools and workloads.
type Manifests struct {
	unit       *unit.Unit
	objects    []manifest.Object
	agentPools *agentpool.Portable
	workloads  int
	scales     []plan.Scale
	autoscale  plan.Autoscale
}

// NewManifests makes the question of a unit. At the autoscalers' maximum, that of its agent pools counts too.
func NewManifests(u *unit.Unit, scales []plan.Scale, autoscale plan.Autoscale) (*Manifests, error) {
	agentPools, err := agentpool.NewPortable(u)
	if err != nil {
		return nil, err
	}
	hasDefaultPools := u.Cluster != nil && u.Cluster.NAP && !u.Cluster.NoDefaultPools
	if len(u.NodePools)+agentPools.Count() == 0 && !hasDefaultPools {
		return nil, ErrNoPools
	}
	isWorkload := func(object manifest.Object) bool {
		role := manifest.RoleOf(object)
		return object.Kind() != "DaemonSet" && (role == manifest.Workload || role == manifest.MayMakePods)
	}
	workloads, clash := u.Select(isWorkload)
	if clash != nil {
		return nil, clash
	}
	if len(scales) > 0 && len(workloads) == 0 {
		return nil, errors.New("--scale needs the workload among the inputs")
	}
	return &Manifests{
		unit:       u,
		objects:    asNew(u.AllObjects()),
		agentPools: agentPools,
		workloads:  len(slices.DeleteFunc(workloads, isOwned)),
		scales:     scales,
		autoscale:  autoscale,
	}, nil
}

// ErrNoPools is for inputs that ask for no node.
var ErrNoPools = errors.New(
	"there is nothing to place: give --size with --nodes, --gpu with --gpus, or NodePools or agent pools",
)

func isOwned(object manifest.Object) bool {
	return len(object.Node.Get("metadata", "ownerReferences").Elements()) > 0
}

func (m *Manifests) String() string {
	var parts []string
	add := func(count int, noun string) {
		if count > 0 {
			parts = append(parts, finding.Count(count, noun))
		}
	}
	add(len(m.unit.NodePools), "NodePool")
	add(m.agentPools.Count(), "agent pool")
	add(m.workloads, "workload")
	return "a new cluster with " + cmp.Or(finding.List(parts, len(parts)), "NAP's default NodePools")
}

func (*Manifests) sizes([]*estate.Region) []string { return nil }

func (m *Manifests) findings([]*estate.Region) []finding.Finding {
	return slices.Clone(m.agentPools.Notes)
}

func (m *Manifests) try(ctx context.Context, t *trial) error {
	if len(t.region.Sizes) == 0 {
		t.refuse(fit.GateSubscription, "The subscription is offered no VM size there")
		return nil
	}
	atMaximum := m.autoscale == plan.AtMaximum
	mayGrow, err := m.tryAt(ctx, t, atMaximum)
	if err != nil || !mayGrow || atMaximum {
		return err
	}
	// Pods that have no room at the agent pools' counts may have it once those have grown.
	grown := newTrial(t.region, t.options)
	if _, err := m.tryAt(ctx, grown, true); err != nil {
		return err
	}
	grown.note("The agent pools are counted at their autoscalers' maxima, for the pods have no room at their counts.")
	*t = *grown
	return nil
}

// tryAt tries the agent pools first, which take their quota at once. It reports whether pods stay Pending while one of
// those could still grow.
func (m *Manifests) tryAt(ctx context.Context, t *trial, atMaximum bool) (mayGrow bool, err error) {
	known := t.region.Estate()
	if err := t.enter(known, m.unit.Cluster, t.options); err != nil {
		return false, err
	}
	agentPools, err := t.tryAgentPools(m.agentPools, atMaximum)
	if err != nil {
		return false, err
	}
	if m.lacksNodePools() {
		t.Doubts = appendNew(t.Doubts, nodePoolsNotGiven)
	}
	carried, err := m.unit.WithOnly(carryOver(m.objects, t.Region))
	if err != nil {
		return false, err
	}
	carried.Estate = known
	carried.Cluster = t.site.Cluster
	carried.Region = t.Region
	surveyed, err := survey.At(t.site.WithoutQuota(), carried, t.options)
	if err != nil {
		return false, err
	}
	t.checkNodePools(surveyed)
	if t.isRefused() || t.undecided {
		return false, nil
	}
	if m.workloads > 0 {
		hasPods, err := m.tryWorkloads(ctx, t, surveyed, agentPools)
		if err != nil || hasPods {
			return t.isRefused() && slices.ContainsFunc(agentPools, placedPool.canGrow), err
		}
	}
	t.fillNodePools(surveyed)
	return false, nil
}

const nodePoolsNotGiven = "The cluster has Karpenter, and its NodePools are not among the inputs, so its nodes are not counted."

// lacksNodePools reports whether Karpenter makes nodes in the cluster, and nothing says which. NAP's default NodePools
// say so only for workloads.
func (m *Manifests) lacksNodePools() bool {
	c := m.unit.Cluster
	if c == nil || len(m.unit.NodePools) > 0 {
		return false
	}
	if c.NAP {
		return c.NoDefaultPools || m.workloads == 0
	}
	return slices.ContainsFunc(c.Pools, aks.AgentPool.IsKarpenters)
}

// onRegionData names the rules on a region's data, of which its answer speaks for itself.
var onRegionData = rule.Names([]*rule.Rule{
	evidence.ReferenceCatalogue, evidence.ReferencePrices, evidence.IncompleteInput, evidence.StaleQuota,
})

// keep adds to the report those of some findings that are on the manifests.
func (t *trial) keep(findings ...finding.Finding) {
	for _, f := range findings {
		if !slices.Contains(onRegionData, f.Rule) {
			t.findings = appendNew(t.findings, f)
		}
	}
}
