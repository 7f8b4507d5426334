package launcher

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/internal/fit"
)

// Request is one machine that is wanted.
type Request struct {
	fit.Node
	// Claim is the NodeClaim's name.
	Claim string
	// Labels are all that the node is to have, and Tags all that its resources are, but for TagClaim.
	Labels, Tags map[string]string
	// OwnLabels names those of the labels that other nodes of the same NodePool and offering may have otherwise.
	OwnLabels []string
	// Taints stay, and StartupTaints are removed once the node is up.
	Taints, StartupTaints []corev1.Taint
}

// Machine is the machine that a request asks for, with no state yet.
func (r Request) Machine() *Machine {
	m := &Machine{
		Claim:     r.Claim,
		Size:      r.Size.Name,
		Spot:      r.Spot,
		DiskGiB:   r.Class.OSDiskGiB(),
		Ephemeral: r.Disk.Type == fit.Ephemeral,
		SubnetID:  r.Class.Spec.VNETSubnetID,
		MaxPods:   r.Site.MaxPods(r.Class),
	}
	if len(r.Zones) > 0 {
		m.Zone = r.Zones[0]
	}
	return m
}
