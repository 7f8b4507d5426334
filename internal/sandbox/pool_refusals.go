package sandbox

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/azjson"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/vmsize"
)

// poolRequest is a PUT of an agent pool, without Azure's defaults.
type poolRequest struct {
	aks.AgentPool
	size    *vmsize.Size
	cluster *aks.Cluster
	// current is nil for a new pool.
	current *aks.AgentPool
}

// invalidParameter is how AKS refuses a value that has no code of its own.
func invalidParameter(name, details string) *reply {
	const message = "The value of parameter agentPoolProfile.%s is invalid. Error details: %s."
	return badRequest("InvalidParameter", message, name, details)
}

// checkPoolRequest gives the first of AKS's refusals of a pool's settings.
func (s *Server) checkPoolRequest(id aks.ID, properties *doc.Node, size *vmsize.Size, cluster *aks.Cluster) *reply {
	pool := poolRequest{AgentPool: aks.ReadAgentPool(properties), size: size, cluster: cluster}
	pool.Name = id.Name()
	if properties.Get("count") == nil {
		pool.Count = max(pool.MinCount, 1)
	}
	if old := s.find(id); old != nil {
		pool.current = new(aks.ReadAgentPool(old.body))
	}
	return cmp.Or(
		pool.checkCounts(),
		pool.checkSystemMode(),
		pool.checkOS(),
		pool.checkWindowsCluster(),
		pool.checkOSDisk(),
		pool.checkMaxPods(),
		pool.checkZones(),
		pool.checkUpgradeSettings(),
		checkNodeLabels(pool.Labels),
		checkNodeTaints(pool.Taints),
		checkNoInitializationTaints(properties),
		checkTags(properties.Get("tags").StrMap()),
		checkVersionSkew(pool.Version, cluster.KubernetesVersion),
		s.checkSpotPrice(pool),
		s.checkPoolSubnet(pool),
		checkRoomForNodes(cluster.Network, pool.withOthers()),
	)
}

// withOthers lists all the pools that the cluster would have.
func (p poolRequest) withOthers() []aks.AgentPool {
	isThis := func(other aks.AgentPool) bool { return other.Name == p.Name }
	return append(slices.DeleteFunc(slices.Clone(p.cluster.Pools), isThis), p.AgentPool)
}

// checkCounts lets the autoscaler's range of a pool that exists move past its count.
func (p poolRequest) checkCounts() *reply {
	isNew := p.current == nil
	switch {
	case p.Count < 0 || p.Count > maxNodesPerPool || mostNodes(p.AgentPool) > maxNodesPerPool:
		return invalidParameter("count", "It must be from 0 to 1000")
	case p.System && p.Count == 0 && (isNew || p.current.Count > 0):
		return invalidParameter("count", "It must be at least 1 for a system pool")
	case p.Autoscaled && p.MinCount > p.MaxCount:
		return invalidParameter("minCount", "It must not be above maxCount")
	case p.Autoscaled && isNew && (p.Count < p.MinCount || p.Count > p.MaxCount):
		return invalidParameter("count", "It must be between minCount and maxCount")
	}
	return nil
}

func (p poolRequest) checkSystemMode() *reply {
	wasSystem := p.current != nil && p.current.System
	if !p.System {
		if wasSystem && !slices.ContainsFunc(p.withOthers(), func(pool aks.AgentPool) bool { return pool.System }) {
			return badRequest("OperationNotAllowed", "There has to be at least one system agent pool.")
		}
		return nil
	}
	if p.Windows || p.Spot || p.size.Burstable() && !wasSystem {
		return invalidParameter("mode", "A system pool can't be Windows, Spot or of the B series")
	}
	for _, taint := range p.Taints {
		if !strings.HasPrefix(taint, "CriticalAddonsOnly") && !strings.HasSuffix(taint, ":PreferNoSchedule") {
			const message = "Placing custom taints on system pool is not supported" +
				"(except 'CriticalAddonsOnly' taint or taint effect is 'PreferNoSchedule')."
			return badRequest("SystemPoolHasRestrictedTaint", message)
		}
	}
	return nil
}

func (p poolRequest) checkOS() *reply {
	sku := strings.ToLower(p.OSSKU)
	kubernetes := versionParts(cmp.Or(p.Version, p.cluster.KubernetesVersion, defaultKubernetesVersion))
	wasWindows := p.current != nil && strings.HasPrefix(p.current.OSSKU, "Windows")
	switch {
	case sku != "" && strings.Contains(sku, "windows") != p.Windows:
		return invalidParameter("osSKU", "It does not match osType")
	case p.Windows && wasWindows && sku != "" && !strings.EqualFold(sku, p.current.OSSKU):
		return badRequest("PropertyChangeNotAllowed", "Changing property 'agentPoolProfile.osSKU' is not allowed.")
	case sku == "windows2019" && slices.Compare(kubernetes, []int{1, 33}) >= 0:
		return invalidParameter("osSKU", "Windows2019 is not supported from Kubernetes 1.33")
	case p.size.Arm && p.Windows:
		return invalidParameter("vmSize", "Arm64 sizes are not supported for Windows")
	case p.size.Arm && p.FIPS && strings.HasPrefix(cmp.Or(sku, "ubuntu"), "ubuntu"):
		return invalidParameter("enableFIPS", "FIPS on Arm64 is not supported with Ubuntu")
	}
	return nil
}

