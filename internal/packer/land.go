package packer

import (
	"math"
	"slices"
)

// landing is where kube-scheduler would put a batch.
type landing struct {
	// on has the pods of each node.
	on [][]int
	// left has the pods that fit nowhere.
	left batch
}

// land is a model of kube-scheduler with its default plugins. It takes the pods in order, and puts each on the node that
// scores highest of those that it fits.
func (b batch) land(nodes []Node) landing {
	s := newScheduler(b, nodes)
	s.placeAll(b.pods)
	return s.landing
}

// landOnWhatIsThere is land for the problem's own nodes. Deferred pods go first, wherever they are in the queue: if a new pod
// took their room, neither would be bought for. Those of them that fit nowhere are given separately.
func (b batch) landOnWhatIsThere() (landed landing, deferredLeft batch) {
	deferred, others := partBy(b.pods, b.isDeferred)
	s := newScheduler(b, b.Nodes)
	s.placeByShares(deferred)
	deferredLeft = s.left.with(s.left.pods)
	s.placeByShares(others)
	return s.landing, deferredLeft
}

// placeByShares lets each zone take its whole share of a group that spreads. Such a group stops as soon as one zone is full, and
// goes on when that zone has new nodes, so the other zones would be bought for twice.
func (s *scheduler) placeByShares(pods []int) {
	s.placeAll(pods)
	s.shares = make([]zoneCounts, len(s.left.Groups))
	for _, l := range s.left.lots() {
		if s.shares[l.group] == nil {
			s.shares[l.group] = zoneCounts{}
		}
		s.shares[l.group][l.zone] = s.left.inZones[l.group][l.zone] + l.pods
	}
	s.placeAll(s.left.pods)
	s.shares = nil
}

func newScheduler(b batch, nodes []Node) *scheduler {
	return &scheduler{
		landing: landing{on: make([][]int, len(nodes)), left: b.with(nil)},
		nodes:   slices.Clone(nodes),
		arrived: len(nodes),
		alike:   make([][]int, len(b.Groups)),
		placed:  make([]int, len(b.Groups)),
	}
}

// placeAll forgets the pods that were left before.
func (s *scheduler) placeAll(pods []int) {
	s.left.pods = nil
	// Room only shrinks, so once a pod has failed, so does the rest of its group.
	failed := make([]bool, len(s.left.Groups))
	for _, pod := range pods {
		group := s.left.Queue[pod]
		failed[group] = failed[group] || !s.place(pod, group)
		if failed[group] {
			s.left.pods = append(s.left.pods, pod)
		}
	}
}

type scheduler struct {
	landing
	nodes []Node
	// arrived is how many of the nodes are there.
	arrived int
	// alike counts the pods of each group on each node.
	alike [][]int
	// placed counts the pods of each group on all nodes.
	placed []int
	// shares, if it is set, takes the place of the skews: it has the count that each zone is to reach.
	shares []zoneCounts
	// feasible is kept between pods, to save allocations.
	feasible []int
}

func (s *scheduler) place(pod, group int) (placed bool) {
	if s.alike[group] == nil {
		s.alike[group] = make([]int, len(s.nodes))
	}
	s.filter(group)
	if len(s.feasible) == 0 {
		return false
	}
	best := s.highestScoring(group)
	node := &s.nodes[best]
	node.Room = node.Room.Minus(s.left.Groups[group].Needs)
	s.on[best] = append(s.on[best], pod)
	s.alike[group][best]++
	s.placed[group]++
	if counts := s.left.inZones[group]; counts != nil {
		counts[node.Zone]++
	}
	return true
}

// filter finds the nodes that a pod of a group can go to.
func (s *scheduler) filter(group int) {
	g := &s.left.Groups[group]
	zones := s.openZones(group)
	s.feasible = s.feasible[:0]
	for i := range s.arrived {
		node := &s.nodes[i]
		fits := node.Holds[group] && g.Needs.FitsIn(node.Room) && s.alike[group][i] < g.limitOn(node)
		if fits && (g.Spread == nil || slices.Contains(zones, node.Zone)) {
			s.feasible = append(s.feasible, i)
		}
	}
}

// openZones lists those in which one more pod of a group that spreads keeps to its skew.
func (s *scheduler) openZones(group int) []string {
	counts := s.left.inZones[group]
	least := counts.least()
	var open []string
	for zone, count := range counts {
		most := least + s.left.Groups[group].Spread.MaxSkew
		if s.shares != nil {
			most = s.shares[group][zone]
		}
		if count < most {
			open = append(open, zone)
		}
	}
	return open
}

// limitOn is the most pods of a group that are sure to be allowed on a node.
func (g *Group) limitOn(node *Node) int {
	switch {
	case g.MaxPerNode == 0:
		return math.MaxInt
	case node.InUse:
		return 1
	}
	return g.MaxPerNode
}

// The weights of kube-scheduler's scores, each of which runs from 0 to 1.
const (
	leastAllocatedWeight = 1
	balanceWeight        = 1
	spreadWeight         = 2
)

// highestScoring prefers a node that is empty, whose CPU and memory stay in balance, and that has few pods of the group.
func (s *scheduler) highestScoring(group int) int {
	alike := s.alike[group]
	crowdingPerPod := s.crowdingPerPod(group)
	needs := s.left.Groups[group].Needs

	best := -1
	bestScore := math.Inf(-1)
	for _, i := range s.feasible {
		node := &s.nodes[i]
		freeCPU := (node.Room[CPUs] - needs[CPUs]) / node.Allocatable[CPUs]
		freeMemory := (node.Room[MemoryGiB] - needs[MemoryGiB]) / node.Allocatable[MemoryGiB]
		score := leastAllocatedWeight*(freeCPU+freeMemory)/2 -
			balanceWeight*math.Abs(freeCPU-freeMemory)/2 -
			spreadWeight*crowdingPerPod*float64(alike[i])
		if best < 0 || score > bestScore {
			best = i
			bestScore = score
		}
	}
	return best
}

// crowdingPerPod is how much of its score for spreading a node loses for each pod of the group that it has. The default
// constraints weigh a node's pods and its zone's, and divide by the highest sum. The zones are taken to stay level.
func (s *scheduler) crowdingPerPod(group int) float64 {
	const (
		zones = 3
		// defaultSkews is what the constraints add to every sum: their skews of 3 and 5, each less one.
		defaultSkews = 6
	)
	if s.left.Groups[group].Spread != nil { // constraints of its own replace the default ones
		return 0
	}
	most := 0
	for _, i := range s.feasible {
		most = max(most, s.alike[group][i])
	}
	ofNode := math.Log(float64(len(s.feasible) + 2))
	ofZone := math.Log(zones+2) * float64(s.placed[group]) / zones
	return ofNode / (ofNode*float64(most) + ofZone + defaultSkews)
}
