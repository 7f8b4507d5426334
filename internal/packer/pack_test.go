package packer

import (
	"context"
	"math"
	"slices"
	"testing"
)

func needs(cpus, gib float64) Amounts { return Amounts{CPUs: cpus, MemoryGiB: gib, Pods: 1} }

// problemOf queues each group's pods in turn, and lets every machine hold each group that fits it.
func problemOf(groups []Group, counts []int, machines ...*Machine) *Problem {
	p := &Problem{Groups: groups, Tiers: [][]*Machine{machines}}
	for group, count := range counts {
		p.Queue = append(p.Queue, slices.Repeat([]int{group}, count)...)
	}
	for _, m := range machines {
		m.Holds = fitting(groups, m.Room)
		if m.Zone != "" && !slices.Contains(p.Zones, m.Zone) {
			p.Zones = append(p.Zones, m.Zone)
		}
	}
	return p
}

func fitting(groups []Group, room Amounts) []bool {
	holds := make([]bool, len(groups))
	for i, g := range groups {
		holds[i] = g.Needs.FitsIn(room)
	}
	return holds
}

// machine has no overhead, and costs so much for each vCPU.
func machine(family string, vCPUs int, gibPerCPU, pricePerVCPU float64, uses ...Use) *Machine {
	room := Amounts{CPUs: float64(vCPUs), MemoryGiB: float64(vCPUs) * gibPerCPU, Pods: 250}
	return &Machine{
		Node:   Node{Allocatable: room, Room: room},
		Price:  pricePerVCPU * float64(vCPUs),
		VCPUs:  vCPUs,
		Family: family,
		Uses:   uses,
	}
}

func inZone(zone string, m *Machine) *Machine {
	m.Zone = zone
	return m
}

