package aksapi

import (
	"errors"
	"net/http"
	"strings"

	"github.com/nodefit/nodefit/internal/arm"
	"github.com/nodefit/nodefit/internal/explain"
)

// CauseOf explains an error of Azure, with its details.
func CauseOf(err error) *explain.Cause { return explain.Of(arm.FullText(err)) }

// IsAbsent reports whether Azure says that a resource does not exist. Not every 404 does: one without a code is some proxy's,
// InvalidResourceType means that the API version is not served, and one for the subscription or the resource group says
// nothing of the cluster's VMs.
func IsAbsent(err error) bool {
	answer, fromAzure := errors.AsType[*arm.Error](err)
	if !fromAzure || answer.Status != http.StatusNotFound {
		return false
	}
	code := answer.Detail().Get("code").Str()
	return strings.HasSuffix(code, "NotFound") && code != "SubscriptionNotFound" && code != "ResourceGroupNotFound"
}

// IsRefusal reports whether an error is Azure's no to a launch, and not a reason to ask again.
func IsRefusal(err error) bool {
	status := arm.StatusOf(err)
	switch status {
	case http.StatusConflict: // only the message tells quota from an operation in progress
		cause := CauseOf(err)
		return cause.Kind != explain.Unknown && !cause.IsTransient()
	case http.StatusRequestTimeout, http.StatusPreconditionFailed, http.StatusTooManyRequests:
		return false
	}
	return status >= http.StatusBadRequest && status < http.StatusInternalServerError
}

// IsNothingToDelete recognises AKS's answer where none of the machines to delete exists, which is not a 404.
func IsNothingToDelete(err error) bool {
	return arm.StatusOf(err) == http.StatusBadRequest &&
		strings.Contains(arm.FullText(err), "Cannot find any valid machines")
}
