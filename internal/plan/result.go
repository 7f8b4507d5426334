package plan

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/utils/resources"

	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/instancetype"
	"github.com/nodefit/nodefit/internal/quota"
	"github.com/nodefit/nodefit/internal/survey"
)

// Result is the report of plan. A price or cost that is nil is unknown.
type Result struct {
	finding.Summary
	// Region is the region of the nodes.
	Region string `json:"region"`
	// Provider is the provider that is predicted: nap or nodefit.
	Provider string `json:"provider"`
	// Launcher is the launcher of nodefit's provider: machines or scale-sets. It is absent for NAP.
	Launcher string `json:"launcher,omitempty"`
	// Currency is that of the prices.
	Currency string `json:"currency"`

	// Workloads says how many pods each workload is taken to have.
	Workloads []Count `json:"workloads"`
	// RunningPods counts the pods that already have a node.
	RunningPods int `json:"runningPods"`

	// Nodes lists the nodes that would be launched.
	Nodes []Node `json:"nodes"`
	// RefusedLaunches lists what the provider would ask for in vain.
	RefusedLaunches []RefusedLaunch `json:"refusedLaunches"`
	// Pending lists the pods that get no node.
	Pending []Pending `json:"pending"`
	// Pods counts the pods that needed a node.
	Pods int `json:"pods"`
	// OnExistingNodes counts those of them that found room on a node that was given.
	OnExistingNodes int `json:"podsOnExistingNodes"`
	// Quota is the use of the quotas that the nodes draw on.
	Quota []QuotaUse `json:"quota"`

	// CostPerHour is the cost of the new nodes, if it is known.
	CostPerHour *float64 `json:"costPerHour"`
	// CostPerMonth is the same for a month.
	CostPerMonth *float64 `json:"costPerMonth"`
	// LowerBoundPerHour is a cost that no choice of nodes can go below, if it is known.
	LowerBoundPerHour *float64 `json:"lowerBoundPerHour"`

	// Consolidation is what one pass of Karpenter's consolidation would do.
	Consolidation *Consolidation `json:"consolidation,omitempty"`
	// Comparison holds the same workloads on agent pools and on NodePools.
	Comparison *Comparison `json:"comparison,omitempty"`
	// Providers is there with `--compare providers`.
	Providers *Providers `json:"providers,omitempty"`
	// Current is the given Nodes, those of agent pools too. Its Pending pods are those that have no room there.
	Current *Side `json:"current,omitempty"`
	// CurrentCaveats says what that cost leaves out.
	CurrentCaveats []string `json:"currentCaveats,omitempty"`
	// CurrentCostPerHour is what the given Nodes cost, if each has a price.
	CurrentCostPerHour *float64 `json:"currentCostPerHour,omitempty"`
	// Skipped is the same as skippedFiles.
	Skipped []finding.SkippedFile `json:"skipped"`
	// Drift is what a change does to the nodes of each NodePool.
	Drift []PoolDrift `json:"drift,omitempty"`

	Survey *survey.Survey `json:"-"`
	// OnlySystemNodes is set if Nodes are given, and all are of system pools.
	OnlySystemNodes bool `json:"-"`
	// Fleet is all nodes at the end of the plan, given and launched.
	Fleet Side `json:"-"`

	obstacles map[poolObstacle]bool
	// capacity adds up each pool's nodes, given and launched.
	capacity map[string]corev1.ResourceList
}

// Capacity is what a pool's nodes have between them at the end of the plan, as its limits count it.
func (r *Result) Capacity(pool string) corev1.ResourceList { return r.capacity[pool] }

// Node is one that would be launched.
type Node struct {
	// NodePool is the NodePool that launches it.
	NodePool string `json:"nodePool"`
	// Size is its VM size.
	Size string `json:"size"`
	// Zone is its zone label.
	Zone string `json:"zone"`
	// CapacityType is on-demand or spot.
	CapacityType string `json:"capacityType"`
	// Pods counts the pods that it is launched for.
	Pods int `json:"pods"`
	// PricePerHour is its price, if that is known.
	PricePerHour *float64 `json:"pricePerHour"`
	// CPUShare is the part of its allocatable CPU that pods and DaemonSets request.
	CPUShare float64 `json:"cpuShare"`
	// MemoryShare is the same for memory.
	MemoryShare float64 `json:"memoryShare"`
}

// RefusedLaunch is a size that the provider asks for in vain.
type RefusedLaunch struct {
	// NodePool is the NodePool that asks.
	NodePool string `json:"nodePool"`
	// Size is the VM size that it asks for.
	Size string `json:"size"`
	// CapacityType is on-demand or spot.
	CapacityType string `json:"capacityType"`
	// Gate is the gate that refuses it.
	Gate fit.Gate `json:"gate"`
	// Reason says why.
	Reason string `json:"reason"`
	// Attempts counts the tries.
	Attempts int `json:"attempts"`
}

