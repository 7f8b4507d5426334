package sandbox

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/doc"
)

// How long Azure takes.
const (
	clusterTime        = 240 * time.Second
	poolCreateTime     = 180 * time.Second
	poolTime           = 120 * time.Second
	poolDeleteTime     = 60 * time.Second
	machinesPoolTime   = 30 * time.Second
	vmTime             = 60 * time.Second
	machineDeleteTime  = 30 * time.Second
	retagTime          = 5 * time.Second
	instanceDeleteTime = 60 * time.Second
	upgradeStepTime    = 90 * time.Second
	// joinedEarly is how long before a pool's operation ends its new nodes have joined.
	joinedEarly = 30 * time.Second
	// resourceIDTime is how long after its PUT a machine names its VM.
	resourceIDTime = 5 * time.Second
)

// operation is a change to a resource that takes time.
type operation struct {
	id     aks.ID
	target *resource
	// state is the target's provisioning state meanwhile.
	state    string
	duration time.Duration
	// steps are taken in order, evenly spread over the duration.
	steps []func()
	// finish, if set, does the work when the time is up. It gives the failure, or nil.
	finish func() *reply
}

// start begins an operation, and gives the reply that tells the caller where to follow it.
func (s *Server) start(op operation) *reply {
	op.target.busy = true
	s.setState(op.id, op.target, op.state)
	s.runningOperations++
	s.stats.MostOperations = max(s.stats.MostOperations, s.runningOperations)

	status, statusID := s.newOperationStatus()
	s.run(op, status)

	answer := ok(op.target.body)
	answer.operationPath = string(statusID) + "?api-version=2016-03-30"
	switch op.state {
	case stateCreating:
		answer.status = http.StatusCreated
	case stateDeleting, stateDeletingMachines:
		answer.status = http.StatusAccepted
		answer.body = nil
	}
	return answer
}

// run takes an operation's steps and then completes it, unless it is preempted first.
func (s *Server) run(op operation, status *resource) {
	pause := op.duration / time.Duration(len(op.steps)+1)
	ended := false
	end := func() {
		ended = true
		s.complete(op, status)
	}
	op.target.preempt = func() {
		op.target.preempted = true
		end()
	}
	var next func()
	next = func() {
		switch {
		case ended:
		case len(op.steps) == 0 || s.closed:
			end()
		default:
			op.steps[0]()
			op.steps = op.steps[1:]
			s.after(pause, next)
		}
	}
	s.after(pause, next)
}

// newOperationStatus makes the resource that a caller polls.
func (s *Server) newOperationStatus() (*resource, aks.ID) {
	name := fmt.Sprintf("00000000-0000-0000-0000-%012d", s.serial)
	location := s.subscriptionID() + "/providers/Microsoft.ContainerService/locations/sandbox"
	id := location.Child("operations", name)
	s.storePlain(id, doc.Of(doc.Members{
		"name":      doc.Text(name),
		"status":    doc.Text("InProgress"),
		"startTime": timestamp(),
	}))
	return s.find(id), id
}

func (s *Server) complete(op operation, status *resource) {
	s.runningOperations--
	op.target.busy = false
	if s.closed {
		return
	}
	if op.target.preempted {
		op.target.preempted = false
		op.finish = preemption
	}
	var failure *reply
	if op.finish != nil {
		failure = op.finish()
	}
	outcome := stateSucceeded
	if failure != nil {
		outcome = stateFailed
		status.body = status.body.With(failure.cause(), "error")
		s.countRefusal(failure)
		s.logFailedWrite(op.id, failure)
	}
	status.body = status.body.With(doc.Text(outcome), "status").With(timestamp(), "endTime")

	overtaken := s.find(op.id) != op.target || op.target.state() != op.state
	if !overtaken {
		s.setState(op.id, op.target, outcome)
	}
}

// after runs a function under the server's lock, once a span of Azure's time has passed.
func (s *Server) after(delay time.Duration, run func()) {
	time.AfterFunc(s.options.Time.Real(delay), func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		run()
	})
}

func (s *Server) countRefusal(refusal *reply) {
	s.stats.Refusals[cmp.Or(refusal.cause().Get("code").Str(), strconv.Itoa(refusal.status))]++
	if refusal.status == http.StatusTooManyRequests {
		s.stats.Throttled++
	}
}

func timestamp() *doc.Node { return doc.Text(time.Now().UTC().Format(time.RFC3339)) }

func anotherInProgress(state string) *reply {
	const message = "Operation is not allowed: Another operation (%s) is in progress, " +
		"please wait for it to finish before starting a new operation."
	return conflict("OperationNotAllowed", message, state)
}
