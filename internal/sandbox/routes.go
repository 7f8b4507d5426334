package sandbox

import (
	"net/http"
	"strings"
)

// addRoutes lists all that the sandbox serves. Paths are in lower case, as ServeHTTP makes them.
func (s *Server) addRoutes() {
	const (
		subscription = "/subscriptions/{subscription}"
		providers    = subscription + "/providers"
		group        = subscription + "/resourcegroups/{group}"
		network      = group + "/providers/microsoft.network/virtualnetworks/{network}"
		cluster      = group + "/providers/microsoft.containerservice/managedclusters/{cluster}"
		pool         = cluster + "/agentpools/{pool}"
	)
	s.route("/", s.serveByID)
	s.route("GET /subscriptions", s.listCollection)
	s.route("PUT "+group, s.putGroup)
	s.route("GET "+subscription+"/locations", s.listLocations)
	s.route("GET /api/retail/prices", s.throttlePrices(s.listPrices))

	s.route("GET "+providers+"/{namespace}", s.getProvider)
	s.route("GET "+providers+"/microsoft.compute/skus", s.listSizes)
	s.route("GET "+providers+"/microsoft.compute/locations/{region}/usages", s.listUsage)
	s.route("POST "+providers+"/microsoft.compute/locations/{region}/placementscores/spot/generate", s.scorePlacements)
	s.route("GET "+providers+"/microsoft.compute/virtualmachines", s.listVMs)
	s.route("GET "+providers+"/microsoft.containerservice/managedclusters", s.listClusters)
	s.route("GET "+providers+"/microsoft.containerservice/locations/{region}/nodeimageversions", s.listImages)
	s.route("GET "+providers+"/microsoft.insights/eventtypes/management/values", s.listActivity)

	s.route("GET "+group+"/providers/microsoft.network/virtualnetworks", s.listNetworks)
	s.route("GET "+network, s.getNetwork)
	s.route("PUT "+network, s.putNetwork)
	s.route("PUT "+network+"/subnets/{subnet}", s.putSubnet)
	s.route("POST "+group+"/providers/microsoft.policyinsights/checkpolicyrestrictions", s.checkRestrictions)
	s.route("PUT "+group+"/providers/microsoft.compute/virtualmachines/{vm}", s.putVM)
	s.route("GET "+group+"/providers/microsoft.compute/virtualmachines", s.listVMs)
	s.route("GET "+group+"/providers/microsoft.containerservice/managedclusters", s.listClusters)

	s.route("GET "+cluster, s.getCluster)
	s.route("PUT "+cluster, s.interruptible(s.putCluster))
	s.route("GET "+cluster+"/agentpools", s.listPools)
	s.route("PUT "+pool, s.interruptible(s.putPool))
	s.route("DELETE "+pool, s.interruptible(s.deletePool))
	s.route("GET "+pool+"/upgradeprofiles/default", s.getUpgradeProfile)

	s.route("GET "+pool+"/machines", s.listMachines)
	s.route("GET "+pool+"/machines/{machine}", s.getMachine)
	s.route("PUT "+pool+"/machines/{machine}", s.putMachine)
	s.route("POST "+pool+"/deletemachines", s.deleteMachines)

	s.route("GET /sandbox/stats", s.getStats)
	s.route("POST /sandbox/quota/{name}/{limit}", s.setQuota)
	s.route("POST /sandbox/evict/{machine}", s.evictInstance)
	s.route("POST /sandbox/drift/{machine}", s.steerMachine(markDrifted))
	s.route("POST /sandbox/fail/{machine}", s.steerMachine(s.markFailed))
	s.route("POST /sandbox/image/{version}", s.publishImage)
	s.route("POST /sandbox/capacity/{size}/{zone}/{count}", s.setCapacity)
	s.route("POST /sandbox/busy/{pool}", s.steerPool(s.occupy))
	s.route("POST /sandbox/upgrade/{pool}", s.steerPool(s.upgradeImage))
}

// serveByID answers for the resources that are simply kept by their ID, and for policy, which can stand at any scope.
func (s *Server) serveByID(r request) *reply {
	if r.Method != http.MethodGet {
		return badRequest("UnsupportedOperation", "The sandbox does not serve %s %s.", r.Method, r.id)
	}
	if strings.Contains(r.URL.Path, authorizationProvider) {
		return s.getPolicy(r)
	}
	found := s.find(r.id)
	if found == nil {
		return notFound(r.id)
	}
	if isSubnet(r.id) {
		return ok(s.subnetBody(found))
	}
	return ok(found.body)
}
