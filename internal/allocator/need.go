package allocator

import (
	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/quota"
)

// Need is how much of each resource a node takes, or a pool of them. It is not changed once it is reserved.
type Need map[Resource]int

// NodeNeed is what one node of a class takes at a site.
func NodeNeed(site *fit.Site, charge quota.Charge, class *v1beta1.AKSNodeClass) Need {
	need := networkNeed(site, class)
	need.add(QuotaNeed(charge))
	return need
}

func networkNeed(site *fit.Site, class *v1beta1.AKSNodeClass) Need {
	need := Need{nodeRoom: 1}
	if subnet := site.SubnetOf(aks.ID(class.Spec.VNETSubnetID)); subnet != nil {
		need[OfSubnet(subnet)] = site.AddressesPerNode(class)
	}
	return need
}

func (n Need) add(other Need) {
	for resource, amount := range other {
		n[resource] += amount
	}
}

func (n Need) subtract(other Need) {
	for resource, amount := range other {
		n[resource] -= amount
	}
}
