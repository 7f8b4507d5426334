package nodepool

import (
	"fmt"
	"testing"

	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/test/fixture/checktest"
)

func TestQuotaTraps(t *testing.T) {
	regional30 := checktest.Quota{Regional: 30, Dsv3: 100, Ddsv4: 100}.File()
	checktest.Run(t, quotaTraps, []checktest.Case{
		{
			Name:   "sizes above the regional total",
			Inputs: files(checktest.Pool(checktest.Dsv3AndDdsv4), regional30),
			Want:   wants(checktest.Error("the regional total", "never learns", "Set limits.cpu to 30;", "from 30 to 64 vCPUs")),
		},
		{
			Name:   "a limit keeps NAP from them",
			Inputs: files(withSpec("a", "limits: {cpu: 30}", checktest.Dsv3AndDdsv4), regional30),
		},
		{
			Name:   "a static pool can have no CPU limit",
			Inputs: files(withSpec("a", "replicas: 1", checktest.Dsv3AndDdsv4), regional30),
			Want:   wants(checktest.Error("sku-cpu Lt 31;")),
		},
		{
			Name: "a limit of 30 would be below the 40 that the pool has",
			Inputs: files(
				running(withSpec("a", "limits: {cpu: 70}", checktest.Dsv3AndDdsv4), "{resources: {cpu: 40}}"),
				regional30,
			),
			Want: wants(checktest.Error("sku-cpu Lt 31;")),
		},
		{
			Name:   "no limit helps where no size fits",
			Inputs: files(checktest.Pool(only("Standard_D32s_v3")), regional30),
			Want:   wants(checktest.Error(". Have the regional total (cores) raised from 30 to 32 vCPUs.")),
		},
		{
			Name: "a pool allows Spot unless it says otherwise",
			Inputs: files(
				checktest.Pool(require("sku-series", "In", "Ds_v3")),
				checktest.Quota{Regional: 100, Dsv3: 100}.File(),
			),
			Want: wants(checktest.Warning("as Spot", "0 of 0 vCPUs")),
		},
	})
}

// The smallest size of each family has 2 vCPUs, so limits of 11 and 21 pay for 10 + 20.
func TestLimitsExceedQuota(t *testing.T) {
	both := func(limit string) input.File {
		return withSpec("a", "limits: {cpu: "+limit+"}", checktest.Dsv3AndDdsv4)
	}
	static := func(replicas string) input.File { return withSpec("s", "replicas: "+replicas, checktest.OnlyDsv3) }
	pays30 := checktest.Quota{Regional: 100, Dsv3: 11, Ddsv4: 21}.File()
	pays10 := checktest.Quota{Regional: 100, Dsv3: 10}.File()
	checktest.Run(t, limitsExceedQuota, []checktest.Case{
		{Name: "at the quota", Inputs: files(both("30"), pays30)},
		{Name: "unknown quota", Inputs: files(both("100000"))},
		{
			Name:   "above the families",
			Inputs: files(both("31"), pays30),
			Want:   wants(checktest.Warning("add 31 vCPUs, but quota pays for 30", "standardDSv3Family is at 0 of 11")),
		},
		{
			Name:   "above the regional total",
			Inputs: files(both("40"), checktest.Quota{Regional: 21, Dsv3: 50, Ddsv4: 50}.File()),
			Want: wants(
				checktest.Warning(
					"pays for 20: the regional total (cores) is at 0 of 21 vCPUs.",
					"from 21 to 40 vCPUs; or set limits.cpu to 20.",
				),
			),
		},
		{
			Name:   "running nodes are paid for",
			Inputs: files(running(both("40"), "{resources: {cpu: 8}}"), pays30),
			Want:   wants(checktest.Warning("add 32 vCPUs", "from 11 to 12 vCPUs; or set limits.cpu to 38.")),
		},
		{Name: "5 static nodes take 10", Inputs: files(static("5"), pays10)},
		{
			Name:   "6 static nodes",
			Inputs: files(static("6"), pays10),
			Want:   wants(checktest.Error("pays for 5 of the 6", "from 10 to 12", "replicas to 5.")),
		},
		{
			Name:   "3 static nodes leave 4",
			Inputs: files(static("3"), withSpec("b", "limits: {cpu: 8}", checktest.OnlyDsv3), pays10),
			Want:   wants(checktest.Warning("pays for 4")),
		},
	})
}

func TestNoLimits(t *testing.T) {
	checktest.Run(t, NoLimits, []checktest.Case{
		{Name: "unknown quota", Inputs: requiring(), Want: wants(checktest.Warning("Set limits.cpu to the most"))},
		{
			Name:   "known quota",
			Inputs: files(checktest.Pool(checktest.OnlyDsv3), checktest.Quota{Regional: 100, Dsv3: 10}.File()),
			Want:   wants(checktest.Warning("Set limits.cpu to 10.")),
		},
		{Name: "any limit", Inputs: files(withSpec("a", "limits: {memory: 64Gi}"))},
		{Name: "a static pool", Inputs: files(withSpec("a", "replicas: 1"))},
		{Name: "AKS's own pools", Inputs: files(checktest.Cluster{DefaultPools: true}.File())},
	})
}

