package sandbox

import (
	"cmp"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/doc"
)

func (s *Server) putMachine(r request) reply {
	pool, old, machine := s.resources[r.id.Parent().Key()], s.resources[r.id.Key()], r.body.Get("properties")
	if pool == nil || !aks.ReadAgentPool(pool.body).Machines {
		return notFound(r.id.Parent())
	}
	if refusal, failed := precondition(r, old); failed {
		return refusal
	}
	if old != nil && (old.busy || !strings.EqualFold(old.body.Prop("hardware", "vmSize").Str(), machine.Get("hardware", "vmSize").Str())) {
		return inProgress(old.body.Prop("provisioningState").Str())
	} else if old != nil { // only tags change in place
		old.body = old.body.With(machine.Get("tags"), "properties", "tags")
		s.store(r.id, old)
		return ok(old.body)
	}
	if len(r.id.Name()) > 34 || slices.ContainsFunc(machine.Get("kubernetes", "nodeLabels").Members(), func(f doc.Field) bool {
		domain, _, _ := strings.Cut(f.Key, "/")
		return strings.HasSuffix(domain, "kubernetes.azure.com") || strings.HasSuffix(domain, "kubernetes.io") || f.Key == "agentpool"
	}) {
		return refuse(http.StatusBadRequest, "InvalidParameter", "The machine's name is longer than 34 characters, or a label is in a domain that AKS reserves.")
	}
	cluster := s.clusterOf(r.id)
	network := holding{subnet: s.subnetKey(aks.ID(machine.Get("network", "vnetSubnetID").Str()), cluster), addresses: 1}
	if cluster.PodsOnNodeSubnet() {
		network.addresses = cmp.Or(machine.Get("kubernetes", "maxPods").Int(), 30)
	}
	name := fmt.Sprintf("aks-%s-%s-vm%d", r.id.Parent().Name(), r.id.Name(), s.serial)
	hold, late, refusal := s.launch(cluster.NodeGroupID(), s.vmOf(r.body, name, cluster.Region), network)
	if late == nil {
		return refusal
	}
	e := &entry{body: doc.Merge(r.body, doc.TextMap(map[string]string{"id": string(r.id), "name": r.id.Name(), "type": "Microsoft.ContainerService/managedClusters/agentPools/machines"})).
		With(doc.Text(string((cluster.NodeGroupID()+"/providers/Microsoft.Compute").Child("virtualMachines", name))), "properties", "resourceId").
		With(doc.Text(NodeImage), "properties", "nodeImageVersion").
		With(doc.TextMap(map[string]string{"creationTimestamp": time.Now().UTC().Format(time.RFC3339), "driftAction": "Synced"}), "properties", "status")}
	s.quotas.rehold(e, hold)
	return s.operate(r.id, e, "Creating", vmTime, func() *reply {
		if e.body.Prop("provisioningState").Str() != "Creating" {
			return nil
		}
		failure := late()
		if failure != nil {
			s.quotas.rehold(e, holding{})
			e.body = e.body.With(failure.body.Get("error"), "properties", "status", "provisioningError")
			return failure
		}
		e.body = e.body.With(doc.Text("Running"), "properties", "status", "vmState").With(doc.Text(name), "properties", "kubernetes", "nodeName")
		s.options.Nodes.join(e.body, s.sizes[strings.ToLower(machine.Get("hardware", "vmSize").Str())], cluster.Region)
		return nil
	})
}

// vmOf is the VM that AKS makes for a machine.
func (s *Server) vmOf(machine *doc.Node, name, region string) *doc.Node {
	system, security := machine.Prop("operatingSystem"), machine.Prop("security")
	diskGiB, trusted := cmp.Or(system.Get("osDiskSizeGB").Int(), 128), security.Get("enableVTPM").True() || security.Get("enableSecureBoot").True()
	vm := doc.Of(doc.Members{"type": doc.Text("Microsoft.Compute/virtualMachines"), "name": doc.Text(name), "location": doc.Text(region), "zones": machine.Get("zones"), "tags": machine.Prop("tags")}).
		With(machine.Prop("hardware", "vmSize"), "properties", "hardwareProfile", "vmSize").With(machine.Prop("priority"), "properties", "priority").
		With(doc.Int(diskGiB), "properties", "storageProfile", "osDisk", "diskSizeGB").
		With(security.Get("enableEncryptionAtHost"), "properties", "securityProfile", "encryptionAtHost")
	if trusted {
		vm = vm.With(doc.Text("TrustedLaunch"), "properties", "securityProfile", "securityType")
	}
	if size := s.sizes[strings.ToLower(machine.Prop("hardware", "vmSize").Str())]; size != nil && system.Get("osDiskType").Str() == "Ephemeral" {
		vm = vm.With(doc.TextMap(map[string]string{"option": "Local", "placement": placeEphemeral(size, diskGiB, trusted)}), "properties", "storageProfile", "osDisk", "diffDiskSettings")
	}
	return vm
}

func (s *Server) deleteMachines(r request) reply {
	pool := aks.ID(path.Dir(string(r.id)))
	var going []aks.ID
	for _, name := range r.body.Get("machineNames").Strs() {
		if id := pool.Child("machines", name); s.resources[id.Key()] != nil {
			going = append(going, id)
			s.setState(id, s.resources[id.Key()], "Deleting")
		}
	}
	return s.operate(r.id, &entry{}, "Deleting", deleteTime, func() *reply {
		for _, id := range append(going, r.id) {
			s.remove(id)
		}
		return nil
	})
}

// steer changes the status of a machine, named by itself or by its node.
func (s *Server) steer(r request, change func(*entry)) reply {
	for key, e := range s.resources {
		if name := r.PathValue("machine"); aks.ID(key).Part("machines") == name || e.body.Prop("kubernetes", "nodeName").Str() == name {
			change(e)
			return ok(e.body)
		}
	}
	return notFound(r.id)
}

// evict takes a machine's VM away, as Azure does with Spot. The machine stays, and says that its VM is gone.
func (s *Server) evict(r request) reply {
	return s.steer(r, func(e *entry) {
		s.quotas.rehold(e, holding{})
		e.body = e.body.With(doc.Text("Deleted"), "properties", "status", "vmState")
	})
}

func (s *Server) drift(r request) reply {
	return s.steer(r, func(e *entry) { e.body = e.body.With(doc.Text("Recreate"), "properties", "status", "driftAction") })
}
