package sandbox

import (
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/doc"
)

const poolType = "Microsoft.ContainerService/managedClusters/agentPools"

func poolBody(id aks.ID, properties *doc.Node) *doc.Node {
	return identity(id, poolType).With(properties, "properties")
}

func isPool(id aks.ID) bool { return strings.HasSuffix(path.Dir(id.Key()), "/agentpools") }

// holdsMachines reports whether a pool is of the mode Machines. Such a pool has no size, OS or image of its own.
func holdsMachines(pool *resource) bool { return aks.ReadAgentPool(pool.body).Machines }

func (s *Server) poolsOf(cluster aks.ID) []*resource { return s.membersOf(cluster + "/agentPools") }

// checkPoolIsWritable refuses a write to a pool while an operation on it, or on its cluster, runs.
func (s *Server) checkPoolIsWritable(r request) *reply {
	cluster := s.find(r.id.Parent())
	if cluster == nil {
		return notFound(r.id.Parent())
	}
	if refusal := checkPreconditions(r, s.find(r.id)); refusal != nil {
		return refusal
	}
	return s.checkPoolIsIdle(r.id)
}

// checkPoolIsIdle refuses in the words of AKS issue 1561.
func (s *Server) checkPoolIsIdle(id aks.ID) *reply {
	if pool := s.find(id); pool != nil && pool.busy {
		return anotherInProgress(pool.state())
	}
	if s.find(id.Parent()).busy {
		return anotherInProgress(stateUpdating)
	}
	return nil
}

func (s *Server) putPool(r request) *reply {
	if refusal := s.checkPoolIsWritable(r); refusal != nil {
		return refusal
	}
	old := s.find(r.id)
	var oldCount int
	if old != nil {
		oldCount = old.body.Prop("count").Int()
	}
	pool, refusal := s.admitPool(r.id, s.clusterOf(r.id), r.body.Get("properties"), old)
	switch {
	case refusal != nil:
		return refusal
	case old == nil && s.losesRace():
		op := operation{id: r.id, target: pool, state: stateCreating, duration: poolCreateTime, finish: lostRaceForNetwork}
		pool.release() // it gets no instances
		return s.start(op)
	case old == nil:
		return s.start(s.poolOperation(pool, stateCreating, poolCreateTime))
	case pool.body.Prop("count").Int() != oldCount:
		return s.start(s.poolOperation(pool, stateScaling, poolTime))
	}
	return s.start(s.poolOperation(pool, stateUpdating, poolTime))
}

// poolOperation carries out a PUT that has been admitted.
func (s *Server) poolOperation(pool *resource, state string, duration time.Duration) operation {
	if holdsMachines(pool) {
		return operation{id: pool.id(), target: pool, state: state, duration: machinesPoolTime}
	}
	return s.scale(pool, state, duration)
}

func (s *Server) listPools(r request) *reply {
	if s.find(r.owner()) == nil {
		return notFound(r.owner())
	}
	var pools []*doc.Node
	for _, pool := range s.poolsOf(r.owner()) {
		pools = append(pools, pool.body)
	}
	return s.pageByName(r, pools)
}

func lostRaceForNetwork() *reply {
	const message = `Set virtual network ownership failed. Status=400 Code="VirtualNetworkNotInSucceededState" ` +
		`Message="Virtual network is in Updating state. It needs to be in Succeeded state in order to set resource ownership."`
	return conflict("SetVNetOwnershipFailed", message)
}

func (s *Server) deletePool(r request) *reply {
	pool := s.find(r.id)
	if pool == nil {
		return &reply{status: http.StatusNoContent}
	}
	if refusal := s.checkPoolIsWritable(r); refusal != nil {
		return refusal
	}
	if aks.ReadAgentPool(pool.body).System && !s.hasAnotherSystemPool(r.id) {
		return badRequest("OperationNotAllowed", "There has to be at least one system agent pool.")
	}
	finish := func() *reply {
		s.remove(r.id)
		return nil
	}
	return s.start(operation{id: r.id, target: pool, state: stateDeleting, duration: poolDeleteTime, finish: finish})
}

func (s *Server) hasAnotherSystemPool(pool aks.ID) bool {
	return slices.ContainsFunc(s.clusterOf(pool).Pools, func(other aks.AgentPool) bool {
		return other.System && other.Name != pool.Name() && other.ProvisioningState != stateDeleting
	})
}

func (s *Server) getUpgradeProfile(r request) *reply {
	pool := s.find(r.id.Parent())
	if pool == nil || holdsMachines(pool) {
		return notFound(r.id)
	}
	latestImage := NodeImage
	if set := pool.scaleSet; set != nil {
		latestImage = s.imageOf(set.model.OSSKU, set.model.size)
	}
	return ok(doc.Of(doc.Members{
		"id":   doc.Text(string(r.id)),
		"name": doc.Text("default"),
		"properties": doc.TextMap(map[string]string{
			"kubernetesVersion":      s.clusterOf(r.id).KubernetesVersion,
			"osType":                 "Linux",
			"latestNodeImageVersion": latestImage,
		}),
	}))
}
