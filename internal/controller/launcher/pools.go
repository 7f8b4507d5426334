package launcher

import (
	"context"

	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
)

// Pools is the further work of a launcher that makes its machines in agent pools, many at a time. The provider calls Bind
// and Scale every few seconds.
type Pools interface {
	// Bind gives waiting NodeClaims the Nodes that have joined.
	Bind(ctx context.Context) error
	// Scale starts the operations that the pools need. Its error is whatever stands in their way.
	Scale(ctx context.Context, requestOf RequestOf) error
	// Room says which machines the budget of pools allows.
	Room() Room
}

// RequestOf works out again what was asked for a NodeClaim that an earlier process has launched.
type RequestOf func(context.Context, *karpv1.NodeClaim) (Request, error)

// Offering is a NodePool's size in one zone and capacity type. Its machines share a pool.
type Offering struct {
	NodePool string
	Size     string
	// Zone is a bare number, or empty.
	Zone string
	Spot bool
}

// Room is how the budget of pools stands.
type Room struct {
	// Pooled holds the offerings that have a pool, or are about to.
	Pooled map[Offering]bool
	// Free is how many more offerings may get one.
	Free int
}

// Allows reports whether a machine of an offering may be launched.
func (r Room) Allows(o Offering) bool { return r.Free > 0 || r.Pooled[o] }
