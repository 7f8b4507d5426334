package fit

import (
	corev1 "k8s.io/api/core/v1"
)

// Allowance is what is left of a NodePool's limits, and of a static pool's replicas, as nodes are taken from it.
type Allowance struct {
	verdict *Verdict
	left    map[corev1.ResourceName]float64
}

// Allowance is all that the pool may have, with none of its nodes counted.
func (v *Verdict) Allowance() *Allowance {
	a := &Allowance{verdict: v, left: map[corev1.ResourceName]float64{}}
	for _, limit := range limitsOf(v.NodePool) {
		a.left[limit.name] = limit.most
	}
	if replicas := v.NodePool.Spec.Replicas; replicas != nil {
		a.left[ResourceNodes] = float64(min(*replicas, int64(a.nodeLimit())))
	}
	return a
}

func (a *Allowance) nodeLimit() int {
	if most, limited := a.left[ResourceNodes]; limited {
		return int(min(most, Unlimited))
	}
	return Unlimited
}

// Nodes is how many more nodes of a size it has room for. It is Unlimited where no limit counts such a node.
func (a *Allowance) Nodes(s *Size) int {
	nodes := float64(Unlimited)
	for name, left := range a.left {
		if perNode := a.verdict.capacityOf(s, name); perNode > 0 {
			nodes = min(nodes, left/float64(perNode))
		}
	}
	return int(max(nodes, 0))
}

// Take counts some nodes of a size against it.
func (a *Allowance) Take(s *Size, nodes int) {
	for name := range a.left {
		a.left[name] -= float64(nodes) * float64(a.verdict.capacityOf(s, name))
	}
}
