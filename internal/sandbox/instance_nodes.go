package sandbox

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/nodefit/nodefit/internal/aks"
)

const aksLabelPrefix = "kubernetes.azure.com/"

// registerNode has an instance join the cluster. Those of system pools do not, so that no pod lands on them.
func (s *Server) registerNode(pool *resource, vm *instance) {
	if s.options.Nodes == nil || pool.scaleSet.model.System {
		return
	}
	vm.nodeSynced = s.options.Nodes.registerGuarded(instanceNode(pool, vm), vm.nodeSynced)
}

// removeNode does what Azure's cloud controller does once a VM is gone.
func (s *Server) removeNode(vm *instance) {
	if s.options.Nodes != nil && vm.nodeSynced != nil {
		vm.nodeSynced = s.options.Nodes.remove(vm.name, vm.nodeSynced)
	}
}

func instanceNode(pool *resource, vm *instance) *corev1.Node {
	model := pool.scaleSet.model
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: vm.name, Labels: instanceLabels(pool, vm)},
		Spec:       corev1.NodeSpec{ProviderID: providerID(vm.id)},
		Status:     nodeStatus(model.size, model.MaxPods, cmp.Or(model.OSDiskGiB, defaultOSDiskGiB)),
	}
	maps.Copy(node.Labels, model.Labels)
	var taints []string
	for _, text := range model.Taints {
		taint := aks.ParseTaint(text)
		node.Spec.Taints = append(node.Spec.Taints, taint)
		taints = append(taints, taint.Key+"="+taint.Value+":"+string(taint.Effect))
	}
	node.Annotations = map[string]string{
		kwokAnnotation:       "fake",
		poolLabelsAnnotation: strings.Join(slices.Sorted(maps.Keys(model.Labels)), ","),
		poolTaintsAnnotation: strings.Join(taints, ","),
	}
	node.Status.Addresses = []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: vm.address.String()}}
	node.Status.NodeInfo.KubeletVersion = "v" + cmp.Or(runningVersion(pool.body), model.cluster.KubernetesVersion)
	return node
}

// instanceLabels are those of AKS's page "Use labels in an AKS cluster".
func instanceLabels(pool *resource, vm *instance) map[string]string {
	model := pool.scaleSet.model
	labels := kubeletLabels(vm.name, model.size, model.cluster.Region, vm.zones())
	labels["beta.kubernetes.io/os"] = labels[corev1.LabelOSStable]
	labels["beta.kubernetes.io/arch"] = labels[corev1.LabelArchStable]
	labels["agentpool"] = pool.id().Name()
	nodeGroup := model.cluster.NodeResourceGroup
	ofAKS := map[string]string{
		"agentpool":          pool.id().Name(),
		"cluster":            strings.TrimRight(nodeGroup[:min(len(nodeGroup), validation.LabelValueMaxLength)], "-_."),
		"mode":               "user",
		"role":               "agent",
		"nodepool-type":      "VirtualMachineScaleSets",
		"node-image-version": pool.body.Prop("nodeImageVersion").Str(),
		"os-sku":             cmp.Or(model.OSSKU, "Ubuntu"),
		"priority":           "regular",
		"sku-cpu":            strconv.Itoa(model.size.VCPUs),
		"sku-memory":         strconv.Itoa(int(model.size.MemoryGiB * 1024)), // in MiB, as on NAP's nodes
		"storageprofile":     strings.ToLower(model.OSDiskType),
	}
	if model.Spot {
		ofAKS["priority"] = "spot"
		ofAKS["scalesetpriority"] = "spot" // no other node has this label
	}
	if model.FIPS {
		ofAKS["fips_enabled"] = "true"
	}
	for name, value := range ofAKS {
		labels[aksLabelPrefix+name] = value
	}
	return labels
}
