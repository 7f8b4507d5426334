package fit

import (
	"strings"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/policy"
)

// PoolRequests lists what a launch creates or changes where the provider scales agent pools.
var PoolRequests = []*Request{
	{
		Type:           TypeAgentPool,
		Noun:           "agent pool",
		Build:          Node.AgentPool,
		facets:         sizeBits | zoneBits | spotBit | diskBits,
		paths:          agentPoolFacets,
		inClusterGroup: true,
	},
	{
		Type:   TypeScaleSet,
		Noun:   "scale set",
		Build:  Node.ScaleSet,
		facets: sizeBits | zoneBits | spotBit | diskBits | acceleratedBit,
		paths:  scaleSetFacets,
	},
}

var agentPoolFacets = []policy.Facet{
	{Bits: sizeBits, Paths: []string{"vmSize", "gpuProfile", "enableUltraSSD"}},
	{Bits: zoneBits, Paths: []string{"availabilityZones"}},
	{Bits: spotBit, Paths: []string{"scaleSetPriority", "scaleSetEvictionPolicy", "spotMaxPrice"}},
	{Bits: diskBits, Paths: []string{"osDiskType"}},
	{
		Bits:  classBits,
		Paths: strings.Fields("osDiskSizeGB osSKU maxPods vnetSubnetID enableFIPS enableEncryptionAtHost securityProfile"),
	},
	{Bits: classBits, Paths: []string{"kubeletConfig", "linuxOSConfig", "localDNSProfile"}},
	{Bits: tagBits, Paths: []string{"tags"}},
	{Bits: poolBits, Paths: []string{"tags"}},
}

var scaleSetFacets = []policy.Facet{
	{Bits: sizeBits, Paths: []string{"sku"}},
	{Bits: zoneBits, Paths: []string{"zones"}},
	{Bits: spotBit, Paths: inVMProfile("priority", "billingProfile", "evictionPolicy")},
	{Bits: diskBits, Paths: inVMProfile("storageProfile.osDisk.diffDiskSettings", "storageProfile.osDisk.caching")},
	{Bits: acceleratedBit, Paths: inVMProfile("networkProfile")},
	{Bits: classBits, Paths: inVMProfile("storageProfile.osDisk.diskSizeGB", "securityProfile", "networkProfile")},
	{Bits: tagBits, Paths: []string{"tags"}},
	{Bits: poolBits, Paths: []string{"tags['" + TagNodePool + "']"}},
}

func inVMProfile(paths ...string) []string {
	for i, path := range paths {
		paths[i] = "virtualMachineProfile." + path
	}
	return paths
}

// AgentPool is the request for the agent pool that holds the node.
func (n Node) AgentPool() *doc.Node {
	notModelled := policy.Undecided("nodefit does not foresee this setting of a pool")
	properties := doc.Members{
		"count":               policy.Opaque("the number of nodes varies"),
		"vmSize":              doc.Text(n.Size.Name),
		"availabilityZones":   n.zones(),
		"type":                doc.Text("VirtualMachineScaleSets"),
		"mode":                doc.Text("User"),
		"scaleDownMode":       doc.Text("Delete"),
		"enableAutoScaling":   doc.Boolean(false),
		"osType":              doc.Text("Linux"),
		"osSKU":               doc.Text(n.Class.OSSKU()),
		"osDiskType":          doc.Text(n.Disk.Type),
		"osDiskSizeGB":        doc.Int(n.Class.OSDiskGiB()),
		"maxPods":             doc.Int(n.Site.MaxPods(n.Class)),
		"enableFIPS":          doc.Boolean(n.Class.FIPS()),
		"tags":                n.tags(),
		"orchestratorVersion": policy.Opaque("the version follows the cluster's"),
		"nodeLabels":          policy.Opaque("the labels follow the NodeClaim's"),
		"nodeTaints":          notModelled,
	}
	for _, name := range n.unforeseenSettings() {
		properties[name] = notModelled
	}
	if subnet := n.Site.subnetID(aks.ID(n.Class.Spec.VNETSubnetID)); subnet != "" {
		properties["vnetSubnetID"] = doc.Text(string(subnet))
	}
	if n.Spot {
		properties["scaleSetPriority"] = doc.Text("Spot")
		properties["scaleSetEvictionPolicy"] = doc.Text("Delete")
		properties["spotMaxPrice"] = doc.Int(upToOnDemandPrice)
	}
	security := n.securityProfile()
	properties["enableEncryptionAtHost"] = security.Get("encryptionAtHost")
	if uefi := security.Get("uefiSettings"); uefi != nil {
		properties["securityProfile"] = doc.Of(doc.Members{
			"enableSecureBoot": uefi.Get("secureBootEnabled"),
			"enableVTPM":       uefi.Get("vTpmEnabled"),
		})
	}
	return n.resource(TypeAgentPool, doc.Members{"location": nil}, properties)
}

// unforeseenSettings lists the settings that the node's agent pool may have, and whose values are not worked out here.
func (n Node) unforeseenSettings() []string {
	names := classSettingsOfPool(n.Class)
	if n.Size.GPUs > 0 {
		names = append(names, "gpuProfile")
	}
	if n.Size.UltraSSD || len(n.Size.UltraSSDZones) > 0 { // a pod decides
		names = append(names, "enableUltraSSD")
	}
	return names
}

// classSettingsOfPool names the blocks of settings that an agent pool has only where its node class does.
func classSettingsOfPool(class *v1beta1.AKSNodeClass) []string {
	var names []string
	if class.Spec.Kubelet != nil {
		names = append(names, "kubeletConfig")
	}
	if class.Spec.LinuxOSConfig != nil {
		names = append(names, "linuxOSConfig")
	}
	if class.Spec.LocalDNS != nil {
		names = append(names, "localDNSProfile")
	}
	return names
}

// ScaleSet is the request for the scale set that holds the node. It has the cluster's tags, and the pool's over those.
func (n Node) ScaleSet() *doc.Node {
	var ofCluster map[string]string
	if n.Site.Cluster != nil {
		ofCluster = n.Site.Cluster.Tags
	}
	ofAKS := doc.Of(doc.Members{tagPoolName: chosenByAzure("the name"), tagOrchestrator: doc.Text("Kubernetes")})
	tags := doc.Merge(doc.Merge(ofAKS, doc.TextMap(ofCluster)), n.tags())
	return n.scaleSet(tags, policy.Opaque("the number of nodes varies"))
}
