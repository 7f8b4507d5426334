package karpenter

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nodefit/nodefit/internal/controller/launcher"
)

var runs = flag.Uint64("runs", 100, "number of seeded runs of the simulation")

// shortRuns is the most runs under -short.
const shortRuns = 10

// TestNothingIsLeakedDoubledOrWronglyDeleted puts the provider through random troubles, lets it settle, and holds its
// picture against Azure's.
func TestNothingIsLeakedDoubledOrWronglyDeleted(t *testing.T) {
	seeds := *runs
	if testing.Short() {
		seeds = min(seeds, shortRuns)
	}
	launched := 0
	for seed := range seeds {
		t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { launched += simulate(t, seed) })
		})
	}
	t.Logf("%d machines in %d runs", launched, seeds)
	if launched == 0 {
		t.Error("nothing was launched, so nothing is shown")
	}
}

// simulate gives the number of machines that were launched.
func simulate(t *testing.T, seed uint64) int {
	r := newRig(t, seed)
	r.azure.plant("theirs-by-uid", tagsOf("another-cluster"))
	r.azure.plant("theirs-unproved", tagsOf(""))
	r.plantNode("old", tagsOf(""), true)
	planted := len(r.azure.all)
	r.start()

	random := rand.New(rand.NewPCG(seed, 2))
	for step := range 25 {
		r.trouble(random, step)
		time.Sleep(time.Duration(random.IntN(50)) * time.Second)
	}
	r.azure.setFaults(faults{})
	r.settle()
	for _, name := range r.cluster.claimNames() {
		r.cluster.deleteClaim(name)
	}
	time.Sleep(10 * time.Minute)
	r.checkBooks()
	if left := r.cluster.claimNames(); len(left) > 0 {
		t.Errorf("these cannot be deleted: %v", left)
	}
	r.stop()
	return len(r.azure.all) - planted
}

// trouble does one thing at random.
func (r *rig) trouble(random *rand.Rand, step int) {
	var victim string
	if claims := r.cluster.claimNames(); len(claims) > 0 {
		victim = claims[random.IntN(len(claims))]
	}
	share := func(most float64) float64 { return most * float64(random.IntN(3)) / 2 }
	switch random.IntN(10) {
	case 0, 1, 2:
		for i := range 1 + random.IntN(8) {
			r.cluster.addClaim(fmt.Sprintf("claim-%d-%d", step, i))
		}
	case 3, 4:
		r.start()
	case 5, 6:
		r.azure.setFaults(faults{
			fail:        share(0.6),
			lostReply:   share(0.6),
			emptyList:   share(1),
			refusal:     share(0.2),
			lateFailure: share(0.2),
		})
	case 7:
		r.azure.evict(victim)
	case 8:
		r.cluster.deleteClaim(victim)
	case 9: // as in a restore from a backup that lacks it
		r.cluster.change(func() { delete(r.cluster.claims, victim) })
	}
}

// settle waits until every orphan has had its grace, with a person at hand to allow its removal.
func (r *rig) settle() {
	time.Sleep(6 * time.Minute) // by when Karpenter has given up on every launch
	r.allowRemoval()
	time.Sleep(OrphanGrace + 8*time.Minute)
	r.checkBooks()
}

// checkBooks wants one running machine for each NodeClaim and no other of ours, and the allocator equal to what is in use.
func (r *rig) checkBooks() {
	r.t.Helper()
	machines, takingRoom := r.azure.truth()
	want := slices.Sorted(slices.Values(append(r.cluster.claimNames(), "theirs-by-uid", "theirs-unproved")))
	if got := slices.Sorted(maps.Keys(machines)); !slices.Equal(got, want) {
		r.t.Errorf("Azure has %v, and there should be %v", got, want)
	}
	for _, name := range r.cluster.claimNames() {
		if m := machines[name]; m != nil && (m.State != launcher.Running || m.Tags[launcher.TagClusterUID] != clusterUID) {
			r.t.Errorf("%s is %s, with the tags %v", name, m.State, m.Tags)
		}
	}
	site := r.system.Allocator.After(r.system.Provider.offerings.site())
	if counted := site.Quota[family].Used; counted != othersVCPUs+vCPUsEach*takingRoom {
		r.t.Errorf("the allocator counts %d vCPUs, with %d machines", counted, takingRoom)
	}
	if counted := site.Subnets[0].Used; counted != othersAddresses+addressesEach*takingRoom {
		r.t.Errorf("the allocator counts %d addresses, with %d machines", counted, takingRoom)
	}
}
