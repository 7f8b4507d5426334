package sandbox_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/sandbox"
	"github.com/nodefit/nodefit/internal/vmsize"
	"github.com/nodefit/nodefit/test/fixture"
)

const compute = subscription + "/providers/Microsoft.Compute"

func usageLink(region string) string { return compute + "/locations/" + region + "/usages" + version }

func sizesLink(region string) string {
	return compute + "/skus" + version + "&$filter=" + url.QueryEscape("location eq '"+region+"'")
}

func pricesLink(filter string) string { return "/api/retail/prices?$filter=" + url.QueryEscape(filter) }

// addWestEurope adds a region with one size, which costs 0.5 or 0.1 as Spot, and a Spot quota of 8.
func (a azure) addWestEurope(more ...input.File) {
	size := testSize("Standard_W4_v5")
	size.Region = "westeurope"
	prices := doc.List(sandbox.PriceEntries("westeurope", size.Name, vmsize.Price{OnDemand: 0.5, Spot: 0.1})...)
	usage := fixture.Usage(map[string][2]int{"standardDSv5Family": {4, 12}, "lowPriorityCores": {0, 8}})
	files := append(more, sizeListing(size), usage, input.File{Name: "prices.json", Data: prices.JSON()})
	fixture.NoError(a.t, a.AddRegion(fixture.Must(input.Azure(files...))(a.t)))
}

func (a azure) usageIn(region, quota string) string {
	entry := a.get(usageLink(region)).Find(func(n *doc.Node) bool { return n.Get("name", "value").Str() == quota })
	return fmt.Sprintf("%d of %d", entry.Get("currentValue").Int(), entry.Get("limit").Int())
}

func clusterIn(region, name, size string, count int) input.File {
	const format = `{"id": "%s/%s", "name": %q, "location": %q, "properties": {"nodeResourceGroup": "MC_%[2]s",
		"agentPoolProfiles": [{"name": "system", "mode": "System", "vmSize": %[5]q, "count": %d}]}}`
	return fixture.Text(name+".json", format, clusters, name, name, region, size, count)
}

func wantEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestLocationsHoldPhysicalAndLogicalRegions(t *testing.T) {
	withSeed(t, nil, func(a azure) {
		a.Configure(func(o *sandbox.Options) { o.Regions = sandbox.Regions(40) })
		byType := map[string][]string{}
		for _, location := range a.get(subscription + "/locations" + version).Get("value").Elements() {
			regionType := location.Get("metadata", "regionType").Str()
			byType[regionType] = append(byType[regionType], location.Get("name").Str())
		}
		wantEqual(a.t, "physical regions", len(byType["Physical"]), 40)
		wantEqual(a.t, "global is logical", slices.Contains(byType["Logical"], "global"), true)
		a.wantFields(a.get(sizesLink("japaneast")), map[string]string{"value[0].locations[0]": "japaneast"})
		a.want(http.StatusBadRequest, "GET", usageLink("global"), "")
	})
}

func TestEachRegionHasItsOwnSizesUsageAndPrices(t *testing.T) {
	withSeed(t, []input.File{sizeListing(testSize("Standard_E4_v5"))}, func(a azure) {
		a.addWestEurope()
		a.wantNames(sizesLink("eastus"), "Standard_E4_v5")
		a.wantNames(sizesLink("westeurope"), "Standard_W4_v5")
		wantEqual(a.t, "westeurope", a.usageIn("westeurope", "standardDSv5Family"), "4 of 12")
		wantEqual(a.t, "eastus", a.usageIn("eastus", "standardDSv5Family"), "0 of 2000")
		a.want(http.StatusOK, "POST", "/sandbox/quota/standardDSv5Family/7?region=westeurope", "")
		wantEqual(a.t, "steered", a.usageIn("westeurope", "standardDSv5Family"), "4 of 7")
		a.wantFields(a.get(pricesLink("armRegionName eq 'westeurope'")), map[string]string{
			"Items[0].armSkuName": "Standard_W4_v5",
			"Items[2].armSkuName": "",
		})
	})
}

func TestARegionsExportsMustNameOneNewRegion(t *testing.T) {
	listing := sizeListing(testSize("Standard_E4_v5"))
	withSeed(t, []input.File{listing}, func(a azure) {
		for words, file := range map[string]input.File{
			"but name 0":  fixture.Usage(map[string][2]int{"cores": {0, 4}}),
			"already has": listing,
		} {
			err := a.AddRegion(fixture.Must(input.Azure(file))(a.t))
			if err == nil || !strings.Contains(err.Error(), words) {
				a.t.Errorf("got %v, want %q", err, words)
			}
		}
	})
}

