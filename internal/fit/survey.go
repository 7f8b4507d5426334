package fit

import (
	"cmp"
	"fmt"
	"slices"

	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/manifest"
)

// DefaultPools names the NodePools that AKS creates for NAP.
var DefaultPools = []string{"default", "system-surge"}

// Pool is a NodePool with its node class and verdict.
type Pool struct {
	*input.NodePool
	// Verdict is nil where the pool or its node class is invalid or missing.
	Verdict *Verdict
	// ClassSource is nil where the node class is missing, or taken to be AKS's own.
	ClassSource *input.NodeClass
	// Implied is set for a default pool that is not among the inputs.
	Implied bool
	// Static holds the nodes that a static pool has yet to launch and can; Unpaid counts those that it cannot.
	Static    []*Offering
	Unpaid    int
	StoppedBy Gate
}

// ClassRef is the pool's reference to its node class.
func (p *Pool) ClassRef() karpv1.NodeClassReference {
	if p.Value == nil {
		return karpv1.NodeClassReference{}
	}
	return *cmp.Or(p.Value.Spec.Template.Spec.NodeClassRef, &karpv1.NodeClassReference{})
}

// ClassAt is the place of a field of the node class, or of the pool's reference to it.
func (p *Pool) ClassAt(path string) finding.Place {
	place := p.At("spec.template.spec.nodeClassRef")
	if p.ClassSource != nil {
		at := p.ClassSource.At(path)
		place.File, place.Line = at.File, at.Line
	}
	return place
}

// Survey is the verdict on every NodePool among the inputs.
type Survey struct {
	Set     *input.Set
	Options Options
	// World has the static pools' nodes charged to it.
	World *World
	Pools []*Pool
}

// NewSurvey judges every pool.
func NewSurvey(set *input.Set, o Options) (*Survey, error) {
	w, err := NewWorld(set, o)
	if err != nil {
		return nil, err
	}
	s := &Survey{Set: set, Options: o, World: w}
	implied := impliedPools(set)
	if len(implied) > 0 {
		if set, err = set.With(implied...); err != nil {
			return nil, err
		}
	}
	for _, source := range set.NodePools {
		s.Pools = append(s.Pools, &Pool{NodePool: source,
			Implied: slices.ContainsFunc(implied, func(o manifest.Object) bool { return o.Node == source.Node })})
	}
	for _, static := range []bool{true, false} { // static pools have the first claim on quota
		for _, p := range s.Pools {
			if p.Value != nil && (p.Value.Spec.Replicas != nil) == static {
				s.judge(p)
			}
		}
	}
	return s, nil
}

func (s *Survey) judge(p *Pool) {
	ref := p.ClassRef()
	if ref.Kind != v1beta1.Kind || ref.Group != v1beta1.Group {
		return
	}
	var class *v1beta1.AKSNodeClass
	switch p.ClassSource = s.Set.NodeClass(ref.Name); {
	case p.ClassSource != nil && p.ClassSource.Valid():
		class = p.ClassSource.Value
	case p.ClassSource == nil && s.HasOwnClass(ref.Name):
		class = v1beta1.Default(ref.Name)
	}
	if class == nil || !p.Valid() {
		return
	}
	if p.Value.Spec.Replicas == nil {
		p.Verdict = Judge(s.World, p.Value, class)
		return
	}
	p.Verdict = Judge(s.World.Clone(), p.Value, class)
	wanted := *p.Value.Spec.Replicas
	if most, limited := p.Value.Spec.Limits[ResourceNodes]; limited {
		wanted = min(wanted, most.Value())
	}
	running, _ := s.Set.Select(func(o manifest.Object) bool {
		return o.Kind() == "Node" && o.Node.Get("metadata", "labels", karpv1.NodePoolLabelKey).Str() == p.Name()
	})
	p.Unpaid = int(min(max(wanted-max(*cmp.Or(p.Value.Status.Nodes, new(int64)), int64(len(running))), 0), Unlimited))
	for _, o := range slices.SortedStableFunc(slices.Values(p.Verdict.Offerings(p.Verdict.Usable)), Preference) {
		for p.Unpaid > 0 && len(p.Static) < maxClusterNodes {
			if p.StoppedBy = s.World.Take(o, class); p.StoppedBy != "" {
				break
			}
			p.Static, p.Unpaid = append(p.Static, o), p.Unpaid-1
		}
	}
}

