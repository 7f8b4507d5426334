package karpenter

import (
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/internal/controller/insight"
	"github.com/nodefit/nodefit/internal/explain"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/quota"
)

var launches = promauto.With(metrics.Registry).NewCounterVec(prometheus.CounterOpts{Name: "nodefit_launches_total",
	Help: "Launches by outcome: accepted, unavailable (Azure was not asked), error, evicted, or the kind of Azure's refusal."}, []string{"outcome"})

// scope is what a refusal strikes off. An empty field stands for any.
type scope struct {
	quota                           quota.Key
	size, zone, capacityType, class string
}

func exactly(o *fit.Offering) scope {
	return scope{size: o.Size.Name, zone: o.ZoneLabel, capacityType: o.CapacityType()}
}

func (p *Provider) isStruck(o *fit.Offering, class string) bool {
	if len(p.struck) == 0 {
		return false
	}
	scopes := []scope{exactly(o), {size: o.Size.Name, capacityType: o.CapacityType()}, {size: o.Size.Name, class: class}, {class: class}}
	for _, key := range o.Charge().Keys() {
		scopes = append(scopes, scope{quota: key})
	}
	return slices.ContainsFunc(scopes, func(s scope) bool { return !p.struck[s].IsZero() })
}

// scopeOf says what a refusal rules out, and for how long. Where a gate can learn the cause, that is only until it has.
func scopeOf(cause *explain.Cause, o *fit.Offering, class string) (scope, time.Duration) {
	switch cause.Kind {
	case explain.Quota:
		if key := quota.KeyOf(cause.Facts["family"]); slices.Contains(o.Charge().Keys(), key) {
			return scope{quota: key}, usageLag
		}
		return scope{quota: o.Charge().Keys()[0]}, usageLag
	case explain.Capacity:
		return exactly(o), 15 * time.Minute
	case explain.SizeUnavailable:
		return scope{size: o.Size.Name, capacityType: o.CapacityType()}, time.Hour
	case explain.Policy:
		return scope{size: o.Size.Name, class: class}, 10 * time.Minute
	case explain.Subnet:
		return scope{class: class}, 3 * time.Minute
	default:
		return exactly(o), 3 * time.Minute
	}
}

// learn takes in a refusal. ephemeralGiB is the size of the disk that was asked for, if it was ephemeral.
func (p *Provider) learn(claim *karpv1.NodeClaim, cause *explain.Cause, o *fit.Offering, ephemeralGiB int) {
	launches.WithLabelValues(string(cause.Kind)).Inc()
	p.events.Event(poolOf(claim), corev1.EventTypeWarning, "RefusedBy"+insight.Reason(string(cause.Kind)), o.Size.Name+": "+cause.Summary)
	if cause.Kind == explain.OSDisk && ephemeralGiB > 0 {
		p.noEphemeral[o.Size.Name], p.source = ephemeralGiB, nil
		return
	}
	if cause.Kind == explain.Capacity {
		p.lackedCapacity[o.Zone] = time.Now()
	}
	if cause.Kind == explain.Policy || cause.Kind == explain.Subnet {
		p.azure.Expire()
	}
	p.strike(scopeOf(cause, o, claim.Spec.NodeClassRef.Name))
}

func (p *Provider) strike(s scope, d time.Duration) {
	p.struck[s] = time.Now().Add(p.azure.Client.Time.Real(d))
}

// poolOf refers to a NodeClaim's NodePool, whose events outlive the NodeClaim.
func poolOf(claim *karpv1.NodeClaim) *corev1.ObjectReference {
	ref := &corev1.ObjectReference{APIVersion: "karpenter.sh/v1", Kind: "NodePool", Name: claim.Labels[karpv1.NodePoolLabelKey]}
	for _, owner := range claim.OwnerReferences {
		ref.UID = owner.UID
	}
	return ref
}
