package where

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nodefit/nodefit/internal/arm"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/plan"
	"github.com/nodefit/nodefit/internal/quota"
	"github.com/nodefit/nodefit/internal/repository"
	"github.com/nodefit/nodefit/internal/vmsize"
	"github.com/nodefit/nodefit/test/fixture"
)

// region has the catalogue's sizes, no policy, and some quotas as their use and limit.
func region(quotas map[string][2]int) *estate.Region {
	ledger := quota.Ledger{}
	for name, numbers := range quotas {
		ledger[quota.KeyOf(name)] = quota.Entry{Name: name, Used: numbers[0], Limit: numbers[1]}
	}
	return &estate.Region{
		Location:  estate.Location{Subscription: "s", Region: "westus3"},
		Listed:    true,
		Sizes:     vmsize.Catalogue("westus3"),
		Usage:     estate.Usage{Ledger: ledger},
		HasPolicy: true,
	}
}

func answerIn(t *testing.T, question Question, in *estate.Region) *Answer {
	return fixture.Must(Run(t.Context(), question, []*estate.Region{in}, Options{}))(t).Regions[0]
}

func manifests(t *testing.T, files ...input.File) Question {
	u := fixture.Must(repository.UnitOf(files...))(t)
	return fixture.Must(NewManifests(u, nil, plan.AtMinimum))(t)
}

func requests(answer *Answer) map[string]int {
	byName := map[string]int{}
	for _, request := range answer.QuotaRequests {
		byName[request.Name] = request.NewLimit
	}
	return byName
}

const (
	v3 = "standardDSv3Family"
	v5 = "standardDSv5Family"
)

// Nodes fit just if each quota that pays for them has room for all, and the requests are the least that makes them fit.
func TestAllNodesMustFit(t *testing.T) {
	fixture.Seed(t, 100)
	rapid.Check(t, func(rt *rapid.T) {
		question := Nodes{Size: "D8s_v5", Count: rapid.IntRange(1, 12).Draw(rt, "nodes"), Spot: rapid.Bool().Draw(rt, "spot")}
		quotas := map[string][2]int{}
		want := map[string]int{}
		for _, name := range []string{"cores", "lowPriorityCores", v5} {
			used := rapid.IntRange(0, 60).Draw(rt, "used")
			limit := rapid.IntRange(0, 150).Draw(rt, "limit")
			quotas[name] = [2]int{used, limit}
			if pays := question.Spot == (name == "lowPriorityCores"); pays && used+8*question.Count > limit {
				want[name] = used + 8*question.Count
			}
		}
		answer := answerIn(t, question, region(quotas))
		if got := requests(answer); !maps.Equal(got, want) || *answer.Fits != (len(want) == 0) {
			rt.Fatalf("it is %s and asks for %v, want %v", answer.Status, got, want)
		}
	})
}

func TestWhatNodePoolsNeed(t *testing.T) {
	onDemand := fixture.Require("karpenter.sh/capacity-type", "In", "on-demand")
	both := onDemand + fixture.Require("sku-series", "In", "Ds_v3", "Ds_v5")
	onlyV5 := onDemand + fixture.Require("sku-series", "In", "Ds_v5")
	d8 := onDemand + fixture.Require("sku-name", "In", "Standard_D8s_v5")
	for name, c := range map[string]struct {
		pools []input.File
		cores int
		want  map[string]int
	}{
		"two families hold a limit between them": {
			pools: []input.File{fixture.Pool("a", both, "limits: {cpu: 80}", "")},
			cores: 100,
		},
		"only the regional total is short": {
			pools: []input.File{fixture.Pool("a", both, "limits: {cpu: 80}", "")},
			cores: 50,
			want:  map[string]int{"cores": 80},
		},
		"a pool with one family has it first": {
			pools: []input.File{fixture.Pool("a", both, "limits: {cpu: 40}", ""), fixture.Pool("b", onlyV5, "limits: {cpu: 40}", "")},
			cores: 100,
		},
		"pools add up": {
			pools: []input.File{fixture.Pool("a", onlyV5, "limits: {cpu: 24}", ""), fixture.Pool("b", onlyV5, "limits: {cpu: 24}", "")},
			cores: 100,
			want:  map[string]int{v5: 48},
		},
		"replicas": {
			pools: []input.File{fixture.Pool("a", d8, "replicas: 6", "")},
			cores: 100,
			want:  map[string]int{v5: 48},
		},
		"replicas beside workloads": {
			pools: []input.File{fixture.Pool("a", d8, "replicas: 6", ""), fixture.Deployment("web", 1, 100, 100)},
			cores: 100,
			want:  map[string]int{v5: 48},
		},
		"without a limit, one node": {
			pools: []input.File{fixture.Pool("a", d8, "", "")},
			cores: 7,
			want:  map[string]int{"cores": 8},
		},
	} {
		t.Run(name, func(t *testing.T) {
			in := region(map[string][2]int{"cores": {0, c.cores}, v3: {0, 40}, v5: {0, 40}})
			answer := answerIn(t, manifests(t, c.pools...), in)
			if got := requests(answer); !maps.Equal(got, c.want) || answer.Fits == nil || *answer.Fits != (len(c.want) == 0) {
				t.Errorf("it is %s and asks for %v, want %v: %+v", answer.Status, got, c.want, answer)
			}
		})
	}
}

