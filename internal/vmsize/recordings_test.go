package vmsize_test

import (
	"math"
	"strings"
	"testing"

	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/vmsize"
	"github.com/nodefit/nodefit/test/fixture"
)

var regionFiles = []string{"sizes/eastus.json", "sizes/westeurope.json", "sizes/canadaeast.json"}

func TestEveryRecordedNameParses(t *testing.T) {
	for _, file := range regionFiles {
		for _, size := range fixture.Document(t, file).Get("skus").Items {
			fixture.Must(vmsize.ParseName(size.Get("name").Str()))(t)
		}
	}
	const inBothListings = 377 + 20
	if got := len(recordedSizes(t)); got != inBothListings {
		t.Errorf("%d sizes, want %d", got, inBothListings)
	}
}

func TestCatalogueHasTheRecordedShapesAndFeatures(t *testing.T) {
	for size, recorded := range eastUSEntries(t) {
		memory, _ := recorded.Get("memoryGB").Float() // if it is no number, the comparison fails
		generations := recorded.Get("hyperVGenerations").Str()
		agree(t, size, "the quota family", size.QuotaFamily, recorded.Get("family").Str())
		agree(t, size, "vCPUs", size.VCPUs, recorded.Get("vCPUs").Int())
		agree(t, size, "memory", size.MemoryGiB, memory)
		agree(t, size, "Arm", size.Arm, recorded.Get("cpuArchitecture").Str() == "Arm64")
		agree(t, size, "accelerated networking", size.AcceleratedNetworking, recorded.Get("acceleratedNetworking").True())
		agree(t, size, "premium IO", size.PremiumIO, recorded.Get("premiumIO").True())
		agree(t, size, "an ephemeral OS disk", size.Ephemeral, recorded.Get("ephemeralOSDisk").True())
		agree(t, size, "encryption at host", size.EncryptionAtHost, recorded.Get("encryptionAtHost").True())
		agree(t, size, "generation 1", size.Gen1, strings.Contains(generations, "1"))
		agree(t, size, "generation 2", size.Gen2, strings.Contains(generations, "2"))
	}
}

func TestCatalogueHasSpotWhereItIsRecorded(t *testing.T) {
	for size, recorded := range eastUSEntries(t) {
		if size.Parts.Accelerator != "T4" { // catalogue.txt says why
			agree(t, size, "Spot", size.Spot, recorded.Get("spotEligible").True())
		}
	}
}

// For a few sizes the recording holds the dearer meter of another product, so it may only err upwards.
func TestCatalogueHasTheRecordedPrices(t *testing.T) {
	const tolerance = 0.02
	const leastPercentMatching = 95
	prices := fixture.Document(t, "sizes/eastus-prices.json").Get("prices")
	matching := 0
	sizes := vmsize.Catalogue("")
	for _, size := range sizes {
		recorded, _ := prices.Get(vmsize.Short(size.Name), "linux").Float() // if there is none, any of ours is too high
		ours := vmsize.Prices{}.Of(size.Name).OnDemand
		switch {
		case ours > recorded*(1+tolerance), ours == 0 && recorded > 0:
			t.Errorf("%s costs %v, recorded as %v", size.Name, ours, recorded)
		case ours >= recorded*(1-tolerance):
			matching++
		}
	}
	if matching*100 < len(sizes)*leastPercentMatching {
		t.Errorf("of %d sizes, %d have the recorded price", len(sizes), matching)
	}
}

// A series has one share for all its sizes, with two digits.
func TestCatalogueHasTheRecordedSpotPrices(t *testing.T) {
	const toleranceOfShare = 0.01
	const leastPercentMatching = 90
	prices := fixture.Document(t, "sizes/eastus-prices.json").Get("prices")
	var priced, matching int
	for _, size := range vmsize.Catalogue("") {
		ours := vmsize.Prices{}.Of(size.Name)
		if ours.Spot == 0 {
			continue
		}
		priced++
		recorded, _ := prices.Get(vmsize.Short(size.Name), "spot").Float() // if there is none, ours does not match
		if math.Abs(ours.Spot-recorded) <= toleranceOfShare*ours.OnDemand {
			matching++
		}
	}
	if matching*100 < priced*leastPercentMatching {
		t.Errorf("of %d sizes, %d have the recorded Spot price", priced, matching)
	}
}

// disksGiB is the sizes of a temp disk and a cache.
type disksGiB struct{ temp, cache int64 }

