package fit_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/policy"
	"github.com/nodefit/nodefit/internal/vmsize"
	"github.com/nodefit/nodefit/test/fixture"
	"github.com/nodefit/nodefit/test/fixture/checktest"
)

const vmAlias = "Microsoft.Compute/virtualMachines/"

// Between them, the conditions read each thing in which two offerings' requests can differ.
var policyConditions = []string{
	`{"field": "` + vmAlias + `sku.name", "like": "Standard_D2*"}`,
	`{"field": "` + vmAlias + `priority", "equals": "Spot"}`,
	`{"field": "` + vmAlias + `zones[*]", "notEquals": "2"}`,
	`{"field": "Microsoft.Compute/disks/zones", "exists": true}`,
	`{"field": "` + vmAlias + `storageProfile.osDisk.diffDiskSettings.placement", "equals": "CacheDisk"}`,
	`{"field": "` + vmAlias + `storageProfile.osDisk.diskSizeGB", "greater": 100}`,
	`{"field": "Microsoft.Compute/disks/diskSizeGB", "less": 100}`,
	`{"field": "` + vmAlias + `securityProfile.encryptionAtHost", "equals": true}`,
	`{"field": "tags.x", "exists": true}`,
	`{"field": "tags['karpenter.sh_nodepool']", "equals": "a"}`,
	`{"value": "[length(field('tags'))]", "greater": 3}`,
	`{"field": "Microsoft.Network/networkInterfaces/enableAcceleratedNetworking", "equals": true}`,
	`{"field": "name", "like": "a*"}`,
	`{"field": "[concat('tags.', field('` + vmAlias + `priority'))]", "exists": true}`,
	`{"field": "type", "like": "*/disks"}`,
	`{"field": "` + vmAlias + `sku.name", "notIn": ["1", "2", "3", "4", "5", "6", "7", "standard_D4s_v3", "STANDARD_B2ms"]}`,
}

const (
	poolAlias     = fit.TypeAgentPool + "/"
	scaleSetAlias = fit.TypeScaleSet + "/"
	profileAlias  = scaleSetAlias + "virtualMachineProfile."
)

// poolConditions are policyConditions for an agent pool and its scale set.
var poolConditions = []string{
	`{"field": "` + poolAlias + `vmSize", "like": "Standard_D2*"}`,
	`{"field": "` + poolAlias + `scaleSetPriority", "equals": "Spot"}`,
	`{"field": "` + poolAlias + `spotMaxPrice", "exists": true}`,
	`{"field": "` + poolAlias + `availabilityZones[*]", "notEquals": "2"}`,
	`{"field": "` + poolAlias + `osDiskType", "equals": "Managed"}`,
	`{"field": "` + poolAlias + `osDiskSizeGB", "greater": 100}`,
	`{"field": "` + poolAlias + `osSKU", "equals": "Ubuntu"}`,
	`{"field": "` + poolAlias + `maxPods", "greater": 50}`,
	`{"field": "` + poolAlias + `enableEncryptionAtHost", "equals": true}`,
	`{"field": "` + poolAlias + `kubeletConfig", "exists": false}`,
	`{"field": "` + poolAlias + `gpuProfile", "exists": false}`,
	`{"field": "` + poolAlias + `enableUltraSSD", "exists": false}`,
	`{"field": "` + poolAlias + `tags", "containsKey": "Spot"}`,
	`{"value": "[string(field('` + poolAlias + `tags.karpenter.sh_nodepool'))]", "equals": "a"}`,
	`{"field": "` + scaleSetAlias + `sku.name", "notIn": ["1", "2", "3", "4", "5", "6", "7", "standard_D4s_v3"]}`,
	`{"field": "` + scaleSetAlias + `zones[*]", "notEquals": "2"}`,
	`{"field": "` + profileAlias + `priority", "equals": "Spot"}`,
	`{"field": "` + profileAlias + `storageProfile.osDisk.diffDiskSettings.placement", "equals": "CacheDisk"}`,
	`{"field": "` + profileAlias + `storageProfile.osDisk.diskSizeGB", "less": 100}`,
	`{"field": "` + profileAlias + `securityProfile.encryptionAtHost", "equals": true}`,
	`{"field": "` + profileAlias + `networkProfile.networkInterfaceConfigurations[*].enableAcceleratedNetworking", "equals": true}`,
	`{"field": "tags.x", "exists": true}`,
	`{"field": "tags['karpenter.sh_nodepool']", "equals": "a"}`,
	`{"value": "[length(field('tags'))]", "greater": 5}`,
	`{"field": "type", "like": "*/agentPools"}`,
}

