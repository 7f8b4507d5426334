package karpenter

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/internal/controller/launcher"
)

const (
	// watchInterval is how often the machines are listed. At two pages a LIST, that takes a fifth of what AKS allows.
	watchInterval = 10 * time.Second
	// questionsPerWatch is how many machines that a LIST leaves out are asked about after it.
	questionsPerWatch = 10
	// failuresPerWatch ends the questions early, for the rest would likely fail too, each after its retries.
	failuresPerWatch = 2
)

// watcher keeps the inventory true. It depends on nothing that a launch needs.
type watcher struct{ *parts }

func (w watcher) run(ctx context.Context) error {
	claimsErr := w.readClaims(ctx)
	began := w.Clock.Now()
	reading := w.inventory.mark()
	listed, listErr := w.Launcher.List(ctx)
	w.inventory.see(reading, listed...)
	missing := w.inventory.endList(began, listed, listErr != nil, questionsPerWatch)
	err := errors.Join(listErr, w.askAboutAll(ctx, missing, listErr == nil))
	w.health.report(conditionListed, "ListFailed", err)
	return errors.Join(err, claimsErr)
}

func (w watcher) askAboutAll(ctx context.Context, claims []string, listed bool) error {
	var errs []error
	for _, claim := range claims {
		if len(errs) == failuresPerWatch {
			break
		}
		if err := w.askAbout(ctx, claim, listed); err != nil {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// readClaims has the inventory expect the machines that NodeClaims name, so that it knows them over a restart too.
func (w watcher) readClaims(ctx context.Context) error {
	var source client.Reader = w.API
	first := !w.inventory.hasInherited()
	if first {
		source = w.Uncached
	}
	claims := &karpv1.NodeClaimList{}
	if err := source.List(ctx, claims, client.UnsafeDisableDeepCopy); err != nil {
		return fmt.Errorf("listing NodeClaims: %w", err)
	}
	names := map[string]bool{}
	for i := range claims.Items {
		claim := &claims.Items[i]
		names[claim.Name] = true
		if w.Launcher.Made(claim.Name, claim.Status.ProviderID) {
			w.inventory.expect(claim.Name, claim.Status.ProviderID)
		}
	}
	if first {
		w.inventory.inherit(names)
	}
	return nil
}

// askAbout asks Azure about one machine that a LIST has not shown. listed is set if that LIST claimed to be whole.
func (w watcher) askAbout(ctx context.Context, claim string, listed bool) error {
	log := ctrllog.FromContext(ctx)
	w.inventory.noteAsked(claim)
	reading := w.inventory.mark()
	m, err := w.Launcher.Find(ctx, claim)
	if errors.Is(err, launcher.ErrNotFound) {
		if last := w.inventory.forget(reading, claim); last != nil {
			log.Info("The machine is gone.", "reason", "Gone", "claim", claim, "providerID", last.ProviderID)
		}
		return nil
	}
	if err != nil {
		return fmt.Errorf("reading the machine of %s: %w", claim, err)
	}
	w.inventory.see(reading, m)
	if listed && m.State != launcher.Deleting && w.inventory.once(claim, "unlisted") {
		log.Info("Azure's list leaves out a machine that exists.", "reason", "Unlisted", "claim", claim)
	}
	return nil
}
