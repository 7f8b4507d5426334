package survey

import (
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/unit"
)

// Pool is a NodePool with its node class and verdict.
type Pool struct {
	*unit.NodePool
	// Verdict is nil where the pool or its node class is invalid or missing.
	Verdict *fit.Verdict
	// ClassSource is nil where the node class is missing, or taken to be AKS's own.
	ClassSource *unit.NodeClass
	// Implied is set for a default pool that is not among the inputs.
	Implied bool
	// VCPUsInUse is what its nodes have, by its status or by the nodes among the inputs. It is 0 without a verdict.
	VCPUsInUse int

	// Static holds the nodes that a static pool has yet to launch, and can.
	Static []*fit.Offering
	// Unpaid counts those that it cannot launch, and StoppedBy is the gate that has no room for them.
	Unpaid    int
	StoppedBy fit.Gate
}

// ClassRef is the pool's reference to its node class, and is empty where it has none.
func (p *Pool) ClassRef() karpv1.NodeClassReference {
	if p.Value == nil || p.Value.Spec.Template.Spec.NodeClassRef == nil {
		return karpv1.NodeClassReference{}
	}
	return *p.Value.Spec.Template.Spec.NodeClassRef
}

// ClassAt is the place of a field of the node class, or of the pool's reference to it. Its object is the pool.
func (p *Pool) ClassAt(path string) finding.Place {
	place := p.At("spec.template.spec.nodeClassRef")
	if p.ClassSource != nil {
		inClass := p.ClassSource.At(path)
		place.File = inClass.File
		place.Line = inClass.Line
	}
	return place
}

// isStatic reports whether the pool keeps a fixed number of nodes.
func (p *Pool) isStatic() bool {
	return p.Value != nil && p.Value.Spec.Replicas != nil
}