// maxClusterNodes is the most nodes that AKS allows in a cluster.
const maxClusterNodes = 5000

// HasOwnClass reports whether AKS itself would have made a node class of that name.
func (s *Survey) HasOwnClass(name string) bool {
	c := s.Set.Cluster
	return name == "default" && (c == nil || !c.NoDefaultPools) || name == "system-surge" && c != nil && c.NAP && !c.NoDefaultPools
}

func impliedPools(set *input.Set) []manifest.Object {
	if c := set.Cluster; c == nil || !c.NAP || c.NoDefaultPools {
		return nil
	}
	var implied []manifest.Object
	for _, name := range DefaultPools {
		if slices.ContainsFunc(set.NodePools, func(p *input.NodePool) bool { return p.Name() == name }) {
			continue
		}
		n, _ := doc.FromJSON(fmt.Appendf(nil, `{"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": {"name": %[1]q},
			"spec": {"template": {"spec": {"expireAfter": "Never",
			"nodeClassRef": {"group": "karpenter.azure.com", "kind": "AKSNodeClass", "name": %[1]q}, "requirements": [
				{"key": "kubernetes.io/arch", "operator": "In", "values": ["amd64"]},
				{"key": "kubernetes.io/os", "operator": "In", "values": ["linux"]},
				{"key": "karpenter.sh/capacity-type", "operator": "In", "values": ["on-demand"]},
				{"key": "karpenter.azure.com/sku-family", "operator": "In", "values": ["D"]}]}}}}`, name))
		if name == "system-surge" {
			taint := doc.TextMap(map[string]string{"key": "CriticalAddonsOnly", "value": "true", "effect": "NoSchedule"})
			n = n.With(doc.List(taint), "spec", "template", "spec", "taints").
				With(doc.Text("system"), "spec", "template", "metadata", "labels", "kubernetes.azure.com/mode")
		}
		place := set.ClusterSource.At("nodeProvisioningProfile")
		implied = append(implied, manifest.Object{Node: n, File: place.File, Rendered: true,
			Origins: []manifest.Object{{File: place.File, Node: &doc.Node{Line: int32(place.Line)}}}})
	}
	return implied
}

// Pool finds a pool by name.
func (s *Survey) Pool(name string) *Pool {
	if i := slices.IndexFunc(s.Pools, func(p *Pool) bool { return p.Name() == name }); i >= 0 {
		return s.Pools[i]
	}
	return nil
}

// Judged lists the pools that have a verdict.
func (s *Survey) Judged() []*Pool {
	return slices.DeleteFunc(slices.Clone(s.Pools), func(p *Pool) bool { return p.Verdict == nil })
}

// NotChecked lists the gates that had no data.
func (s *Survey) NotChecked() []string {
	w := s.World
	var unchecked []string
	for _, gate := range []struct {
		name    Gate
		missing bool
	}{
		{GateSubscription, w.Reference},
		{GatePolicy, w.Policy == nil || len(w.Policy.Rules) == 0 && len(s.Set.Policy.Assignments) == 0 && s.Set.Snapshot == nil},
		{GateQuota, len(w.Quota) == 0},
		{GateSubnet, len(w.Subnets) == 0 || slices.ContainsFunc(s.Judged(), func(p *Pool) bool {
			return w.SubnetOf(aks.ID(p.Verdict.Class.Spec.VNETSubnetID)) == nil
		})},
	} {
		if gate.missing {
			unchecked = append(unchecked, string(gate.name))
		}
	}
	return unchecked
}
