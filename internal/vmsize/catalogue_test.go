package vmsize_test

import (
	"slices"
	"testing"

	"github.com/nodefit/nodefit/internal/vmsize"
)

func TestTheCatalogueListsWholeSizesInOrder(t *testing.T) {
	sizes := vmsize.Catalogue("westeurope")
	if len(sizes) == 0 {
		t.Fatal("the catalogue is empty")
	}
	for i, size := range sizes {
		if _, err := vmsize.ParseName(size.Name); err != nil {
			t.Error(err)
		}
		if i > 0 && sizes[i-1].Name >= size.Name {
			t.Errorf("%s comes after %s", size.Name, sizes[i-1].Name)
		}
		if size.VCPUs == 0 || size.MemoryGiB == 0 || size.Region != "westeurope" {
			t.Errorf("a value is missing from %+v", size)
		}
		if size.Ephemeral && size.PlacementFor(30, false) == "" {
			t.Errorf("%s allows an ephemeral OS disk, and no disk holds the smallest", size.Name)
		}
	}
}

// East US has no price for these two.
func TestOnlyTwoSizesHaveNoPrice(t *testing.T) {
	var unpriced []string
	for _, size := range vmsize.Catalogue("") {
		price := vmsize.Prices{}.Of(size.Name)
		if price == (vmsize.Price{}) {
			unpriced = append(unpriced, vmsize.Short(size.Name))
		} else if size.Spot != (price.Spot > 0) {
			t.Errorf("%s has Spot: %t; its Spot price is %v", size.Name, size.Spot, price.Spot)
		}
	}
	if want := []string{"E96ias_v4", "ND96isr_H200_v5"}; !slices.Equal(unpriced, want) {
		t.Errorf("no price for %v, want %v", unpriced, want)
	}
}

// The recordings lack these sizes' disks. NVMe is the count and size of disks on Microsoft's page of the series; the rest
// is as East US 2 lists it in September 2025.
func TestRoomForAnEphemeralOSDisk(t *testing.T) {
	type roomGiB struct{ temp, cache, nvme int }
	sizes := catalogueByName()
	for name, want := range map[string]roomGiB{
		"D2ds_v7":          {nvme: 1 * 110},
		"D32alds_v7":       {nvme: 4 * 440},
		"E20ds_v7":         {nvme: 2 * 550},
		"F2ads_v7":         {nvme: 1 * 220},
		"F16amds_v7":       {nvme: 4 * 440},
		"E20pds_v5":        {temp: 750, cache: 500},
		"NC4as_T4_v3":      {temp: 176, cache: 144},
		"NV6ads_A10_v5":    {temp: 180, cache: 144},
		"NC40ads_H100_v5":  {temp: 128, cache: 322, nvme: vmsize.MaxEphemeralGiB},
		"ND96isr_H100_v5":  {temp: 1024, cache: 1024},
		"ND96isr_H200_v5":  {temp: 1024, cache: 1024},
		"ND96amsr_A100_v4": {temp: vmsize.MaxEphemeralGiB, cache: 1024},
	} {
		size := sizes["Standard_"+name]
		got := roomGiB{
			temp:  size.EphemeralGiB(vmsize.ResourceDisk, false),
			cache: size.EphemeralGiB(vmsize.CacheDisk, false),
			nvme:  size.EphemeralGiB(vmsize.NVMeDisk, false),
		}
		if got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestEachFormOfACellIsRead(t *testing.T) {
	sizes := map[string]*vmsize.Size{}
	for _, size := range vmsize.Catalogue("") {
		sizes[vmsize.Short(size.Name)] = size
	}
	for _, c := range []struct {
		name      string
		got, want int64
	}{
		{name: "a rate: E4d_v5 has 150 GiB (FACTS.md)", got: sizes["E4d_v5"].TempBytes, want: 150 * vmsize.GiB},
		{name: "flat: B20ms has a cache of 30 GiB (FACTS.md)", got: sizes["B20ms"].CacheBytes, want: 30 * vmsize.GiB},
		{name: "another number: D4_v2 has 8 vCPUs (FACTS.md)", got: int64(sizes["D4_v2"].VCPUs), want: 8},
		{name: "an exception: 64=432", got: int64(sizes["E64s_v3"].MemoryGiB), want: 432},
		{name: "a sixth of a GPU for each of 24 vCPUs", got: int64(sizes["NC24s_v3"].GPUs), want: 4},
		{name: "none", got: sizes["D4s_v5"].TempBytes, want: 0},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %d, want %d", c.name, c.got, c.want)
		}
	}
}

// The catalogue has D4s_v5 at 4 × 0.048 dollars, and Spot at 0.21 of that.
func TestMissingPricesComeFromTheCatalogueOnlyInItsCurrency(t *testing.T) {
	for _, c := range []struct {
		name, currency string
		given, want    vmsize.Price
	}{
		{name: "none given", want: vmsize.Price{OnDemand: 0.192, Spot: 0.04032}},
		{name: "no Spot price", currency: "USD", given: vmsize.Price{OnDemand: 1}, want: vmsize.Price{OnDemand: 1, Spot: 0.04032}},
		{name: "both given", given: vmsize.Price{OnDemand: 2, Spot: 1}, want: vmsize.Price{OnDemand: 2, Spot: 1}},
		{name: "euros", currency: "EUR", given: vmsize.Price{OnDemand: 1}, want: vmsize.Price{OnDemand: 1}},
	} {
		prices := vmsize.Prices{Currency: c.currency, BySize: map[string]vmsize.Price{"standard_d4s_v5": c.given}}
		if got := prices.Of("Standard_D4s_v5"); got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
		if got := prices.FromCatalogue("Standard_D4s_v5"); got != (c.given != c.want) {
			t.Errorf("%s: from the catalogue is %t", c.name, got)
		}
	}
}
