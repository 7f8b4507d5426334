package policy

import "strings"

const (
	vmType       = "microsoft.compute/virtualmachines"
	scaleSetType = "microsoft.compute/virtualmachinescalesets"
	diskType     = "microsoft.compute/disks"
	clusterType  = "microsoft.containerservice/managedclusters"
)

// renamed lists, by resource type, the starts of aliases that are not the path to their value.
var renamed = map[string][][2]string{
	vmType: {
		{"sku.name", "hardwareprofile.vmsize"},
		{"osdisk.uri", "storageprofile.osdisk.vhd.uri"},
		{"networkinterfaces", "networkprofile.networkinterfaces"},
	},
	diskType: {
		{"encryptionsettings.diskencryptionkey", "encryptionsettingscollection.encryptionsettings[*].diskencryptionkey"},
		{"encryptionsettings.keyencryptionkey", "encryptionsettingscollection.encryptionsettings[*].keyencryptionkey"},
		{"encryptionsettings", "encryptionsettingscollection"},
	},
	scaleSetType: {
		{"extensionprofile", "virtualmachineprofile.extensionprofile"},
		{"computernameprefix", "virtualmachineprofile.computernameprefix"},
		{"osdisk.imageurl", "virtualmachineprofile.storageprofile.osdisk.image.url"},
		{"osdisk", "virtualmachineprofile.storageprofile.osdisk"},
		{"networkinterfaceconfigurations", "virtualmachineprofile.networkprofile.networkinterfaceconfigurations"},
		{"networkprofile", "virtualmachineprofile.networkprofile"},
		{"osprofile", "virtualmachineprofile.osprofile"},
		{"upgradepolicy.automaticosupgrade", "upgradepolicy.automaticosupgradepolicy.enableautomaticosupgrade"},
	},
	clusterType: {
		{"apiserverauthorizedipranges", "apiserveraccessprofile.authorizedipranges"},
		{"securityprofile.azuredefender.enabled", "securityprofile.defender.securitymonitoring.enabled"},
		{"securityprofile.azuredefender", "securityprofile.defender"},
		{"agentpools", "properties"},
	},
}

// aliasException is the path of an alias that the walk cannot find, or "". An alias is its owner, which is a
// resource type or a bare provider, a slash, and a name. All are in lower case.
func aliasException(resourceType, owner, name string) string {
	profile := map[string]string{vmType: "properties.", scaleSetType: "virtualmachineprofile."}[resourceType]
	shared := owner == "microsoft.compute"
	switch part, image := strings.CutPrefix(name, "image"); {
	case !shared && owner != resourceType:
		return ""
	case image && strings.Contains(" publisher offer sku version id ", " "+part+" "):
		if resourceType == diskType {
			return "creationdata.imagereference.id"
		} else if profile != "" {
			return profile + "storageprofile.imagereference." + part
		}
		fallthrough
	case shared && name == "licensetype" && profile == "":
		return "zones.none" // a path that no resource has: other types lack these
	case shared && name == "licensetype":
		return profile + name
	}
	for _, r := range renamed[resourceType] {
		if rest, found := strings.CutPrefix(name, r[0]); found && !shared && (rest == "" || rest[0] == '.' || rest[0] == '[') {
			return r[1] + rest
		}
	}
	return ""
}
