package test

import (
	"slices"
	"strconv"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/sandbox"
	"github.com/nodefit/nodefit/test/fixture"
)

const burstSpeed = 10

// burstSeries is ten series, each a quota family of its own.
var burstSeries = []string{
	"Ds_v3", "Ds_v4", "Dds_v4", "Ds_v5", "Dds_v5", "Das_v4", "Das_v5", "Dads_v5", "Es_v3", "Es_v4",
}

// BenchmarkBurst sets nodefit's provider against a model of NAP, and against itself with ten times the pods.
func BenchmarkBurst(b *testing.B) {
	for _, gates := range fit.Launchers {
		var thousand map[string]float64
		b.Run(gates.Launcher+"-1000", func(b *testing.B) {
			thousand = burst{program: "nodefit", gates: gates, pods: 1000}.run(b)
		})
		b.Run(gates.Launcher+"-10000", func(b *testing.B) {
			tenThousand := burst{program: "nodefit", gates: gates, pods: 10_000}.run(b)
			if thousand == nil {
				return // -bench has left it out
			}
			for _, name := range []string{"nodes", "pools", "s", "calls", "calls/min", "MiB"} {
				b.ReportMetric(tenThousand[name]/thousand[name], name+"/1000")
			}
		})
	}
	b.Run("our-model-of-NAP-1000", func(b *testing.B) {
		burst{program: "nap-model", gates: fit.Nodefit, pods: 1000}.run(b)
	})
	b.Run("machines-1000-quota-only", func(b *testing.B) {
		burst{program: "nodefit", gates: fit.Nodefit, pods: 1000, quotaOnly: true}.run(b)
	})
	b.Run("our-model-of-NAP-1000-quota-only", func(b *testing.B) {
		burst{program: "nap-model", gates: fit.Nodefit, pods: 1000, quotaOnly: true}.run(b)
	})
}

// burst is many pods at once against ten families, each with quota for a share of them.
type burst struct {
	program string
	// gates chooses the launcher.
	gates *fit.Provider
	pods  int
	// quotaOnly has the NodePool leave out the sizes above mostVCPUs. Otherwise a policy denies them.
	quotaOnly bool
}

const mostVCPUs = 16

// run reports its figures, and gives them by name.
func (c burst) run(b *testing.B) map[string]float64 {
	s := launcherStage(b, c.gates, sandbox.Options{Time: burstSpeed, UsageLag: time.Minute}, c.subscription(b)...)
	s.program = c.program
	s.apply(c.nodePool(), fixture.Deployment("web", c.pods, 500, 512))
	s.untilCount("pods", s.createdPods, c.pods)
	running, took := s.startAndTime(c.pods)

	stats := s.azure.Stats()
	b.Log(c.program, stats)
	refused := 0
	for _, code := range []string{"OperationNotAllowed", "ErrCode_InsufficientVCPUQuota", "RequestDisallowedByPolicy"} {
		refused += stats.Refusals[code]
	}
	figures := map[string]float64{
		"refused":   float64(refused),
		"429s":      float64(stats.Refusals["Throttled"]),
		"running":   float64(running),
		"s":         took.Seconds(),
		"nodes":     float64(len(s.nodes())),
		"pools":     float64(stats.MostPools - systemPools),
		"discarded": float64(s.metric("karpenter_nodeclaims_created_total") - len(s.claims())),
		"calls":     float64(stats.Requests),
		"calls/min": float64(stats.Requests) / (took * burstSpeed).Minutes(),
		"MiB":       float64(s.metric("process_resident_memory_bytes")) / (1 << 20),
	}
	for name, value := range figures {
		b.ReportMetric(value, name)
	}
	return figures
}

// subscription has 0.6 vCPUs for each pod in the region, and 0.08 in each family. A pod asks for 0.5.
func (c burst) subscription(b *testing.B) []input.File {
	quotas := map[string][2]int{"cores": {0, c.pods * 60 / 100}}
	var allowed []string
	for _, size := range fixture.Site(b, fit.Options{}).Sizes {
		if !slices.Contains(burstSeries, size.Parts.Series) {
			continue
		}
		quotas[string(size.Family)] = [2]int{0, c.pods * 8 / 100}
		if size.VCPUs <= mostVCPUs {
			allowed = append(allowed, size.Name)
		}
	}
	roomy := replaced(b, demoCluster(b), "10.244.0.0/16", "10.240.0.0/13") // for 2,048 nodes, and not 256
	files := []input.File{roomy, fixture.Usage(quotas)}
	if c.quotaOnly {
		return files
	}
	return append(files, allowedSizesPolicy(allowed))
}

func (c burst) nodePool() input.File {
	requirements := fixture.Require("sku-series", "In", burstSeries...)
	if c.quotaOnly {
		requirements += fixture.Require("sku-cpu", "Lt", strconv.Itoa(mostVCPUs+1)) + onDemand
	}
	return fixture.Pool("burst", requirements, neverConsolidate, "osDiskSizeGB: 64")
}

func (s *stage) createdPods() int {
	web := list(s, &appsv1.DeploymentList{}, client.InNamespace(metav1.NamespaceDefault)).Items[0]
	return int(web.Status.Replicas)
}

// startAndTime runs the controller until so many pods run, or none has come for a while. It times the last that came.
func (s *stage) startAndTime(pods int) (running int, took time.Duration) {
	const giveUpAfter = 2 * time.Minute
	began := time.Now()
	lastProgress := began
	s.start()
	for running < pods && time.Since(lastProgress) < giveUpAfter {
		if now := s.runningPods(); now > running {
			running = now
			lastProgress = time.Now()
		}
		time.Sleep(500 * time.Millisecond)
	}
	return running, lastProgress.Sub(began)
}

// allowedSizesJSON takes the subscription's ID and a list of sizes.
const allowedSizesJSON = `[
	{
		"id": "%[1]s/providers/Microsoft.Authorization/policyDefinitions/sizes",
		"name": "sizes",
		"type": "Microsoft.Authorization/policyDefinitions",
		"mode": "Indexed",
		"policyRule": {
			"if": {"anyOf": [
				{"allOf": [
					{"field": "type", "equals": "Microsoft.Compute/virtualMachines"},
					{"field": "Microsoft.Compute/virtualMachines/sku.name", "notIn": %[2]s}
				]},
				{"allOf": [
					{"field": "type", "equals": "Microsoft.Compute/virtualMachineScaleSets"},
					{"field": "Microsoft.Compute/virtualMachineScaleSets/sku.name", "notIn": %[2]s}
				]}
			]},
			"then": {"effect": "deny"}
		}
	},
	{
		"id": "%[1]s/providers/Microsoft.Authorization/policyAssignments/sizes",
		"name": "sizes",
		"type": "Microsoft.Authorization/policyAssignments",
		"scope": "%[1]s",
		"policyDefinitionId": "%[1]s/providers/Microsoft.Authorization/policyDefinitions/sizes"
	}
]`

func allowedSizesPolicy(sizes []string) input.File {
	const subscription = "/subscriptions/" + sandbox.DefaultSubscription
	return fixture.Text("sizes-policy.json", allowedSizesJSON, subscription, doc.Texts(sizes...).JSON())
}