func pack(t *testing.T, p *Problem, wave Wave) Result {
	t.Helper()
	r, err := Pack(t.Context(), p, wave)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func vCPUsByFamily(r Result) map[string]int {
	vCPUs := map[string]int{}
	for _, purchase := range r.Purchases {
		vCPUs[purchase.Machine.Family] += purchase.Machine.VCPUs
	}
	return vCPUs
}

func wantCost(t *testing.T, r Result, want float64) {
	t.Helper()
	if math.Abs(r.Cost-want) > 1e-6 || len(r.Unserved) > 0 {
		t.Errorf("%v cost %g and leave %d pods, want %g and none", vCPUsByFamily(r), r.Cost, len(r.Unserved), want)
	}
}

// 320 pods of one CPU need 320 vCPUs of a family with enough memory, or more of one with too little.
func TestTheFamilyFollowsThePodsShape(t *testing.T) {
	for gib, want := range map[float64]float64{2: 320 * 0.8, 4: 320 * 1, 8: 320 * 1.3} {
		p := problemOf(
			[]Group{{Needs: needs(1, gib)}},
			[]int{320},
			machine("F", 32, 2, 0.8),
			machine("D", 32, 4, 1),
			machine("E", 32, 8, 1.3),
		)
		wantCost(t, pack(t, p, LastWave), want)
	}
}

func TestLargeNodesMustSaveMoreThanTwoPercent(t *testing.T) {
	for price, want := range map[float64]string{0.99: "modest", 0.97: "large"} {
		p := problemOf([]Group{{Needs: needs(1, 4)}}, []int{384}, machine("modest", 64, 4, 1), machine("large", 96, 4, price))
		if got := vCPUsByFamily(pack(t, p, LastWave)); got[want] != 384 {
			t.Errorf("with large nodes at %g, got %v, want only %s ones", price, got, want)
		}
	}
}

func TestOneHugePodDoesNotMakeAllNodesHuge(t *testing.T) {
	groups := []Group{{Needs: needs(96, 96)}, {Needs: needs(1, 4)}}
	p := problemOf(
		groups,
		[]int{1, 640},
		machine("modest", 64, 4, 1),
		machine("large", 96, 4, 1.01),
		machine("huge", 192, 4, 1),
	)
	if got := vCPUsByFamily(pack(t, p, LastWave)); got["large"] != 96 || got["modest"] != 640 {
		t.Errorf("got %v", got)
	}
}

func TestQuotaIsUsedFromTheCheapestFamilyUp(t *testing.T) {
	p := problemOf(
		[]Group{{Needs: needs(1, 4)}},
		[]int{160},
		machine("a", 16, 4, 1, Use{Item: 0, Amount: 16}),
		machine("b", 16, 4, 2, Use{Item: 1, Amount: 16}),
		machine("c", 16, 4, 3, Use{Item: 2, Amount: 16}),
	)
	p.Budget = Budget{64, 64, 64}
	wantCost(t, pack(t, p, LastWave), 64*1+64*2+32*3)
}

// The small size is cheaper, but a subnet with room for two nodes needs the large one.
func TestFewAddressesMakeNodesLarge(t *testing.T) {
	address := Use{Item: 0, Amount: 1}
	p := problemOf(
		[]Group{{Needs: needs(1, 4)}},
		[]int{64},
		machine("small", 4, 4, 1, address),
		machine("large", 32, 4, 2, address),
	)
	p.Budget = Budget{2}
	wantCost(t, pack(t, p, FirstWave), 64*2)
}

func TestPodsBeyondTheBudgetAreUnserved(t *testing.T) {
	p := problemOf([]Group{{Needs: needs(1, 4)}}, []int{20}, machine("a", 8, 4, 1, Use{Item: 0, Amount: 8}))
	p.Budget = Budget{23}
	if r := pack(t, p, FirstWave); len(r.Purchases) != 2 || len(r.Unserved) != 4 {
		t.Errorf("%d nodes and %d pods unserved", len(r.Purchases), len(r.Unserved))
	}
}

func TestALaterTierGetsOnlyWhatTheFirstCannotTake(t *testing.T) {
	preferred := machine("preferred", 8, 4, 2, Use{Item: 0, Amount: 8})
	cheap := machine("cheap", 8, 4, 1)
	p := problemOf([]Group{{Needs: needs(1, 4)}}, []int{40}, preferred, cheap)
	p.Tiers = [][]*Machine{{preferred}, {cheap}}
	p.Budget = Budget{16}
	wantCost(t, pack(t, p, LastWave), 16*2+24*1)
}

// The preferred tier has only zone 1. It gets a third of the pods, rounded up.
func TestATierGetsTheShareOfItsZones(t *testing.T) {
	for pods, want := range map[int]int{1: 1, 2: 1, 30: 10, 31: 11} {
		spread := &Spread{MaxSkew: 1, Lead: map[string]int{"1": 0, "2": 0, "3": 0}}
		var machines []*Machine
		for _, zone := range []string{"3", "2", "1"} {
			machines = append(machines, inZone(zone, machine("cheap", 1, 4, 1)))
		}
		preferred := inZone("1", machine("preferred", 1, 4, 2))
		p := problemOf([]Group{{Needs: needs(1, 4), Spread: spread}}, []int{pods}, append(machines, preferred)...)
		p.Tiers = [][]*Machine{{preferred}, machines}
		wantCost(t, pack(t, p, LastWave), float64(2*want+pods-want))
	}
}

// Each zone has a tier of its own, and zone 1 has three pods more than the others.
func TestPodsSpreadOverTiers(t *testing.T) {
	spread := &Spread{MaxSkew: 1, Lead: map[string]int{"1": 3, "2": 0, "3": 0}}
	machines := []*Machine{
		inZone("1", machine("first", 1, 4, 1)),
		inZone("2", machine("second", 1, 4, 1)),
		inZone("3", machine("third", 1, 4, 1)),
	}
	p := problemOf([]Group{{Needs: needs(1, 4), Spread: spread}}, []int{27}, machines...)
	p.Tiers = slices.Collect(slices.Chunk(machines, 1))
	if got := vCPUsByFamily(pack(t, p, LastWave)); got["first"] != 7 || got["second"] != 10 || got["third"] != 10 {
		t.Errorf("got %v", got)
	}
}

func TestPodsThatKeepApartGetANodeEach(t *testing.T) {
	groups := []Group{{Needs: needs(1, 4), MaxPerNode: 1}, {Needs: needs(1, 4)}}
	r := pack(t, problemOf(groups, []int{10, 30}, machine("D", 4, 4, 1), machine("D", 64, 4, 1)), LastWave)
	wantCost(t, r, 40)
	if len(r.Purchases) != 10 {
		t.Errorf("%d nodes", len(r.Purchases))
	}
}

// Zone 1 has two pods more than the others, so of ten more it gets two, and the others four each.
func TestPodsThatSpreadEvenOutTheZones(t *testing.T) {
	spread := &Spread{MaxSkew: 1, Lead: map[string]int{"1": 2, "2": 0, "3": 0}}
	p := problemOf(
		[]Group{{Needs: needs(1, 4), Spread: spread}},
		[]int{10},
		inZone("1", machine("D", 2, 4, 1)),
		inZone("2", machine("D", 2, 4, 1)),
		inZone("3", machine("D", 2, 4, 1)),
	)
	pods := map[string]int{}
	for _, purchase := range pack(t, p, LastWave).Purchases {
		pods[purchase.Machine.Zone] += len(purchase.Pods)
	}
	if pods["1"] != 2 || pods["2"] != 4 || pods["3"] != 4 {
		t.Errorf("got %v", pods)
	}
}

// Zone 2 counts but has no machine, so zone 1 can have one pod and no more.
func TestAZoneWithoutMachinesEndsASpread(t *testing.T) {
	spread := &Spread{MaxSkew: 1, Lead: map[string]int{"1": 0, "2": 0}}
	p := problemOf([]Group{{Needs: needs(1, 4), Spread: spread}}, []int{10}, inZone("1", machine("D", 2, 4, 1)))
	if r := pack(t, p, LastWave); len(r.Purchases) != 1 || len(r.Unserved) != 9 {
		t.Errorf("%d nodes and %d pods unserved", len(r.Purchases), len(r.Unserved))
	}
}

func TestRoomThatIsThereIsNotBoughtAgain(t *testing.T) {
	p := problemOf([]Group{{Needs: needs(1, 4)}}, []int{12}, machine("D", 4, 4, 1))
	coming := machine("D", 8, 4, 1).Node
	coming.Holds = []bool{true}
	p.Nodes = []Node{coming}
	r := pack(t, p, FirstWave)
	wantCost(t, r, 4)
	if len(r.OnNodes[0]) != 8 {
		t.Errorf("%d pods land on the node that is coming", len(r.OnNodes[0]))
	}
}

// Nodes for zones 2 and 3 are on their way, and that for zone 1 has failed.
func TestASpreadBuysOnlyInTheZoneThatIsShort(t *testing.T) {
	spread := &Spread{MaxSkew: 1, Lead: map[string]int{"1": 0, "2": 0, "3": 0}}
	var machines []*Machine
	for _, zone := range []string{"1", "2", "3"} {
		machines = append(machines, inZone(zone, machine("D", 32, 4, 1)))
	}
	p := problemOf([]Group{{Needs: needs(1, 4), Spread: spread}}, []int{96}, machines...)
	p.Nodes = fleet(machines[1:]).nodes()
	if r := pack(t, p, LastWave); len(r.Purchases) != 1 || r.Purchases[0].Machine.Zone != "1" || len(r.Unserved) > 0 {
		t.Errorf("%d nodes and %d pods unserved", len(r.Purchases), len(r.Unserved))
	}
}

// The node that is coming holds 8 of the 20 pods of an open wave. The 4 new pods are bought for, wherever they are in the queue.
func TestDeferredPodsTakeRoomAndAreNotBoughtFor(t *testing.T) {
	m := machine("D", 4, 4, 1)
	coming := machine("D", 8, 4, 1)
	p := problemOf([]Group{{Needs: needs(1, 4)}}, []int{24}, m, coming)
	p.Nodes = []Node{coming.Node}
	for before := range 21 {
		p.Deferred = slices.Insert(slices.Repeat([]bool{true}, 20), before, false, false, false, false)
		wantCost(t, pack(t, p, FirstWave), 4)
	}
}

// Eight pods of an open wave will need two of the five nodes that the budget allows, which leaves three for 20 new pods.
func TestTheBudgetOfALastWaveIsKeptForIt(t *testing.T) {
	p := problemOf([]Group{{Needs: needs(1, 4)}}, []int{28}, machine("D", 4, 4, 1, Use{Item: 0, Amount: 1}))
	p.Budget = Budget{5}
	p.Deferred = slices.Concat(slices.Repeat([]bool{true}, 8), slices.Repeat([]bool{false}, 20))
	if r := pack(t, p, FirstWave); len(r.Purchases) != 3 || len(r.Unserved) != 8 {
		t.Errorf("%d nodes and %d pods unserved", len(r.Purchases), len(r.Unserved))
	}
}

// Zone 1 has no room, so only one of the four pods of zone 2 can land before the last wave. The others need that room later.
func TestNewPodsLeaveRoomForDeferredOnesThatSpread(t *testing.T) {
	spread := &Spread{MaxSkew: 1, Lead: map[string]int{"1": 0, "2": 0}}
	groups := []Group{{Needs: needs(1, 4), Spread: spread}, {Needs: needs(1, 4)}}
	coming := inZone("2", machine("D", 4, 4, 1))
	p := problemOf(groups, []int{8, 3}, coming, inZone("2", machine("D", 1, 4, 1)))
	p.Nodes = []Node{coming.Node}
	p.Deferred = append(slices.Repeat([]bool{true}, 8), false, false, false)
	wantCost(t, pack(t, p, FirstWave), 3)
}

func TestAFreeMachineIsBoughtOnlyAsNeeded(t *testing.T) {
	p := problemOf([]Group{{Needs: needs(1, 4)}}, []int{16}, machine("reserved", 8, 4, 0), machine("D", 8, 4, 1))
	if got := vCPUsByFamily(pack(t, p, FirstWave)); len(got) != 1 || got["reserved"] != 16 {
		t.Errorf("got %v", got)
	}
}

func TestPackFailsOnceItsTimeIsUp(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Pack(
		ctx,
		problemOf([]Group{{Needs: needs(1, 4)}}, []int{8}, machine("D", 4, 4, 1)),
		FirstWave,
	); err == nil {
		t.Error("no error")
	}
}

func isNew(m *Machine) *Machine {
	m.IsNew = true
	return m
}

func TestANewMachineMustSaveMoreThanTwoPercent(t *testing.T) {
	for price, want := range map[float64]string{0.99: "in use", 0.97: "new"} {
		p := problemOf(
			[]Group{{Needs: needs(1, 4)}},
			[]int{64},
			machine("in use", 16, 4, 1),
			isNew(machine("new", 16, 4, price)),
		)
		p.Variety = &Variety{MostNew: 5}
		if got := vCPUsByFamily(pack(t, p, LastWave)); got[want] != 64 {
			t.Errorf("with a new machine at %g, got %v", price, got)
		}
	}
}

// The machine in use leaves 12 vCPUs idle, which is 2% of 600.
func TestALargeClusterMayIdleALittleToSaveANewMachine(t *testing.T) {
	for running, want := range map[int]float64{300: 4, 600: 16} {
		p := problemOf([]Group{{Needs: needs(1, 4)}}, []int{4}, machine("D", 16, 4, 1), isNew(machine("D", 4, 4, 1)))
		p.Variety = &Variety{MostNew: 5}
		p.RunningVCPUs = running
		wantCost(t, pack(t, p, LastWave), want)
	}
}

// Each group has a cheap machine of its own, and only the dear one holds both.
func TestOneNewMachineIsOneThatHoldsAllPods(t *testing.T) {
	lean := isNew(machine("lean", 16, 1, 1))
	rich := isNew(machine("rich", 2, 32, 2))
	groups := []Group{{Needs: needs(16, 16)}, {Needs: needs(2, 64)}}
	p := problemOf(groups, []int{1, 1}, lean, rich, isNew(machine("dear", 32, 4, 3)))
	for most, want := range map[int]float64{2: 16*1 + 2*2, 1: 32 * 3} {
		p.Variety = &Variety{MostNew: most}
		wantCost(t, pack(t, p, LastWave), want)
	}
}

// The first tier would be cheapest with two machines, of 16 and 4 vCPUs.
func TestATierLeavesANewMachineForThePodsOfTheNext(t *testing.T) {
	large := isNew(machine("first", 16, 4, 1))
	small := isNew(machine("first", 4, 4, 1.01))
	huge := isNew(machine("second", 32, 4, 1))
	p := problemOf([]Group{{Needs: needs(1, 4)}, {Needs: needs(32, 4)}}, []int{20, 1}, large, small, huge)
	p.Tiers = [][]*Machine{{large, small}, {huge}}
	large.Uses = []Use{{Item: 0, Amount: 1}}
	small.Uses = large.Uses
	p.Budget = Budget{2}
	p.Variety = &Variety{MostNew: 2}
	wantCost(t, pack(t, p, LastWave), 2*16+32)
}

// Each zone needs one new machine, so the later tier needs only two of the three.
func TestATierInOneZoneKeepsItsNewMachine(t *testing.T) {
	spread := &Spread{MaxSkew: 1, Lead: map[string]int{"1": 0, "2": 0, "3": 0}}
	machines := []*Machine{isNew(inZone("1", machine("preferred", 10, 4, 2)))}
	for _, zone := range []string{"1", "2", "3"} {
		machines = append(machines, isNew(inZone(zone, machine("cheap", 10, 4, 1))))
	}
	p := problemOf([]Group{{Needs: needs(1, 4), Spread: spread}}, []int{30}, machines...)
	p.Tiers = [][]*Machine{machines[:1], machines[1:]}
	p.Variety = &Variety{MostNew: 3}
	wantCost(t, pack(t, p, LastWave), 10*2+20*1)
}

// Eight small nodes cost 32, and one large one 40.
func TestNodesGrowAsPlacesRunOut(t *testing.T) {
	place := Use{Item: 0, Amount: 1}
	for name, c := range map[string]struct {
		taken  int
		coming Amounts
		cost   float64
	}{
		"plenty":              {cost: 32},
		"most are taken":      {taken: 400, cost: 40},
		"many pods will come": {coming: needs(1, 4).Times(3000), cost: 40},
	} {
		t.Run(name, func(t *testing.T) {
			p := problemOf(
				[]Group{{Needs: needs(1, 4)}},
				[]int{32},
				machine("small", 4, 4, 1, place),
				machine("large", 32, 4, 1.25, place),
			)
			p.Budget = Budget{100}
			p.Places = map[int]int{place.Item: c.taken}
			p.Coming = c.coming
			wantCost(t, pack(t, p, LastWave), c.cost)
		})
	}
}

// The large pods are a tenth of all by number, and most of the load.
func TestAFirstWaveHoldsNineTenthsOfThePodsAndOfTheirLoad(t *testing.T) {
	groups := []Group{{Needs: needs(0.3, 1.2)}, {Needs: needs(5, 20)}}
	for large := 10; large <= 40; large += 5 {
		small := 9 * large
		p := problemOf(groups, []int{small, large}, machine("D", 8, 4, 1), machine("D", 16, 4, 1), machine("D", 32, 4, 1))
		pods := 0
		cpus := 0.0
		for _, purchase := range pack(t, p, FirstWave).Purchases {
			for _, pod := range purchase.Pods {
				pods++
				cpus += groups[p.Queue[pod]].Needs[CPUs]
			}
		}
		allCPUs := 0.3*float64(small) + 5*float64(large)
		if pods < small || cpus < 0.9*allCPUs {
			t.Errorf("it holds %d of %d pods, and %.0f of %.0f CPUs", pods, small+large, cpus, allCPUs)
		}
	}
}

// The small pods come last, and are many of the pods and little of the load.
func TestAFirstWaveHoldsNineTenthsOfThePodsWhenItsNodesComeOneByOne(t *testing.T) {
	groups := []Group{{Needs: needs(5, 20)}, {Needs: needs(2, 16)}, {Needs: needs(0.25, 1)}}
	machines := []*Machine{machine("D", 8, 4, 1), machine("D", 16, 4, 1), machine("D", 64, 4, 1), machine("E", 16, 8, 1.3)}
	for large := 50; large <= 120; large += 10 {
		p := problemOf(groups, []int{large, 30, 100}, machines...)
		var nodes []Node
		for _, purchase := range pack(t, p, FirstWave).Purchases {
			nodes = append(nodes, purchase.Machine.Node)
		}
		if left := newBatch(p).leftAfterArrivals(nodes); len(left.pods) > len(p.Queue)/10 {
			t.Errorf("it leaves %d of %d pods", len(left.pods), len(p.Queue))
		}
	}
}

// Two nodes hold these four in the order of the queue. Where the small pods share a node, a large one needs a third. That is
// 2% of 50 nodes.
func TestALastWaveHasRoomForAnotherOrderWhereThatTakesLittle(t *testing.T) {
	groups := []Group{{Needs: needs(5, 1)}, {Needs: needs(3, 1)}}
	for running, want := range map[int]float64{0: 2 * 8, 40: 2 * 8, 60: 3 * 8} {
		p := problemOf(groups, []int{2, 2}, machine("D", 8, 4, 1))
		p.RunningVCPUs = running * 8
		wantCost(t, pack(t, p, LastWave), want)
	}
}
