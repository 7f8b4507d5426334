package sandbox

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/vmsize"
)

const (
	maxPoolsPerCluster = 100
	maxNodesPerPool    = 1000
)

var validPoolName = regexp.MustCompile(`^[a-z][a-z0-9]{0,11}$`)

// immutablePoolProperties are those that Azure does not let a pool change.
var immutablePoolProperties = []string{
	"vmSize",
	"osDiskSizeGB",
	"osDiskType",
	"osType",
	"maxPods",
	"availabilityZones",
	"vnetSubnetID",
	"podSubnetID",
	"scaleSetPriority",
	"enableEncryptionAtHost",
	"enableNodePublicIP",
	"spotMaxPrice",
}

// admitPool checks a pool as AKS would, and charges it. old is nil for a new pool, and unchanged by a refusal.
func (s *Server) admitPool(id aks.ID, cluster *aks.Cluster, properties *doc.Node, old *resource) (*resource, *reply) {
	if !validPoolName.MatchString(id.Name()) {
		return nil, badRequest("InvalidParameter", "The value of parameter agentPoolProfile.name is invalid.")
	}
	if old == nil && len(s.poolsOf(id.Parent())) >= maxPoolsPerCluster {
		return nil, badRequest("OperationNotAllowed", "A cluster has at most %d agent pools.", maxPoolsPerCluster)
	}
	pool := cmp.Or(old, &resource{})
	asked := aks.ReadAgentPool(properties)
	if asked.Machines && s.options.NoMachinesPools {
		return nil, previewNotRegistered()
	}
	if asked.Machines {
		pool.body = poolBody(id, properties)
		return pool, nil
	}
	size, refusal := s.region(cluster.Region).availableSize(asked.Size, asked.Zones, asked.Spot)
	if refusal != nil {
		return nil, refusal
	}
	if refusal := s.checkPoolRequest(id, properties, size, cluster); refusal != nil {
		return nil, refusal
	}
	properties = s.withVersions(properties, size, cluster, pool.body)
	body := poolBody(id, withPoolDefaults(properties, size, cluster))
	wanted := scaleSetPool{AgentPool: aks.ReadAgentPool(body), body: body, size: size, cluster: cluster}
	needs := s.holdingOfPool(wanted)
	if refusal := s.checkScaleSetPool(wanted, needs, pool); refusal != nil {
		return nil, refusal
	}
	pool.hold(needs)
	pool.body = body
	pool.setModel(wanted)
	return pool, nil
}

// scaleSetPool is an agent pool that a request asks for, with Azure's defaults filled in.
type scaleSetPool struct {
	aks.AgentPool
	body    *doc.Node
	size    *vmsize.Size
	cluster *aks.Cluster
}

// checkScaleSetPool gives the first of AKS's refusals. current is empty for a new pool.
func (s *Server) checkScaleSetPool(wanted scaleSetPool, needs holding, current *resource) *reply {
	if refusal := checkImmutableProperties(current.body, wanted.body); refusal != nil {
		return refusal
	}
	if disk, isEphemeral := wanted.ephemeralDisk(); isEphemeral {
		if refusal := disk.checkRoom(disk.placement()); refusal != nil {
			return refusal
		}
	}
	if refusal := s.checkPolicy(groupOf(wanted.cluster.ID), wanted.body); refusal != nil {
		return refusal
	}
	if refusal := s.checkPolicy(wanted.cluster.NodeGroupID(), wanted.scaleSet()); refusal != nil {
		return refusal
	}
	if refusal := s.checkSubnet(current.holding, needs, "InsufficientSubnetSize"); refusal != nil {
		return refusal
	}
	if exceeded := exceededQuota(current.holding, needs); exceeded != nil {
		return aksQuotaError(exceeded, needs.vCPUs-current.holding.vCPUs, wanted.cluster.Region)
	}
	return nil
}

func checkImmutableProperties(current, wanted *doc.Node) *reply {
	for _, name := range immutablePoolProperties {
		value := current.Prop(name)
		if value.Present() && !strings.EqualFold(value.String(), wanted.Prop(name).String()) {
			return badRequest("PropertyChangeNotAllowed", "Changing property 'agentPoolProfile.%s' is not allowed.", name)
		}
	}
	return nil
}

func (s *Server) holdingOfPool(pool scaleSetPool) holding {
	addressesPerNode := 1
	if pool.cluster.PodsOnNodeSubnet() {
		addressesPerNode += pool.MaxPods
	}
	needs := s.region(pool.cluster.Region).holdingOf(pool.size, pool.Spot, pool.Count)
	needs.subnetKey = s.subnetKeyFor(pool.SubnetID, pool.cluster)
	needs.addressCount = pool.Count * addressesPerNode
	return needs
}

