package nodepool

import (
	"testing"

	"github.com/nodefit/nodefit/api/labels"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/test/fixture/checktest"
)

func TestZoneFormat(t *testing.T) {
	checktest.Run(t, zoneFormat, []checktest.Case{
		{Name: "with its region", Inputs: requiring(require(zoneKey, "In", "eastus-1"))},
		{Name: "the regional offering", Inputs: requiring(require(zoneKey, "In", "0"))},
		{Name: "another key", Inputs: requiring(require("sku-version", "In", "3"))},
		{
			Name:   "a disk's zone counts as the node's",
			Inputs: files(cluster, checktest.Pool(require("topology.disk.csi.azure.com/zone", "In", "2"))),
			Want:   wants(checktest.Error(`Write "westeurope-2".`)),
		},
		{
			Name:   "the right zone lets NAP pick Arm sizes, which have no image",
			Inputs: append(withClass("fipsMode: FIPS", require(zoneKey, "In", "1")), cluster),
			Want:   wants(checktest.Error(`Write "westeurope-1". Then add the requirement kubernetes.io/arch In [amd64].`)),
		},
		{
			Name:   "each bare zone, in no known region",
			Inputs: requiring(require(zoneKey, "In", "1", "9")),
			Want:   wants(checktest.Error(`such as "eastus-1"`), checktest.Error(`no "eastus-9" either`)),
		},
	})
}

func TestUnknownLabel(t *testing.T) {
	key := func(key string) []input.File { return requiring(require(key, "In", "a")) }
	const meantFamily = `Did you mean "karpenter.azure.com/sku-family"?`
	checktest.Run(t, unknownLabel, []checktest.Case{
		{Name: "Azure's", Inputs: key("sku-family")},
		{Name: "allowed by AKS", Inputs: key("kubernetes.azure.com/ebpf-dataplane")},
		{Name: "the user's own", Inputs: key("example.com/team")},
		{Name: "the user's own with a common name", Inputs: key("example.com/zone")},
		{Name: "misspelt", Inputs: key("sku-familly"), Want: wants(checktest.Error(meantFamily))},
		{Name: "not for NodePools", Inputs: key("sku-hyperv-generation"), Want: wants(checktest.Error("Remove it"))},
		{Name: "in Karpenter's domain", Inputs: key("karpenter.sh/team"), Want: wants(checktest.Error("Remove it"))},
		{Name: "AWS's", Inputs: key("karpenter.k8s.aws/instance-family"), Want: wants(checktest.Warning(meantFamily))},
		{Name: "AWS's alone", Inputs: key("karpenter.k8s.aws/instance-hypervisor"), Want: wants(checktest.Warning("Remove"))},
		{Name: "in the wrong domain", Inputs: key("example.com/sku-family"), Want: wants(checktest.Warning(meantFamily))},
	})
}

func TestValueNeverMatches(t *testing.T) {
	in := func(key string, values ...string) []input.File { return requiring(require(key, "In", values...)) }
	meant := func(value string) []checktest.Want { return wants(checktest.Error(didYouMean(value))) }
	listing := checktest.Listing(checktest.Size(t, "D2s_v3"), checktest.Size(t, "E2s_v3"))
	checktest.Run(t, valueNeverMatches, []checktest.Case{
		{Name: "it matches", Inputs: in("sku-family", "D")},
		{Name: "letter case", Inputs: in("sku-family", "d"), Want: meant("D")},
		{Name: "a capacity type", Inputs: in("karpenter.sh/capacity-type", "Spot"), Want: meant("spot")},
		{Name: "a version with its v", Inputs: in("sku-version", "v5"), Want: meant("5")},
		{Name: "Azure's name of an architecture", Inputs: in("kubernetes.io/arch", "x64"), Want: meant("amd64")},
		{Name: "a quota's name", Inputs: in("sku-series", "standardDSv3Family"), Want: meant("Ds_v3")},
		{
			Name:   "a series for a family, beside a good value",
			Inputs: in("sku-family", "Dsv3", "E"),
			Want:   wants(checktest.Warning(`"Ds_v3" is a value of sku-series`, didYouMean("D"))),
		},
		{
			Name:   "a series for a family",
			Inputs: in("sku-family", "Dsv3"),
			Want:   wants(checktest.Error(`sku-series "Ds_v3"?`)),
		},
		{Name: "zone 0 is explained", Inputs: in(zoneKey, "eastus-4"), Want: wants(checktest.Error(`"0" (no zone: `))},
		{
			Name:   "what the catalogue lacks may exist",
			Inputs: in("sku-name", "Standard_D2s_v33"),
			Want:   wants(checktest.Warning(didYouMean("Standard_D2s_v3"), "It may exist all the same")),
		},
		{
			Name:   "what the listing lacks does not",
			Inputs: append(in("sku-family", "F"), listing),
			Want:   wants(checktest.Error("Its values are D and E.")),
		},
		{Name: "leaving out what is not there", Inputs: requiring(require("sku-family", "NotIn", "Z"))},
		{
			Name:   "leaving out a misspelling",
			Inputs: requiring(require("sku-family", "NotIn", "d")),
			Want:   wants(checktest.Warning()),
		},
		{Name: "a bare zone has its own rule", Inputs: in(zoneKey, "1")},
		{Name: "Windows has its own rule", Inputs: in(osKey, "windows")},
		{Name: "the user's own label", Inputs: in("example.com/team", "a")},
	})
}

