package arm

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/sandbox"
	"github.com/nodefit/nodefit/test/fixture"
)

func configOf(t *testing.T, azure http.Handler) Config {
	server := httptest.NewServer(azure)
	t.Cleanup(server.Close)
	return Config{Endpoint: server.URL, Subscription: sandbox.DefaultSubscription, TimeScale: 10_000}
}

func clientOf(t *testing.T, azure http.Handler) *Client {
	t.Helper()
	return fixture.Must(New(t.Context(), configOf(t, azure)))(t)
}

// answer is what a scripted Azure says to one request. The status is 200 unless it is given.
type answer struct {
	status int
	body   string
	header http.Header
}

// script is an Azure that gives some answers in turn, and then the last again and again.
type script struct {
	answers  []answer
	mu       sync.Mutex
	requests []*http.Request
}

func (s *script) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	next := s.answers[min(len(s.requests), len(s.answers)-1)]
	s.requests = append(s.requests, r)
	maps.Copy(w.Header(), next.header)
	w.WriteHeader(cmp.Or(next.status, http.StatusOK))
	_, _ = io.WriteString(w, next.body) // a short reply fails the test
}

func (s *script) received() []*http.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests
}

func saying(bodies ...string) *script {
	s := &script{}
	for _, body := range bodies {
		s.answers = append(s.answers, answer{body: body})
	}
	return s
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if (err == nil) != (words == "") || !strings.Contains(fmt.Sprint(err), words) {
		t.Errorf("the error is %v, want %q", err, words)
	}
}

func TestOnlyErrorsThatMayPassAreRetried(t *testing.T) {
	ok := answer{body: "{}"}
	// Ten minutes are more than the client waits for.
	throttledFor := func(seconds string) answer { return answer{status: 429, header: http.Header{"Retry-After": {seconds}}} }
	for name, c := range map[string]struct {
		answers  []answer
		requests int
		err      string
	}{
		"two server errors":       {answers: []answer{{status: 500}, {status: 503}, ok}, requests: 3},
		"one try and six retries": {answers: []answer{{status: 500}}, requests: 7, err: "(Internal Server Error)"},
		"throttled for a minute":  {answers: []answer{throttledFor("60"), ok}, requests: 2},
		"throttled for too long":  {answers: []answer{throttledFor("600"), ok}, requests: 1, err: "(Too Many Requests)"},
		"an error under its key": {
			answers:  []answer{{status: 409, body: `{"error": {"code": "C", "message": "m"}}`}},
			requests: 1,
			err:      "(C) m",
		},
		"an error at the top": {answers: []answer{{status: 400, body: `{"code": "C", "message": "m"}`}}, requests: 1, err: "(C) m"},
		"a refusal in HTML":   {answers: []answer{{status: 403, body: "<html>"}}, requests: 1, err: "(Forbidden)"},
		"a success in HTML":   {answers: []answer{{body: "<html>"}}, requests: 1, err: "something other than JSON"},
		"a byte order mark":   {answers: []answer{{body: "\ufeff{}"}}, requests: 1},
	} {
		t.Run(name, func(t *testing.T) {
			azure := &script{answers: c.answers}
			_, err := clientOf(t, azure).Get(t.Context(), "/thing")
			wantError(t, err, c.err)
			if got := len(azure.received()); got != c.requests {
				t.Errorf("%d requests, want %d", got, c.requests)
			}
		})
	}
}

func TestAListingIsReadWholeOrNotAtAll(t *testing.T) {
	first := answer{body: `{"value": ["a", "b"], "nextLink": "/things?page=2"}`}
	for name, c := range map[string]struct {
		later []answer
		want  []string
		err   string
	}{
		"two pages":                     {later: []answer{{body: `{"value": ["c"]}`}}, want: []string{"a", "b", "c"}},
		"an empty last page (FACTS.md)": {later: []answer{{body: `{"value": [], "nextLink": null}`}}, want: []string{"a", "b"}},
		"an empty page in the middle": {
			later: []answer{{body: `{"value": [], "nextLink": "/things?$filter=a eq b"}`}, {body: `{"value": ["c"]}`}},
			want:  []string{"a", "b", "c"},
		},
		"a page that is retried": {later: []answer{{status: 500}, {body: `{"value": ["c"]}`}}, want: []string{"a", "b", "c"}},
		"a page that is refused": {later: []answer{{status: 403}}, err: "Forbidden"},
		"a loop":                 {later: []answer{first}, err: "leads back to its own page"},
	} {
		t.Run(name, func(t *testing.T) {
			azure := &script{answers: append([]answer{first}, c.later...)}
			items, err := clientOf(t, azure).List(t.Context(), "/things")
			wantError(t, err, c.err)
			if got := doc.List(items...).Strs(); !slices.Equal(got, c.want) {
				t.Errorf("the items are %v, want %v", got, c.want)
			}
		})
	}
}

