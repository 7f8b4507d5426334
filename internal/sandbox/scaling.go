package sandbox

import (
	"slices"
	"strings"
	"time"

	"github.com/nodefit/nodefit/internal/doc"
)

// scale brings a pool's instances to its count, as an operation. New ones are listed at once and join before it ends.
func (s *Server) scale(pool *resource, state string, duration time.Duration) operation {
	set := pool.scaleSet
	set.failure = nil
	var booting []*instance
	var slowest time.Duration
	for len(set.instances) < set.model.Count {
		vm := s.addInstance(set)
		booting = append(booting, vm)
		s.stats.Launches++
		delay := s.drawDelay()
		slowest = max(slowest, delay)
		s.after(duration-joinedEarly+delay, func() { s.boot(pool, vm) })
	}
	victims := s.chooseVictims(set)
	s.holdInstances(pool)
	finish := func() *reply {
		s.bootAll(pool, booting) // in a fast sandbox the timers fire in any order
		s.removeInstances(pool, victims)
		if set.failure == nil {
			return nil
		}
		s.correctCount(pool)
		failure := wrapFailure(state, set.failure)
		pool.body = pool.body.With(failure.cause(), "properties", "status", "provisioningError")
		return failure
	}
	return operation{id: pool.id(), target: pool, state: state, duration: duration + slowest, finish: finish}
}

// chooseVictims picks the instances above the count. AKS promises no order, so after the failed ones it is drawn.
func (s *Server) chooseVictims(set *scaleSet) []*instance {
	surplus := len(set.instances) - set.model.Count
	if surplus <= 0 {
		return nil
	}
	var failed, running []*instance
	for _, i := range s.random.Perm(len(set.instances)) {
		if vm := set.instances[i]; vm.failed {
			failed = append(failed, vm)
		} else {
			running = append(running, vm)
		}
	}
	return slices.Concat(failed, running)[:surplus]
}

func (s *Server) bootAll(pool *resource, instances []*instance) {
	for _, vm := range instances {
		s.boot(pool, vm)
	}
}

// boot starts an instance and has its Node join, unless there is no capacity for it.
func (s *Server) boot(pool *resource, vm *instance) {
	set := pool.scaleSet
	if vm.booted || s.closed || !set.has(vm) {
		return
	}
	vm.booted = true
	failure := s.allocate(set.model.size.Name, vm.zones())
	if failure == nil {
		s.registerNode(pool, vm)
		return
	}
	set.failure = failure
	vm.failed = true
	if s.options.ListFailedInstances {
		s.holdInstances(pool)
		return
	}
	s.removeInstances(pool, []*instance{vm})
}

// wrapFailure hides a cause as AKS does. Its troubleshooting pages say to look in subcode or in details, so a creation
// has it in the one and a scale-up in the other.
func wrapFailure(state string, failure *reply) *reply {
	cause := failure.cause()
	if state == stateCreating {
		wrapped := conflict("CreateVMSSAgentPoolFailed", "%s", cause.Get("message").Str())
		wrapped.body = wrapped.body.With(cause.Get("code"), "error", "subcode")
		return wrapped
	}
	wrapped := conflict("ScaleVMSSAgentPoolFailed", "%s", cause.Get("message").Str())
	wrapped.body = wrapped.body.With(doc.List(cause), "error", "details")
	return wrapped
}

// deleteInstances is deleteMachines on a scale-set pool. It passes over the names that the pool does not have.
func (s *Server) deleteInstances(r request) *reply {
	pool := s.find(r.owner())
	if refusal := s.checkPoolIsIdle(pool.id()); refusal != nil {
		return refusal
	}
	var leaving []*instance
	var names []string
	for _, vm := range pool.scaleSet.instances {
		names = append(names, vm.name)
		isNamed := func(name string) bool { return strings.EqualFold(name, vm.name) }
		if slices.ContainsFunc(r.body.Get("machineNames").Strs(), isNamed) {
			leaving = append(leaving, vm)
		}
	}
	if len(leaving) == 0 {
		const message = "Cannot find any valid machines to delete. Please check your input machine names. " +
			"The valid machines to delete in agent pool '%s' are: %s."
		return badRequest("InvalidParameter", message, pool.id().Name(), strings.Join(names, ","))
	}
	finish := func() *reply {
		before := len(pool.scaleSet.instances)
		s.removeInstances(pool, leaving)
		removed := before - len(pool.scaleSet.instances) // one may have been evicted meanwhile
		s.setCount(pool, max(pool.body.Prop("count").Int()-removed, 0))
		return nil
	}
	return s.start(operation{
		id:       pool.id(),
		target:   pool,
		state:    stateDeletingMachines,
		duration: instanceDeleteTime,
		finish:   finish,
	})
}
