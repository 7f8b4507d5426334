package sandbox

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/doc"
)

const machineType = poolType + "/machines"

// The values of a machine's vmState.
const (
	vmRunning = "Running"
	vmDeleted = "Deleted"
)

func isMachine(id aks.ID) bool { return id.Part("machines") != "" }

func sizeNameOf(machine *doc.Node) string { return machine.Prop("hardware", "vmSize").Str() }

func setStatus(machine *resource, field string, value *doc.Node) {
	machine.body = machine.body.With(value, "properties", "status", field)
}

func (s *Server) putMachine(r request) *reply {
	pool := s.find(r.id.Parent())
	if pool == nil || !holdsMachines(pool) {
		return entityNotFound()
	}
	old := s.find(r.id)
	if refusal := checkPreconditions(r, old); refusal != nil {
		return refusal
	}
	if refusal := validateMachine(r); refusal != nil {
		return refusal
	}
	if old != nil {
		return s.retagMachine(r, old)
	}
	return s.createMachine(r)
}

// retagMachine changes a machine's tags, which are all that changes in place.
func (s *Server) retagMachine(r request, machine *resource) *reply {
	state := machine.state()
	sameSize := strings.EqualFold(sizeNameOf(machine.body), sizeNameOf(r.body))
	if machine.busy || state == stateDeleting || !sameSize {
		return anotherInProgress(state)
	}
	machine.body = machine.body.With(r.body.Prop("tags"), "properties", "tags")
	if state == stateFailed { // it stays Failed, with its new tags
		s.store(r.id, machine)
		return ok(withoutInstanceView(machine.body))
	}
	answer := s.start(operation{id: r.id, target: machine, state: stateUpdating, duration: retagTime})
	answer.body = withoutInstanceView(answer.body)
	return answer
}

func (s *Server) createMachine(r request) *reply {
	cluster := s.clusterOf(r.id)
	if refusal := s.refuseBeforeLaunch(r, cluster.Region); refusal != nil {
		s.stats.Launches++
		return refusal
	}
	size := s.region(cluster.Region).size(sizeNameOf(r.body))
	vmName := fmt.Sprintf("aks-%s-%s-%08d-vm1", r.id.Parent().Name(), r.id.Name(), s.serial)
	vmID := cluster.NodeGroupID() + aks.ID("/providers/"+vmType+"/"+vmName)
	vm := vmOf(r.body, vmID, size, cluster.Region)
	needs, refusal := s.admitVM(cluster.NodeGroupID(), vm, s.machineAddresses(r.body, cluster))
	if refusal != nil {
		return refusal
	}
	image := s.imageOf(r.body.Prop("operatingSystem", "osSKU").Str(), size)
	machine := &resource{body: newMachineBody(r, vmName, image)}
	machine.hold(needs)
	s.after(resourceIDTime, func() { showVM(machine, vmID) })
	answer := s.start(operation{
		id:       r.id,
		target:   machine,
		state:    stateCreating,
		duration: vmTime + s.drawDelay(),
		finish:   func() *reply { return s.bootMachine(machine, vm, cluster) },
	})
	answer.status = http.StatusOK // unlike a new pool's 201
	return answer
}

func (s *Server) machineAddresses(machine *doc.Node, cluster *aks.Cluster) addresses {
	count := 1
	if cluster.PodsOnNodeSubnet() {
		count = cmp.Or(machine.Prop("kubernetes", "maxPods").Int(), defaultMaxPodsNodeSubnet)
	}
	namedSubnet := aks.ID(machine.Prop("network", "vnetSubnetID").Str())
	return addresses{subnetKey: s.subnetKeyFor(namedSubnet, cluster), addressCount: count}
}

// bootMachine ends a machine's creation: its VM runs and its node joins, or it fails.
func (s *Server) bootMachine(machine *resource, vm *doc.Node, cluster *aks.Cluster) *reply {
	vmID := aks.ID(vm.Get("id").Str())
	showVM(machine, vmID) // in a fast sandbox the two timers fire in either order
	evicted := machine.body.Prop("status", "vmState").Str() == vmDeleted
	if evicted || machine.state() != stateCreating {
		return nil
	}
	if failure := s.lateFailure(cluster.NodeGroupID(), vm); failure != nil {
		machine.release()
		setStatus(machine, "provisioningError", failure.cause())
		return failure
	}
	setStatus(machine, "vmState", doc.Text(vmRunning))
	s.storePlain(vmID, vm)
	if s.options.Nodes != nil {
		size := s.region(cluster.Region).size(sizeNameOf(machine.body))
		s.options.Nodes.register(nodeOf(machine.body, size, cluster.Region))
	}
	return nil
}

// newMachineBody is a machine as the reply to its PUT shows it: with its node's name, but no VM and an empty status.
func newMachineBody(r request, nodeName, image string) *doc.Node {
	body := doc.Merge(r.body, identity(r.id, machineType)).
		With(doc.Text(nodeName), "properties", "kubernetes", "nodeName").
		With(doc.Text(image), "properties", "nodeImageVersion").
		With(nil, "properties", "resourceId").
		With(doc.Of(nil), "properties", "status")
	if body.Prop("priority").Str() != spotPriority { // AKS shows no other priority
		body = body.With(nil, "properties", "priority")
	}
	return body
}

// showVM adds what a machine shows once AKS has asked for its VM.
func showVM(machine *resource, vm aks.ID) {
	if machine.body.Prop("resourceId").Present() {
		return
	}
	machine.body = machine.body.With(doc.Text(string(vm)), "properties", "resourceId")
	setStatus(machine, "creationTimestamp", doc.Text(time.Now().UTC().Format(time.RFC3339Nano)))
	setStatus(machine, "driftAction", cmp.Or(machine.body.Prop("status", "driftAction"), doc.Text("Synced")))
}

// removeVM takes a machine's VM away, and frees its quota and addresses.
func (s *Server) removeVM(machine *resource) {
	machine.release()
	s.remove(aks.ID(machine.body.Prop("resourceId").Str()))
}

func (s *Server) deleteMachines(r request) *reply {
	pool := r.owner()
	if s.find(pool) == nil {
		return entityNotFound()
	}
	if s.find(pool).scaleSet != nil {
		return s.interruptible(s.deleteInstances)(r)
	}
	deleting := map[aks.ID]*resource{}
	for _, name := range r.body.Get("machineNames").Strs() {
		id := pool.Child("machines", name)
		if machine := s.find(id); machine != nil {
			deleting[id] = machine
			s.setState(id, machine, stateDeleting)
		}
	}
	if len(deleting) == 0 {
		return badRequest("InvalidParameter", "Cannot find any valid machines to delete.")
	}
	finish := func() *reply {
		for id, machine := range deleting {
			if s.find(id) == machine { // after an earlier deletion, a new machine may have the name
				s.removeVM(machine)
				s.remove(id)
			}
		}
		s.remove(r.id)
		return nil
	}
	// The batch is a resource of its own, so that the pool stays free for other calls.
	batch := &resource{}
	return s.start(operation{id: r.id, target: batch, state: stateDeleting, duration: machineDeleteTime, finish: finish})
}
