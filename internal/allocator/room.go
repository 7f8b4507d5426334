package allocator

import (
	"maps"
	"slices"

	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/quota"
)

// Times is what so many nodes take.
func (n Need) Times(nodes int) Need {
	all := make(Need, len(n))
	for resource, amount := range n {
		all[resource] = amount * nodes
	}
	return all
}

// QuotaNeed is what one VM takes from quota.
func QuotaNeed(charge quota.Charge) Need {
	need := Need{}
	for _, key := range charge.Keys() {
		need[OfQuota(key)] = charge.VCPUs
	}
	return need
}

// Room is how many times a need can still be met. It is fit.Unlimited where no limit on it is known.
func (a *Allocator) Room(need Need) int {
	a.mu.Lock()
	defer a.mu.Unlock()
	room := fit.Unlimited
	for resource, amount := range need {
		if others, known := a.others[resource]; known && amount > 0 {
			room = min(room, max(others.Free()-a.ours[resource], 0)/amount)
		}
	}
	return room
}

// Reserved lists in order the resources of which anything is reserved.
func (a *Allocator) Reserved() []Resource {
	a.mu.Lock()
	defer a.mu.Unlock()
	resources := slices.SortedFunc(maps.Keys(a.ours), Compare)
	return slices.DeleteFunc(resources, func(resource Resource) bool { return a.ours[resource] <= 0 })
}