// grownSince2020 holds the disks that differ from the recording of 2020, as East US 2 lists them in September 2025.
var grownSince2020 = map[string]disksGiB{
	"Standard_D96as_v4":  {temp: 768, cache: 2400},
	"Standard_E96as_v4":  {temp: 1344, cache: 2400},
	"Standard_E20as_v4":  {temp: 320, cache: 500},
	"Standard_E20ds_v4":  {temp: 750, cache: 500},
	"Standard_E20s_v3":   {temp: 320, cache: 500},
	"Standard_NC12s_v3":  {temp: 1474, cache: 640},
	"Standard_NC24s_v3":  {temp: 2948, cache: 1280},
	"Standard_NC24rs_v3": {temp: 2948, cache: 1280},
	"Standard_NV12s_v3":  {temp: 736, cache: 320},
	"Standard_NV24s_v3":  {temp: 1474, cache: 640},
	"Standard_NV48s_v3":  {temp: 2948, cache: 1280},
}

// Where two recordings differ the newer wins. That of 2020 lacks the caches of the B sizes.
func TestCatalogueHasTheRecordedDisks(t *testing.T) {
	unchecked := catalogueByName()
	for _, recorded := range recordedSizes(t) {
		size := unchecked[recorded.Name]
		if size == nil {
			continue
		}
		delete(unchecked, size.Name)
		if disks, grown := grownSince2020[size.Name]; grown {
			recorded.TempBytes = disks.temp * vmsize.GiB
			recorded.CacheBytes = disks.cache * vmsize.GiB
		}
		agree(t, size, "the temp disk", size.TempBytes, recorded.TempBytes)
		agree(t, size, "NVMe", size.LocalBytes(vmsize.NVMeDisk), recorded.LocalBytes(vmsize.NVMeDisk))
		agree(t, size, "GPUs", size.GPUs, recorded.GPUs)
		from2020 := recorded.Region == "eastus"
		lacksCache := from2020 && recorded.Parts.Family == "B"
		if size.Ephemeral && !lacksCache {
			agree(t, size, "the cache", size.CacheBytes, recorded.CacheBytes)
		}
		if !from2020 {
			agree(t, size, "Spot", size.Spot, recorded.Spot)
			agree(t, size, "no trusted launch", size.NoTrustedLaunch, recorded.NoTrustedLaunch)
		}
	}
}

// All of v7 is marked, for Canada East has none of it. So is every size that only one recorded region has.
func TestSizesInFewRegionsAreMarked(t *testing.T) {
	regionsWith := map[string]int{}
	for _, file := range regionFiles {
		for _, entry := range fixture.Document(t, file).Get("skus").Items {
			regionsWith[entry.Get("name").Str()]++
		}
	}
	for _, size := range vmsize.Catalogue("") {
		regions := regionsWith[size.Name]
		if size.FewRegions && regions == len(regionFiles) {
			t.Errorf("%s is marked, and is in every region", size.Name)
		}
		if !size.FewRegions && (regions < 2 || size.Parts.Version == 7) {
			t.Errorf("%s is not marked, and is in %d regions", size.Name, regions)
		}
	}
}

func agree[T comparable](t *testing.T, size *vmsize.Size, what string, ours, recorded T) {
	t.Helper()
	if ours != recorded {
		t.Errorf("%s: %s is %v, recorded as %v", size.Name, what, ours, recorded)
	}
}

func catalogueByName() map[string]*vmsize.Size {
	sizes := map[string]*vmsize.Size{}
	for _, size := range vmsize.Catalogue("") {
		sizes[size.Name] = size
	}
	return sizes
}

// eastUSEntries gives each size of the catalogue its entry in the recording, which must have all but H200.
func eastUSEntries(t *testing.T) map[*vmsize.Size]*doc.Node {
	catalogue := catalogueByName()
	delete(catalogue, "Standard_ND96isr_H200_v5")
	entries := map[*vmsize.Size]*doc.Node{}
	for _, entry := range fixture.Document(t, "sizes/eastus.json").Get("skus").Items {
		if size := catalogue[entry.Get("name").Str()]; size != nil {
			entries[size] = entry
		}
	}
	if len(entries) != len(catalogue) {
		t.Errorf("of %d sizes, %d are recorded", len(catalogue), len(entries))
	}
	return entries
}

// recordedSizes lists the sizes of both recorded listings, the recent one first.
func recordedSizes(t *testing.T) []*vmsize.Size {
	var sizes []*vmsize.Size
	for _, name := range []string{"skus/southcentralus-recent.json", "skus/eastus-2020.json"} {
		listed := fixture.Must(input.Azure(fixture.File(t, name)))(t).Estate.Sizes
		for _, location := range listed.Locations() {
			sizes = append(sizes, listed[location]...)
		}
	}
	return sizes
}
