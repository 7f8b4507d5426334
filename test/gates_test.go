package test

import (
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nodefit/nodefit/internal/arm"
	"github.com/nodefit/nodefit/internal/explain"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/repository"
	"github.com/nodefit/nodefit/internal/sandbox"
	"github.com/nodefit/nodefit/internal/survey"
	"github.com/nodefit/nodefit/test/fixture"
)

// The gates and the sandbox are written apart. The sandbox launches just the offerings that the gates call usable, and
// refuses each other one for a cause that the gates have too.
func TestGatesAgreeWithTheSandbox(t *testing.T) {
	const offeringsPerPool = 12
	fixture.Seed(t, 12)
	rapid.Check(t, func(rt *rapid.T) {
		files := drawSubscriptionAndPool(t, rt)
		provider := rapid.SampledFrom(fit.Providers).Draw(rt, "provider")
		unit := fixture.Must(repository.UnitOf(files...))(t)
		verdict := fixture.Must(survey.New(unit, fit.Options{Provider: provider}))(t).Pools[0].Verdict

		mayPick := rapid.SampledFrom(verdict.Offerings(verdict.MayPick))
		for _, offering := range rapid.SliceOfN(mayPick, offeringsPerPool, offeringsPerPool).Draw(rt, "offerings") {
			fresh := newAzure(t, sandbox.Options{Time: 1e5}, files...)
			refusal := launchVM(t, fresh.client(t), verdict, offering)
			if !gatesForesee(verdict, offering, refusal) {
				name := offering.Size.Name + " " + offering.CapacityType()
				rt.Fatalf("%s: the gates say %+v, the sandbox %v", name, verdict.First(offering), refusal)
			}
		}
	})
}

// drawSubscriptionAndPool makes up inputs in which quota, the OS disk and policy each refuse some offerings.
func drawSubscriptionAndPool(t *testing.T, rt *rapid.T) []input.File {
	usage := fixture.Usage(map[string][2]int{
		"cores":               {4, 40},
		"lowPriorityCores":    {0, 8},
		"standardDSv3Family":  {0, 16},
		"standardEDv5Family":  {0, 100},
		"standardDDSv4Family": {0, 100},
	})
	series := fixture.Require("sku-series", "In", "Ds_v3", "Ed_v5", "Dds_v4", "Bms", "Dds_v6")
	diskGiB := rapid.SampledFrom([]int{30, 105, 128, 160, 200}).Draw(rt, "disk")
	security := rapid.SampledFrom([]string{"", "security: {trustedLaunch: {vtpm: true}}"}).Draw(rt, "security")
	pool := fixture.Pool("a", series, "", fmt.Sprintf("osDiskSizeGB: %d, %s", diskGiB, security))

	files := []input.File{demoCluster(t), usage, pool}
	if rapid.Bool().Draw(rt, "policy") {
		files = append(files, exampleFile(t, "invisible-policy", "policy-assignments.json"))
		files = append(files, exampleFile(t, "invisible-policy", "policy-definitions.json"))
	}
	return files
}

// launchVM asks for an offering's VM, and gives Azure's refusal, whether that comes at once or as the operation ends.
func launchVM(t *testing.T, client *arm.Client, verdict *fit.Verdict, offering *fit.Offering) error {
	const computeVersion = "2024-07-01"
	id := verdict.Site.Cluster.NodeGroupID() + "/providers/Microsoft.Compute/virtualMachines/vm"
	vm := verdict.Node(offering).VM().WithoutNulls()
	reply, err := client.Call(t.Context(), http.MethodPut, arm.Path(id, computeVersion), vm)
	if err != nil {
		return err
	}
	status := func() string { return fixture.Must(client.Get(t.Context(), reply.Operation))(t).Get("status").Str() }
	for status() == "InProgress" {
		runtime.Gosched()
	}
	if failure := fixture.Must(client.Operation(t.Context(), reply.Operation))(t).Failure; failure != nil {
		return failure
	}
	return nil
}

func gatesForesee(verdict *fit.Verdict, offering *fit.Offering, refusal error) bool {
	if refusal == nil {
		return verdict.Usable(offering)
	}
	gate := fit.Gate(explain.Of(arm.FullText(refusal)).Kind)
	return verdict.Refusals(offering)&verdict.ConstraintsOf(gate) != 0
}

// Where a policy's definition may not be read, check asks Azure which launches it would deny. Where it may not ask
// either, it says that it does not know.
func TestUnknownPolicyIsPutToAzure(t *testing.T) {
	pool := fixture.Pool("a", fixture.Require("sku-series", "In", "Ds_v3"), "", "")
	path := writeFile(t, t.TempDir(), "pool.yaml", pool.Data)
	for _, c := range []struct {
		name      string
		forbid    []string
		wantRule  string
		wantTraps string
	}{
		{
			name:      "Azure answers", // with 25 GiB of cache for a vCPU, 2 and 4 do not hold the 128 GiB disk
			forbid:    []string{"policyDefinitions"},
			wantRule:  "policy-denies-launch",
			wantTraps: `["Standard_D2s_v3","Standard_D4s_v3"]`,
		},
		{
			name:      "Azure may not be asked",
			forbid:    []string{"checkPolicyRestrictions", "policyDefinitions"},
			wantRule:  "policy-unknown",
			wantTraps: "[]",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			a := newAzure(t, sandbox.Options{Time: 1000, Forbid: c.forbid}, fixture.Example(t, "invisible-policy")...)
			report := nodefit(t, a.env(), "check", path, "-g", "platform", "-n", "demo")
			if findings := report.Get("findings").String(); !strings.Contains(findings, c.wantRule) {
				t.Errorf("no %s among %s", c.wantRule, findings)
			}
			if traps := report.At("nodePools[0].trapSizes").String(); traps != c.wantTraps {
				t.Errorf("the traps are %s, want %s", traps, c.wantTraps)
			}
		})
	}
}
