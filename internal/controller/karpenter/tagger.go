package karpenter

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/controller/launcher"
)

const (
	// retagsPerRound leaves room for launches while a change of tags goes through many machines.
	retagsPerRound = 4
	// retagInterval is the least time between two tries on one machine, so that one which fails holds up no other.
	retagInterval = 2 * time.Minute
)

// tagger brings machines' tags up to date, and takes over those that have no cluster UID.
type tagger struct {
	*parts
	// tries holds the last try on each machine whose tags are not yet known to be right.
	tries map[string]try
	// stopped is set once a machine has failed in a change of its tags. That drifts its node, so no other is risked.
	stopped error
}

type try struct {
	at  time.Time
	err error
}

func newTagger(p *parts) *tagger { return &tagger{parts: p, tries: map[string]try{}} }

func (t *tagger) run(ctx context.Context) error {
	t.reviewTries()
	if t.stopped != nil {
		return t.stopped
	}
	var errs []error
	retags := 0
	for _, m := range t.inventory.machines() {
		if retags == retagsPerRound {
			break
		}
		if !t.mayRetag(m) {
			continue
		}
		tags, err := t.wanted(ctx, m)
		switch {
		case err != nil:
			errs = append(errs, err)
		case maps.Equal(tags, m.Tags):
			delete(t.tries, m.Claim)
		default:
			retags++
			t.tries[m.Claim] = try{at: t.Clock.Now(), err: t.retag(ctx, m, tags)}
		}
	}
	for _, claim := range slices.Sorted(maps.Keys(t.tries)) {
		errs = append(errs, t.tries[claim].err)
	}
	return errors.Join(errs...)
}

// reviewTries stops the tagger if a change of tags has left a machine Failed, and forgets the machines that are gone.
func (t *tagger) reviewTries() {
	for claim := range t.tries {
		m := t.inventory.machine(claim)
		switch {
		case m == nil:
			delete(t.tries, claim)
		case m.State == launcher.Failed:
			t.stopped = fmt.Errorf(
				"the machine of %s has failed in a change of its tags, so none is tagged until a restart: %s",
				claim,
				m.Failure.Summary,
			)
		}
	}
}

func (t *tagger) mayRetag(m *launcher.Machine) bool {
	if last, tried := t.tries[m.Claim]; tried && t.Clock.Since(last.at) < retagInterval {
		return false
	}
	return m.State == launcher.Running && t.identity.of(m) != theirs && !t.inventory.isGoing(m)
}

func (t *tagger) retag(ctx context.Context, m *launcher.Machine, tags map[string]string) error {
	if err := t.Launcher.Retag(ctx, m, tags); err != nil {
		return fmt.Errorf("the machine of %s: %w", m.Claim, err)
	}
	if t.identity.of(m) == unproved {
		const message = "The machine of %s is now tagged as this cluster's."
		t.story.tell(ctx, m, news(t.identity.reference(), "TookOverMachine", message, m.Claim))
	}
	return nil
}

// wanted is the tags that a machine is to have.
func (t *tagger) wanted(ctx context.Context, m *launcher.Machine) (map[string]string, error) {
	claim := &karpv1.NodeClaim{}
	err := t.API.Get(ctx, client.ObjectKey{Name: m.Claim}, claim)
	if apierrors.IsNotFound(err) {
		return t.withoutClaim(ctx, m)
	}
	if err != nil || claim.DeletionTimestamp != nil {
		return m.Tags, err
	}
	tags := maps.Clone(m.Tags)
	class, err := t.class(ctx, claim.Spec.NodeClassRef)
	if client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	if err == nil && m.Tags[tagTagsHash] != tagsHash(class) {
		tags = t.classTags(claim, class)
		for name, value := range m.Tags {
			if strings.HasPrefix(name, "nodefit-") && name != tagTagsHash {
				tags[name] = value
			}
		}
	}
	if err == nil && !hashIsComparable(m) { // another release made the hash, so the class is taken as it is
		tags[tagClassHash] = class.Hash()
		tags[tagHashVersion] = v1beta1.HashVersion
	}
	if latest := t.images.known().LatestVersion(); tags[launcher.TagImages] == "" && latest != "" {
		tags[launcher.TagImages] = latest
	}
	tags[launcher.TagClusterUID] = string(t.identity.uid)
	return tags, nil
}

// withoutClaim takes over a machine that only a Node here names.
func (t *tagger) withoutClaim(ctx context.Context, m *launcher.Machine) (map[string]string, error) {
	if t.identity.of(m) != unproved {
		return m.Tags, nil
	}
	nodes, err := nodesByProviderID(ctx, t.API)
	if nodes[strings.ToLower(m.ProviderID)] == nil {
		return m.Tags, err
	}
	tags := maps.Clone(m.Tags)
	tags[launcher.TagClusterUID] = string(t.identity.uid)
	return tags, nil
}
