package sandbox

import (
	"cmp"
	"slices"
	"time"

	"github.com/nodefit/nodefit/internal/doc"
)

// steerPool makes the handler that has AKS start an operation of its own on a scale-set pool.
func (s *Server) steerPool(begin func(pool *resource, r request) *reply) handler {
	return func(r request) *reply {
		for _, pool := range s.scaleSetPools() {
			if pool.id().Name() == r.PathValue("pool") && pool.state() != stateDeleting {
				return begin(pool, r)
			}
		}
		return notFound(r.id)
	}
}

func (s *Server) scaleSetPools() []*resource {
	var pools []*resource
	for _, cluster := range s.ofType("", clusterType) {
		pools = append(pools, s.poolsOf(cluster.id())...)
	}
	return slices.DeleteFunc(pools, func(pool *resource) bool { return pool.scaleSet == nil })
}

// occupy holds a pool's lock for a while. It preempts the operation that runs, whose instances still come up.
func (s *Server) occupy(pool *resource, r request) *reply {
	duration, err := time.ParseDuration(cmp.Or(r.URL.Query().Get("for"), poolTime.String()))
	if err != nil {
		return badRequest("InvalidParameter", "'for' is not a duration such as 5m: %v.", err)
	}
	if pool.busy {
		pool.preempt()
	}
	return s.start(operation{id: pool.id(), target: pool, state: stateUpdating, duration: duration})
}

// upgradeImage does as AKS's page on rolling upgrades says: it adds surge instances, reimages the others one batch at
// a time, and then removes the surge. Unlike AKS it drains nothing.
func (s *Server) upgradeImage(pool *resource, _ request) *reply {
	if refusal := s.checkPoolIsIdle(pool.id()); refusal != nil {
		return refusal
	}
	set := pool.scaleSet
	old := slices.Clone(set.instances)
	surged := set.model
	surged.Count = len(old)
	surged.Autoscaled = false
	surgeCount := bufferNodes(surged.AgentPool)
	surged.Count += surgeCount
	needs := s.holdingOfPool(surged)
	if exceeded := exceededQuota(pool.holding, needs); exceeded != nil {
		return aksQuotaError(exceeded, needs.vCPUs-pool.holding.vCPUs, surged.cluster.Region)
	}
	image := s.imageOf(surged.OSSKU, surged.size)
	pool.body = pool.body.With(doc.Text(image), "properties", "nodeImageVersion")
	var surge []*instance
	for range surgeCount {
		surge = append(surge, s.addInstance(set))
	}
	s.holdInstances(pool)
	s.correctCount(pool)

	steps := []func(){func() { s.bootAll(pool, surge) }}
	for batch := range slices.Chunk(old, max(surgeCount, 1)) {
		steps = append(steps, func() { s.reimage(pool, batch) })
	}
	finish := func() *reply {
		s.removeInstances(pool, surge)
		s.correctCount(pool)
		return nil
	}
	return s.start(operation{
		id:       pool.id(),
		target:   pool,
		state:    stateUpgradingImage,
		duration: time.Duration(len(steps)+1) * upgradeStepTime,
		steps:    steps,
		finish:   finish,
	})
}

// reimage gives each instance a new Node of the same name, which has nothing that a client has put on the old one.
func (s *Server) reimage(pool *resource, batch []*instance) {
	for _, vm := range batch {
		if pool.scaleSet.has(vm) && vm.nodeSynced != nil {
			s.removeNode(vm)
			s.registerNode(pool, vm)
		}
	}
}

// evictInstance takes a VM away, as Azure does with Spot, and nothing replaces it. Any other name goes to the machines.
func (s *Server) evictInstance(r request) *reply {
	for _, pool := range s.scaleSetPools() {
		if vm := pool.scaleSet.named(r.PathValue("machine")); vm != nil {
			s.removeInstances(pool, []*instance{vm})
			s.correctCount(pool)
			return ok(nil)
		}
	}
	return s.steerMachine(s.evict)(r)
}

// Instance is one VM of a scale set.
type Instance struct {
	Name string
	// Pool is its agent pool as a GET shows it.
	Pool *doc.Node
}

// Instances shows the VMs of all scale sets without a request, which would meet faults and count against a throttle.
func (s *Server) Instances() []Instance {
	s.mu.Lock()
	defer s.mu.Unlock()
	var all []Instance
	for _, pool := range s.scaleSetPools() {
		for _, vm := range pool.scaleSet.instances {
			all = append(all, Instance{Name: vm.name, Pool: pool.body})
		}
	}
	return all
}
