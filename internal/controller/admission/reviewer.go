package admission

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"strconv"
	"time"

	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/nodefit/nodefit/internal/survey"
)

const (
	// reviewTimeout leaves time to say so before the API server gives up, which the chart has it do after 5 seconds.
	reviewTimeout = 3 * time.Second
	// mostAtOnce keeps judgements that have outlasted their request from piling up beside the provider.
	mostAtOnce = 8
)

var errTooSlow = fmt.Errorf("it takes longer than %v", reviewTimeout)

// reviewer answers the API server.
type reviewer struct {
	options Options
	sites   *sites
	live    *liveObjects
	// running holds a token for each judgement.
	running chan struct{}
}

func newReviewer(api client.Reader, s *sites, o Options) *reviewer {
	startCounting()
	return &reviewer{options: o, sites: s, live: &liveObjects{api: api}, running: make(chan struct{}, mostAtOnce)}
}

// prepare keeps the site up to date. It judges the cluster's pools at a new one, so that the first request finds schemas
// compiled and policy's answers remembered.
func (r *reviewer) prepare(ctx context.Context) (err error) {
	defer recoverInto(ctx, &err)
	isNew, err := r.sites.refresh()
	if err != nil || !isNew {
		return err
	}
	objects, err := r.live.read(ctx)
	if err != nil {
		return err
	}
	latest := r.sites.latest.Load()
	u, err := unitOf(latest.unit, objects)
	if err != nil {
		return err
	}
	_, err = survey.At(latest.site, u, latest.options)
	return err
}

// Handle answers one request, and refuses it only for an error that it has found.
func (r *reviewer) Handle(ctx context.Context, request webhook.AdmissionRequest) webhook.AdmissionResponse {
	began := time.Now() // the API server waits by the wall clock
	a, err := r.reviewInTime(ctx, request)
	if err != nil {
		ctrllog.FromContext(ctx).Error(err, "admitted a change without judging it")
		a = unjudged(request.Kind.Kind+"/"+request.Name, err)
	}
	dryRun := ptr.Deref(request.DryRun, false)
	if len(a.newErrors) > 0 {
		ctrllog.FromContext(ctx).Info("a change brings in errors", "outcome", a.outcome, "rules", a.rules(), "dryRun", dryRun)
	}
	reviews.WithLabelValues(string(a.outcome), strconv.FormatBool(dryRun)).Inc()
	reviewSeconds.WithLabelValues().Observe(time.Since(began).Seconds())
	return a.response()
}

func (r *reviewer) reviewInTime(ctx context.Context, request webhook.AdmissionRequest) (answer, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, reviewTimeout, errTooSlow)
	defer cancel()
	select {
	case r.running <- struct{}{}:
	case <-ctx.Done():
		return answer{}, context.Cause(ctx)
	}
	type result struct {
		answer answer
		err    error
	}
	done := make(chan result, 1)
	go func() {
		defer func() { <-r.running }()
		a, err := r.review(ctx, request)
		done <- result{answer: a, err: err}
	}()
	select {
	case finished := <-done:
		return finished.answer, finished.err
	case <-ctx.Done():
		return answer{}, context.Cause(ctx)
	}
}

func (r *reviewer) review(ctx context.Context, request webhook.AdmissionRequest) (a answer, err error) {
	defer recoverInto(ctx, &err)
	c, err := changeOf(request)
	if err != nil || c == nil {
		return answer{outcome: skipped}, err
	}
	b, err := r.sites.basis()
	if err != nil {
		return answer{}, err
	}
	live, err := r.live.read(ctx)
	if err != nil {
		return answer{}, err
	}
	j, err := newJudgement(b, c, live, r.options.KnownRules)
	if err != nil {
		return answer{}, err
	}
	a, err = j.answer()
	if err != nil {
		return answer{}, err
	}
	return r.decide(a, j), nil
}

// decide says what becomes of a change that brings in errors.
func (r *reviewer) decide(a answer, j *judgement) answer {
	if len(a.newErrors) == 0 {
		return a
	}
	overrider := j.overriderOf(a.newErrors)
	switch {
	case j.change.isByAKS() || slices.Contains(r.options.ExemptUsers, j.change.user):
		a.outcome = overridden
	case overrider != nil:
		a.outcome = overridden
		a.notes = append(a.notes, overrideNote(overrider))
	case r.options.Mode == Deny:
		a.outcome = denied
		a.newErrors = j.withoutOverride(a.newErrors)
		a.denial = denial(j.after, a.newErrors)
	default:
		a.outcome = wouldDeny
	}
	return a
}

// recoverInto turns a panic into an error. It has to be deferred.
func recoverInto(ctx context.Context, err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("a bug in nodefit: %v", cause)
		ctrllog.FromContext(ctx).Error(*err, "recovered from a panic", "stack", string(debug.Stack()))
	}
}
