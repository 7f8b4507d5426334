package karpenter

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/controller/insight"
	"github.com/nodefit/nodefit/internal/controller/launcher"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/explain"
	"github.com/nodefit/nodefit/internal/quota"
	"github.com/nodefit/nodefit/internal/unit"
	"github.com/nodefit/nodefit/internal/vmsize"
)

// The subscription: one family of sizes with 4 vCPUs, and a subnet from which each node takes 30 addresses.
const (
	family            quota.Key = "standarddsv5family"
	vCPUsEach                   = 4
	vCPULimit                   = 100
	othersVCPUs                 = 12
	addressesEach               = 30
	usableAddresses             = 1019
	othersAddresses             = 90
	providerIDPrefix            = "azure:///machines/"
	usageTrails                 = 90 * time.Second
	timeToProviderID            = 5 * time.Second
	timeToRun                   = time.Minute
	timeToDelete                = 30 * time.Second
	subnetsReadingAge           = 5 * time.Minute
)

var errAzure = errors.New("500 from Azure")

// faults are the shares of calls that go wrong.
type faults struct {
	fail, lostReply, emptyList, refusal, lateFailure float64
	// deleteRefused is answered with an error, and retagFails leaves its machine Failed.
	deleteRefused, retagFails float64
}

// vm is a machine as Azure has it.
type vm struct {
	launcher.Machine
	madeAt, deletedAt, evictedAt time.Time
	failsLate                    bool
}

// fakeAzure is a Launcher and its Surroundings, in the time of a synctest bubble.
type fakeAzure struct {
	t *testing.T
	// onDelete is told of each machine that the provider deletes.
	onDelete func(launcher.Machine)

	mu     sync.Mutex
	random *rand.Rand
	faults faults
	// all holds every machine that there has ever been, and live those that there are.
	all     []*vm
	live    map[string]*vm
	reading insight.Reading
}

func newFakeAzure(t *testing.T, seed uint64) *fakeAzure {
	return &fakeAzure{t: t, random: rand.New(rand.NewPCG(seed, 1)), live: map[string]*vm{}}
}

func (a *fakeAzure) setFaults(f faults) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.faults = f
}

// call takes a moment, as a request does, and then does some work under the lock unless the request fails.
func (a *fakeAzure) call(ctx context.Context, work func() error) error {
	a.mu.Lock()
	there := time.Duration(a.random.IntN(2000)) * time.Millisecond
	back := time.Duration(a.random.IntN(2000)) * time.Millisecond
	a.mu.Unlock()
	time.Sleep(there)
	a.mu.Lock()
	maps.DeleteFunc(a.live, func(_ string, m *vm) bool { return m.isGone(time.Now()) })
	err := errAzure
	if !a.chance(a.faults.fail) {
		err = work()
	}
	a.mu.Unlock()
	time.Sleep(back)
	return errors.Join(err, ctx.Err()) // a process that has been killed hears no reply
}

func (a *fakeAzure) chance(share float64) bool { return a.random.Float64() < share }

func (m *vm) isGone(at time.Time) bool {
	return !m.deletedAt.IsZero() && !at.Before(m.deletedAt.Add(timeToDelete))
}

// takesRoom reports whether the machine counted against quota and the subnet at some time.
func (m *vm) takesRoom(at time.Time) bool {
	evicted := !m.evictedAt.IsZero() && !at.Before(m.evictedAt)
	failed := m.failsLate && at.Sub(m.madeAt) >= timeToRun
	return !at.Before(m.madeAt) && !m.isGone(at) && !evicted && !failed
}

func (m *vm) shown() *launcher.Machine {
	shown := m.Machine
	shown.Age = time.Since(m.madeAt)
	if shown.Age >= timeToProviderID {
		shown.ProviderID = providerIDPrefix + m.Claim
	}
	switch {
	case !m.deletedAt.IsZero():
		shown.State = launcher.Deleting
	case !m.evictedAt.IsZero():
		shown.State = launcher.Evicted
	case shown.Age < timeToRun:
		shown.State = launcher.Creating
	case m.failsLate:
		shown.State = launcher.Failed
		shown.Failure = &explain.Cause{Kind: explain.Capacity, Summary: "No capacity."}
	default:
		shown.State = launcher.Running
	}
	return &shown
}

func (a *fakeAzure) nodesAt(at time.Time) int {
	count := 0
	for _, m := range a.all {
		if m.takesRoom(at) {
			count++
		}
	}
	return count
}

// truth gives the machines as they are, and how many of them take room.
func (a *fakeAzure) truth() (machines map[string]*launcher.Machine, takingRoom int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	machines = map[string]*launcher.Machine{}
	for claim, m := range a.live {
		if !m.isGone(time.Now()) {
			machines[claim] = m.shown()
		}
	}
	return machines, a.nodesAt(time.Now())
}

// plant adds a machine that has long been running.
func (a *fakeAzure) plant(claim string, tags map[string]string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	machine := launcher.Machine{Claim: claim, Size: "Standard_D4s_v5", Zone: "1", Tags: tags}
	a.add(&vm{Machine: machine, madeAt: time.Now().Add(-time.Hour)})
}

func (a *fakeAzure) add(m *vm) {
	a.all = append(a.all, m)
	a.live[m.Claim] = m
}

