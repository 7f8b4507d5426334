package buyer

import (
	"slices"

	"sigs.k8s.io/karpenter/pkg/cloudprovider"
	"sigs.k8s.io/karpenter/pkg/scheduling"

	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/instancetype"
	"github.com/nodefit/nodefit/internal/packer"
)

// offer is what one of the packer's machines stands for.
type offer struct {
	pool     *pool
	size     *size
	offering *fit.Offering
}

// placement is all of an offering that a pod can ask about, beside its size.
type placement struct {
	zone string
	spot bool
}

// machinesOf has one for each of a pool's offerings that is available, has a price, and holds some kind.
func (s *statement) machinesOf(p *pool) []*packer.Machine {
	var machines []*packer.Machine
	kindsIn := map[placement][]bool{}
	for _, size := range p.sizes {
		if !size.choosable {
			continue
		}
		usesByCapacityType := map[string][]packer.Use{}
		// An instance type lists its offerings in the order of its size's.
		for i, offering := range size.known.Offerings {
			listed := size.Offerings[i]
			if !listed.Available || !instancetype.IsKnownPrice(listed.Price) {
				continue
			}
			where := placement{zone: offering.ZoneLabel, spot: offering.Spot}
			if kindsIn[where] == nil {
				kindsIn[where] = s.kindsThatAccept(p, listed)
			}
			if _, known := usesByCapacityType[offering.CapacityType()]; !known {
				usesByCapacityType[offering.CapacityType()] = s.market.budget.usesOf(p, size.InstanceType, offering)
			}
			o := offer{pool: p, size: size, offering: offering}
			m := s.newMachine(o, listed.Price, kindsIn[where])
			m.Uses = usesByCapacityType[offering.CapacityType()]
			s.offers[m] = o
			if slices.Contains(m.Holds, true) {
				machines = append(machines, m)
			}
		}
	}
	return machines
}

func (s *statement) kindsThatAccept(p *pool, listed *cloudprovider.Offering) []bool {
	accepts := make([]bool, len(s.kinds))
	for group, k := range s.kinds {
		place, inPool := k.places[p]
		accepts[group] = inPool &&
			place.requirements.IsCompatible(listed.Requirements, scheduling.AllowUndefinedWellKnownLabels)
	}
	return accepts
}

func (s *statement) newMachine(o offer, price float64, acceptsPlacement []bool) *packer.Machine {
	holds := make([]bool, len(s.kinds))
	for group, k := range s.kinds {
		holds[group] = acceptsPlacement[group] && k.places[o.pool].sizes[o.size.index]
	}
	return &packer.Machine{
		Node: packer.Node{
			Zone:        o.offering.ZoneLabel,
			Allocatable: o.size.allocatable,
			Room:        o.size.room,
			Holds:       holds,
		},
		Price:  price,
		VCPUs:  o.size.known.VCPUs,
		Family: string(o.size.known.Family) + "/" + o.offering.CapacityType(),
		IsNew:  s.market.shapes.isNew(ShapeOf(o.pool.Name, o.offering)),
	}
}