func TestWindowsUnsupported(t *testing.T) {
	checktest.Run(t, windowsUnsupported, []checktest.Case{
		{Name: "Linux", Inputs: requiring(require(osKey, "In", "linux"))},
		{Name: "not Windows", Inputs: requiring(require(osKey, "NotIn", "windows"))},
		{Name: "the user's own label", Inputs: requiring(require("example.com/team", "In", "windows"))},
		{
			Name:   "two versions of Windows",
			Inputs: requiring(require(labels.OSSKU, "In", "Windows2019", "Windows2022")),
			Want:   wants(checktest.Error()),
		},
		{
			Name:   "Windows",
			Inputs: requiring(require(osKey, "In", "windows")),
			Want:   wants(checktest.Error("Linux nodes only")),
		},
		{Name: "either", Inputs: requiring(require(osKey, "In", "linux", "windows")), Want: wants(checktest.Warning())},
		{Name: "an OS SKU", Inputs: requiring(require(labels.OSSKU, "In", "Windows2022")), Want: wants(checktest.Error())},
	})
}

func TestNoUsableSize(t *testing.T) {
	d2 := checktest.Size(t, "D2s_v3")
	twoSizes := checktest.Listing(d2, checktest.Size(t, "E4s_v3"))
	d2.RestrictedZones = []string{"1"}
	nowhere := checktest.Size(t, "D2s_v3")
	nowhere.RestrictedZones = []string{"1", "2", "3"}
	podCIDRFor1 := checktest.Cluster{Overlay: true, PodCIDR: "10.0.0.0/24"}.File()
	twoFamilies := `{key: karpenter.azure.com/sku-family, operator: Exists, minValues: 2},`
	checktest.Run(t, noUsableSize, []checktest.Case{
		{Name: "one size is enough", Inputs: requiring(only("Standard_D2s_v3"))},
		{
			Name:   "one requirement",
			Inputs: files(twoSizes, checktest.Pool(require("sku-cpu", "Gt", "4"))),
			Want:   wants(checktest.Error("All 2 sizes are refused by sku-cpu Gt 4.", "on sku-cpu to In [4, 2].")),
		},
		{
			Name:   "two requirements",
			Inputs: files(twoSizes, checktest.Pool(require("sku-cpu", "Gt", "2"), require("sku-family", "In", "D"))),
			Want: wants(checktest.Error(
				"After sku-cpu Gt 2 there is 1 size left, and none gets past sku-family In [D].",
				`Add "E" to the values of sku-family; or change the requirement on sku-cpu to In [2].`,
			)),
		},
		{
			Name:   "a GPU that the catalogue lacks",
			Inputs: requiring(require("sku-gpu-name", "In", "MI300X")),
			Want:   wants(checktest.Warning("may be right. Check again with the output of: az vm list-skus --all -l eastus")),
		},
		{
			Name: "another GPU is offered, and no size without one",
			Inputs: files(
				checktest.Listing(d2, checktest.Size(t, "NC4as_T4_v3")),
				checktest.Pool(require("sku-gpu-name", "In", "H100")),
			),
			Want: wants(checktest.Error("[H100]. Another region", `If another GPU will do, add "T4" to the values`)),
		},
		{
			Name: "a misspelt GPU is not another one",
			Inputs: files(
				checktest.Listing(d2, checktest.Size(t, "NC4as_T4_v3")),
				checktest.Pool(require("sku-gpu-name", "In", "t4")),
			),
			Want: wants(checktest.Error(`[t4]. Add "T4" to the values of sku-gpu-name.`)),
		},
		{
			Name:   "real zones come before zone 0",
			Inputs: requiring(require(zoneKey, "In", "eastus-4")),
			Want:   wants(checktest.Error(`Add "eastus-1", "eastus-2" and "eastus-3" to the values of zone.`)),
		},
		{
			Name:   "zone 0 is explained where it is all that is left",
			Inputs: files(checktest.Listing(nowhere), checktest.Pool(require(zoneKey, "In", "westeurope-1"))),
			Want:   wants(checktest.Error(`dd "0" (no zone: Azure puts the node anywhere in the region) to`)),
		},
		{
			Name:   "zone 0 is explained where it replaces a requirement",
			Inputs: files(checktest.Listing(nowhere), checktest.Pool(require(zoneKey, "NotIn", "0"))),
			Want:   wants(checktest.Error("zone to In [0] (no zone: Azure puts")),
		},
		{
			Name:   "outbound ports",
			Inputs: files(checktest.Pool(), withSpec("full", "replicas: 1"), checktest.Cluster{OutboundPorts: 64_000}.File()),
			Want:   wants(checktest.Error("Give the load balancer more outbound IPs; or lower its allocatedOutboundPorts.")),
		},
		{
			Name:   "the pod CIDR",
			Inputs: files(checktest.Pool(), withSpec("full", "replicas: 1"), podCIDRFor1),
			Want:   wants(checktest.Error("Expand the cluster's pod CIDR.")),
		},
		{
			Name:   "no GPU at all",
			Inputs: files(twoSizes, checktest.Pool(require("sku-gpu-name", "In", "A100"))),
			Want:   wants(checktest.Error("[A100]. nodefit sizes --all lists all that refuses each GPU size.")),
		},
		{
			Name:   "family quota",
			Inputs: files(checktest.Pool(checktest.OnlyDsv3), checktest.Quota{Regional: 100, Ddsv4: 50}.File()),
			Want: wants(
				checktest.Error("standardDSv3Family raised from 0 to 64", "standardDDSv4Family has 50 free", `add "Dds_v4"`),
			),
		},
		{
			Name:   "the regional total",
			Inputs: files(checktest.Pool(checktest.OnlyDsv3), checktest.Quota{Dsv3: 100}.File()),
			Want:   wants(checktest.Error("Have the regional total (cores) raised from 0")),
		},
		{
			Name:   "a restricted zone",
			Inputs: files(checktest.Listing(d2), checktest.Pool(require(zoneKey, "In", "westeurope-1"))),
			Want:   wants(checktest.Error("ask Azure support for access to D2s_v3")),
		},
		{
			Name:   "policy",
			Inputs: files(twoSizes, cluster, checktest.Pool(), checktest.Policy("p", "deny", checktest.OfType(fit.TypeVM))),
			Want:   wants(checktest.Error("Meet the policy")),
		},
		{
			Name:   "a full subnet",
			Inputs: files(twoSizes, cluster, checktest.Pool(), checktest.Subnet("10.0.0.0/27")),
			Want:   wants(checktest.Error("26 free addresses", "a larger subnet with vnetSubnetID; or lower maxPods")),
		},
		{
			Name:   "a size that the catalogue may lack",
			Inputs: requiring(require("sku-name", "In", "Standard_M64s")),
			Want:   wants(checktest.Warning("does not hold every size")),
		},
		{Name: "a misspelt size", Inputs: requiring(require("sku-name", "In", "D2s_v3")), Want: wants(checktest.Error())},
		{Name: "minValues is met", Inputs: files(twoSizes, checktest.Pool(twoFamilies))},
		{
			Name:   "minValues is not met",
			Inputs: requiring(twoFamilies, checktest.Dsv3AndDdsv4),
			Want:   wants(checktest.Error("minValues asks for 2 values of sku-family", "have 1")),
		},
	})
}

