package sandbox

import (
	"net/http"
	"strings"

	"github.com/nodefit/nodefit/internal/doc"
)

// entityNotFound is AKS's own 404. Unlike Resource Manager's, it is not wrapped in "error".
func entityNotFound() *reply {
	body := doc.TextMap(map[string]string{"code": "NotFound", "message": "The entity was not found."})
	return &reply{status: http.StatusNotFound, body: body}
}

func withoutInstanceView(machine *doc.Node) *doc.Node {
	return machine.With(nil, "properties", "status", "vmState")
}

// machineView is as much of a machine as a request asks for.
func (s *Server) machineView(r request, machine *resource) *doc.Node {
	body := machine.body
	if s.options.HideResourceIDs {
		body = body.With(nil, "properties", "resourceId")
	}
	if strings.EqualFold(r.URL.Query().Get("$expand"), "instanceView") {
		return body
	}
	return withoutInstanceView(body)
}

func (s *Server) getMachine(r request) *reply {
	if pool := s.find(r.id.Parent()); pool != nil && pool.scaleSet != nil {
		if vm := pool.scaleSet.named(r.id.Name()); vm != nil {
			return ok(machineOf(pool, vm))
		}
	}
	machine := s.find(r.id)
	if machine == nil {
		return entityNotFound()
	}
	return ok(s.machineView(r, machine))
}

func (s *Server) listMachines(r request) *reply {
	pool := s.find(r.owner())
	if pool == nil {
		return entityNotFound()
	}
	if r.URL.Query().Get("$skipToken") == "" {
		s.stats.MachineLists++
	}
	if s.options.EmptyMachineList {
		return s.pageByName(r, nil)
	}
	var machines []*doc.Node
	if pool.scaleSet != nil {
		for _, vm := range pool.scaleSet.instances {
			machines = append(machines, machineOf(pool, vm))
		}
		return s.pageByName(r, machines)
	}
	for _, machine := range s.membersOf(r.id) {
		machines = append(machines, s.machineView(r, machine))
	}
	return s.pageByName(r, machines)
}
