package aks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/vmsize"
)

// Cluster is a managed cluster. Its enumerations are in lower case, because Azure's tools disagree on theirs.
type Cluster struct {
	ID                ID
	Name              string
	Region            string
	NodeResourceGroup string
	KubernetesVersion string
	ProvisioningState string
	Tags              map[string]string

	// Tier is free, standard or premium.
	Tier string
	// LongTermSupport is set where the cluster has that support plan.
	LongTermSupport bool
	// WindowsProfile is set where the cluster has the credentials that Windows nodes need.
	WindowsProfile bool
	// ForcesUpgrades is set where an upgrade overrides PodDisruptionBudgets.
	ForcesUpgrades bool
	// UpgradeChannel and NodeOSChannel are its auto-upgrade channels. Each is empty where the input leaves it out.
	UpgradeChannel, NodeOSChannel string

	// NAP is true where node auto provisioning is on.
	NAP bool
	// NoDefaultPools is true where AKS is told not to create NAP's default NodePools.
	NoDefaultPools bool

	Network Network

	DiskEncryptionSet string
	ServicePrincipal  bool
	RBACDisabled      bool
	OIDCIssuer        bool
	WorkloadIdentity  bool
	AutoscalerProfile map[string]string

	Pools []AgentPool
	// Unknown lists its own values that are not Azure's.
	Unknown []UnknownValue
	// Before is the cluster as Azure has it, where Update has laid a declaration over that.
	Before *Cluster
}

func lower(n *doc.Node) string { return strings.ToLower(n.Str()) }

// ReadCluster reads a cluster as the REST API returns it or as az prints it.
func ReadCluster(n *doc.Node) *Cluster {
	c := &Cluster{
		ID:                ID(n.Get("id").Str()),
		Name:              n.Get("name").Str(),
		Region:            vmsize.NormalRegion(n.Get("location").Str()),
		NodeResourceGroup: n.Prop("nodeResourceGroup").Str(),
		KubernetesVersion: cmp.Or(n.Prop("currentKubernetesVersion").Str(), n.Prop("kubernetesVersion").Str()),
		ProvisioningState: n.Prop("provisioningState").Str(),
		Tags:              n.Get("tags").StrMap(),
		Tier:              lower(n.Get("sku", "tier")),
		LongTermSupport:   lower(n.Prop("supportPlan")) == "akslongtermsupport",
		WindowsProfile:    n.Prop("windowsProfile").Present(),
		ForcesUpgrades:    n.Prop("upgradeSettings", "overrideSettings", "forceUpgrade").True(),
		UpgradeChannel:    lower(n.Prop("autoUpgradeProfile", "upgradeChannel")),
		NodeOSChannel:     lower(n.Prop("autoUpgradeProfile", "nodeOSUpgradeChannel")),
		NAP:               lower(n.Prop("nodeProvisioningProfile", "mode")) == "auto",
		NoDefaultPools:    lower(n.Prop("nodeProvisioningProfile", "defaultNodePools")) == "none",
		Network:           readNetwork(n.Prop("networkProfile")),
		DiskEncryptionSet: n.Prop("diskEncryptionSetID").Str(),
		ServicePrincipal:  isServicePrincipal(n.Prop("servicePrincipalProfile", "clientId")),
		RBACDisabled:      isTurnedOff(n.Prop("enableRBAC")),
		OIDCIssuer:        n.Prop("oidcIssuerProfile", "enabled").True(),
		WorkloadIdentity:  n.Prop("securityProfile", "workloadIdentity", "enabled").True(),
		AutoscalerProfile: readAutoscalerProfile(n.Prop("autoScalerProfile")),
		Unknown:           unknownValues(n, "", clusterEnumerations),
	}
	if c.NodeResourceGroup == "" && c.ID != "" {
		c.NodeResourceGroup = fmt.Sprintf("MC_%s_%s_%s", c.ID.Group(), c.Name, c.Region)
	}
	for _, pool := range n.Prop("agentPoolProfiles").Elements() {
		c.SetPool(ReadAgentPool(pool))
	}
	return c
}

// isServicePrincipal tells a client ID from the "msi" that a cluster with a managed identity has in its place.
func isServicePrincipal(clientID *doc.Node) bool {
	id := lower(clientID)
	return id != "" && id != "msi"
}

// isTurnedOff reads a setting that is on by default.
func isTurnedOff(setting *doc.Node) bool { return setting.Present() && !setting.True() }

// readAutoscalerProfile gives the settings under names in lower case and without dashes, because the REST API has
// scale-down-unneeded-time where az has scaleDownUnneededTime. It is nil where there are none.
func readAutoscalerProfile(profile *doc.Node) map[string]string {
	if len(profile.Members()) == 0 {
		return nil
	}
	settings := map[string]string{}
	for _, setting := range profile.Members() {
		name := strings.ToLower(strings.ReplaceAll(setting.Key, "-", ""))
		settings[name] = setting.Value.Str()
	}
	return settings
}

// SetPool adds an agent pool, in place of any of its name.
func (c *Cluster) SetPool(pool AgentPool) {
	c.Pools = slices.DeleteFunc(c.Pools, func(p AgentPool) bool { return p.Name == pool.Name })
	c.Pools = append(c.Pools, pool)
	slices.SortFunc(c.Pools, func(a, b AgentPool) int { return cmp.Compare(a.Name, b.Name) })
}

// Update takes over the settings of a declaration that can change on a cluster that exists, where they are set.
func (c *Cluster) Update(declared *Cluster) {
	before := *c
	before.Pools = slices.Clone(c.Pools)
	c.Before = &before

	keepsItsPatch := strings.HasPrefix(c.KubernetesVersion, declared.KubernetesVersion+".")
	if !keepsItsPatch {
		c.KubernetesVersion = cmp.Or(declared.KubernetesVersion, c.KubernetesVersion)
	}
	c.Tier = cmp.Or(declared.Tier, c.Tier)
	c.LongTermSupport = c.LongTermSupport || declared.LongTermSupport
	c.ForcesUpgrades = c.ForcesUpgrades || declared.ForcesUpgrades
	c.UpgradeChannel = cmp.Or(declared.UpgradeChannel, c.UpgradeChannel)
	c.NodeOSChannel = cmp.Or(declared.NodeOSChannel, c.NodeOSChannel)
	c.Network.update(declared.Network)
}

// NodeGroupID is the ID of the node resource group.
func (c *Cluster) NodeGroupID() ID { return GroupID(c.ID.Subscription(), c.NodeResourceGroup) }

// NodeCount is the number of nodes in the agent pools.
func (c *Cluster) NodeCount() int {
	nodes := 0
	for _, pool := range c.Pools {
		nodes += pool.Count
	}
	return nodes
}