// Pending is the pods of one workload that get no node for one reason.
type Pending struct {
	// Workload is the workload's kind and name.
	Workload string `json:"workload"`
	// Namespace is its namespace.
	Namespace string `json:"namespace"`
	// Pods counts its pods that get no node.
	Pods int `json:"pods"`
	// Reason says why.
	Reason string `json:"reason"`
}

// QuotaUse is one quota's use in vCPUs, before and after.
type QuotaUse struct {
	// Name is the quota's name.
	Name string `json:"name"`
	// Limit is its limit in vCPUs.
	Limit int `json:"limit"`
	// Before is its use without the new nodes.
	Before int `json:"before"`
	// After is its use with them.
	After int `json:"after"`
}

// newResult reports what a simulation has launched for so many pods.
func newResult(surveyed *survey.Survey, s *simulation, pods int) *Result {
	return &Result{
		Region:          surveyed.Site.Region,
		Provider:        surveyed.Site.Provider.Name,
		Launcher:        surveyed.Site.Provider.Launcher,
		Currency:        surveyed.Site.Currency,
		Nodes:           reportNodes(s.nodes),
		RefusedLaunches: append([]RefusedLaunch{}, s.refused...),
		Pods:            pods,
		OnExistingNodes: s.podsOnGivenNodes,
		Quota:           quotaUse(surveyed.Given.Quota, s.cloud.allocator.Quota()),
		Survey:          surveyed,
		capacity:        s.capacityByPool(),
	}
}

func (s *simulation) capacityByPool() map[string]corev1.ResourceList {
	byPool := map[string]corev1.ResourceList{}
	oneNode := corev1.ResourceList{fit.ResourceNodes: resource.MustParse("1")}
	add := func(pool string, capacity corev1.ResourceList) {
		byPool[pool] = resources.Merge(byPool[pool], resources.MaxResources(capacity, oneNode))
	}
	for _, given := range s.in.nodes {
		add(given.Labels[karpv1.NodePoolLabelKey], s.withDefaults(given).Status.Capacity)
	}
	for _, n := range s.nodes {
		add(n.pool.NodePool.Name, n.Type.Capacity)
	}
	return byPool
}

func reportNodes(launched []*node) []Node {
	rows := []Node{}
	for _, n := range launched {
		cpuShare, memoryShare := n.requested().SharesOf(n.allocatable())
		row := Node{
			NodePool:     n.pool.NodePool.Name,
			Size:         n.Size.Name,
			Zone:         n.ZoneLabel,
			CapacityType: n.CapacityType(),
			Pods:         len(n.pods),
			CPUShare:     rounded(cpuShare),
			MemoryShare:  rounded(memoryShare),
		}
		if instancetype.IsKnownPrice(n.Price) {
			row.PricePerHour = new(rounded(n.Price))
		}
		rows = append(rows, row)
	}
	slices.SortStableFunc(rows, func(a, b Node) int {
		return cmp.Or(
			cmp.Compare(a.NodePool, b.NodePool),
			cmp.Compare(a.Size, b.Size),
			cmp.Compare(a.CapacityType, b.CapacityType),
			cmp.Compare(a.Zone, b.Zone),
		)
	})
	return rows
}

// quotaUse lists the regional total, the Spot quota, and each family that the plan draws on.
func quotaUse(before, after quota.Ledger) []QuotaUse {
	uses := []QuotaUse{}
	for _, key := range before.Keys() {
		entry := before[key]
		use := QuotaUse{Name: entry.Name, Limit: entry.Limit, Before: entry.Used, After: after[key].Used}
		if key == quota.Regional || key == quota.Spot || use.After != use.Before {
			uses = append(uses, use)
		}
	}
	return uses
}

// setFleets adds up the given nodes alone, and with the launched ones.
func (r *Result) setFleets(s *simulation, leftOut nodeFilter, offered typesByPool) {
	nodes := s.givenFleet(leftOut, offered)
	if nodes.nodes > 0 {
		r.Current = new(nodes.side(r.Pods - r.OnExistingNodes))
		r.CurrentCostPerHour = r.Current.CostPerHour
		r.CurrentCaveats = s.in.caveatsOnNodes()
		r.OnlySystemNodes = s.in.hasOnlySystemNodes()
	}
	nodes.addLaunched(s.nodes)
	r.Fleet = nodes.side(len(s.unplaced))
}
