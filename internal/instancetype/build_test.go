package instancetype_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/scheduling"

	"github.com/nodefit/nodefit/api/labels"
	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/instancetype"
	"github.com/nodefit/nodefit/internal/quota"
	"github.com/nodefit/nodefit/internal/vmsize"
)

// judge gives a verdict on three sizes in zones 1 and 2, with Spot only on the first. E4s_v5 has no price.
func judge(t *testing.T, usage quota.Ledger) *fit.Verdict {
	t.Helper()
	return judgeFor(t, fit.Nodefit, &karpv1.NodePool{}, usage)
}

func judgeFor(t *testing.T, provider *fit.Provider, pool *karpv1.NodePool, usage quota.Ledger) *fit.Verdict {
	t.Helper()
	zones := []string{"1", "2"}
	sizes := []*vmsize.Size{
		{
			Name:          "Standard_D4s_v5",
			QuotaFamily:   "d",
			VCPUs:         4,
			MemoryGiB:     16,
			Zones:         zones,
			Spot:          true,
			Gen1:          true,
			Gen2:          true,
			UltraSSDZones: []string{"1"},
		},
		{Name: "Standard_D8s_v5", QuotaFamily: "d", VCPUs: 8, MemoryGiB: 32, Zones: zones, Gen2: true},
		{Name: "Standard_E4s_v5", QuotaFamily: "e", VCPUs: 4, MemoryGiB: 32, Zones: zones, Gen2: true},
	}
	prices := vmsize.Prices{Currency: "EUR", BySize: map[string]vmsize.Price{
		"standard_d4s_v5": {OnDemand: 4, Spot: 1},
		"standard_d8s_v5": {OnDemand: 8},
	}}
	here := estate.Location{Region: "eastus"}
	known := &estate.Estate{
		Sizes:  estate.ByLocation[[]*vmsize.Size]{here: sizes},
		Prices: estate.ByLocation[vmsize.Prices]{here: prices},
		Quota:  estate.ByLocation[quota.Ledger]{here: usage},
	}
	site, err := fit.NewSite(known, estate.Where{}, fit.Options{Provider: provider})
	if err != nil {
		t.Fatal(err)
	}
	return fit.Judge(site, pool, v1beta1.Default("default"))
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func valuesOf(requirements scheduling.Requirements, key string) string {
	return strings.Join(slices.Sorted(slices.Values(requirements.Get(key).Values())), " ")
}

// FACTS.md, "What a node leaves for pods", on 4 vCPUs and 16 GiB with 250 pods.
func TestAnInstanceTypeLeavesPodsWhatAKSDoes(t *testing.T) {
	v := judge(t, nil)
	allocatable := instancetype.Build(v, v.Site.Sizes, v.Usable)[0].Allocatable()
	equal(t, "millicores", allocatable.Cpu().MilliValue(), 4000-140)
	equal(t, "MiB, less 7.5%, a quarter and eviction", allocatable.Memory().Value()/vmsize.MiB, 16384-1229-4096-100)
	equal(t, "pods", allocatable.Pods().Value(), 250)
}

func TestAnInstanceTypeHasEveryValueThatItsNodesCan(t *testing.T) {
	v := judge(t, nil)
	types := instancetype.Build(v, v.Site.Sizes, v.Usable)
	for key, want := range map[string][]string{
		labels.SKUCPU:               {"4", "8"},
		labels.Mode:                 {"system user", "system user"},
		labels.HyperVGeneration:     {"1 2", "2"},
		labels.UltraSSD:             {"false true", "false"},
		karpv1.CapacityTypeLabelKey: {"on-demand spot", "on-demand"},
	} {
		equal(t, key, []string{valuesOf(types[0].Requirements, key), valuesOf(types[1].Requirements, key)}, want)
	}
	equal(t, "an absent label", types[0].Requirements.Get(labels.GPUName).Operator(), corev1.NodeSelectorOpDoesNotExist)
}

// FACTS.md: Ultra SSD "false" is always on offer, and "true" where the size and zone can.
func TestAnOfferingCanAlwaysGoWithoutUltraSSD(t *testing.T) {
	v := judge(t, nil)
	got := map[string]string{}
	for _, offering := range instancetype.Build(v, v.Site.Sizes, v.Usable)[0].Offerings {
		got[offering.Zone()] = valuesOf(offering.Requirements, labels.UltraSSD)
	}
	equal(t, "the values by zone", got, map[string]string{"0": "false", "eastus-1": "false true", "eastus-2": "false"})
}

// FACTS.md, "Building on Karpenter": keep a refused offering listed.
func TestAnUnavailableOfferingStaysListedButItsZoneDoesNot(t *testing.T) {
	v := judge(t, nil)
	d4s := instancetype.Build(v, v.Site.Sizes, func(o *fit.Offering) bool { return o.Zone != "2" })[0]
	equal(t, "listed", len(d4s.Offerings), 3*2)
	equal(t, "available", len(d4s.Offerings.Available()), 2*2)
	equal(t, "zones", valuesOf(d4s.Requirements, corev1.LabelTopologyZone), "0 eastus-1")
}
