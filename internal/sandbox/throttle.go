package sandbox

import (
	"math"
	"net/http"
	"strings"

	"golang.org/x/time/rate"
)

// bucket is one of the token buckets that Azure documents. Calls whose buckets have one name share their tokens.
type bucket struct {
	name      string
	burst     int
	perSecond float64
}

// bucketOf finds the bucket of a call. Only calls to AKS have one.
func bucketOf(r request) (b bucket, limited bool) {
	_, underAKS, isAKS := strings.Cut(r.URL.Path, "/providers/microsoft.containerservice/")
	if !isAKS || strings.Contains(r.URL.Path, "/microsoft.features/") {
		return bucket{}, false
	}
	const (
		clusterDepth = 1 // managedclusters/C
		poolDepth    = 3 // managedclusters/C/agentpools/P
	)
	depth := strings.Count(underAKS, "/")
	switch {
	case r.id.Part("operations") != "":
		return bucket{name: "operations", burst: 200, perSecond: 2}, true
	case underAKS == "managedclusters" && r.id.Group() == "":
		return bucket{name: "clusters", burst: 500, perSecond: 1}, true
	case r.Method == http.MethodPut && depth <= poolDepth:
		return bucket{name: "PUT " + r.URL.Path, burst: 20, perSecond: 1.0 / 60}, true
	case r.Method == http.MethodGet && depth == clusterDepth:
		return bucket{name: "GET " + r.URL.Path, burst: 60, perSecond: 1}, true
	}
	return bucket{name: "other", burst: 60, perSecond: 1}, true
}

// subscriptionReads is from Resource Manager's page "Understand how Azure Resource Manager throttles requests".
var subscriptionReads = bucket{name: "reads", burst: 250, perSecond: 25}

// throttle charges a call to Resource Manager's bucket and then to AKS's. It gives the refusal of one that is empty.
func (s *Server) throttle(r request) *reply {
	if r.id.Subscription() != "" && !r.writes() {
		if seconds := s.takeToken(subscriptionReads); seconds > 0 {
			const message = "Number of 'read' requests for subscription '%s' actor 'sandbox' exceeded. " +
				"Please try again after '%d' seconds after additional tokens are available."
			return throttled(seconds, "SubscriptionRequestsThrottled", message, s.Subscription, seconds)
		}
	}
	if b, limited := bucketOf(r); limited {
		if seconds := s.takeToken(b); seconds > 0 {
			const message = "The request limit has been exceeded. Please try again in '%d' seconds."
			return throttled(seconds, "Throttled", message, seconds)
		}
	}
	return nil
}

// takeToken takes a token from a bucket, or says in how many of Azure's seconds there is one.
func (s *Server) takeToken(b bucket) (waitSeconds int) {
	limiter := s.limiters[b.name]
	if limiter == nil {
		limiter = rate.NewLimiter(rate.Limit(b.perSecond*s.options.Time.Speed()), b.burst)
		s.limiters[b.name] = limiter
	}
	if limiter.Allow() {
		return 0
	}
	return int(math.Ceil((1 - limiter.Tokens()) / b.perSecond))
}

func throttled(waitSeconds int, code, format string, args ...any) *reply {
	refusal := refuse(http.StatusTooManyRequests, code, format, args...)
	refusal.retryAfterSeconds = waitSeconds
	return refusal
}
