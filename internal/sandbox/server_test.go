package sandbox_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/sandbox"
	"github.com/nodefit/nodefit/test/fixture"
)

func TestResourceManagerScreensEachRequest(t *testing.T) {
	cases := []struct {
		method, link, body string
		header             []string
		status             int
		words              string
	}{
		{method: "GET", link: strings.ToUpper(cluster) + version, status: 200, words: `"name":"demo"`},
		{method: "GET", link: cluster + version, header: []string{"Authorization", ""}, status: 401, words: "Authentication"},
		{method: "GET", link: "/api/retail/prices", header: []string{"Authorization", ""}, status: 200, words: "retailPrice"},
		{method: "GET", link: cluster, status: 400, words: "MissingApiVersionParameter"},
		{method: "GET", link: "/subscriptions/other" + version, status: 404, words: "SubscriptionNotFound"},
		{method: "GET", link: clusters + "/other" + version, status: 404, words: "ResourceNotFound"},
		{method: "PUT", link: cluster + version, body: "{", status: 400, words: "InvalidRequestContent"},
		{method: "DELETE", link: group + version, status: 400, words: "UnsupportedOperation"},
		{
			method: "GET",
			link:   machineLink("m"),
			status: 403,
			words:  "'Microsoft.ContainerService/managedClusters/agentPools/machines/read'",
		},
	}
	withAzure(t, func(a azure) {
		a.Configure(func(o *sandbox.Options) { o.Forbid = []string{"/Machines"} })
		for _, c := range cases {
			reply := a.want(c.status, c.method, c.link, c.body, c.header...)
			if !strings.Contains(reply.String(), c.words) {
				a.t.Errorf("%s %s: no %q in %.300s", c.method, c.link, c.words, reply)
			}
		}
	})
}

// The buckets are those of FACTS.md, "Agent pools". A call takes a token even if it is refused.
func TestAKSThrottlesWithItsDocumentedBuckets(t *testing.T) {
	const operation = subscription + "/providers/Microsoft.ContainerService/locations/eastus/operations/o"
	cases := map[string]struct {
		method, id string
		burst      int
		retryAfter string
		// unaffected is a resource whose bucket is another.
		unaffected string
	}{
		"PUT pool":      {method: "PUT", id: poolID("a"), burst: 20, retryAfter: "60", unaffected: poolID("b")},
		"GET cluster":   {method: "GET", id: cluster, burst: 60, retryAfter: "1", unaffected: clusters + "/other"},
		"GET operation": {method: "GET", id: operation, burst: 200, retryAfter: "1", unaffected: machinesPool},
		"PUT machine":   {method: "PUT", id: machineID("m"), burst: 60, retryAfter: "1", unaffected: machinesPool},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			withAzure(t, func(a azure) {
				for i := range c.burst {
					if a.call(c.method, c.id+version, "").Code == http.StatusTooManyRequests {
						a.t.Fatalf("call %d is throttled", i+1)
					}
				}
				if got := a.call(c.method, c.id+version, "").Header().Get("Retry-After"); got != c.retryAfter {
					a.t.Errorf("Retry-After is %q, want %q", got, c.retryAfter)
				}
				if a.call(c.method, c.unaffected+version, "").Code == http.StatusTooManyRequests {
					a.t.Errorf("%s is throttled too", c.unaffected)
				}
				time.Sleep(time.Minute)
				if a.call(c.method, c.id+version, "").Code == http.StatusTooManyRequests {
					a.t.Error("the bucket does not refill")
				}
			})
		})
	}
}

func TestAListingLinksToItsNextPageUntilTheLast(t *testing.T) {
	withAzure(t, func(a azure) {
		a.Configure(func(o *sandbox.Options) { o.PageSize = 1 })
		a.wantAccepted(clusters+"/other", `"agentPoolProfiles": [{"name": "system", "mode": "System", `+smallPool+`}]`)
		first := clusters + version
		second := a.get(first).Get("nextLink").Str()
		a.wantNames(first, "demo")
		a.wantNames(second, "other")
		a.wantFields(a.get(second), map[string]string{"nextLink": ""})
	})
}

func TestAWriteNeedsItsPreconditions(t *testing.T) {
	const body = `{"properties": {"mode": "Machines"}}`
	withAzure(t, func(a azure) {
		etag := a.get(machinesPool + version).Prop("eTag").Str()
		a.want(http.StatusPreconditionFailed, "PUT", machinesPool+version, body, "If-None-Match", "*")
		a.want(http.StatusPreconditionFailed, "PUT", poolID("new")+version, body, "If-Match", "*")
		a.want(http.StatusCreated, "PUT", poolID("new")+version, body, "If-None-Match", "*")
		a.want(http.StatusOK, "PUT", machinesPool+version, body, "If-Match", `"`+etag+`"`)
		a.settle()
		a.want(http.StatusPreconditionFailed, "PUT", machinesPool+version, body, "If-Match", etag)
		a.want(http.StatusOK, "PUT", machinesPool+version, body, "If-Match", "*")
	})
}

func TestStatsCountRefusalsButNotWhatIsAbsent(t *testing.T) {
	withAzure(t, func(a azure) { // which makes one request, a write
		a.want(http.StatusNotFound, "GET", poolID("absent")+version, "")
		a.wantAccepted(machineID("a"), twoVCPUs)
		a.wantAccepted(machineID("b"), twoVCPUs)
		a.wantRefusal("BadRequest", machineID("c"), `"hardware": {"vmSize": "Standard_Z1"}`)
		a.wantFields(a.get("/sandbox/stats"), map[string]string{
			"requests":                  "5",
			"writes":                    "4",
			"launches":                  "3",
			"mostOperations":            "2",
			"refusals.BadRequest":       "1",
			"refusals.ResourceNotFound": "",
		})
	})
}

func TestADroppedWriteIsDoneOnlyIfItsReplyWasLost(t *testing.T) {
	seed := fixture.Must(input.Azure(exampleFile(t, "cluster.json")))(t)
	afterwards := map[string]int{
		sandbox.FaultDrop:      http.StatusNotFound,
		sandbox.FaultLostReply: http.StatusOK,
	}
	for fault, status := range afterwards {
		t.Run(fault, func(t *testing.T) {
			a := azure{Server: sandbox.New(seed, sandbox.Options{Faults: map[string]float64{fault: 1}}), t: t}
			endpoint, stop, err := a.Listen(0)
			if err != nil {
				t.Fatal(err)
			}
			defer stop()
			const newGroup = subscription + "/resourceGroups/new" + version
			request := fixture.Must(http.NewRequest(http.MethodPut, endpoint+newGroup, strings.NewReader("{}")))(t)
			request.Header.Set("Authorization", "Bearer placeholder")
			if response, err := http.DefaultClient.Do(request); err == nil {
				defer response.Body.Close()
				t.Errorf("there is a reply: %s", response.Status)
			}
			a.Configure(func(o *sandbox.Options) { o.Faults = nil })
			a.want(status, "GET", newGroup, "")
		})
	}
}
