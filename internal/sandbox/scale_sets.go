package sandbox

import (
	"fmt"
	"hash/fnv"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/doc"
)

const scaleSetType = "Microsoft.Compute/virtualMachineScaleSets"

// noZone is the zone of a node whose pool has none. It stands for the node's fault domain.
const noZone = "0"

var firstNodeAddress = netip.MustParseAddr("10.224.0.4")

// scaleSet holds the instances of an agent pool.
type scaleSet struct {
	id aks.ID
	// model is the pool as it was last asked for, from which new instances are made.
	model     scaleSetPool
	instances []*instance
	// nextNumber is never used twice.
	nextNumber int
	// failure is why an instance of the running operation did not start, or nil.
	failure *reply
}

// instance is one VM of a scale set.
type instance struct {
	name    string
	id      aks.ID
	zone    string
	address netip.Addr
	// booted says that its start has been tried.
	booted bool
	// failed says that it never started, and holds nothing.
	failed bool
	// nodeSynced is nil while it has no Node. It is closed once Kubernetes has had the last change to that Node.
	nodeSynced <-chan struct{}
}

// setModel gives a pool its scale set, or a new model for the one that it has.
func (r *resource) setModel(model scaleSetPool) {
	if r.scaleSet == nil {
		digits := fnv.New32a()
		_, _ = digits.Write([]byte(r.id().Key())) // a hash takes every write
		name := fmt.Sprintf("aks-%s-%08d-vmss", r.id().Name(), digits.Sum32()%100_000_000)
		r.scaleSet = &scaleSet{id: model.cluster.NodeGroupID() + aks.ID("/providers/"+scaleSetType+"/"+name)}
	}
	r.scaleSet.model = model
}

// addInstance names an instance as a scale set does: by its number in base 36, and in its ID in base 10.
func (s *Server) addInstance(set *scaleSet) *instance {
	number := set.nextNumber
	set.nextNumber++
	added := &instance{
		name:    fmt.Sprintf("%s%06s", set.id.Name(), strconv.FormatInt(int64(number), 36)),
		id:      set.id.Child("virtualMachines", strconv.Itoa(number)),
		zone:    set.emptiestZone(),
		address: s.nextAddress,
	}
	s.nextAddress = s.nextAddress.Next()
	set.instances = append(set.instances, added)
	return added
}

func (set *scaleSet) emptiestZone() string {
	if len(set.model.Zones) == 0 {
		return noZone
	}
	inZone := map[string]int{}
	for _, vm := range set.instances {
		inZone[vm.zone]++
	}
	return slices.MinFunc(set.model.Zones, func(a, b string) int { return inZone[a] - inZone[b] })
}

func (set *scaleSet) has(vm *instance) bool { return slices.Contains(set.instances, vm) }

// named is nil if there is no such instance.
func (set *scaleSet) named(name string) *instance {
	for _, vm := range set.instances {
		if strings.EqualFold(vm.name, name) {
			return vm
		}
	}
	return nil
}

func (vm *instance) zones() []string {
	if vm.zone == noZone {
		return nil
	}
	return []string{vm.zone}
}

// removeInstances deletes VMs and their Nodes, with no drain.
func (s *Server) removeInstances(pool *resource, leaving []*instance) {
	set := pool.scaleSet
	for _, vm := range leaving {
		s.removeNode(vm)
	}
	set.instances = slices.DeleteFunc(slices.Clone(set.instances), func(vm *instance) bool {
		return slices.Contains(leaving, vm)
	})
	s.holdInstances(pool)
}

// holdInstances makes a pool hold what its instances take, whatever its count says.
func (s *Server) holdInstances(pool *resource) {
	actual := pool.scaleSet.model
	actual.Count = 0
	for _, vm := range pool.scaleSet.instances {
		if !vm.failed {
			actual.Count++
		}
	}
	pool.hold(s.holdingOfPool(actual))
}

func (s *Server) setCount(pool *resource, count int) {
	pool.body = pool.body.With(doc.Int(count), "properties", "count")
	s.store(pool.id(), pool)
}

// correctCount follows a change to the instances that nobody has asked for.
func (s *Server) correctCount(pool *resource) {
	if s.options.CorrectCounts {
		s.setCount(pool, len(pool.scaleSet.instances))
	}
}

// machineOf is an instance as Machines_List of 2025-10-01 shows it, with no state.
func machineOf(pool *resource, vm *instance) *doc.Node {
	address := doc.TextMap(map[string]string{"ip": vm.address.String(), "family": "IPv4"})
	machine := identity(pool.id().Child("machines", vm.name), machineType).
		With(doc.List(address), "properties", "network", "ipAddresses").
		With(doc.Text(string(vm.id)), "properties", "resourceId")
	if vm.zone == noZone {
		return machine
	}
	return machine.With(doc.Texts(vm.zone), "zones")
}

// seedInstances gives the seed's pools their instances. They have no Nodes, so a cluster starts with no room for pods.
func (s *Server) seedInstances(cluster aks.ID) {
	spec := s.clusterOf(cluster)
	if spec == nil {
		return
	}
	for _, pool := range s.poolsOf(cluster) {
		model := scaleSetPool{AgentPool: aks.ReadAgentPool(pool.body), body: pool.body, cluster: spec}
		model.size = s.region(spec.Region).size(model.Size)
		if model.size == nil || model.Machines || pool.scaleSet != nil {
			continue
		}
		pool.setModel(model)
		for range min(model.Count, maxNodesPerPool) {
			s.addInstance(pool.scaleSet)
		}
	}
}
