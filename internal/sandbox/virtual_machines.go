package sandbox

import (
	"cmp"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/vmsize"
)

const (
	vmType       = "Microsoft.Compute/virtualMachines"
	spotPriority = "Spot"
)

// putVM is how NAP launches a node.
func (s *Server) putVM(r request) *reply {
	if existing := s.find(r.id); existing != nil {
		return ok(existing.body)
	}
	group := groupOf(r.id)
	vm := &resource{body: doc.Merge(r.body, identity(r.id, vmType))}
	needs, refusal := s.admitVM(group, vm.body, addresses{})
	if refusal != nil {
		return refusal
	}
	vm.hold(needs)
	finish := func() *reply {
		failure := s.lateFailure(group, vm.body)
		if failure != nil {
			vm.release()
		}
		return failure
	}
	return s.start(operation{id: r.id, target: vm, state: stateCreating, duration: vmTime, finish: finish})
}

// listVMs gives the VMs of a resource group or of the subscription. The instances of scale sets are not among them.
func (s *Server) listVMs(r request) *reply {
	if refusal := s.checkGroupExists(r.id); refusal != nil {
		return refusal
	}
	var vms []*doc.Node
	for _, vm := range s.ofType(r.id, vmType) {
		vms = append(vms, vm.body)
	}
	return s.list(r, vms)
}

// admitVM checks a VM as Azure does when it is asked for, and says what it will hold.
func (s *Server) admitVM(group aks.ID, vm *doc.Node, inSubnet addresses) (holding, *reply) {
	s.stats.Launches++
	if refusal := s.checkPolicy(group, vm); refusal != nil {
		return holding{}, refusal
	}
	in := s.region(cmp.Or(vm.Get("location").Str(), s.homeRegion))
	spot := vm.Prop("priority").Str() == spotPriority
	size, refusal := in.availableSize(vm.Prop("hardwareProfile", "vmSize").Str(), vm.Get("zones").Strs(), spot)
	if refusal != nil {
		return holding{}, refusal
	}
	if refusal := checkOSDisk(vm, size); refusal != nil {
		return holding{}, refusal
	}
	needs := in.holdingOf(size, spot, 1)
	needs.addresses = inSubnet
	if refusal := s.checkSubnet(holding{}, needs, "SubnetIsFull"); refusal != nil {
		return holding{}, refusal
	}
	if exceeded := exceededQuota(holding{}, needs); exceeded != nil {
		return holding{}, computeQuotaError(exceeded, size.VCPUs, in.name)
	}
	return needs, nil
}

func checkOSDisk(vm *doc.Node, size *vmsize.Size) *reply {
	osDisk := vm.Prop("storageProfile", "osDisk")
	settings := osDisk.Get("diffDiskSettings")
	if !settings.Present() {
		return nil
	}
	disk := ephemeralDisk{
		size:          size,
		gib:           osDisk.Get("diskSizeGB").Int(),
		trustedLaunch: vm.Prop("securityProfile", "securityType").Str() == trustedLaunchType,
	}
	return disk.checkRoom(settings.Get("placement").Str())
}

// lateFailure is what Azure finds out only once it builds a VM that it has admitted, or nil.
func (s *Server) lateFailure(group aks.ID, vm *doc.Node) *reply {
	for _, part := range partsOf(vm) {
		if refusal := s.checkPolicy(group, part); refusal != nil {
			return refusal
		}
	}
	return s.allocate(vm.Prop("hardwareProfile", "vmSize").Str(), vm.Get("zones").Strs())
}

// partsOf lists the resources that are made along with a VM: AKS's billing extension, and the OS disk if it is managed.
func partsOf(vm *doc.Node) []*doc.Node {
	billing := partOf(vm, vmType+"/extensions", "/billing", doc.Members{
		"publisher": doc.Text("Microsoft.AKS"),
		"type":      doc.Text("Compute.AKS.Linux.Billing"),
	})
	osDisk := vm.Prop("storageProfile", "osDisk")
	if osDisk.Get("diffDiskSettings").Present() {
		return []*doc.Node{billing}
	}
	managedDisk := partOf(vm, "Microsoft.Compute/disks", "_OsDisk", doc.Members{
		"diskSizeGB":          osDisk.Get("diskSizeGB"),
		"osType":              doc.Text("Linux"),
		"publicNetworkAccess": doc.Text("Enabled"),
		"networkAccessPolicy": doc.Text("AllowAll"),
	})
	return []*doc.Node{billing, managedDisk.With(vm.Get("zones"), "zones")}
}

func partOf(vm *doc.Node, resourceType, nameSuffix string, properties doc.Members) *doc.Node {
	return doc.Of(doc.Members{
		"type":       doc.Text(resourceType),
		"name":       doc.Text(vm.Get("name").Str() + nameSuffix),
		"location":   vm.Get("location"),
		"tags":       vm.Get("tags"),
		"properties": doc.Of(properties),
	})
}
