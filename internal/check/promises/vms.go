package promises

import (
	corev1 "k8s.io/api/core/v1"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/internal/arm"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/manifest"
)

// NodeClaimsOf presents those of some VMs that Karpenter has made as its NodeClaims, so that they count once beside any
// Node or NodeClaim of the same VM.
func NodeClaimsOf(vms []arm.VM) []manifest.Object {
	var claims []manifest.Object
	for _, vm := range vms {
		if vm.Tags[fit.TagNodePool] == "" {
			continue
		}
		capacityType := karpv1.CapacityTypeOnDemand
		if vm.Spot {
			capacityType = karpv1.CapacityTypeSpot
		}
		claim := doc.Of(doc.Members{
			"apiVersion": doc.Text("karpenter.sh/v1"),
			"kind":       doc.Text("NodeClaim"),
			"metadata": doc.Of(doc.Members{
				"name": doc.Text(vm.ID.Name()),
				"labels": doc.TextMap(map[string]string{
					karpv1.NodePoolLabelKey:        vm.Tags[fit.TagNodePool],
					karpv1.CapacityTypeLabelKey:    capacityType,
					corev1.LabelInstanceTypeStable: vm.Size,
				}),
			}),
			"status": doc.TextMap(map[string]string{"providerID": "azure://" + string(vm.ID)}),
		})
		claims = append(claims, manifest.Object{Node: claim, Live: true, Rendered: true})
	}
	return claims
}
