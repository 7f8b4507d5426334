package arm

import (
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	azpolicy "github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"golang.org/x/time/rate"

	"github.com/nodefit/nodefit/internal/aks"
)

// throttle makes each try wait for its bucket, so that Azure never has to answer 429.
type throttle struct {
	time    aks.TimeScale
	mu      sync.Mutex
	buckets map[string]*rate.Limiter
}

// bucketOf gives the bucket that a request draws on, with Azure's own burst and refill.
func bucketOf(method, path string) (name string, burst int, perSecond float64) {
	id := aks.ID(strings.ToLower(path))
	cluster, pool := id.Parent().Name() == "microsoft.containerservice", id.Parent().Parent().Name() == "microsoft.containerservice"
	switch {
	case !strings.Contains(string(id), "/microsoft.containerservice/"):
		return "resource manager", 250, 25
	case id.Part("operations") != "":
		return "operations", 200, 2
	case method == http.MethodPut && (cluster || pool):
		return "put " + string(id), 20, 1.0 / 60
	case method == http.MethodGet && cluster:
		return "get " + string(id), 60, 1
	}
	return "aks", 60, 1
}

// Do implements azcore's policy.
func (t *throttle) Do(request *azpolicy.Request) (*http.Response, error) {
	name, burst, perSecond := bucketOf(request.Raw().Method, request.Raw().URL.Path)
	t.mu.Lock()
	bucket := t.buckets[name]
	if bucket == nil { // a margin allows for requests that reach Azure closer together than they left
		bucket = rate.NewLimiter(rate.Limit(0.95*perSecond*t.time.Speed()), burst*2/3)
		t.buckets[name] = bucket
	}
	t.mu.Unlock()
	if err := bucket.Wait(request.Raw().Context()); err != nil {
		return nil, err
	}
	response, err := request.Next()
	if err != nil {
		return nil, err
	}
	if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil && t.time.Speed() > 1 {
		response.Header.Set("Retry-After-Ms", strconv.FormatInt(t.time.Real(time.Duration(seconds)*time.Second).Milliseconds()+1, 10))
	}
	return response, nil
}
