// Package packer chooses the nodes to buy for a batch of pods. It does no I/O, and knows nothing of labels or taints: it is
// told which pods may go where.
//
// kube-scheduler places the pods, in its own order, so no exact packing is ever realised. The packer therefore proposes a
// few fleets whose total shape fits, lets the pods land on each in a model of kube-scheduler, and takes the one that is
// cheapest once the pods that are left have their nodes too.
package packer

// Problem is the pods, the nodes that there are, and what is for sale.
type Problem struct {
	Groups []Group
	// Queue has the group of each pod, in the order in which the pods came.
	Queue []int
	// Deferred tells for each pod whether it only takes its room on the nodes, and is not bought for. It may be nil.
	Deferred []bool
	// Nodes exist or are on their way.
	Nodes []Node
	// RunningVCPUs is those of all nodes that have been bought before, the full ones too.
	RunningVCPUs int
	// Tiers has the machines of each NodePool. A tier gets only the pods that those before it cannot take.
	Tiers [][]*Machine
	// Budget is what is left of each quota, subnet and limit.
	Budget Budget
	// Zones lists those of the machines, the one to prefer first.
	Zones []string
	// Places has the items of the budget of which a node takes the same whatever its size, and how many nodes have taken theirs.
	Places map[int]int
	// Coming is what some pods need that are not in the queue yet, and soon may be.
	Coming Amounts
	// Variety is nil where it does not matter how many different machines are bought.
	Variety *Variety
}

// Variety keeps the different machines few.
type Variety struct {
	// MostNew is how many different machines with IsNew may be bought.
	MostNew int
}

// Group is pods that are alike.
type Group struct {
	Needs Amounts
	// MaxPerNode is 0 where any number of them may share a node.
	MaxPerNode int
	// Spread is nil unless they spread over zones.
	Spread *Spread
}

// Spread keeps a group's numbers in the zones close together.
type Spread struct {
	MaxSkew int
	// Lead has the zones that the pods may go to, and how many more of them each has already than the emptiest. It may lack one
	// that has too many to get any.
	Lead map[string]int
}

// Node is somewhere that pods can land.
type Node struct {
	Zone        string
	Allocatable Amounts
	// Room is what DaemonSets and other pods leave.
	Room Amounts
	// Holds tells for each group whether its pods may go there.
	Holds []bool
	// InUse is set if it has pods already, of which some may count against a MaxPerNode.
	InUse bool
}

// Machine is a node for sale. Its Zone is empty where no pod cares.
type Machine struct {
	Node
	Price float64
	VCPUs int
	// Family is the same for machines that differ only in how large they are.
	Family string
	Uses   []Use
	// IsNew is set for one that adds to the variety.
	IsNew bool

	// listed is set in a copy at another price.
	listed *Machine
}

// Wave says whether another purchase may follow.
type Wave int

const (
	// FirstWave buys for nearly all pods, and leaves the rest until it is known which they are.
	FirstWave Wave = iota
	// LastWave buys for all.
	LastWave
)

// Result is what to buy, and where the pods are expected to land. Pods go by their places in the queue.
type Result struct {
	Purchases []Purchase
	// OnNodes has the pods for each of the problem's nodes.
	OnNodes [][]int
	// Unserved has the pods for which the budget leaves no node, in this wave or the last. It has no deferred ones.
	Unserved []int
	// Cost is that of the purchases, with what the last wave is expected to add.
	Cost float64
	// Nodes counts the nodes that this pays for.
	Nodes int
	// PlacePrice is what it was worth to buy one node fewer. It is 0 where places are plenty.
	PlacePrice float64
}

// Purchase is one node to buy.
type Purchase struct {
	Machine *Machine
	Pods    []int
}
