package machines

import (
	"slices"
	"strings"

	sdk "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/containerservice/armcontainerservice/v9"
	corev1 "k8s.io/api/core/v1"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/api/labels"
	"github.com/nodefit/nodefit/internal/controller/aksapi"
	"github.com/nodefit/nodefit/internal/controller/launcher"
)

// machineFor is the body of a machine's PUT.
func machineFor(request launcher.Request) (*sdk.Machine, error) {
	properties, err := classProperties(request.Class)
	if err != nil {
		return nil, err
	}
	properties.Tags = tagsFor(request.Claim, request.Tags)
	properties.Hardware = hardwareFor(request)
	properties.OperatingSystem.OSDiskType = aksapi.Optional(sdk.OSDiskType(request.Disk.Type))
	properties.Kubernetes.MaxPods = new(int32(request.Site.MaxPods(request.Class)))
	properties.Kubernetes.OrchestratorVersion = aksapi.Optional(request.Site.Cluster.KubernetesVersion)
	properties.Kubernetes.NodeLabels = aksapi.PointerMap(aksapi.AllowedLabels(request.Labels))
	properties.Kubernetes.NodeInitializationTaints = taintsFor(slices.Concat(request.Taints, request.StartupTaints))
	properties.Mode = new(sdk.AgentPoolModeUser)
	if request.Labels[labels.Mode] == "system" {
		properties.Mode = new(sdk.AgentPoolModeSystem)
	}
	properties.Priority = new(sdk.ScaleSetPriorityRegular)
	if request.Spot {
		properties.Priority = new(sdk.ScaleSetPrioritySpot)
		properties.EvictionPolicy = new(sdk.ScaleSetEvictionPolicyDelete)
		properties.Billing = &sdk.MachineBillingProfile{SpotMaxPrice: new(aksapi.UpToOnDemandPrice)}
	}
	return &sdk.Machine{Zones: aksapi.PointerList(request.Zones), Properties: properties}, nil
}

func hardwareFor(request launcher.Request) *sdk.MachineHardwareProfile {
	hardware := &sdk.MachineHardwareProfile{VMSize: new(request.Size.Name), GpuProfile: aksapi.GPUProfile(request.Node)}
	if request.Labels[labels.UltraSSD] == "true" { // the label promises a pod that its Ultra disk will attach
		hardware.UltraSsdEnabled = new(true)
	}
	return hardware
}

func tagsFor(claim string, tags map[string]string) map[string]*string {
	all := map[string]*string{}
	for name, tag := range tags {
		if !strings.EqualFold(name, launcher.TagClaim) { // Azure takes a tag's name without regard to letter case
			all[name] = &tag
		}
	}
	all[launcher.TagClaim] = &claim
	return all
}

// taintsFor adds the taint that keeps pods off a node until Karpenter has registered it.
func taintsFor(wanted []corev1.Taint) []*string {
	var texts []string
	for _, taint := range append(slices.Clone(wanted), karpv1.UnregisteredNoExecuteTaint) {
		text := taint.ToString()
		if !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return aksapi.PointerList(texts)
}