func (a *fakeAzure) evict(claim string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if m := a.live[claim]; m != nil && m.shown().State == launcher.Running {
		m.evictedAt = time.Now()
	}
}

func (a *fakeAzure) Prepare(ctx context.Context) error {
	return a.call(ctx, func() error { return nil })
}

func (a *fakeAzure) Supports(*v1beta1.AKSNodeClass) error { return nil }

func (a *fakeAzure) Made(claim, providerID string) bool { return providerID == providerIDPrefix+claim }

func (a *fakeAzure) Images(context.Context) (launcher.Images, error) {
	return launcher.Images{"Ubuntu": "Ubuntu-202601.01.0"}, nil
}

func (a *fakeAzure) Launch(ctx context.Context, request launcher.Request) (m *launcher.Machine, err error) {
	err = a.call(ctx, func() error {
		if a.live[request.Claim] == nil {
			if err := a.make(request); err != nil {
				return err
			}
		}
		if a.chance(a.faults.lostReply) {
			return errAzure
		}
		m = a.live[request.Claim].shown()
		return nil
	})
	if err != nil {
		return nil, err
	}
	return m, nil
}

func (a *fakeAzure) make(request launcher.Request) error {
	if othersVCPUs+vCPUsEach*(a.nodesAt(time.Now())+1) > vCPULimit {
		return &launcher.Refusal{Cause: &explain.Cause{Kind: explain.Quota, Summary: "No quota."}}
	}
	if a.chance(a.faults.refusal) {
		return &launcher.Refusal{Cause: &explain.Cause{Kind: explain.Capacity, Summary: "No capacity."}}
	}
	if slices.ContainsFunc(a.all, func(m *vm) bool { return m.Claim == request.Claim }) {
		a.t.Errorf("%s gets a second machine", request.Claim)
	}
	made := request.Machine()
	made.Tags = request.Tags
	a.add(&vm{Machine: *made, madeAt: time.Now(), failsLate: a.chance(a.faults.lateFailure)})
	return nil
}

func (a *fakeAzure) List(ctx context.Context) (listed []*launcher.Machine, err error) {
	err = a.call(ctx, func() error {
		if !a.chance(a.faults.emptyList) {
			for _, m := range a.live {
				listed = append(listed, m.shown())
			}
		}
		return nil
	})
	return listed, err
}

func (a *fakeAzure) Find(ctx context.Context, claim string) (m *launcher.Machine, err error) {
	err = a.call(ctx, func() error {
		if a.live[claim] == nil {
			return launcher.ErrNotFound
		}
		m = a.live[claim].shown()
		return nil
	})
	return m, err
}

func (a *fakeAzure) Delete(ctx context.Context, machines []*launcher.Machine) error {
	var deleted []launcher.Machine
	err := a.call(ctx, func() error {
		if a.chance(a.faults.deleteRefused) {
			return errAzure
		}
		for _, each := range machines {
			if m := a.live[each.Claim]; m != nil && m.deletedAt.IsZero() {
				deleted = append(deleted, *m.shown())
				m.deletedAt = time.Now()
			}
		}
		return nil
	})
	for _, m := range deleted {
		a.onDelete(m)
	}
	return err
}

func (a *fakeAzure) Retag(ctx context.Context, machine *launcher.Machine, tags map[string]string) error {
	return a.call(ctx, func() error {
		if m := a.live[machine.Claim]; m != nil {
			m.Tags = tags
			m.failsLate = m.failsLate || a.chance(a.faults.retagFails)
		}
		return nil
	})
}

func (a *fakeAzure) Expire()       {}
func (a *fakeAzure) Faults() error { return nil }

func (a *fakeAzure) ReadUsage(ctx context.Context) (usage quota.Ledger, err error) {
	err = a.call(ctx, func() error {
		used := othersVCPUs + vCPUsEach*a.nodesAt(time.Now().Add(-usageTrails))
		usage = quota.Ledger{family: {Name: string(family), Used: used, Limit: vCPULimit}}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return usage, nil
}

var oneFamily = sync.OnceValue(func() []*vmsize.Size {
	return slices.DeleteFunc(
		vmsize.Catalogue("eastus"),
		func(s *vmsize.Size) bool { return !strings.HasSuffix(s.Name, "_D4s_v5") },
	)
})

func (a *fakeAzure) Reading() insight.Reading {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.reading.Unit != nil && time.Since(a.reading.SubnetsReadAt) < subnetsReadingAge {
		return a.reading
	}
	cluster := &aks.Cluster{
		Name:    "demo",
		Region:  "eastus",
		Network: aks.Network{Plugin: "azure", LoadBalancerSKU: "standard"},
	}
	used := othersAddresses + addressesEach*a.nodesAt(time.Now())
	known := &estate.Estate{
		Sizes:   estate.ByLocation[[]*vmsize.Size]{{Region: "eastus"}: oneFamily()},
		Subnets: []*aks.Subnet{{ID: "/subnets/nodes", Usable: usableAddresses, Used: used}},
	}
	a.reading = insight.Reading{Unit: &unit.Unit{Estate: known, Cluster: cluster}, SubnetsReadAt: time.Now()}
	return a.reading
}
