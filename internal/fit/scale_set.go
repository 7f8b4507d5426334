package fit

import (
	"maps"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/doc"
)

// ScaleSet is the request for the scale set of the agent pool that a verdict is on. The verdict's site has a cluster,
// and the pool's size alone: see Site.Only.
func (v *Verdict) ScaleSet(pool aks.AgentPool) *doc.Node {
	size := v.Site.Sizes[0]
	node := Node{
		Site:  v.Site,
		Pool:  pool.Name,
		Class: v.Class,
		Size:  size,
		Zones: pool.Zones,
		Spot:  pool.Spot,
		Disk:  v.OSDisk(size),
	}
	return node.scaleSet(scaleSetTags(v.Site.Cluster, pool), doc.Int(pool.Count))
}

func (n Node) scaleSet(tags, capacity *doc.Node) *doc.Node {
	topLevel := doc.Members{
		"tags":     tags,
		"zones":    n.zones(),
		"identity": maybeSetByAzure("the identities"),
		"sku": doc.Of(doc.Members{
			"name":     doc.Text(n.Size.Name),
			"tier":     doc.Text("Standard"),
			"capacity": capacity,
		}),
	}
	properties := doc.Members{
		"virtualMachineProfile":    n.scaleSetVMProfile(),
		"upgradePolicy":            maybeSetByAzure("the upgrade policy"),
		"overProvision":            doc.Boolean(false),
		"singlePlacementGroup":     maybeSetByAzure("the placement"),
		"platformFaultDomainCount": maybeSetByAzure("the placement"),
		"orchestrationMode":        maybeSetByAzure("the orchestration"),

		"doNotRunExtensionsOnOverprovisionedVMs": doc.Boolean(false),
	}
	return n.resource(TypeScaleSet, topLevel, properties)
}

// Tags that AKS puts on a scale set.
const (
	tagPoolName     = "aks-managed-poolName"
	tagOrchestrator = "aks-managed-orchestrator"
)

func scaleSetTags(cluster *aks.Cluster, pool aks.AgentPool) *doc.Node {
	tags := map[string]string{
		tagPoolName:     pool.Name,
		tagOrchestrator: "Kubernetes",
	}
	maps.Copy(tags, cluster.Tags)
	maps.Copy(tags, pool.Tags)
	return doc.TextMap(tags)
}

func (n Node) scaleSetVMProfile() *doc.Node {
	nic := doc.Of(doc.Members{"properties": doc.Of(n.nicProperties())})
	profile := n.vmProfile()
	profile["networkProfile"] = doc.Of(doc.Members{"networkInterfaceConfigurations": doc.List(nic)})
	profile["extensionProfile"] = maybeSetByAzure("the scale set's extensions")
	return doc.Of(profile)
}
