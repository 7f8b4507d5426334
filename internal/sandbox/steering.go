package sandbox

import (
	"cmp"
	"net/http"
	"strconv"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/doc"
)

// The calls under /sandbox/ are not Azure's. They let a person or a test make things happen.

func (s *Server) getStats(request) *reply {
	body, _ := doc.From(s.stats) // numbers and a map of them always encode
	return ok(body)
}

func (s *Server) setQuota(r request) *reply {
	limit, err := strconv.Atoi(r.PathValue("limit"))
	if err != nil || limit < 0 {
		return badRequest("InvalidParameter", "'%s' is not a number of vCPUs.", r.PathValue("limit"))
	}
	s.region(cmp.Or(r.URL.Query().Get("region"), s.homeRegion)).quotas.setLimit(r.PathValue("name"), limit)
	return ok(nil)
}

// steerMachine makes the handler that changes a machine, named by itself or by its node.
func (s *Server) steerMachine(change func(machine *resource)) handler {
	return func(r request) *reply {
		name := r.PathValue("machine")
		for key, machine := range s.resources {
			if aks.ID(key).Part("machines") == name || machine.body.Prop("kubernetes", "nodeName").Str() == name {
				change(machine)
				return ok(machine.body)
			}
		}
		return notFound(r.id)
	}
}

// evict takes a machine's VM away, as Azure does with Spot. The machine stays Succeeded, and only its vmState tells.
func (s *Server) evict(machine *resource) {
	s.removeVM(machine)
	setStatus(machine, "vmState", doc.Text(vmDeleted))
}

func markDrifted(machine *resource) {
	setStatus(machine, "driftAction", doc.Text("Recreate"))
}

// markFailed makes a machine Failed. Its VM runs on, with its quota and addresses.
func (s *Server) markFailed(machine *resource) {
	if machine.state() == stateCreating {
		setStatus(machine, "vmState", doc.Text(vmRunning))
	}
	const message = "The sandbox was told to fail this machine."
	failure := refuse(http.StatusInternalServerError, "ReconcileMachineFailed", message)
	setStatus(machine, "provisioningError", failure.cause())
	s.setState(machine.id(), machine, stateFailed)
}