var policyEffects = []string{
	`"deny"`,
	`"deny"`, // twice as likely as the others
	`"audit"`,
	`"append", "details": [{"field": "tags.x", "value": "1"}]`,
	`"modify", "details": {"operations": [
		{"operation": "addOrReplace", "field": "tags.x", "value": "[field('` + vmAlias + `priority')]"}]}`,
}

// The gate shares one answer among offerings that a rule cannot tell apart. That gives what evaluating each would.
func TestFastPathAgreesWithPlainEvaluation(t *testing.T) {
	fixture.Seed(t, 25)
	checkFastPath(t, fit.NAP, policyConditions)
}

func TestFastPathAgreesWithPlainEvaluationOfAgentPools(t *testing.T) {
	fixture.Seed(t, 40)
	checkFastPath(t, fit.ScaleSets, poolConditions)
}

func checkFastPath(t *testing.T, provider *fit.Provider, conditions []string) {
	base := checktest.Files(
		smallSizes(),
		checktest.Cluster{}.File(),
		fixture.Pool("a", "", "", "osDiskSizeGB: 64, tags: {Spot: s}"),
		fixture.Pool("b", "", "", "osDiskSizeGB: 64, tags: {Spot: s}"),
		fixture.Pool("c", "", "", "security: {encryptionAtHost: true}"),
		fixture.Pool("d", "", "", "imageFamily: AzureLinux, maxPods: 60"),
		fixture.Pool("e", "", "", "imageFamily: AzureLinux, maxPods: 60, kubelet: {cpuManagerPolicy: static}"),
	)
	rapid.Check(t, func(rt *rapid.T) {
		files := slices.Clone(base)
		for i := range rapid.IntRange(1, 4).Draw(rt, "rules") {
			files = append(files, drawPolicy(rt, i, conditions))
		}
		for _, pool := range checktest.Survey(t, fit.Options{Provider: provider}, files...).Pools {
			verdict := pool.Verdict
			for _, offering := range verdict.Offerings(func(*fit.Offering) bool { return true }) {
				refused := verdict.Refusals(offering)&verdict.ConstraintsOf(fit.GatePolicy) != 0
				if refused != plainlyDenied(verdict, offering) {
					rt.Fatalf("%s %s %s %s: the gate says %t, and plain evaluation does not",
						pool.Name(), offering.Size.Name, offering.ZoneLabel, offering.CapacityType(), refused)
				}
			}
		}
	})
}

// smallSizes lists a few sizes with each kind of local disk.
func smallSizes() input.File {
	var small []*vmsize.Size
	for _, size := range vmsize.Catalogue(checktest.Region) {
		chosen := size.Parts.Version == 3 || size.Parts.Series == "Bms" || size.Parts.Series == "Dds_v6"
		if chosen && size.VCPUs <= 4 {
			small = append(small, size)
		}
	}
	return checktest.Listing(small...)
}

// drawPolicy makes up a definition and its assignment.
func drawPolicy(rt *rapid.T, number int, conditions []string) input.File {
	const text = `[
		{"name": "d%[1]d", "mode": "All", "policyRule": {"if": {%q: [%s]}, "then": {"effect": %s}}},
		{"name": "a%[1]d", "policyDefinitionId": "d%[1]d"}]`
	parts := rapid.SliceOfN(rapid.SampledFrom(conditions), 1, 3).Draw(rt, "conditions")
	join := rapid.SampledFrom([]string{"allOf", "anyOf"}).Draw(rt, "join")
	effect := rapid.SampledFrom(policyEffects).Draw(rt, "effect")
	return fixture.Text(strconv.Itoa(number), text, number, join, strings.Join(parts, ","), effect)
}

// plainlyDenied evaluates every rule on each request that an offering's node surely makes.
func plainlyDenied(verdict *fit.Verdict, offering *fit.Offering) bool {
	surelyMade := fit.Requests[:4] // the fifth is the CustomScript extension
	if verdict.Site.Provider.UsesPools {
		surelyMade = fit.PoolRequests
	}
	for _, request := range surelyMade {
		if request.Type == fit.TypeDisk && verdict.OSDisk(offering.Size).Type != fit.Managed {
			continue
		}
		target := policy.Target{Type: request.Type, Location: checktest.Region, Indexed: true}
		if request.InClusterGroup() { // the assignments have no scope, so both groups have the same rules
			target = policy.Target{Type: request.Type}
		}
		for _, result := range verdict.Site.Policy.Evaluate(target, request.Build(verdict.Node(offering))) {
			if result.Outcome == policy.Denied {
				return true
			}
		}
	}
	return false
}
