package nodepool

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/survey"
)

// Growth is how many vCPUs a pool's limit lets it add to those that it has.
func Growth(pool *survey.Pool) (vCPUs int, limited bool) {
	limit, limited := pool.Value.Spec.Limits[corev1.ResourceCPU]
	left := limit.AsApproximateFloat64() - float64(pool.VCPUsInUse)
	return int(min(left, fit.Unlimited)), limited
}

// TotalRoom is the most vCPUs that on-demand and Spot quota can pay for between them.
func TotalRoom(onDemand, spot fit.Room) int {
	return min(onDemand.AtMost+spot.AtMost, fit.Unlimited)
}

// isStatic reports whether a pool keeps a fixed number of nodes.
func isStatic(pool *survey.Pool) bool {
	return pool.Value.Spec.Replicas != nil
}

// staticPoolStoppedBy reports whether a gate keeps a static pool from launching all its nodes.
func staticPoolStoppedBy(pool *survey.Pool, gate fit.Gate) bool {
	return pool.Unpaid > 0 && pool.StoppedBy == gate
}

// staticShare says how many of its missing nodes a static pool can launch.
func staticShare(pool *survey.Pool) string {
	launched := len(pool.Static)
	return fmt.Sprintf("%d of the %d nodes that this static pool has yet to launch", launched, launched+pool.Unpaid)
}
