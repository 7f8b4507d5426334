package waves

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodefit/nodefit/internal/packer"
)

// scene is a record with a clock, the pods that wait, and the NodeClaims.
type scene struct {
	*record
	now     time.Time
	waiting sets.Set[types.UID]
	claims  map[string]claimState
}

func newScene() *scene {
	return &scene{
		record:  newRecord(),
		now:     time.Unix(0, 0),
		waiting: sets.New[types.UID](),
		claims:  map[string]claimState{},
	}
}

func podsNamed(uids ...types.UID) []*corev1.Pod {
	var pods []*corev1.Pod
	for _, uid := range uids {
		pods = append(pods, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{UID: uid}})
	}
	return pods
}

func (s *scene) buy(claims []string, pods ...types.UID) {
	s.waiting.Insert(pods...)
	s.open(podsNamed(pods...), claims, nil, s.now)
}

// pass looks once a second, and reports whether a wave has left pods behind meanwhile.
func (s *scene) pass(span time.Duration) (leftPods bool) {
	for range span / time.Second {
		s.now = s.now.Add(time.Second)
		_, left := s.update(
			sight{now: s.now, waiting: s.waiting, claims: func(name string) claimState { return s.claims[name] }},
		)
		leftPods = leftPods || left
	}
	return leftPods
}

func TestAPodHasTwoWavesAndThenTakesKarpentersPath(t *testing.T) {
	s := newScene()
	for i, want := range []packer.Wave{packer.FirstWave, packer.LastWave} {
		if got := s.waveFor(podsNamed("a")); got != want || s.isKarpenters("a") {
			t.Fatalf("purchase %d is wave %d, and Karpenter's: %t", i, got, s.isKarpenters("a"))
		}
		s.claims["node"] = coming
		s.buy([]string{"node"}, "a")
		if s.pass(2*time.Minute) || !s.isHeld("a") {
			t.Fatal("the wave is over before its node has come")
		}
		s.claims["node"] = initialised
		if !s.pass(quietTime) || s.isHeld("a") {
			t.Fatal("the wave goes on")
		}
	}
	if !s.isKarpenters("a") {
		t.Error("there would be a third wave")
	}
}

func TestAWaveLastsWhileItsPodsLand(t *testing.T) {
	s := newScene()
	s.claims["node"] = initialised
	s.buy([]string{"node"}, "a", "b", "c", "left")
	for _, pod := range []types.UID{"a", "b", "c"} {
		if s.pass(quietTime - time.Second) {
			t.Fatalf("the wave is over before %s has landed", pod)
		}
		s.waiting.Delete(pod)
	}
	if !s.pass(quietTime + time.Second) {
		t.Error("the wave goes on")
	}
}

func TestAWaveDoesNotWaitForEver(t *testing.T) {
	for name, c := range map[string]struct {
		other    claimState
		patience time.Duration
	}{
		"for its first node": {other: coming, patience: nodePatience},
		"for a straggler":    {other: initialised, patience: stragglerPatience},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene()
			s.claims["other"] = c.other
			s.buy([]string{"late", "other"}, "a")
			if s.pass(c.patience) {
				t.Error("it is over too soon")
			}
			if !s.pass(quietTime + time.Second) {
				t.Error("it goes on")
			}
		})
	}
}

func TestAWaveThatLosesANodeEndsAtOnceAndCountsOnlyIfThatGoesOn(t *testing.T) {
	s := newScene()
	s.claims["failed"] = gone
	for i := range lossesPerPod + wavesPerPod {
		if s.isKarpenters("a") {
			t.Fatalf("the pod is Karpenter's after %d losses", i)
		}
		s.buy([]string{"failed", "coming"}, "a")
		if !s.pass(time.Second) {
			t.Fatal("the wave goes on")
		}
	}
	if !s.isKarpenters("a") {
		t.Error("the packer would try for ever")
	}
}

func TestNewPodsDoNotKeepOlderOnesWaiting(t *testing.T) {
	s := newScene()
	s.buy([]string{"first"}, "old")
	s.pass(joinTime)
	s.buy([]string{"second"}, "old", "new")
	s.claims["first"] = initialised
	s.pass(quietTime + time.Second)
	if s.isHeld("old") || !s.isHeld("new") {
		t.Errorf("held: the old pod %t, the new one %t", s.isHeld("old"), s.isHeld("new"))
	}
}

func TestAnOlderWavesNodeDoesNotMakeStragglersOfANewOnes(t *testing.T) {
	s := newScene()
	s.waiting.Insert("a")
	s.claims["older"] = initialised
	s.open(podsNamed("a"), []string{"own"}, []string{"older"}, s.now)
	if s.pass(nodePatience) {
		t.Error("the wave is over before its own node has come")
	}
}

func TestAWaveThatBuysNothingGoesByOlderNodes(t *testing.T) {
	s := newScene()
	s.waiting.Insert("a")
	s.claims["older"] = initialised
	s.open(podsNamed("a"), nil, []string{"older", "late"}, s.now)
	if s.pass(stragglerPatience) || !s.pass(quietTime+time.Second) {
		t.Error("the wave does not end with its patience for a straggler")
	}
}

func TestBatchesThatFollowCloselyAreOneWave(t *testing.T) {
	s := newScene()
	s.buy([]string{"first"}, "old")
	s.pass(joinTime - time.Second)
	s.buy([]string{"second"}, "old", "new")
	s.claims["first"] = initialised
	if s.pass(2 * quietTime) {
		t.Fatal("the wave is over while a node is on its way")
	}
	s.claims["second"] = initialised
	if !s.pass(quietTime) || s.isHeld("old") || s.isHeld("new") {
		t.Error("the wave goes on")
	}
}

func TestPodsThatHaveLandedAreForgotten(t *testing.T) {
	s := newScene()
	s.buy([]string{"node"}, "a")
	s.handOver(podsNamed("b"))
	s.waiting.Clear()
	if s.pass(time.Second) || !s.isEmpty() {
		t.Errorf("left: %v and %d waves", s.pods, len(s.waves))
	}
}
