package aks

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/internal/doc"
)

// AgentPool is a node pool that AKS manages. Numbers that Azure has yet to default are 0.
type AgentPool struct {
	Name   string
	Size   string
	System bool
	// ManagedSystem is set for a system pool that AKS runs itself.
	ManagedSystem bool
	// Machines is set for the pool whose nodes are made one by one, through the Machines API.
	Machines          bool
	Windows           bool
	Spot              bool
	OSSKU             string
	Count             int
	Autoscaled        bool
	MinCount          int
	MaxCount          int
	MaxSurge          string
	Zones             []string
	OSDiskGiB         int
	OSDiskType        string
	MaxPods           int
	SubnetID          ID
	PodSubnetID       ID
	EncryptionAtHost  bool
	FIPS              bool
	SecureBoot        bool
	VTPM              bool
	PublicIP          bool
	Labels            map[string]string
	Tags              map[string]string
	Taints            []string
	ProvisioningState string
	// Version is that of Kubernetes, and may lack its patch.
	Version string
	// SpotMaxPrice is in US dollars an hour. It is -1 for the on-demand price.
	SpotMaxPrice float64
	UltraSSD     bool
	// Deallocates is set where a scale-down stops nodes, and does not delete them.
	Deallocates         bool
	ProximityGroup      ID
	MaxUnavailable      string
	DrainTimeoutMinutes int
	SoakMinutes         int
	// StaticBlocks is set where a node takes the addresses for all its pods from the pod subnet when it starts.
	StaticBlocks bool
	// CordonsUndrainable is set where an upgrade goes on past a node that it cannot drain.
	CordonsUndrainable bool
	// NodeConfig is its kubelet's and its OS's settings, as text that is only to be compared. It is empty where it has none.
	NodeConfig string
	// Unknown lists its values that are not Azure's.
	Unknown []UnknownValue
}

// TagShape is on the scale-set pools that nodefit's provider makes, and says for which shape of node.
const TagShape = "nodefit-shape"

// IsKarpenters reports whether a Karpenter provider keeps its nodes in the pool.
func (p AgentPool) IsKarpenters() bool { return p.Machines || p.Tags[TagShape] != "" }

// ReadAgentPool reads a pool from a cluster's profiles or from a listing of pools.
func ReadAgentPool(pool *doc.Node) AgentPool {
	name := pool.Get("name").Str()
	mode := lower(pool.Prop("mode"))
	security := pool.Prop("securityProfile")
	upgrade := pool.Prop("upgradeSettings")
	spotMaxPrice, _ := pool.Prop("spotMaxPrice").Float() // it is 0 where it is not set
	return AgentPool{
		Name:                name,
		Size:                pool.Prop("vmSize").Str(),
		System:              mode == "system",
		ManagedSystem:       mode == "managedsystem",
		Machines:            mode == "machines",
		Windows:             lower(pool.Prop("osType")) == "windows",
		Spot:                lower(pool.Prop("scaleSetPriority")) == "spot",
		OSSKU:               pool.Prop("osSKU").Str(),
		Count:               pool.Prop("count").Int(),
		Autoscaled:          pool.Prop("enableAutoScaling").True(),
		MinCount:            pool.Prop("minCount").Int(),
		MaxCount:            pool.Prop("maxCount").Int(),
		MaxSurge:            upgrade.Get("maxSurge").Str(),
		Zones:               pool.Prop("availabilityZones").Strs(),
		OSDiskGiB:           pool.Prop("osDiskSizeGB").Int(),
		OSDiskType:          pool.Prop("osDiskType").Str(),
		MaxPods:             pool.Prop("maxPods").Int(),
		SubnetID:            ID(pool.Prop("vnetSubnetID").Str()),
		PodSubnetID:         ID(pool.Prop("podSubnetID").Str()),
		EncryptionAtHost:    pool.Prop("enableEncryptionAtHost").True(),
		FIPS:                pool.Prop("enableFIPS").True(),
		SecureBoot:          security.Get("enableSecureBoot").True(),
		VTPM:                security.Get("enableVTPM").True(),
		PublicIP:            pool.Prop("enableNodePublicIP").True(),
		Labels:              pool.Prop("nodeLabels").StrMap(),
		Tags:                pool.Prop("tags").StrMap(),
		Taints:              pool.Prop("nodeTaints").Strs(),
		ProvisioningState:   pool.Prop("provisioningState").Str(),
		Version:             cmp.Or(pool.Prop("orchestratorVersion").Str(), pool.Prop("currentOrchestratorVersion").Str()),
		SpotMaxPrice:        spotMaxPrice,
		UltraSSD:            pool.Prop("enableUltraSSD").True(),
		Deallocates:         lower(pool.Prop("scaleDownMode")) == "deallocate",
		ProximityGroup:      ID(pool.Prop("proximityPlacementGroupID").Str()),
		MaxUnavailable:      upgrade.Get("maxUnavailable").Str(),
		DrainTimeoutMinutes: upgrade.Get("drainTimeoutInMinutes").Int(),
		SoakMinutes:         upgrade.Get("nodeSoakDurationInMinutes").Int(),
		StaticBlocks:        lower(pool.Prop("podIPAllocationMode")) == "staticblock",
		CordonsUndrainable:  lower(upgrade.Get("undrainableNodeBehavior")) == "cordon",
		NodeConfig:          nodeConfigOf(pool),
		Unknown:             unknownValues(pool, name, poolEnumerations),
	}
}

func nodeConfigOf(pool *doc.Node) string {
	var config string
	for _, setting := range []string{"kubeletConfig", "linuxOSConfig", "kubeletDiskType", "creationData"} {
		if value := pool.Prop(setting); value.Present() {
			config += setting + "=" + string(value.JSON())
		}
	}
	return config
}

// MostNodes is the count that the pool can grow to.
func (p AgentPool) MostNodes() int {
	if p.Autoscaled {
		return max(p.MaxCount, p.Count)
	}
	return p.Count
}

// ParseTaint reads a taint as AKS writes it: key=value:Effect.
func ParseTaint(text string) corev1.Taint {
	pair, effect, _ := strings.Cut(text, ":")
	key, value, _ := strings.Cut(pair, "=")
	return corev1.Taint{Key: key, Value: value, Effect: corev1.TaintEffect(effect)}
}