func TestARegionCanFailOrLackCompute(t *testing.T) {
	withSeed(t, nil, func(a azure) {
		a.Configure(func(o *sandbox.Options) {
			o.FailingRegions = []string{"uksouth"}
			o.WithoutCompute = []string{"jioindiacentral"}
		})
		a.want(http.StatusInternalServerError, "GET", usageLink("uksouth"), "")
		a.want(http.StatusInternalServerError, "GET", sizesLink("uksouth"), "")
		refusal := a.want(http.StatusBadRequest, "GET", usageLink("jioindiacentral"), "")
		a.wantFields(refusal, map[string]string{"error.code": "NoRegisteredProviderFound"})
		a.wantNames(sizesLink("jioindiacentral"))
		a.get(usageLink("eastus"))
	})
}

func TestPricesAreFiltered(t *testing.T) {
	withSeed(t, []input.File{sizeListing(testSize("Standard_D4s_v5"))}, func(a azure) {
		a.addWestEurope()
		for filter, rows := range map[string]int{ // each size has a row for Spot and one for on-demand
			"":                               4,
			"armSkuName eq 'Standard_W4_v5'": 2,
			"armSkuName eq 'standard_w4_v5'": 0,
			"contains(meterName, 'Spot')":    2,
			"priceType eq 'Reservation'":     0,
			"armRegionName eq 'eastus' or armRegionName eq 'westeurope' and contains(skuName,'Spot')":   3,
			"(armRegionName eq 'eastus' or armRegionName eq 'westeurope') and contains(skuName,'Spot')": 2,
		} {
			wantEqual(a.t, filter, len(a.get(pricesLink(filter)).Get("Items").Elements()), rows)
		}
		for _, filter := range []string{"armSkuName eq", "(a eq 'b'", "a in ('b')", "a eq b", "a eq 'b' c"} {
			a.want(http.StatusBadRequest, "GET", pricesLink(filter), "")
		}
	})
}

func TestPricesCanBeThrottled(t *testing.T) {
	withSeed(t, nil, func(a azure) {
		a.Configure(func(o *sandbox.Options) { o.PricesPerMinute = 2 })
		link := pricesLink("armSkuName eq 'none'")
		const remaining = "x-ms-ratelimit-remaining-retailprices-requests"
		wantEqual(a.t, "remaining", a.call("GET", link, "").Header().Get(remaining), "1")
		a.get(link)
		refusal := a.call("GET", link, "")
		wantEqual(a.t, "status", refusal.Code, http.StatusTooManyRequests)
		wantEqual(a.t, "its own header", refusal.Header().Get("x-ms-ratelimit-retailprices-retry-after"), "60")
		wantEqual(a.t, "Retry-After", refusal.Header().Get("Retry-After"), "")
		time.Sleep(time.Minute)
		a.get(link)
		wantEqual(a.t, "throttled", a.Stats().Throttled, 1)
	})
}

func TestASubscriptionHas250ReadsAnd25MoreEachSecond(t *testing.T) {
	withSeed(t, nil, func(a azure) {
		for _, reads := range []int{250, 25} {
			for range reads {
				a.get(subscription + version)
			}
			refusal := a.want(http.StatusTooManyRequests, "GET", subscription+version, "")
			a.wantFields(refusal, map[string]string{"error.code": "SubscriptionRequestsThrottled"})
			time.Sleep(time.Second)
		}
	})
}

func TestCallsSideBySideShareTheirLatency(t *testing.T) {
	withSeed(t, nil, func(a azure) {
		a.Configure(func(o *sandbox.Options) { o.Latency = time.Second })
		start := time.Now()
		var calls sync.WaitGroup
		for range 10 {
			calls.Go(func() { a.call("GET", subscription+version, "") })
		}
		calls.Wait()
		wantEqual(a.t, "ten calls", time.Since(start), time.Second)
	})
}