// Trusted launch, and Ubuntu with FIPS, have no Arm image.
func TestNoArmImage(t *testing.T) {
	const trustedLaunch = "security: {trustedLaunch: {vtpm: true}}"
	checktest.Run(t, noArmImage, []checktest.Case{
		{
			Name:   "trusted launch",
			Inputs: withClass(trustedLaunch),
			Want:   wants(checktest.Error("trusted launch has no Arm image")),
		},
		{Name: "trusted launch on amd64", Inputs: withClass(trustedLaunch, require("kubernetes.io/arch", "In", "amd64"))},
		{Name: "Ubuntu with FIPS", Inputs: withClass("fipsMode: FIPS"), Want: wants(checktest.Error("FIPS"))},
		{Name: "Azure Linux with FIPS", Inputs: withClass("fipsMode: FIPS, imageFamily: AzureLinux")},
		{Name: "nodefit foresees it", Inputs: withClass(trustedLaunch), Options: fit.Options{Provider: fit.Nodefit}},
	})
}

func TestSingleFamily(t *testing.T) {
	oneZone := require(zoneKey, "In", "eastus-1")
	checktest.Run(t, singleFamily, []checktest.Case{
		{Name: "two families", Inputs: requiring(checktest.Dsv3AndDdsv4)},
		{Name: "the regional offering is in no one zone", Inputs: requiring(require(zoneKey, "In", "0"))},
		{Name: "nothing is usable", Inputs: requiring(require("sku-family", "In", "Z"))},
		{
			Name:   "one family",
			Inputs: requiring(checktest.OnlyDsv3),
			Want:   wants(checktest.Warning("one quota family, standardDSv3Family.", `Add "Ds_v4" to`)),
		},
		{
			Name:   "one zone",
			Inputs: requiring(oneZone),
			Want:   wants(checktest.Warning("one zone, eastus-1.", `"eastus-2" and "eastus-3"`)),
		},
		{
			Name:   "both",
			Inputs: requiring(checktest.OnlyDsv3, oneZone),
			Want:   wants(checktest.Warning(`sku-series, and add "eastus-2"`)),
		},
	})
}
