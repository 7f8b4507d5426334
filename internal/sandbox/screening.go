package sandbox

import (
	"net/http"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/doc"
)

// screen refuses what Resource Manager would, before the request reaches the service that it is for.
func (s *Server) screen(r request, throttled *reply) *reply {
	switch {
	case s.meets(FaultError), s.isUnavailable(r), slices.Contains(s.options.FailingRegions, regionAskedFor(r)):
		return refuse(http.StatusInternalServerError, "InternalServerError", "Encountered internal server error.")
	case !r.isPublic() && r.Header.Get("Authorization") == "":
		const message = "Authentication failed. The 'Authorization' header is missing."
		return refuse(http.StatusUnauthorized, "AuthenticationFailed", message)
	case !r.isPublic() && r.apiVersion() == "":
		const message = "The api-version query parameter (?api-version=) is required for all requests."
		return badRequest("MissingApiVersionParameter", message)
	case s.refusesVersion(r):
		return s.unsupportedVersion(r)
	case s.isForAnotherSubscription(r):
		const message = "The subscription '%s' could not be found."
		return refuse(http.StatusNotFound, "SubscriptionNotFound", message, r.id.Subscription())
	case s.isForbidden(r):
		const message = "The client 'sandbox' with object id 'sandbox' does not have authorization " +
			"to perform action '%s' over scope '%s' or the scope is invalid."
		return refuse(http.StatusForbidden, "AuthorizationFailed", message, r.action(), r.id)
	case throttled != nil:
		return throttled
	case r.Method == http.MethodPut && !r.body.Is(doc.Object):
		return badRequest("InvalidRequestContent", "The request content was invalid and could not be deserialized.")
	}
	return nil
}

func (s *Server) isUnavailable(r request) bool {
	return slices.ContainsFunc(s.options.Unavailable, func(end string) bool {
		return strings.HasSuffix(r.URL.Path, strings.ToLower(end))
	})
}

func (s *Server) isForbidden(r request) bool {
	return slices.ContainsFunc(s.options.Forbid, func(part string) bool {
		return strings.Contains(r.URL.Path, strings.ToLower(part))
	})
}

func (s *Server) isForAnotherSubscription(r request) bool {
	subscription := r.id.Subscription()
	return subscription != "" && !strings.EqualFold(subscription, s.Subscription)
}