func (p poolRequest) checkWindowsCluster() *reply {
	getsNoProfile := p.cluster.ProvisioningState != "" || p.cluster.Network.Plugin == "none"
	switch {
	case !p.Windows || p.current != nil:
		return nil
	case p.cluster.Network.Plugin == "kubenet":
		return badRequest("AzureCNIOnlyForWindows", "Windows agent pools can only be added to AKS clusters using Azure-CNI.")
	case p.cluster.Network.Dataplane == "cilium":
		return invalidParameter("osType", "The Cilium dataplane does not support Windows")
	case getsNoProfile && !p.cluster.WindowsProfile:
		return badRequest("WindowsProfileMissing", "Windows profile definition is missing for the cluster.")
	}
	return nil
}

func (p poolRequest) checkOSDisk() *reply {
	switch {
	case p.OSDiskGiB != 0 && p.OSDiskGiB < 30, p.OSDiskGiB > 2048:
		return badRequest(
			"InvalidParameter",
			"The OSDiskSize for Agent %s cannot be less than 30GB or larger than 2048GB.",
			p.Name,
		)
	case p.Deallocates && p.OSDiskType == ephemeralDiskType:
		return invalidParameter("scaleDownMode", "Deallocate is not supported with an ephemeral OS disk")
	}
	return nil
}

func (p poolRequest) checkMaxPods() *reply {
	inPool := p.MaxPods * mostNodes(p.AgentPool)
	switch {
	case p.MaxPods > 250:
		return badRequest("MaxPodsLimitExceeded", "The maxPods of agent pool %s is above 250.", p.Name)
	case p.MaxPods != 0 && p.MaxPods < 10:
		return badRequest("InsufficientMaxPods", "The maxPods of agent pool %s is below 10.", p.Name)
	case inPool != 0 && inPool < 30:
		return badRequest(
			"InsufficientAgentPoolMaxPodsPerAgentPool",
			"Agent pool %s has room for fewer than 30 pods.",
			p.Name,
		)
	}
	return nil
}

func (p poolRequest) checkZones() *reply {
	if p.ProximityGroup != "" && len(p.Zones) > 1 {
		return invalidParameter("availabilityZones", "A proximity placement group can't span zones")
	}
	if !p.UltraSSD {
		return nil
	}
	if len(p.Zones) == 0 && !p.size.UltraSSD {
		return badRequest("ErrorCodeEnableUltraSSD", "Availability zone is required for UltraSSD setting.")
	}
	for _, zone := range p.Zones {
		if !slices.Contains(p.size.UltraSSDZones, zone) {
			return invalidParameter("enableUltraSSD", "The size has no UltraSSD in zone "+zone)
		}
	}
	return nil
}

func (p poolRequest) checkUpgradeSettings() *reply {
	surge, surgeErr := strconv.ParseUint(strings.TrimSuffix(cmp.Or(p.MaxSurge, "0"), "%"), 10, 32)
	unavailable, unavailableErr := strconv.ParseUint(strings.TrimSuffix(cmp.Or(p.MaxUnavailable, "0"), "%"), 10, 32)
	switch {
	case surgeErr != nil:
		return invalidParameter("upgrade.maxSurge", "It must be an integer or a percentage")
	case unavailableErr != nil:
		return invalidParameter("upgrade.maxUnavailable", "It must be an integer or a percentage")
	case p.Spot && surge > 0:
		return invalidParameter("upgrade.maxSurge", "Spot pools can't set max surge")
	case p.System && unavailable > 0:
		return invalidParameter("upgrade.maxUnavailable", "System pools can't set max unavailable")
	case !p.Spot && p.MaxSurge != "" && surge+unavailable == 0:
		return invalidParameter("upgrade.maxSurge", "Max surge and max unavailable can't both be 0")
	case p.DrainTimeoutMinutes < 0 || p.DrainTimeoutMinutes > 1440:
		return invalidParameter("upgrade.drainTimeoutInMinutes", "It must be at most 1440")
	case p.SoakMinutes < 0 || p.SoakMinutes > 30:
		return invalidParameter("upgrade.nodeSoakDurationInMinutes", "It must be at most 30")
	}
	return nil
}

// checkSpotPrice goes by the seed's own prices. A pool with no nodes is made whatever its cap.
func (s *Server) checkSpotPrice(p poolRequest) *reply {
	if !p.Spot || p.SpotMaxPrice == 0 || p.SpotMaxPrice == -1 || p.current != nil {
		return nil
	}
	rounded, err := strconv.ParseFloat(strconv.FormatFloat(p.SpotMaxPrice, 'f', 5, 64), 64)
	if err != nil || p.SpotMaxPrice < 0 || rounded != p.SpotMaxPrice {
		return invalidParameter("spotMaxPrice", "It must be -1, or positive with up to 5 decimal places")
	}
	for _, row := range s.listings[azjson.PriceEntry] {
		if vmsize.NormalRegion(row.Get("armRegionName").Str()) != p.cluster.Region {
			continue
		}
		isLinuxSpot := strings.HasSuffix(row.Get("meterName").Str(), " Spot") &&
			!strings.Contains(row.Get("productName").Str(), "Windows")
		price, isPrice := row.Get("retailPrice").Float()
		if isLinuxSpot && isPrice && p.size.Named(row.Get("armSkuName").Str()) && p.Count > 0 && p.SpotMaxPrice < price {
			const message = "Unable to perform operation 'Create Virtual Machine Scale Set' since the provided max price " +
				"'%g USD' is lower than the current spot price '%g USD' for Azure Spot VM size '%s'."
			return badRequest("OperationNotAllowed", message, p.SpotMaxPrice, price, p.size.Name)
		}
	}
	return nil
}