func TestSharedQuota(t *testing.T) {
	limited := func(name string, vCPUs int, requirements string) input.File {
		return withSpec(name, fmt.Sprintf("limits: {cpu: %d}", vCPUs), requirements)
	}
	dsv3 := checktest.OnlyDsv3
	ddsv4 := require("sku-series", "In", "Dds_v4") + checktest.OnDemand
	tenEach := checktest.Quota{Regional: 100, Dsv3: 10, Ddsv4: 10}.File()
	checktest.Run(t, sharedQuota, []checktest.Case{
		{Name: "4 + 6 fill a family", Inputs: files(limited("a", 4, dsv3), limited("b", 6, dsv3), tenEach)},
		{
			Name:   "8 + 8 overfill it, which is said once",
			Inputs: files(limited("a", 8, dsv3), limited("b", 8, dsv3), tenEach),
			Want: wants(
				checktest.Warning("a and b together promise 16", "pays for 10", "from 10 to 16", "limits.cpu of b to 5."),
			),
		},
		{
			Name:   "one has a second family",
			Inputs: files(limited("a", 8, dsv3), limited("b", 8, checktest.Dsv3AndDdsv4), tenEach),
		},
		{
			Name:   "a pool of another family is not named",
			Inputs: files(limited("a", 8, dsv3), limited("b", 8, dsv3), limited("c", 2, ddsv4), tenEach),
			Want:   wants(checktest.Warning("Pools a and b together")),
		},
		{
			Name: "different families share the regional total",
			Inputs: files(
				limited("a", 8, dsv3),
				limited("b", 8, ddsv4),
				checktest.Quota{Regional: 12, Dsv3: 10, Ddsv4: 10}.File(),
			),
			Want: wants(checktest.Warning("promise 16", "pays for 12")),
		},
		{
			Name:   "a limit above a pool's own quota is not sharing",
			Inputs: files(limited("a", 99, dsv3), limited("b", 99, ddsv4), tenEach),
		},
		{Name: "unknown quota", Inputs: files(limited("a", 8, dsv3), limited("b", 8, dsv3))},
	})
}

// Azure keeps 5 addresses and one is in use, so a /27 has 26 free and a /25 has 122, which is 4 nodes of 30 pods. With
// overlay a node takes one address, and a /24 of the pod CIDR. The smallest size has 2 vCPUs.
func TestSubnetTooSmall(t *testing.T) {
	inSlash25 := func(pool input.File) []input.File { return files(pool, cluster, checktest.Subnet("10.0.0.0/25")) }
	overlay := checktest.Cluster{Overlay: true}.File()
	podCIDRFor4 := checktest.Cluster{Overlay: true, PodCIDR: "10.0.0.0/22"}.File()
	upTo8 := only("Standard_D2s_v3", "Standard_D8s_v3")
	checktest.Run(t, subnetTooSmall, []checktest.Case{
		{
			Name:   "no room for a node",
			Inputs: files(checktest.Pool(), cluster, checktest.Subnet("10.0.0.0/27")),
			Want:   wants(checktest.Error("26 free addresses, and a node takes 30", "lower maxPods")),
		},
		{Name: "8 vCPUs are 4 nodes", Inputs: inSlash25(withSpec("a", "limits: {cpu: 8}"))},
		{
			Name:   "10 vCPUs are 5 nodes",
			Inputs: inSlash25(withSpec("a", "limits: {cpu: 10}")),
			Want:   wants(checktest.Warning("allow 5 more nodes, but there is room for 4")),
		},
		{Name: "no limits", Inputs: inSlash25(checktest.Pool())},
		{Name: "the lower limit counts", Inputs: inSlash25(withSpec("a", "limits: {cpu: 100, nodes: 4}"))},
		{
			Name:   "running nodes have their addresses",
			Inputs: inSlash25(running(withSpec("a", "limits: {nodes: 7}"), "{nodes: 2}")),
			Want:   wants(checktest.Warning("allow 5 more nodes")),
		},
		{Name: "overlay", Inputs: files(withSpec("a", "limits: {cpu: 10}"), overlay, checktest.Subnet("10.0.0.0/27"))},
		{
			Name:   "a static pool needs more outbound ports",
			Inputs: files(withSpec("a", "replicas: 5"), checktest.Cluster{OutboundPorts: 16_000}.File()),
			Want:   wants(checktest.Error("room for 4 of the 5", "Give the load balancer more outbound IPs", "fewer, larger")),
		},
		{
			Name:   "a static pool overfills the pod CIDR",
			Inputs: files(withSpec("a", "replicas: 5"), podCIDRFor4),
			Want:   wants(checktest.Error("room for 4 of the 5", "Expand the cluster's pod CIDR")),
		},
		{
			Name:   "a pod CIDR is held against the largest size",
			Inputs: files(withSpec("a", "limits: {cpu: 32}", upTo8), podCIDRFor4),
		},
	})
}
