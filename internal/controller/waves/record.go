package waves

import (
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/nodefit/nodefit/internal/packer"
)

const (
	// wavesPerPod is how many waves a pod is in before it takes Karpenter's path.
	wavesPerPod = 2
	// lossesPerPod is how many waves do not count, because they lost a node.
	lossesPerPod = 3
)

// record holds the waves that are open, and what each pod has had. It is lost at a restart, which does no harm: the packer
// counts the nodes that are on their way, and so buys only what they will not hold.
type record struct {
	mu    sync.Mutex
	waves []*wave
	pods  map[types.UID]history
}

type history struct {
	// held is set while the pod is in an open wave.
	held   bool
	waves  int
	losses int
}

func newRecord() *record { return &record{pods: map[types.UID]history{}} }

func (r *record) of(pod types.UID) history {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.pods[pod]
}

func (r *record) isHeld(pod types.UID) bool { return r.of(pod).held }

func (r *record) isKarpenters(pod types.UID) bool { return r.of(pod).waves >= wavesPerPod }

// waveFor is the last if a wave has left any of the pods behind.
func (r *record) waveFor(pods []*corev1.Pod) packer.Wave {
	wasLeftBehind := func(pod *corev1.Pod) bool {
		h := r.of(pod.UID)
		return !h.held && h.waves > 0
	}
	if slices.ContainsFunc(pods, wasLeftBehind) {
		return packer.LastWave
	}
	return packer.FirstWave
}

// handOver leaves pods to Karpenter for good.
func (r *record) handOver(pods []*corev1.Pod) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, pod := range pods {
		r.pods[pod.UID] = history{waves: wavesPerPod}
	}
}

// open puts the pods that are in no wave into a new one, or into one that has only just begun. Pods take any node that
// comes, so what is left over of batches that follow closely is known only once the nodes of them all are full.
// The wave awaits the NodeClaims that are bought for it, and older ones that have room for its pods.
func (r *record) open(pods []*corev1.Pod, bought, older []string, now time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.waves) == 0 || !r.waves[len(r.waves)-1].takesMore(now) {
		r.waves = append(r.waves, &wave{openedAt: now})
	}
	w := r.waves[len(r.waves)-1]
	w.bought = append(w.bought, bought...)
	w.claims = slices.Concat(w.claims, bought, older)
	for _, pod := range pods {
		if h := r.pods[pod.UID]; !h.held {
			h.held = true
			r.pods[pod.UID] = h
			w.pods = append(w.pods, pod.UID)
		}
	}
}

// awaits reports whether an open wave waits for a NodeClaim.
func (r *record) awaits(claim string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.ContainsFunc(r.waves, func(w *wave) bool { return slices.Contains(w.claims, claim) })
}

func (r *record) isEmpty() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.pods) == 0 && len(r.waves) == 0
}

// update closes the waves that are over, and forgets the pods that need no node any more. It gives the NodeClaims that the
// other waves wait for, and whether a closed wave has left pods behind.
func (r *record) update(seen sight) (awaited sets.Set[string], leftPods bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(r.pods, func(pod types.UID, _ history) bool { return !seen.waiting.Has(pod) })
	awaited = sets.New[string]()
	var open []*wave
	for _, w := range r.waves {
		if end := w.update(seen); end == stillOpen {
			open = append(open, w)
			awaited.Insert(w.claims...)
		} else {
			r.close(w, end)
			leftPods = leftPods || len(w.pods) > 0
		}
	}
	r.waves = open
	return awaited, leftPods
}

func (r *record) close(w *wave, end ending) {
	for _, pod := range w.pods {
		h := r.pods[pod]
		h.held = false
		if end == lostANode && h.losses < lossesPerPod {
			h.losses++
		} else {
			h.waves++
		}
		r.pods[pod] = h
	}
}
