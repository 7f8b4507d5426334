package fix

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/test/fixture"
	"github.com/nodefit/nodefit/test/fixture/checktest"
)

var onScaleSets = fit.Options{Provider: fit.ScaleSets}

func capacityTypes(values ...string) string {
	return fixture.Require("karpenter.sh/capacity-type", "In", values...)
}

func TestTheSpotTaintIsDeclaredUnaskedOnlyForAPoolOfSpotAlone(t *testing.T) {
	for name, c := range map[string]struct {
		requirements, taints string
		azure                []input.File
		remedies             []string
		chosen               string
	}{
		"only Spot":            {requirements: capacityTypes("spot"), chosen: "spot-taint"},
		"beside another taint": {requirements: capacityTypes("spot"), taints: "[{key: a, effect: NoExecute}]", chosen: "spot-taint"},
		"a wrong value": {
			requirements: capacityTypes("spot"),
			taints:       "[{key: kubernetes.azure.com/scalesetpriority, value: low, effect: NoSchedule}]",
			chosen:       "spot-taint",
		},
		"beside on-demand":        {requirements: capacityTypes("spot", "on-demand")},
		"beside on-demand, named": {requirements: capacityTypes("spot", "on-demand"), remedies: []string{"spot-taint"}, chosen: "spot-taint"},
		"no capacity type, named": {remedies: []string{"spot-taint"}, chosen: "spot-taint"},
		"on-demand has no quota":  {requirements: ofSeries("Ds_v3"), azure: quotaWall(t), chosen: "widen-sizes"},
		"with allow-spot": {
			requirements: ofSeries("Ds_v3") + onDemand,
			azure:        quotaWall(t),
			remedies:     []string{"allow-spot"},
			chosen:       "allow-spot",
		},
	} {
		t.Run(name, func(t *testing.T) {
			pool := fixture.Pool("app", c.requirements, "limits: {cpu: 8}", "")
			if c.taints != "" {
				pool.Data = bytes.Replace(
					pool.Data,
					[]byte("requirements:"),
					[]byte("taints: "+c.taints+"\n      requirements:"),
					1,
				)
			}
			r, text := fixPool(t, Options{Options: onScaleSets, Remedies: c.remedies}, pool, c.azure...)
			if chosenNames(r) != c.chosen || r.Fails(finding.Error) {
				t.Fatalf("it chose %q, want %q, and leaves %+v", chosenNames(r), c.chosen, r.Findings)
			}
			written := checktest.Unit(t, fixture.Text("app.yaml", "%s", text)).NodePools[0].Value
			wantsTaint := strings.Contains(c.chosen, "spot")
			if fit.DeclaresSpotTaint(written) != wantsTaint {
				t.Errorf("it wrote:\n%s", text)
			}
			if wantsTaint && !strings.Contains(r.Remedies[0].Caution, "needs the toleration") {
				t.Errorf("the caution is %q", r.Remedies[0].Caution)
			}
		})
	}
}

func TestAnExemptionGoesOnTheGroupOfTheDeniedRequest(t *testing.T) {
	const assignment = `{"id": "/subscriptions/s/providers/Microsoft.Authorization/policyAssignments/a",
		"name": "a", "scope": "/subscriptions/s", "policyDefinitionId": "d"}`
	for condition, want := range map[string][]string{
		checktest.OfType(fit.TypeAgentPool):          {"g"},
		checktest.OfType(fit.TypeScaleSet):           {"MC_g_c_westeurope"},
		`{"field": "type", "like": "Microsoft.Co*"}`: {"g", "MC_g_c_westeurope"},
	} {
		u := checktest.Unit(t, checktest.Pool(onDemand), checktest.Cluster{}.File(),
			checktest.Definition("d", "deny", condition), fixture.Text("a.json", assignment))
		r := fixture.Must(Run(t.Context(), u, Options{Options: onScaleSets, Remedies: []string{"exempt-policy"}}))(t)
		if len(r.Remedies) != 1 || len(r.Remedies[0].Commands) != len(want) || r.Remedies[0].UsableSizes == 0 {
			t.Fatalf("%s: got %+v", condition, r.Remedies)
		}
		for i, command := range r.Remedies[0].Commands {
			if !strings.Contains(command, "--scope /subscriptions/s/resourceGroups/"+want[i]+" ") {
				t.Errorf("%s: got %s, want the group %s", condition, command, want[i])
			}
		}
	}
}

func TestAPolicyOnTheSizesOfAgentPoolsOrScaleSetsGivesAList(t *testing.T) {
	for _, field := range []string{fit.TypeAgentPool + "/vmSize", fit.TypeScaleSet + "/sku.name"} {
		resourceType := field[:strings.LastIndex(field, "/")]
		condition := fmt.Sprintf(
			`{"allOf": [%s, {"field": %q, "notIn": ["Standard_D4s_v5"]}]}`,
			checktest.OfType(resourceType),
			field,
		)
		o := Options{Options: onScaleSets, Remedies: []string{"allowed-sizes"}}
		_, text := fixPool(t, o, fixture.Pool("app", onDemand, "", ""), checktest.Policy("p", "deny", condition))
		if !strings.Contains(text, `operator: In, values: ["Standard_D4s_v5"]`) {
			t.Errorf("for %s it wrote:\n%s", field, text)
		}
	}
}

func TestTheProvidersOwnPoolsAreNotOfferedForFreeingQuota(t *testing.T) {
	for tags, want := range map[string]bool{"{}": true, `{"nodefit-shape": "a"}`: false} {
		pools := `"agentPoolProfiles": [{"name": "p", "mode": "User", "vmSize": "Standard_D4s_v3", "count": 2, "tags": ` + tags + `}]`
		usage := fixture.Usage(map[string][2]int{"cores": {8, 100}, "standardDSv3Family": {8, 8}})
		u := checktest.Unit(t, checktest.Pool(checktest.OnlyDsv3), checktest.Cluster{Properties: pools}.File(), usage)
		r := fixture.Must(Run(t.Context(), u, Options{Remedies: []string{"free-quota"}}))(t)
		if offered := len(r.Remedies) > 0; offered != want {
			t.Errorf("with the tags %s: got %+v", tags, r.Remedies)
		}
	}
}
