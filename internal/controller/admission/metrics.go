package admission

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

// outcome is how a review has ended.
type outcome string

const (
	// skipped is a write that changes nothing which check reads.
	skipped outcome = "skipped"
	// accepted has no new error, though it may have findings.
	accepted outcome = "accepted"
	// overridden has a new error, and an annotation or its user lets it through.
	overridden outcome = "overridden"
	// wouldDeny has a new error, and the mode is warn.
	wouldDeny outcome = "would_deny"
	denied    outcome = "denied"
	// notJudged is let through for lack of data or time.
	notJudged outcome = "not_judged"
)

// All are vectors, even those without labels, so that they are absent while the webhook is off.
var (
	registry = promauto.With(metrics.Registry)

	reviews = registry.NewCounterVec(prometheus.CounterOpts{
		Name: "nodefit_admission_reviews_total",
		Help: "Writes of NodePools and node classes that the webhook has answered.",
	}, []string{"outcome", "dry_run"})
	reviewSeconds = registry.NewHistogramVec(prometheus.HistogramOpts{
		Name: "nodefit_admission_review_duration_seconds",
		Help: "How long the webhook takes to answer.",
	}, nil)
	certificateExpiry = registry.NewGaugeVec(prometheus.GaugeOpts{
		Name: "nodefit_admission_certificate_expiry_timestamp_seconds",
		Help: "When the certificate that the webhook serves ends, or 0 while it has none.",
	}, nil)
)

// startCounting makes each series, so that the first of an outcome shows as an increase.
func startCounting() {
	for _, o := range []outcome{skipped, accepted, overridden, wouldDeny, denied, notJudged} {
		reviews.WithLabelValues(string(o), "false")
		reviews.WithLabelValues(string(o), "true")
	}
}
