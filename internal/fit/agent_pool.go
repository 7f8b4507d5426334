package fit

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/api/labels"
	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/aks"
)

// AsNodePool describes an agent pool as the NodePool and node class that would launch the same nodes.
func AsNodePool(pool aks.AgentPool, site *Site) (*karpv1.NodePool, *v1beta1.AKSNodeClass) {
	nodePool := &karpv1.NodePool{ObjectMeta: metav1.ObjectMeta{Name: pool.Name}}
	nodePool.Spec.Template.Labels = agentPoolLabels(pool)
	nodePool.Spec.Template.Spec = karpv1.NodeClaimTemplateSpec{
		Taints:       agentPoolTaints(pool),
		NodeClassRef: &karpv1.NodeClassReference{Group: v1beta1.Group, Kind: v1beta1.Kind, Name: pool.Name},
		Requirements: agentPoolRequirements(pool, site),
	}
	return nodePool, agentPoolClass(pool)
}

func agentPoolLabels(pool aks.AgentPool) map[string]string {
	mode := modeUser
	if pool.System {
		mode = modeSystem
	}
	values := map[string]string{
		"agentpool":      pool.Name,
		labels.AgentPool: pool.Name,
		labels.Mode:      mode,
	}
	maps.Copy(values, pool.Labels)
	return values
}

func agentPoolTaints(pool aks.AgentPool) []corev1.Taint {
	var taints []corev1.Taint
	for _, text := range pool.Taints {
		taints = append(taints, aks.ParseTaint(text))
	}
	if pool.Spot && !slices.Contains(taints, SpotTaint) { // AKS adds it
		taints = append(taints, SpotTaint)
	}
	return taints
}

func agentPoolRequirements(pool aks.AgentPool, site *Site) []karpv1.NodeSelectorRequirementWithMinValues {
	size := pool.Size
	if listed := site.Size(size); listed != nil {
		size = listed.Name // labels are case-sensitive, and an agent pool's size is not
	}
	capacityType := karpv1.CapacityTypeOnDemand
	if pool.Spot {
		capacityType = karpv1.CapacityTypeSpot
	}
	return []karpv1.NodeSelectorRequirementWithMinValues{
		{Key: labels.SKUName, Operator: corev1.NodeSelectorOpIn, Values: []string{size}},
		{Key: corev1.LabelTopologyZone, Operator: corev1.NodeSelectorOpIn, Values: agentPoolZones(pool, site)},
		{Key: karpv1.CapacityTypeLabelKey, Operator: corev1.NodeSelectorOpIn, Values: []string{capacityType}},
	}
}

func agentPoolZones(pool aks.AgentPool, site *Site) []string {
	if len(pool.Zones) == 0 {
		return []string{labels.RegionalZone}
	}
	var zoneLabels []string
	for _, zone := range slices.Sorted(slices.Values(pool.Zones)) {
		zoneLabels = append(zoneLabels, site.Region+"-"+zone)
	}
	return zoneLabels
}

func agentPoolClass(pool aks.AgentPool) *v1beta1.AKSNodeClass {
	class := v1beta1.Default(pool.Name)
	class.Spec.VNETSubnetID = string(pool.SubnetID)
	class.Spec.Tags = pool.Tags
	class.Spec.ImageFamily = imageFamilyOf(pool.OSSKU)
	class.Spec.Security = agentPoolSecurity(pool)
	if pool.OSDiskGiB > 0 {
		class.Spec.OSDiskSizeGB = new(int32(pool.OSDiskGiB))
	}
	if pool.MaxPods > 0 {
		class.Spec.MaxPods = new(int32(pool.MaxPods))
	}
	if pool.OSDiskType != "" {
		class.Annotations = map[string]string{v1beta1.OSDiskAnnotation: osDiskTypeOf(pool)}
	}
	if pool.FIPS {
		class.Spec.FIPSMode = "FIPS"
	}
	return class
}

func osDiskTypeOf(pool aks.AgentPool) string {
	if strings.EqualFold(pool.OSDiskType, Ephemeral) {
		return Ephemeral
	}
	return Managed
}

func imageFamilyOf(osSKU string) string {
	switch sku := strings.ToLower(osSKU); {
	case strings.HasPrefix(sku, "azurelinux"), strings.Contains(sku, "mariner"):
		return "AzureLinux"
	case sku == "ubuntu2204":
		return "Ubuntu2204"
	case sku == "ubuntu2404":
		return "Ubuntu2404"
	}
	return "Ubuntu"
}

// agentPoolSecurity is nil for a pool with no security feature.
func agentPoolSecurity(pool aks.AgentPool) *v1beta1.Security {
	trustedLaunch := pool.SecureBoot || pool.VTPM
	if !pool.EncryptionAtHost && !trustedLaunch {
		return nil
	}
	security := &v1beta1.Security{}
	if pool.EncryptionAtHost {
		security.EncryptionAtHost = new(true)
	}
	if trustedLaunch {
		security.TrustedLaunch = &v1beta1.TrustedLaunch{SecureBoot: new(pool.SecureBoot), VTPM: new(pool.VTPM)}
	}
	return security
}