func (p scaleSetPool) ephemeralDisk() (disk ephemeralDisk, isEphemeral bool) {
	disk = ephemeralDisk{size: p.size, gib: p.OSDiskGiB, trustedLaunch: p.SecureBoot || p.VTPM}
	return disk, p.OSDiskType == ephemeralDiskType
}

// scaleSet is what AKS makes for the pool in the node resource group.
func (p scaleSetPool) scaleSet() *doc.Node {
	osDisk := doc.Of(doc.Members{"diskSizeGB": doc.Int(p.OSDiskGiB)})
	if disk, isEphemeral := p.ephemeralDisk(); isEphemeral {
		osDisk = osDisk.With(disk.settings(), "diffDiskSettings")
	}
	vmProfile := doc.Of(nil).
		With(osDisk, "storageProfile", "osDisk").
		With(p.body.Prop("scaleSetPriority"), "priority").
		With(p.body.Prop("enableEncryptionAtHost"), "securityProfile", "encryptionAtHost")
	return doc.Of(doc.Members{
		"type":       doc.Text(scaleSetType),
		"name":       doc.Text("aks-" + p.Name + "-vmss"),
		"location":   doc.Text(p.cluster.Region),
		"zones":      p.body.Prop("availabilityZones"),
		"sku":        doc.Of(doc.Members{"name": doc.Text(p.size.Name), "capacity": doc.Int(p.Count)}),
		"tags":       doc.Merge(doc.TextMap(p.cluster.Tags), p.body.Prop("tags")),
		"properties": doc.Of(doc.Members{"virtualMachineProfile": vmProfile}),
	})
}

// withVersions sets what a PUT cannot. A pool keeps its image and its patch of Kubernetes until another version or OS is
// asked for. current is nil for a new pool.
func (s *Server) withVersions(
	properties *doc.Node,
	size *vmsize.Size,
	cluster *aks.Cluster,
	current *doc.Node,
) *doc.Node {
	ofCluster := cmp.Or(cluster.KubernetesVersion, defaultKubernetesVersion)
	asked := cmp.Or(properties.Get("orchestratorVersion").Str(), current.Prop("orchestratorVersion").Str(), ofCluster)
	running := asked
	for _, full := range []string{ofCluster, runningVersion(current)} {
		if strings.HasPrefix(full, asked+".") {
			running = full
		}
	}
	osSKU := cmp.Or(properties.Get("osSKU").Str(), "Ubuntu")
	image := doc.Text(s.imageOf(osSKU, size))
	if running == runningVersion(current) && osSKU == current.Prop("osSKU").Str() {
		image = cmp.Or(current.Prop("nodeImageVersion"), image)
	}
	return properties.
		With(doc.Text(asked), "orchestratorVersion").
		With(doc.Text(running), "currentOrchestratorVersion").
		With(image, "nodeImageVersion").
		With(nil, "status")
}

func runningVersion(pool *doc.Node) string {
	return cmp.Or(pool.Prop("currentOrchestratorVersion").Str(), pool.Prop("orchestratorVersion").Str())
}

// withPoolDefaults fills in what Azure would.
func withPoolDefaults(properties *doc.Node, size *vmsize.Size, cluster *aks.Cluster) *doc.Node {
	disk := ephemeralDisk{size: size, gib: cmp.Or(properties.Get("osDiskSizeGB").Int(), defaultOSDiskGiB)}
	diskType := "Managed"
	if disk.fits(disk.placement()) {
		diskType = ephemeralDiskType
	}
	maxPods := defaultMaxPods
	if cluster.PodsOnNodeSubnet() {
		maxPods = defaultMaxPodsNodeSubnet
	}
	defaults := doc.Of(doc.Members{
		"mode":         doc.Text("User"),
		"type":         doc.Text("VirtualMachineScaleSets"),
		"count":        doc.Int(max(properties.Get("minCount").Int(), 1)),
		"maxPods":      doc.Int(maxPods),
		"osType":       doc.Text("Linux"),
		"osSKU":        doc.Text("Ubuntu"),
		"osDiskType":   doc.Text(diskType),
		"osDiskSizeGB": doc.Int(disk.gib),
	})
	if properties.Get("scaleSetPriority").Str() == spotPriority {
		properties = withSpotLabelAndTaint(properties)
	}
	return doc.Merge(defaults, properties)
}

func withSpotLabelAndTaint(properties *doc.Node) *doc.Node {
	const (
		key   = "kubernetes.azure.com/scalesetpriority"
		taint = key + "=spot:NoSchedule"
	)
	properties = properties.With(doc.Text("spot"), "nodeLabels", key)
	taints := properties.Get("nodeTaints").Strs()
	if slices.Contains(taints, taint) {
		return properties
	}
	return properties.With(doc.Texts(append(taints, taint)...), "nodeTaints")
}