func TestRestrictedZonesDoNotCount(t *testing.T) {
	in := region(map[string][2]int{"cores": {0, 100}, v5: {0, 100}})
	for i, size := range in.Sizes {
		restricted := *size
		restricted.RestrictedZones = []string{"2"}
		in.Sizes[i] = &restricted
	}
	for zones, want := range map[int]Status{2: Fits, 3: Refused} {
		if got := answerIn(t, Nodes{Size: "D4s_v5", Count: 3, Zones: zones}, in).Status; got != want {
			t.Errorf("in %d zones it is %s, want %s", zones, got, want)
		}
	}
}

// Microsoft's page on the NVads A10 v5 series gives NV6ads a sixth of a GPU, and NV36ads a whole one.
func TestAPartOfAGPUIsNoGPU(t *testing.T) {
	in := region(map[string][2]int{"cores": {0, 100}, "a10Family": {0, 100}})
	in.Sizes = nil
	for _, vCPUs := range []int{6, 36} {
		name := fmt.Sprintf("Standard_NV%dads_A10_v5", vCPUs)
		parts := fixture.Must(vmsize.ParseName(name))(t)
		in.Sizes = append(
			in.Sizes,
			&vmsize.Size{Name: name, Parts: parts, QuotaFamily: "a10Family", VCPUs: vCPUs, MemoryGiB: 55, GPUs: 1},
		)
	}
	if nodes := answerIn(
		t,
		Nodes{GPU: "A10", GPUs: 2},
		in,
	).Nodes; nodes[0].Size != "Standard_NV36ads_A10_v5" ||
		nodes[0].Count != 2 {
		t.Errorf("the nodes are %+v", nodes)
	}
}

func TestLabelsAreCarriedOver(t *testing.T) {
	for _, c := range []struct{ written, from, to string }{
		{written: `{"nodeSelector":{"topology.kubernetes.io/zone":"eastus2-3"}}`, from: "eastus2-3", to: "uksouth-3"},
		{written: `[{"key":"topology.disk.csi.azure.com/zone","values":["eastus-1","0"]}]`, from: "eastus-1", to: "uksouth-1"},
		{written: `{"key":"topology.kubernetes.io/region","operator":"In","values":["eastus"]}`, from: "eastus", to: "uksouth"},
		{written: `{"key":"topology.kubernetes.io/region","operator":"NotIn","values":["eastus"]}`},
		{written: `{"name":"eastus-1","key":"team","values":["eastus-1"]}`},
	} {
		written := c.written
		want := strings.Replace(written, c.from, c.to, 1)
		given := fixture.Must(doc.FromJSON([]byte(written)))(t)
		if got := carryNode(given, "uksouth").String(); got != want || given.String() != written {
			t.Errorf("%s becomes %s, and is left as %s", written, got, given)
		}
	}
}

// Five nodes in two zones are three in each at most, and the second best of the usable zones decides.
func TestSpreadNodesGetTheScoreOfTheirWorstZone(t *testing.T) {
	var asked arm.SpotQuestion
	scorer := func(_ context.Context, question arm.SpotQuestion, regions []string) ([]arm.SpotScore, error) {
		asked = question
		return []arm.SpotScore{
			{Region: regions[0], Zone: "1", Score: "Low"},
			{Region: regions[0], Zone: "2", Score: "High"},
			{Region: regions[0], Zone: "3", Score: "Medium"},
			{Region: "elsewhere", Zone: "1", Score: "High"},
		}, nil
	}
	regions := []*estate.Region{region(map[string][2]int{"lowPriorityCores": {0, 100}})}
	question := Nodes{Size: "D4s_v5", Count: 5, Spot: true, Zones: 2}
	answer := fixture.Must(Run(t.Context(), question, regions, Options{SpotScores: scorer}))(t).Regions[0]
	if want := (arm.SpotQuestion{Size: "Standard_D4s_v5", Count: 3, Zonal: true}); asked != want ||
		answer.SpotScore != "Medium" {
		t.Errorf("it asks %+v, and takes %q", asked, answer.SpotScore)
	}
}

func TestASizeWithOneVCPUIsRefusedByAKSItself(t *testing.T) {
	in := region(nil)
	small := *in.Sizes[0]
	small.VCPUs = 1
	in.Sizes = []*vmsize.Size{&small}
	answer := answerIn(t, Nodes{Size: small.Name, Count: 1}, in)
	if answer.Status != Refused || !strings.Contains(answer.Reasons[0], "AKS needs at least 2 vCPUs") {
		t.Errorf("it is %s, because %v", answer.Status, answer.Reasons)
	}
}