func TestSpotPlacementScores(t *testing.T) {
	const link = compute + "/locations/eastus/placementScores/spot/generate?api-version=2025-06-05"
	ask := func(regions, sizes int, more string) string {
		size := doc.TextMap(map[string]string{"sku": "Standard_W4_v5"})
		const format = `{"desiredLocations": %s, "desiredSizes": %s%s}`
		names := slices.Repeat([]string{"westeurope"}, regions)
		return fmt.Sprintf(format, doc.Texts(names...), doc.List(slices.Repeat([]*doc.Node{size}, sizes)...), more)
	}
	withSeed(t, nil, func(a azure) {
		a.addWestEurope()
		a.Configure(func(o *sandbox.Options) { o.SpotScores = map[string]string{"westeurope": "Low"} })
		a.wantFields(a.want(http.StatusOK, "POST", link, ask(1, 1, `, "availabilityZones": true`)), map[string]string{
			"placementScores[0].score":            "Low",
			"placementScores[1].availabilityZone": "2",
		})
		for count, available := range map[int]bool{2: true, 3: false} { // of 4 vCPUs, in a quota of 8
			scores := a.want(http.StatusOK, "POST", link, ask(1, 1, fmt.Sprintf(`, "desiredCount": %d`, count)))
			wantEqual(a.t, "isQuotaAvailable", scores.At("placementScores[0].isQuotaAvailable").True(), available)
		}
		inEastUS := a.want(http.StatusOK, "POST", link, ask(0, 1, ""))
		a.wantFields(inEastUS, map[string]string{"placementScores[0].score": "DataNotFoundOrStale"})
		a.want(http.StatusOK, "POST", link, ask(8, 5, ""))
		a.want(http.StatusBadRequest, "POST", link, ask(9, 5, ""))
		a.want(http.StatusBadRequest, "POST", link, ask(8, 6, ""))
		wantEqual(a.t, "writes", a.Stats().Writes, 0)

		a.Configure(func(o *sandbox.Options) { o.Forbid = []string{"placementScores"} })
		refusal := a.want(http.StatusForbidden, "POST", link, ask(1, 1, "")).String()
		const action = "'Microsoft.Compute/locations/placementScores/generate/action'"
		wantEqual(a.t, refusal, strings.Contains(refusal, action), true)
	})
}

func TestClustersUseTheQuotaOfTheirRegion(t *testing.T) {
	const size = "Standard_D4s_v5"
	seed := fixture.Must(input.Azure(clusterIn("eastus", "a", size, 2), clusterIn("eastus", "b", size, 3)))(t)
	synctest.Test(t, func(t *testing.T) {
		a := azure{Server: sandbox.New(seed, sandbox.Options{CountSeed: true}), t: t}
		a.addWestEurope(clusterIn("westeurope", "c", "Standard_W4_v5", 1))
		wantEqual(a.t, "eastus", a.usageIn("eastus", "standardDSv5Family"), "20 of 2000")
		a.wantAccepted(clusters+"/c/agentPools/more", `"vmSize": "Standard_W4_v5", "count": 2`)
		wantEqual(a.t, "westeurope", a.usageIn("westeurope", "standardDSv5Family"), "12 of 12")
		wantEqual(a.t, "eastus", a.usageIn("eastus", "standardDSv5Family"), "20 of 2000")

		a.Configure(func(o *sandbox.Options) { o.PageSize = 2 })
		all := subscription + "/providers/Microsoft.ContainerService/managedClusters" + version
		a.wantNames(all, "a", "b")
		lastPage := a.get(a.get(all).Get("nextLink").Str())
		a.wantFields(lastPage, map[string]string{"value[0].properties.agentPoolProfiles[0].name": "more"})
	})
}

func TestVMsAreListedWithTheirTags(t *testing.T) {
	const vms = "/providers/Microsoft.Compute/virtualMachines"
	withAzure(t, func(a azure) {
		a.outcome(nodeGroup+vms+"/aks-default-abcde", `{"location": "eastus", "tags": {"karpenter.sh_nodepool": "default"},
			"properties": {"hardwareProfile": {"vmSize": "Standard_D4s_v5"}}}`)
		tags := a.get(nodeGroup + vms + version).At("value[0].tags")
		wantEqual(a.t, "the tag", tags.Get("karpenter.sh_nodepool").Str(), "default")
		a.wantNames(subscription+vms+version, "aks-default-abcde")
		a.wantNames(group + vms + version)
		a.want(http.StatusNotFound, "GET", subscription+"/resourceGroups/none"+vms+version, "")
	})
}
