package karpenter

import (
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/nodefit/nodefit/internal/quota"
	"github.com/nodefit/nodefit/internal/recorded"
)

var fourVCPUs = quota.Charge{Family: "family", VCPUs: 4}

func reading(used int) quota.Ledger {
	return quota.Ledger{"family": {Name: "family", Used: used, Limit: 50}, quota.Regional: {Name: "cores", Used: used, Limit: 1000}}
}

func TestLedgerCountsNothingTwice(t *testing.T) {
	recorded.Seed(t, 200)
	rapid.Check(t, func(t *rapid.T) {
		l, now, others := NewLedger(1), time.Unix(1e9, 0), rapid.IntRange(0, 30).Draw(t, "others")
		l.now = func() time.Time { return now }
		l.Square(reading(others))
		ours, history := map[string]bool{}, []int{0} // how many machines Azure had at each second
		for _, name := range rapid.SliceOfN(rapid.StringMatching("[a-m]"), 1, 100).Draw(t, "machines") {
			switch fits := others+4*len(ours)+4 <= 50; {
			case ours[name]:
				l.Release(name)
				delete(ours, name)
			case l.Reserve(name, fourVCPUs) != fits:
				t.Fatalf("%d in use; fits: %t", others+4*len(ours), fits)
			case fits:
				l.Confirm(name, fourVCPUs, now)
				ours[name] = true
			}
			seconds := rapid.IntRange(1, 100).Draw(t, "seconds")
			now, history = now.Add(time.Duration(seconds)*time.Second), append(history, slices.Repeat([]int{len(ours)}, seconds)...)
			l.Square(reading(others + 4*history[max(len(history)-rapid.IntRange(1, 179).Draw(t, "lag"), 0)]))
			if used := l.View()["family"].Used; used != others+4*len(ours) {
				t.Fatalf("the ledger has %d, and Azure %d", used, others+4*len(ours))
			}
		}
		now = now.Add(usageLag + time.Second)
		if l.Square(reading(others + 7 + 4*len(ours))); l.View()["family"].Used != others+7+4*len(ours) {
			t.Fatalf("another cluster's 7 vCPUs are missed: %v", l.View())
		}
	})
}

func TestReservationsAreAtomic(t *testing.T) {
	l := NewLedger(1)
	l.Square(reading(10))
	var granted atomic.Int32
	var wg sync.WaitGroup
	for i := range 200 {
		wg.Go(func() {
			if l.Square(reading(10)); l.Reserve(strconv.Itoa(i), fourVCPUs) {
				granted.Add(1)
			}
		})
	}
	if wg.Wait(); granted.Load() != 10 {
		t.Errorf("40 free vCPUs paid for %d machines of 4", granted.Load())
	}
}
