package launcher_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/nodefit/nodefit/internal/controller/karpenter"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/sandbox"
	"github.com/nodefit/nodefit/test/world"
)

var runs = flag.Uint64("runs", 8, "number of seeded runs with each launcher")

// shortRuns is the most runs under -short.
const shortRuns = 2

// Each launcher goes through random troubles in the sandbox, settles, and is held against what the sandbox has. So does a
// fleet whose launcher changes at each restart.
func TestNothingIsLeakedByAnyLauncher(t *testing.T) {
	seeds := *runs
	if testing.Short() {
		seeds = min(seeds, shortRuns)
	}
	for name, launchers := range map[string][]*fit.Provider{
		"machines":   {fit.Nodefit},
		"scale-sets": {fit.ScaleSets},
		"changing":   fit.Launchers,
	} {
		launched := 0
		for seed := range seeds {
			options := sandbox.Options{
				Seed:                seed,
				UsageLag:            time.Minute,
				LaunchSpread:        30 * time.Second,
				CorrectCounts:       seed%2 == 1,
				ListFailedInstances: seed%4 >= 2,
			}
			t.Run(fmt.Sprint(name, "/seed-", seed), func(t *testing.T) {
				world.Run(t, launchers[0], options, func(t *testing.T, w *world.World) {
					r := &run{World: w, t: t, random: rand.New(rand.NewPCG(seed, 2)), launchers: launchers}
					r.goThroughTroubles()
					launched += w.Azure.Stats().Launches
				})
			})
		}
		t.Logf("%s: %d machines in %d runs", name, launched, seeds)
	}
}

type run struct {
	*world.World
	t         *testing.T
	random    *rand.Rand
	launchers []*fit.Provider
}

func (r *run) goThroughTroubles() {
	launch(r.World, "first")
	for step := range 30 {
		r.trouble(step)
		time.Sleep(time.Duration(r.random.IntN(80)) * time.Second)
	}
	r.Note("the troubles end")
	r.setFaults(nil, false)
	r.settle()
	r.CheckBooks()

	r.DeleteClaims(r.Claims()...)
	time.Sleep(25 * time.Minute)
	r.CheckBooks()
	if left := r.Claims(); len(left) > 0 {
		r.t.Errorf("these cannot be deleted: %v", left)
	}
	for _, pool := range r.Azure.Pools() {
		if !pool.Machines {
			r.t.Errorf("the empty pool %s is left", pool.Name)
		}
	}
}

// settle waits until every launch has ended and every orphan has had its grace, with a person at hand to allow its removal.
func (r *run) settle() {
	time.Sleep(20 * time.Minute)
	r.AllowRemoval()
	time.Sleep(karpenter.OrphanGrace + 10*time.Minute)
}

func (r *run) setFaults(faults map[string]float64, emptyLists bool) {
	r.Azure.Configure(func(o *sandbox.Options) {
		o.Faults = faults
		o.EmptyMachineList = emptyLists
	})
}

// trouble does one thing at random.
func (r *run) trouble(step int) {
	victim := pick(r.random, r.Claims())
	switch r.random.IntN(12) {
	case 0, 1, 2:
		r.addClaims(step)
	case 3, 4:
		r.Start(pick(r.random, r.launchers))
	case 5, 6:
		share := func(most float64) float64 { return most * float64(r.random.IntN(3)) / 2 }
		faults := map[string]float64{
			sandbox.FaultError:      share(0.4),
			sandbox.FaultDrop:       share(0.2),
			sandbox.FaultLostReply:  share(0.6),
			sandbox.FaultAllocation: share(0.2),
			sandbox.FaultRace:       share(0.5),
		}
		emptyLists := r.random.IntN(3) == 0
		r.Note(fmt.Sprint("faults: ", faults, ", empty lists: ", emptyLists))
		r.setFaults(faults, emptyLists)
	case 7:
		r.Note("evicting " + victim)
		r.Evict(victim)
	case 8, 9:
		r.Note("deleting " + victim)
		r.DeleteClaims(victim)
	case 10:
		r.Note("losing " + victim)
		r.LoseClaim(victim)
	case 11:
		r.occupyAPool()
	}
}

func (r *run) addClaims(step int) {
	nodePool := pick(r.random, []string{world.OnDemandPool, world.OnDemandPool, world.SpotPool})
	for i := range 1 + r.random.IntN(6) {
		name := fmt.Sprintf("claim-%d-%d", step, i)
		r.Note("adding " + name)
		r.AddClaims(nodePool, []string{world.Size, world.OtherSize}, name)
	}
}

// occupyAPool has AKS start an operation of its own on some Node's pool.
func (r *run) occupyAPool() {
	if node := pick(r.random, r.Nodes()); node != nil && node.Labels["agentpool"] != "" {
		order := fmt.Sprintf("busy/%s?for=%dm", node.Labels["agentpool"], 1+r.random.IntN(7))
		r.Note(order)
		r.Azure.Steer(order)
	}
}

// pick gives the zero value where there is nothing to pick.
func pick[T any](random *rand.Rand, from []T) (picked T) {
	if len(from) == 0 {
		return picked
	}
	return from[random.IntN(len(from))]
}
