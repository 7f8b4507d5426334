package fit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/finding"
)

// subnetGate refuses every offering once the network has no room for another node.
func subnetGate(v *Verdict) []Constraint {
	nodes, why := v.Site.NodeRoom(v.Class)
	return []Constraint{{
		Title:       "the network's free addresses",
		Why:         because(why),
		refusesSize: func(*Size) bool { return nodes == 0 },
	}}
}

// NetworkLimit is a part of the network that can run out of room for nodes.
type NetworkLimit int

// The limits of a network.
const (
	SubnetAddresses NetworkLimit = iota
	PodCIDRBlocks
	OutboundPorts
)

// NetworkRoom is how many more nodes one limit of the network allows.
type NetworkRoom struct {
	Limit NetworkLimit
	Nodes int
	// Why gives the numbers. It is empty where the limit is unknown.
	Why string
}

// NodeRoom is how many more nodes of a class the network has room for, and what sets that limit.
func (site *Site) NodeRoom(class *v1beta1.AKSNodeClass) (nodes int, why string) {
	room := site.NetworkRoom(class)
	return room.Nodes, room.Why
}

// NetworkRoom is the room under the limit that nodes of a class reach first.
func (site *Site) NetworkRoom(class *v1beta1.AKSNodeClass) NetworkRoom {
	rooms := []NetworkRoom{site.roomInSubnet(class), site.roomInPodCIDR(), site.roomInOutboundPorts()}
	return slices.MinFunc(rooms, func(a, b NetworkRoom) int { return cmp.Compare(a.Nodes, b.Nodes) })
}

func (site *Site) roomInSubnet(class *v1beta1.AKSNodeClass) NetworkRoom {
	subnet := site.SubnetOf(aks.ID(class.Spec.VNETSubnetID))
	if subnet == nil {
		return NetworkRoom{Limit: SubnetAddresses, Nodes: Unlimited}
	}
	perNode := site.AddressesPerNode(class)
	prefixes := strings.Join(subnet.Prefixes, ", ")
	free := finding.Count(subnet.Free(), "free address")
	why := fmt.Sprintf("subnet %s (%s) has %s, and a node takes %d", subnet.ID.Name(), prefixes, free, perNode)
	return NetworkRoom{Limit: SubnetAddresses, Nodes: subnet.Free() / perNode, Why: why}
}

func (site *Site) roomInPodCIDR() NetworkRoom {
	most, known := site.Cluster.MaxOverlayNodes()
	if !known {
		return NetworkRoom{Limit: PodCIDRBlocks, Nodes: Unlimited}
	}
	nodes := max(most-site.Nodes, 0)
	why := fmt.Sprintf("the pod CIDR %s holds %s at a /24 each, and %d are free",
		site.Cluster.Network.PodCIDR, finding.Count(most, "node"), nodes)
	return NetworkRoom{Limit: PodCIDRBlocks, Nodes: nodes, Why: why}
}

func (site *Site) roomInOutboundPorts() NetworkRoom {
	most, known := site.Cluster.OutboundPortNodes()
	if !known {
		return NetworkRoom{Limit: OutboundPorts, Nodes: Unlimited}
	}
	why := fmt.Sprintf("the load balancer has outbound ports for %s (%s), and the cluster has %d",
		finding.Count(most, "node"), site.Cluster.Network.Outbound, site.Nodes)
	return NetworkRoom{Limit: OutboundPorts, Nodes: max(most-site.Nodes, 0), Why: why}
}

// AddressesPerNode is how many of the subnet's addresses one node takes.
func (site *Site) AddressesPerNode(class *v1beta1.AKSNodeClass) int {
	switch {
	case !site.Cluster.PodsOnNodeSubnet():
		return 1
	case site.Provider.UsesPools:
		return site.MaxPods(class) + 1
	}
	return site.MaxPods(class)
}

// SubnetOf is the subnet that a node joins, given the one that it names, or nil if that is not among the inputs.
func (site *Site) SubnetOf(named aks.ID) *aks.Subnet {
	if id := site.subnetID(named); id != "" {
		return site.findSubnet(func(s *aks.Subnet) bool { return s.ID.Key() == id.Key() })
	}
	if len(site.Subnets) == 1 && !site.mayBeAnotherClusters(site.Subnets[0]) {
		return site.Subnets[0]
	}
	return site.findSubnet(func(s *aks.Subnet) bool {
		return s.ID.Name() == aks.ManagedSubnetName && !site.outsideNodeGroup(s)
	})
}

// subnetID is the subnet that a node names, or else its cluster's. It is empty where AKS manages the network.
func (site *Site) subnetID(named aks.ID) aks.ID {
	if named == "" && site.Cluster != nil {
		return site.Cluster.SubnetID()
	}
	return named
}

func (site *Site) findSubnet(test func(*aks.Subnet) bool) *aks.Subnet {
	if i := slices.IndexFunc(site.Subnets, test); i >= 0 {
		return site.Subnets[i]
	}
	return nil
}

// mayBeAnotherClusters reports whether the inputs hold other clusters, or AKS manages the subnet for one.
func (site *Site) mayBeAnotherClusters(s *aks.Subnet) bool {
	managedByAKS := s.ID.Name() == aks.ManagedSubnetName || strings.HasPrefix(strings.ToUpper(s.ID.Group()), "MC_")
	return site.othersSubnets || (managedByAKS && site.outsideNodeGroup(s))
}

// outsideNodeGroup reports whether a subnet is known not to be in the cluster's node resource group.
func (site *Site) outsideNodeGroup(s *aks.Subnet) bool {
	return site.Cluster != nil && !strings.EqualFold(s.ID.Group(), site.Cluster.NodeResourceGroup)
}
