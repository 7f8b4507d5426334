package fit

import (
	"strings"

	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/policy"
)

// The types of the resources that a node is made of.
const (
	TypeNIC       = "Microsoft.Network/networkInterfaces"
	TypeVM        = "Microsoft.Compute/virtualMachines"
	TypeDisk      = "Microsoft.Compute/disks"
	TypeExtension = "Microsoft.Compute/virtualMachines/extensions"
	TypeAgentPool = "Microsoft.ContainerService/managedClusters/agentPools"
	TypeScaleSet  = "Microsoft.Compute/virtualMachineScaleSets"
)

// Request is one of the resources that a launch creates.
type Request struct {
	Type string
	// Noun names it in a sentence.
	Noun  string
	Build func(Node) *doc.Node

	// facets holds the facets of an offering that show in the request.
	facets policy.Key
	// paths says where in the request each facet shows. It is nil where that is as in a VM.
	paths []policy.Facet
	// inClusterGroup is set for a request in the cluster's resource group. The others are in the node resource group.
	inClusterGroup bool
	// doubt is set for a request that may not be sent at all, and says so.
	doubt string
}

// InClusterGroup reports whether the request is made in the cluster's resource group, and not in the node resource group.
func (r *Request) InClusterGroup() bool { return r.inClusterGroup }

// Requests lists what a launch creates, in order.
var Requests = []*Request{
	{Type: TypeNIC, Noun: "NIC", Build: Node.NIC, facets: acceleratedBit},
	{Type: TypeVM, Noun: "VM", Build: Node.VM, facets: sizeBits | zoneBits | spotBit | diskBits},
	{Type: TypeDisk, Noun: "managed disk", Build: Node.ManagedDisk, facets: zoneBits},
	{Type: TypeExtension, Noun: "billing extension", Build: Node.BillingExtension},
	{
		Type:  TypeExtension,
		Noun:  "CustomScript extension",
		Build: Node.ScriptExtension,
		doubt: "it is not known whether the node gets the CustomScript extension, which the rule denies",
	},
}

// absentProperties lists, by type, the properties that a request leaves out unless the model sets them. Together with
// those that it sets they are all that the type has, so that any other is an alias which nodefit cannot resolve.
var absentProperties = map[string][]string{
	TypeVM: strings.Fields(`
		licenseType availabilitySet diagnosticsProfile instanceView additionalCapabilities zones
		proximityPlacementGroup host virtualMachineScaleSet evictionPolicy billingProfile securityProfile
		hostGroup extensionsTimeBudget platformFaultDomain scheduledEventsProfile userData capacityReservation
		applicationProfile managedBy scheduledEventsPolicy provisioningState vmId timeCreated plan`),
	TypeDisk: strings.Fields(`
		encryptionSettingsCollection timeCreated provisioningState diskState ownerId diskIOPSReadWrite
		diskMBpsReadWrite zones diskSizeBytes uniqueId diskIOPSReadOnly diskMBpsReadOnly maxShares shareInfo
		diskAccessId tier purchasePlan burstingEnabled propertyUpdatesInProgress supportsHibernation
		securityProfile completionPercent dataAccessAuthMode burstingEnabledTime optimizedForFrequentAttach
		LastOwnershipUpdateTime availabilityPolicy`),
	TypeExtension: strings.Fields(`
		provisioningState enableAutomaticUpgrade resources forceUpdateTag protectedSettings suppressFailures
		protectedSettingsFromKeyVault provisionAfterExtensions`),
	TypeNIC: strings.Fields(`
		dnsSettings primary virtualMachine hostedWorkloads tapConfigurations macAddress resourceGuid
		provisioningState interfaceEndpoint privateEndpoint dscpConfiguration nicType privateLinkService
		migrationPhase workloadType vnetEncryptionSupported auxiliaryMode disableTcpStateTracking auxiliarySku
		defaultOutboundConnectivityEnabled`),
	TypeAgentPool: strings.Fields(`
		availabilityZones vnetSubnetID podSubnetID podIPAllocationMode scaleSetPriority scaleSetEvictionPolicy spotMaxPrice
		enableEncryptionAtHost securityProfile minCount maxCount kubeletDiskType workloadRuntime messageOfTheDay
		upgradeSettings powerState enableNodePublicIP nodePublicIPPrefixID proximityPlacementGroupID gpuInstanceProfile
		creationData capacityReservationGroupID hostGroupID networkProfile windowsProfile gatewayProfile
		virtualMachinesProfile provisioningState currentOrchestratorVersion nodeImageVersion kubeletConfig
		linuxOSConfig localDNSProfile gpuProfile enableUltraSSD enableCustomCATrust artifactStreamingProfile
		nodeInitializationTaints virtualMachineNodesStatus eTag status upgradeStrategy upgradeSettingsBlueGreen
		nodeCustomizationProfile enableOSDiskFullCaching preparedImageSpecificationProfile`),
	TypeScaleSet: strings.Fields(`
		provisioningState uniqueId zoneBalance zones proximityPlacementGroup additionalCapabilities scaleInPolicy
		automaticRepairsPolicy hostGroup spotRestorePolicy timeCreated priorityMixPolicy
		constrainedMaximumCapacity resiliencyPolicy scheduledEventsPolicy zonalPlatformFaultDomainAlignMode
		skuProfile highSpeedInterconnectPlacement`),
}

// chosenByAzure stands for a value that exists, but that only Azure knows.
func chosenByAzure(what string) *doc.Node { return policy.Opaque("Azure chooses " + what) }

// maybeSetByAzure stands for a value that only Azure knows, and that may not exist at all.
func maybeSetByAzure(what string) *doc.Node { return policy.Undecided("Azure chooses " + what) }

// referenceTo is how one resource points to another.
func referenceTo(id *doc.Node) *doc.Node { return doc.Of(doc.Members{"id": id}) }
