package where

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/internal/check/agentpool"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/instancetype"
	"github.com/nodefit/nodefit/internal/manifest"
)

// placedPool is an agent pool with the nodes that are counted for it.
type placedPool struct {
	agentpool.Holding
	count int
}

func (p placedPool) canGrow() bool { return p.count < p.Pool.MostNodes() }

// tryAgentPools runs the preflight, and counts the pools' nodes.
func (t *trial) tryAgentPools(portable *agentpool.Portable, atMaximum bool) ([]placedPool, error) {
	preflight, err := portable.CheckIn(t.region, t.options)
	if err != nil {
		return nil, err
	}
	for _, group := range finding.Groups(preflight.Findings) {
		switch f := group[0]; {
		case f.Severity == finding.Error:
			t.refuse(agentpool.GateOf(f), onObjects(group))
		case agentpool.IsOnPolicy(f):
			t.doubt(fit.GatePolicy, f.Message)
		case agentpool.GateOf(f) != fit.GateAKS:
			t.note("%s", onObjects(group))
		default:
			t.keep(group...)
		}
	}
	isLeftOut := func(f finding.Finding) bool { return f.Rule == input.RuleBrokenFile || f.Rule == input.RuleNotRendered }
	if slices.ContainsFunc(portable.Notes, isLeftOut) {
		t.Doubts = appendNew(t.Doubts, "Some agent pools cannot be read, and are not counted.")
	}
	var placed []placedPool
	var uncounted []string
	for _, holding := range preflight.Holdings() {
		if holding.Pool.IsKarpenters() { // its nodes are their NodePools'
			continue
		}
		pool := placedPool{Holding: holding, count: holding.Pool.Count}
		if atMaximum {
			pool.count = holding.Pool.MostNodes()
		}
		if !holding.Counted {
			uncounted = append(uncounted, holding.Pool.Name)
			continue
		}
		t.launchAgentPool(pool)
		placed = append(placed, pool)
	}
	if len(uncounted) > 0 {
		t.cannotTell(fit.GateQuota, "The size or count of "+finding.List(uncounted, mostNamed)+" is not known.")
	}
	return placed, nil
}

// mostNamed is how many pools a sentence names before it counts the rest.
const mostNamed = 2

// onObjects says a finding once for all the objects on which it is made.
func onObjects(group finding.Group) string {
	var objects []string
	for _, f := range group {
		objects = appendNew(objects, f.Object)
	}
	return finding.List(objects, mostNamed) + ": " + group[0].Message
}

func (t *trial) launchAgentPool(p placedPool) {
	c := choice{
		Offering: &fit.Offering{Size: p.Size, Spot: p.Pool.Spot},
		zones:    slices.Sorted(slices.Values(p.Pool.Zones)),
	}
	if p.count > 0 {
		t.launch(p.Pool.Name, c, p.count).spread = len(c.zones)
	}
	t.headroom = append(t.headroom, c.need().Times(p.Pool.MostNodes()+p.Surge-p.count))
}

// nodes writes the pool's nodes as Kubernetes would list them, so that a plan can put pods there.
func (p placedPool) nodes(index int) ([]manifest.Object, error) {
	nodePool, class := fit.AsNodePool(p.Pool, p.Site)
	verdict := fit.Judge(p.Site.WithOnlySize(p.Size), nodePool, class)
	offerings := verdict.Offerings(verdict.Ignoring(^verdict.ConstraintsOf(fit.GateRequirements, placeKeys...)))
	if len(offerings) == 0 { // AKS is to choose the zones
		offerings = verdict.Site.Sizes[0].Offerings[:1]
	}
	instanceType := instancetype.Build(verdict, verdict.Site.Sizes, verdict.Usable)[0]

	var objects []manifest.Object
	for i := range p.count {
		node := corev1.Node{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Node"},
			ObjectMeta: metav1.ObjectMeta{
				Name:   fmt.Sprintf("aks-%s-%d-%d", p.Pool.Name, index, i),
				Labels: verdict.NodeLabels(offerings[i%len(offerings)]),
			},
			Spec:   corev1.NodeSpec{Taints: nodePool.Spec.Template.Spec.Taints},
			Status: corev1.NodeStatus{Capacity: instanceType.Capacity, Allocatable: instanceType.Allocatable()},
		}
		maps.Copy(node.Labels, nodePool.Spec.Template.Labels)
		if p.Pool.Windows {
			node.Labels[corev1.LabelOSStable] = string(corev1.Windows)
		}
		written, err := doc.From(node)
		if err != nil {
			return nil, err
		}
		objects = append(objects, manifest.Object{Node: written, File: p.Place.File, Rendered: true})
	}
	return objects, nil
}

// placeKeys are the labels that tell an agent pool's offerings from the others of its size.
var placeKeys = []string{corev1.LabelTopologyZone, karpv1.CapacityTypeLabelKey}
