package scalesets

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	sdk "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/containerservice/armcontainerservice/v9"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/api/labels"
	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/arm"
	"github.com/nodefit/nodefit/internal/controller/aksapi"
	"github.com/nodefit/nodefit/internal/controller/launcher"
)

// properties is all that an agent pool is.
type properties = sdk.ManagedClusterAgentPoolProfileProperties

// wish is the pool that a request needs. Nothing changes it.
type wish struct {
	// shape is a digest of all that the nodes of one pool share, but for the versions of Kubernetes and the image. AKS can
	// change those in place, so a pool is asked for them.
	shape    string
	offering launcher.Offering
	// pool lacks only its count.
	pool properties
	// machine is the one that was asked for.
	machine *launcher.Machine
}

func wishFor(request launcher.Request) (*wish, error) {
	pool, err := classProperties(request.Class)
	if err != nil {
		return nil, err
	}
	machine := request.Machine()
	machine.Tags = request.Tags
	nodeLabels := sharedLabels(request)
	taints := taintTexts(request.Taints)
	ultraSSD := request.Labels[labels.UltraSSD] == "true"
	shape := digest(
		request.Pool,
		machine.Size,
		machine.Zone,
		strconv.FormatBool(machine.Spot),
		request.Class.Name, // tags are not in the hash, and two classes would take turns to write theirs
		request.Class.Hash(),
		request.Disk.Type,
		fmt.Sprintf("%q", nodeLabels),
		fmt.Sprintf("%q", taints),
	)[:16]

	cluster := request.Site.Cluster
	pool.VMSize = &machine.Size
	pool.AvailabilityZones = aksapi.PointerList(request.Zones)
	pool.OSDiskType = aksapi.Optional(sdk.OSDiskType(request.Disk.Type))
	pool.MaxPods = new(int32(machine.MaxPods))
	pool.VnetSubnetID = aksapi.Optional(cmp.Or(machine.SubnetID, string(cluster.SubnetID())))
	pool.OrchestratorVersion = aksapi.Optional(cluster.KubernetesVersion)
	pool.GpuProfile = aksapi.GPUProfile(request.Node)
	pool.NodeLabels = aksapi.PointerMap(nodeLabels)
	pool.NodeTaints = aksapi.PointerList(taints)
	pool.Tags = tagsWithShape(request.Tags, shape)
	if ultraSSD { // the label promises a pod that its Ultra disk will attach
		pool.EnableUltraSSD = new(true)
	}
	if machine.Spot {
		pool.ScaleSetPriority = new(sdk.ScaleSetPrioritySpot)
		pool.ScaleSetEvictionPolicy = new(sdk.ScaleSetEvictionPolicyDelete)
		pool.SpotMaxPrice = new(aksapi.UpToOnDemandPrice)
	}
	offering := launcher.Offering{NodePool: request.Pool, Size: machine.Size, Zone: machine.Zone, Spot: machine.Spot}
	return &wish{shape: shape, offering: offering, pool: pool, machine: machine}, nil
}

// classProperties maps a node class to a pool's properties, or says which field has no place there.
func classProperties(class *v1beta1.AKSNodeClass) (properties, error) {
	settings, err := aksapi.SettingsOf(class)
	if err != nil {
		return properties{}, err
	}
	if class.ArtifactStreaming() {
		return properties{}, fmt.Errorf("spec.artifactStreaming is not supported: a pool lacks it in API %s", arm.AKSVersion)
	}
	security := aksapi.Value(class.Spec.Security)
	pool := properties{
		Type:                   new(sdk.AgentPoolTypeVirtualMachineScaleSets),
		Mode:                   new(sdk.AgentPoolModeUser),
		ScaleDownMode:          new(sdk.ScaleDownModeDelete),
		EnableAutoScaling:      new(false),
		OSType:                 new(sdk.OSTypeLinux),
		OSSKU:                  &settings.OSSKU,
		OSDiskSizeGB:           new(int32(class.OSDiskGiB())),
		EnableFIPS:             new(class.FIPS()),
		EnableEncryptionAtHost: security.EncryptionAtHost,
		KubeletConfig:          settings.Kubelet,
		LinuxOSConfig:          settings.Linux,
		LocalDNSProfile:        settings.LocalDNS,
	}
	if trusted := security.TrustedLaunch; trusted != nil {
		pool.SecurityProfile = &sdk.AgentPoolSecurityProfile{EnableSecureBoot: trusted.SecureBoot, EnableVTPM: trusted.VTPM}
	}
	return pool, nil
}

// sharedLabels are those that every node of the pool is to have. Karpenter adds the others when a node registers.
func sharedLabels(request launcher.Request) map[string]string {
	shared := aksapi.AllowedLabels(request.Labels)
	for _, key := range request.OwnLabels {
		delete(shared, key)
	}
	return shared
}

// taintTexts takes only permanent taints, because AKS lets nobody remove a pool's taint from a Node.
func taintTexts(taints []corev1.Taint) []string {
	var texts []string
	for _, taint := range taints {
		texts = append(texts, taint.Key+"="+taint.Value+":"+string(taint.Effect))
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}

func tagsWithShape(tags map[string]string, shape string) map[string]*string {
	all := map[string]string{}
	maps.Copy(all, tags)
	all[aks.TagShape] = shape
	return aksapi.PointerMap(all)
}
