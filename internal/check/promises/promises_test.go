package promises_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/arm"
	"github.com/nodefit/nodefit/internal/check/promises"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/repository"
	"github.com/nodefit/nodefit/internal/unit"
	"github.com/nodefit/nodefit/test/fixture"
)

func onDemand(series ...string) string {
	return fixture.Require(
		"karpenter.sh/capacity-type",
		"In",
		"on-demand",
	) + fixture.Require(
		"sku-series",
		"In",
		series...)
}

func limited(name, requirements string, vCPUs int) input.File {
	return fixture.Pool(name, requirements, fmt.Sprintf("limits: {cpu: %d}", vCPUs), "")
}

func report(t *testing.T, files ...input.File) *promises.Result {
	u := fixture.Must(repository.UnitOf(files...))(t)
	return fixture.Must(promises.Run([]*unit.Unit{u}, nil, promises.Options{}))(t)
}

func promised(result *promises.Result) map[string]int {
	byName := map[string]int{}
	for _, q := range result.Quotas {
		byName[q.Name] = q.Promised
	}
	return byName
}

const (
	v3 = "standardDSv3Family"
	v4 = "standardDSv4Family"
	v5 = "standardDSv5Family"
)

func TestWhatNodePoolsPromise(t *testing.T) {
	usage := fixture.Usage(
		map[string][2]int{"cores": {0, 500}, "lowPriorityCores": {0, 30}, v3: {0, 50}, v4: {0, 0}, v5: {0, 50}},
	)
	d8 := fixture.Require(
		"karpenter.sh/capacity-type",
		"In",
		"on-demand",
	) + fixture.Require(
		"sku-name",
		"In",
		"Standard_D8s_v5",
	)
	for name, c := range map[string]struct {
		pool input.File
		want map[string]int
	}{
		"one family takes it all": {
			pool: limited("a", onDemand("Ds_v5"), 80),
			want: map[string]int{"cores": 80, v5: 80},
		},
		"families that hold it between them are promised nothing": {
			pool: limited("a", onDemand("Ds_v3", "Ds_v5"), 100),
			want: map[string]int{"cores": 100},
		},
		"what they cannot hold goes to one that has been granted": {
			pool: limited("a", onDemand("Ds_v4", "Ds_v5"), 70),
			want: map[string]int{"cores": 70, v5: 70},
		},
		"Spot alone": {
			pool: limited("a", fixture.Require("karpenter.sh/capacity-type", "In", "spot"), 40),
			want: map[string]int{"lowPriorityCores": 40},
		},
		"Spot first, and then on demand": {
			pool: limited("a", fixture.Require("sku-series", "In", "Ds_v5"), 70),
			want: map[string]int{"lowPriorityCores": 30, "cores": 40, v5: 40},
		},
		"a limit on nodes": {
			pool: fixture.Pool("a", d8, "limits: {cpu: 100, nodes: 3}", ""),
			want: map[string]int{"cores": 24, v5: 24},
		},
		"replicas": {
			pool: fixture.Pool("a", d8, "replicas: 7", ""),
			want: map[string]int{"cores": 56, v5: 56},
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got := promised(report(t, usage, c.pool)); !maps.Equal(got, c.want) {
				t.Errorf("promised %v, want %v", got, c.want)
			}
		})
	}
}

// By Hall's theorem, families can hold all the pools unless some set of them is too small for the pools that have no other.
// The requests add up to the most by which a set is too small.
func TestFamiliesAreShortByTheLeastThatIsPossible(t *testing.T) {
	fixture.Seed(t, 60)
	series := []string{"Ds_v3", "Ds_v4", "Ds_v5"}
	families := []string{v3, v4, v5}
	const allSets = 1<<3 - 1
	rapid.Check(t, func(rt *rapid.T) {
		limits := rapid.SliceOfN(rapid.IntRange(0, 60), 3, 3).Draw(rt, "limits")
		sets := rapid.SliceOfN(rapid.IntRange(1, allSets), 1, 4).Draw(rt, "families of each pool")
		wishes := rapid.SliceOfN(rapid.IntRange(2, 60), len(sets), len(sets)).Draw(rt, "wishes")
		usage := map[string][2]int{"cores": {0, 1000}}
		for i, family := range families {
			usage[family] = [2]int{0, limits[i]}
		}
		files := []input.File{fixture.Usage(usage)}
		for i, set := range sets {
			files = append(files, limited(fmt.Sprint("p", i), onDemand(members(series, set)...), wishes[i]))
		}
		want := 0
		for set := 1; set <= allSets; set++ {
			short := 0
			for i, ofPool := range sets {
				if ofPool&^set == 0 {
					short += wishes[i]
				}
			}
			for _, limit := range members(limits, set) {
				short -= limit
			}
			want = max(want, short)
		}
		got := 0
		for _, q := range report(t, files...).Overpromised() {
			got += q.Request.NewLimit - q.Request.Limit
		}
		if got != want {
			rt.Fatalf("the requests add %d vCPUs, want %d", got, want)
		}
	})
}

func members[T any](all []T, set int) []T {
	var some []T
	for i, item := range all {
		if set&(1<<i) != 0 {
			some = append(some, item)
		}
	}
	return some
}

func TestAVMCountsOnceAndOnlyForItsCluster(t *testing.T) {
	const group = "/subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/"
	vm := func(nodeGroup, name, size string, spot bool) arm.VM {
		id := aks.ID(group + nodeGroup + "/providers/Microsoft.Compute/virtualMachines/" + name)
		return arm.VM{ID: id, Size: size, Spot: spot, Tags: map[string]string{fit.TagNodePool: "general"}}
	}
	vms := []arm.VM{
		vm("MC_platform_prod_eastus", "a", "Standard_D4s_v5", false),
		vm("MC_platform_prod_eastus", "b", "Standard_D8s_v5", true),
		vm("MC_platform_test_eastus", "c", "Standard_D16s_v5", false),
	}
	node := fixture.Text("node.yaml", `{apiVersion: v1, kind: Node, spec: {providerID: "azure://%s"},
  metadata: {name: x, labels: {karpenter.sh/nodepool: general, node.kubernetes.io/instance-type: Standard_D4s_v5}}}`,
		strings.ToLower(string(vms[0].ID)))
	usage := fixture.Usage(map[string][2]int{"cores": {16, 100}, "lowPriorityCores": {8, 100}, v5: {4, 100}})
	u := fixture.Load(t, filepath.Join(fixture.Root(), "examples", "two-clusters", "prod", "cluster.json"), usage, node)
	u = fixture.Must(u.With(promises.NodeClaimsOf(vms)...))(t)

	held := map[string]int{}
	for _, q := range fixture.Must(promises.Run([]*unit.Unit{u}, nil, promises.Options{}))(t).Quotas {
		held[q.Name] = q.Clusters[0].Used
	}
	want := map[string]int{v5: 4, "lowPriorityCores": 8, v3: 12, "cores": 16} // the system pool has 3 × D4s_v3
	if !maps.Equal(held, want) {
		t.Errorf("the cluster holds %v, want %v", held, want)
	}
}
