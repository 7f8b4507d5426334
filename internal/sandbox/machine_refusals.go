package sandbox

import (
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

const longestMachineName = 34

// validateMachine refuses a PUT that AKS would not take in any subscription.
func validateMachine(r request) *reply {
	if len(r.id.Name()) > longestMachineName {
		return badRequest("InvalidParameter", "The machine's name is longer than %d characters.", longestMachineName)
	}
	for _, label := range r.body.Prop("kubernetes", "nodeLabels").Members() {
		if refusal := validateLabel(label.Key, label.Value.Str()); refusal != nil {
			return refusal
		}
	}
	spotSystem := r.body.Prop("priority").Str() == spotPriority && r.body.Prop("mode").Str() == "System"
	allowed, _ := strconv.ParseBool(r.Header.Get("AllowSpotVMSystemNode")) // any other value allows nothing
	if spotSystem && !allowed {
		return badRequest("InvalidParameter", "A machine of mode System cannot have the priority Spot.")
	}
	return nil
}

func validateLabel(key, value string) *reply {
	if isReservedLabel(key) {
		return badRequest("BadRequest", "Invalid node label key %s. AKS reserves it.", key)
	}
	if len(validation.IsQualifiedName(key)) > 0 || len(validation.IsValidLabelValue(value)) > 0 {
		const message = "Node label '%s: %s' does not meet syntax and character specifications."
		return badRequest("BadRequest", message, key, value)
	}
	return nil
}

func isReservedLabel(key string) bool {
	domain, _, hasDomain := strings.Cut("."+key, "/")
	if !hasDomain {
		return key == "agentpool"
	}
	return strings.HasSuffix(domain, ".kubernetes.azure.com") || strings.HasSuffix(domain, ".kubernetes.io")
}

// refuseBeforeLaunch refuses a new machine before its VM is asked for.
func (s *Server) refuseBeforeLaunch(r request, region string) *reply {
	if s.options.RefuseLaunches > 0 {
		s.options.RefuseLaunches--
		return allocationFailed(r.body.Get("zones").Strs())
	}
	name := sizeNameOf(r.body)
	if size := s.region(region).size(name); size == nil || size.Restricted {
		// AKS has two codes for this. BadRequest is the harder on a client, for only the message tells what it means.
		const message = "Virtual Machine size: '%s' is not supported for subscription %s in location '%s'."
		return badRequest("BadRequest", message, name, s.Subscription, region)
	}
	return nil
}
