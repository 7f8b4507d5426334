package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	scheduler "sigs.k8s.io/karpenter/pkg/controllers/provisioning/scheduling"

	"github.com/nodefit/nodefit/internal/buyer"
	"github.com/nodefit/nodefit/internal/instancetype"
)

var (
	errNoNodePool = errors.New("there is no NodePool that could launch a node")
	errNoOffering = errors.New("no offering is left for its NodeClaim")
)

// ignoredError is why Karpenter does not even try to place a pod.
type ignoredError struct{ error }

// refusedError is Azure's answer to the launch that a pod was waiting for.
type refusedError struct {
	error
	obstacle poolObstacle
}

// run finds nodes for pods as the provider would.
func (s *simulation) run(ctx context.Context, pods []*corev1.Pod) error {
	waiting := s.admit(ctx, pods)
	if s.cloud.site.Provider.Packs {
		if err := s.runPacker(ctx, waiting); err != nil {
			return err
		}
	}
	return s.runKarpenter(ctx, s.stillWaiting(waiting))
}

// runKarpenter schedules and launches, round after round, until every pod has a node or a round changes nothing.
func (s *simulation) runKarpenter(ctx context.Context, waiting []*corev1.Pod) error {
	index := indexPods(waiting)
	placedAny := true
	for len(waiting) > 0 {
		offeringsChanged, err := s.refresh(ctx)
		if err != nil {
			return err
		}
		if !offeringsChanged && !placedAny {
			return nil
		}
		results, err := s.schedule(ctx, waiting)
		if err != nil {
			return err
		}
		placedAny = s.carryOut(results, index)
		waiting = s.stillWaiting(waiting)
	}
	return nil
}

// admit marks all pods as unplaced, and returns those that Karpenter would try to place.
func (s *simulation) admit(ctx context.Context, pods []*corev1.Pod) []*corev1.Pod {
	admitted := make([]*corev1.Pod, 0, len(pods))
	for _, pod := range pods {
		if err := s.validate(ctx, pod); err != nil {
			s.unplaced[pod] = ignoredError{err}
			continue
		}
		s.unplaced[pod] = errNoNodePool // until the scheduler has more to say
		admitted = append(admitted, pod)
	}
	return admitted
}

// validate saves the time of asking Karpenter about a pod that has nothing it could object to.
func (s *simulation) validate(ctx context.Context, pod *corev1.Pod) error {
	if pod.Spec.Affinity == nil && len(pod.Spec.NodeSelector) == 0 && len(pod.Spec.Volumes) == 0 {
		return nil
	}
	return s.provisioner.Validate(ctx, pod)
}

func (s *simulation) stillWaiting(pods []*corev1.Pod) []*corev1.Pod {
	return slices.DeleteFunc(slices.Clone(pods), func(pod *corev1.Pod) bool { return s.unplaced[pod] == nil })
}

// carryOut does what the scheduler has decided.
func (s *simulation) carryOut(results scheduler.Results, index podIndex) (placedAny bool) {
	for pod, err := range results.PodErrors {
		s.unplaced[pod] = err
	}
	placedAny = s.fillExistingNodes(results, index)
	for _, claim := range results.NewNodeClaims {
		pods := index.originals(claim.Pods)
		if err := s.launch(claim, pods); err != nil {
			for _, pod := range pods {
				s.unplaced[pod] = err
			}
			continue
		}
		placedAny = true
	}
	return placedAny
}

func (s *simulation) fillExistingNodes(results scheduler.Results, index podIndex) (placedAny bool) {
	for _, existing := range results.ExistingNodes {
		if len(existing.Pods) == 0 {
			continue
		}
		pods := index.originals(existing.Pods)
		if launched := s.launchedNode(existing.Name()); launched != nil {
			launched.pods = append(launched.pods, pods...)
		} else {
			s.podsOnGivenNodes += len(pods)
		}
		s.bind(existing.Name(), pods...)
		placedAny = true
	}
	return placedAny
}

// launch asks for one NodeClaim's node as the provider would: once, for the best offering that it takes to be available.
// The error is why the pods get no node.
func (s *simulation) launch(claim *scheduler.NodeClaim, pods []*corev1.Pod) error {
	p := s.cloud.pool(claim.NodePoolName)
	choices := s.choicesFor(p, claim)
	available := s.cloud.allocator.Available(p.Verdict)
	choices = slices.DeleteFunc(choices, func(c instancetype.Choice) bool { return !available(c.Offering) })
	if len(choices) == 0 {
		return errNoOffering
	}
	choice := buyer.Chosen(choices, claim.Annotations)
	gate, why := s.cloud.launch(p, choice.Offering)
	if gate == "" {
		s.addNode(p, choice, claim.Requirements, pods)
		return nil
	}
	s.countRefusal(RefusedLaunch{
		NodePool:     p.NodePool.Name,
		Size:         choice.Size.Name,
		CapacityType: choice.CapacityType(),
		Gate:         gate,
		Reason:       why,
	})
	provider := p.Site.Provider.Title
	return refusedError{
		error:    fmt.Errorf("%s picks %s, which Azure refuses (%s): %s", provider, choice.Size.Name, gate, why),
		obstacle: poolObstacle{pool: p.NodePool.Name, kind: obstacleOf(gate)},
	}
}

// choicesFor lists the offerings that suit a NodeClaim, in the provider's order.
func (s *simulation) choicesFor(p *pool, claim *scheduler.NodeClaim) []instancetype.Choice {
	return instancetype.Choices(p.Site.Market, claim.InstanceTypeOptions, claim.Requirements, s.nodesInZone)
}

// countRefusal adds an attempt to the refusals of one size by one gate, which keep the reason of the first.
func (s *simulation) countRefusal(r RefusedLaunch) {
	for i, earlier := range s.refused {
		sameLaunch := earlier.NodePool == r.NodePool && earlier.Size == r.Size && earlier.CapacityType == r.CapacityType
		if sameLaunch && earlier.Gate == r.Gate {
			s.refused[i].Attempts++
			return
		}
	}
	r.Attempts = 1
	s.refused = append(s.refused, r)
}

// podIndex finds a pod from the copy that Karpenter has scheduled.
type podIndex map[types.UID]*corev1.Pod

func indexPods(pods []*corev1.Pod) podIndex {
	index := make(podIndex, len(pods))
	for _, pod := range pods {
		index[pod.UID] = pod
	}
	return index
}

func (index podIndex) originals(copies []*corev1.Pod) []*corev1.Pod {
	pods := make([]*corev1.Pod, len(copies))
	for i, pod := range copies {
		pods[i] = index[pod.UID]
	}
	return pods
}
