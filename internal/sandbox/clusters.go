package sandbox

import (
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/vmsize"
)

const (
	clusterType              = "Microsoft.ContainerService/ManagedClusters"
	defaultKubernetesVersion = "1.34.3"
)

// withoutPools is a cluster as the sandbox keeps it: its pools are resources of their own.
func withoutPools(cluster *doc.Node) *doc.Node {
	return cluster.With(nil, "properties", "agentPoolProfiles")
}

// clusterBody is a cluster as Azure shows it, with the profiles of its pools and its ETag at the top. It is nil if
// there is no such cluster.
func (s *Server) clusterBody(id aks.ID) *doc.Node {
	cluster := s.find(id)
	if cluster == nil {
		return nil
	}
	profiles := doc.List()
	for _, pool := range s.poolsOf(id) {
		profile := pool.body.Get("properties").With(pool.body.Get("name"), "name")
		profiles.Items = append(profiles.Items, profile)
	}
	return cluster.body.
		With(profiles, "properties", "agentPoolProfiles").
		With(nil, "properties", "eTag").
		With(cluster.body.Prop("eTag"), "eTag")
}

// clusterOf is the cluster that a resource is, or lies under, or nil.
func (s *Server) clusterOf(id aks.ID) *aks.Cluster {
	body := s.clusterBody(aks.ClusterID(id.Subscription(), id.Group(), id.Part("managedClusters")))
	if body == nil {
		return nil
	}
	return aks.ReadCluster(body)
}

func (s *Server) getCluster(r request) *reply {
	body := s.clusterBody(r.id)
	if body == nil {
		return notFound(r.id)
	}
	return ok(body)
}

func (s *Server) listClusters(r request) *reply {
	if refusal := s.checkGroupExists(r.id); refusal != nil {
		return refusal
	}
	var bodies []*doc.Node
	for _, cluster := range s.ofType(r.id, clusterType) {
		bodies = append(bodies, s.clusterBody(cluster.id()))
	}
	return s.list(r, bodies)
}

func (s *Server) putCluster(r request) *reply {
	if refusal := s.checkGroupExists(r.id); refusal != nil {
		return refusal
	}
	old := s.find(r.id)
	if refusal := checkPreconditions(r, old); refusal != nil {
		return refusal
	}
	region := vmsize.NormalRegion(r.body.Get("location").Str())
	asked := doc.Merge(r.body, identity(r.id, clusterType).With(doc.Text(region), "location"))
	if refusal := s.checkClusterRequest(asked); refusal != nil {
		return refusal
	}
	if old != nil {
		return s.updateCluster(r.id, asked, old)
	}
	return s.createCluster(r.id, asked)
}

// updateCluster leaves the cluster's pools as they are.
func (s *Server) updateCluster(id aks.ID, asked *doc.Node, cluster *resource) *reply {
	poolIsBusy := slices.ContainsFunc(s.poolsOf(id), func(pool *resource) bool { return pool.busy })
	if cluster.busy || poolIsBusy {
		return anotherInProgress(stateUpdating)
	}
	cluster.body = withClusterDefaults(asked, cluster.body.Prop("currentKubernetesVersion").Str())
	return s.start(operation{id: id, target: cluster, state: stateUpdating, duration: clusterTime})
}

func (s *Server) createCluster(id aks.ID, asked *doc.Node) *reply {
	spec := aks.ReadCluster(asked)
	if !slices.ContainsFunc(spec.Pools, func(pool aks.AgentPool) bool { return pool.System }) {
		return badRequest("MustDefineAtLeastOneSystemPool", "Must define at least one system pool.")
	}
	pools, refusal := s.admitFirstPools(spec, asked.Prop("agentPoolProfiles").Elements())
	if refusal != nil {
		return refusal
	}
	for _, pool := range pools {
		s.start(s.poolOperation(pool, stateCreating, clusterTime))
	}
	s.region(spec.Region).listed = true
	s.ensureGroup(spec.NodeGroupID(), spec.Region)
	cluster := &resource{body: withClusterDefaults(asked, "")}
	return s.start(operation{id: id, target: cluster, state: stateCreating, duration: clusterTime})
}

// admitFirstPools admits all the pools of a new cluster, or none.
func (s *Server) admitFirstPools(cluster *aks.Cluster, profiles []*doc.Node) ([]*resource, *reply) {
	var admitted []*resource
	for _, profile := range profiles {
		id := cluster.ID.Child("agentPools", profile.Get("name").Str())
		pool, refusal := s.admitPool(id, cluster, profile.With(nil, "name"), nil)
		if refusal != nil {
			for _, earlier := range admitted {
				s.remove(earlier.id())
			}
			return nil, refusal
		}
		s.store(id, pool) // so that its addresses count against the next
		admitted = append(admitted, pool)
	}
	return admitted, nil
}

// withClusterDefaults is what the sandbox keeps of a PUT. running is empty for a new cluster.
func withClusterDefaults(asked *doc.Node, running string) *doc.Node {
	defaults := doc.TextMap(map[string]string{
		"nodeResourceGroup": aks.ReadCluster(asked).NodeResourceGroup,
		"kubernetesVersion": defaultKubernetesVersion,
	})
	body := doc.Merge(doc.Of(doc.Members{"properties": defaults}), withoutPools(withWindowsProfile(asked)))
	version := body.Prop("kubernetesVersion")
	if strings.HasPrefix(running, version.Str()+".") { // to ask for the minor version that runs keeps its patch
		version = doc.Text(running)
	}
	return body.With(version, "properties", "currentKubernetesVersion")
}
