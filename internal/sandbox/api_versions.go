package sandbox

import (
	"net/http"
	"path"
	"slices"
	"strings"
)

func (r request) asksForPreview() bool {
	return strings.HasSuffix(strings.ToLower(r.apiVersion()), "-preview")
}

// refusesVersion holds for a preview version where the options allow none, and for a stable version of what is in none.
func (s *Server) refusesVersion(r request) bool {
	if !r.asksForPreview() {
		putsMachine := r.Method == http.MethodPut && isMachine(r.id)
		return putsMachine || strings.HasSuffix(r.URL.Path, "/nodeimageversions")
	}
	isAllowed := func(part string) bool { return strings.Contains(r.URL.Path, strings.ToLower(part)) }
	return s.options.StableOnly && !slices.ContainsFunc(s.options.PreviewAllowed, isAllowed)
}

// unsupportedVersion is as in azure-cli issue 28496, but names no version that would do.
func (s *Server) unsupportedVersion(r request) *reply {
	return noRegisteredProvider(s.homeRegion, r.apiVersion(), r.resourceType(), nil, s.computeRegions())
}

// resourceType is without its provider, such as managedClusters/agentPools.
func (r request) resourceType() string {
	_, resourceType, found := strings.Cut(path.Dir(r.action()), "/")
	if !found || !strings.Contains(r.URL.Path, "/providers/") {
		return r.collection()
	}
	return resourceType
}

// collection is the last type or action in the path: agentPools for a pool, and for the list of them.
func (r request) collection() string {
	steps := strings.Split(strings.Trim(string(r.id), "/"), "/")
	return steps[(len(steps)-1)/2*2]
}

// previewNotRegistered is how AKS refuses any preview (azurerm issue 13684). No source names the feature of machines.
func previewNotRegistered() *reply {
	return badRequest("PreviewFeatureNotRegistered", "Preview feature Microsoft.ContainerService/Machines not registered.")
}