func TestTheTokenStaysWithTheEndpoint(t *testing.T) {
	second := saying("{}")
	secondURL := configOf(t, second).Endpoint
	for words, reply := range map[string]answer{
		"leads away": {body: `{"nextLink": "` + secondURL + `"}`},
		"(Found)":    {status: http.StatusFound, header: http.Header{"Location": {secondURL}}},
	} {
		_, err := clientOf(t, &script{answers: []answer{reply}}).List(t.Context(), "/things")
		wantError(t, err, words)
	}
	if got := len(second.received()); got > 0 {
		t.Errorf("the second server got %d requests", got)
	}
}

func TestPricesArePagedAndAskedWithoutAToken(t *testing.T) {
	azure := saying(`{"Items": [], "NextPageLink": "/more"}`, `{"Items": []}`)
	fixture.Must(clientOf(t, azure).retailPrices(t.Context(), Target{Cluster: &aks.Cluster{Region: "eastus"}}))(t)
	requests := azure.received()
	if len(requests) != 2 || requests[0].Header.Get("Authorization") != "" {
		t.Errorf("%d requests, the first with %v", len(requests), requests[0].Header)
	}
}

// The endpoints are only parsed: no client is made of them.
func TestPlainHTTPIsOnlyForLoopback(t *testing.T) {
	for endpoint, accepted := range map[string]bool{
		"https://azure.invalid/": true,
		"http://localhost:1":     true,
		"http://[::1]:1":         true,
		"http://azure.invalid":   false,
		"ftp://localhost":        false,
		"localhost":              false,
	} {
		if _, err := parseEndpoint(endpoint); (err == nil) != accepted {
			t.Errorf("%s: %v", endpoint, err)
		}
	}
}

func TestOnlyThePublicCloudHasAPriceList(t *testing.T) {
	for endpoint, want := range map[string]bool{"": true, endpointOf(cloud.AzureChina): false} {
		env := azureEnvironment(fixture.Must(parseEndpoint(endpoint))(t))
		if (env.prices != nil) != want || env.cloud.ActiveDirectoryAuthorityHost == "" {
			t.Errorf("%q: %+v", endpoint, env)
		}
	}
}

func TestASubscriptionIsChosenByNameOrAsTheOnlyOne(t *testing.T) {
	const dev = `{"subscriptionId": "1", "displayName": "Dev"}`
	const both = dev + `, {"subscriptionId": "2", "displayName": "Prod"}`
	for name, c := range map[string]struct{ listed, asked, want, err string }{
		"the only one": {listed: dev, want: "1"},
		"by name":      {listed: both, asked: "Prod", want: "2"},
		"one of two":   {listed: both, err: "2 subscriptions to choose from"},
		"no such name": {listed: both, asked: "Test", err: "0 subscriptions to choose from"},
	} {
		t.Run(name, func(t *testing.T) {
			config := configOf(t, saying(`{"value": [`+c.listed+`]}`))
			config.Subscription = c.asked
			client, err := New(t.Context(), config)
			wantError(t, err, c.err)
			if err == nil && client.Subscription != c.want {
				t.Errorf("it chose %s, want %s", client.Subscription, c.want)
			}
		})
	}
}

func TestTheDefaultSubscriptionOfAzIsRead(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("AZURE_CONFIG_DIR", folder)
	writeFile(t, folder, "azureProfile.json", "\ufeff"+`{"subscriptions": [{"id": "1"}, {"id": "2", "isDefault": true}]}`)
	if got := azDefaultSubscription(); got != "2" {
		t.Errorf("the default is %q, want 2", got)
	}
}

func TestAnOperationFailsIfItIsFailedOrCanceled(t *testing.T) {
	for status, want := range map[string]bool{"Failed": true, "Canceled": true, "Succeeded": false, "InProgress": false} {
		client := clientOf(t, saying(`{"status": "`+status+`"}`))
		if failure := fixture.Must(client.Operation(t.Context(), "/operation"))(t).Failure; (failure != nil) != want {
			t.Errorf("%s: the failure is %v", status, failure)
		}
	}
}
