package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/finding"
)

var poolSubnet = poolRule{
	Rule{Name: "pool-subnet", Severity: "error for the counts, or for a subnet that does not exist; warning for autoscaler maxima and surge",
		Description: "The pools together need more addresses than a subnet has free, or a subnet is not in Azure.", Remedy: "Create the subnet first, use a larger one, or lower `maxPods`."},
	func(sites []*Site, f *found) {
		demands, subnets := map[string]*demand{}, map[string]*aks.Subnet{}
		for _, site := range sites {
			looked := site.Set.Snapshot != nil && site.Set.Snapshot.Live() && slices.Contains(site.Set.Snapshot.Parts, "subnets")
			for _, c := range site.Changes {
				pods := cmp.Or(c.want.MaxPods, 30)
				needs := map[aks.ID]int{c.want.SubnetID: 1}
				if c.want.PodSubnetID != "" {
					needs[c.want.PodSubnetID] += pods
				} else if site.Set.Cluster.PodsOnNodeSubnet() {
					needs[c.want.SubnetID] += pods
				}
				for _, id := range slices.Sorted(maps.Keys(needs)) {
					if subnet := site.world.SubnetOf(id); subnet != nil {
						key := subnet.ID.Key()
						demands[key], subnets[key] = cmp.Or(demands[key], &demand{}), subnet
						demands[key].add(c, needs[id], needs[id])
					} else if id != "" && looked {
						f.add(finding.Error, c.Field("vnetSubnetId"), "The subnet "+string(id)+" does not exist.", "Create it first: nodefit makes no networks.")
					}
				}
			}
		}
		for _, key := range slices.Sorted(maps.Keys(demands)) {
			subnet := subnets[key]
			demands[key].report(f, subnet.Free(), "more addresses", fmt.Sprintf("subnet %s has %d free", subnet.ID.Name(), subnet.Free()), "Use a larger subnet, or lower maxPods.")
		}
	},
}
