// Package launcher is all that the Karpenter provider knows of how nodes come about. Each way of making them is a package
// that implements Launcher.
package launcher

import (
	"context"
	"errors"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/explain"
)

// Launcher starts, lists and deletes machines. A NodeClaim has at most one, and names it until it has a provider ID.
// It is safe for concurrent use.
type Launcher interface {
	// Prepare makes what launches need. It gives ErrPending while that is under way. No other method depends on it.
	Prepare(ctx context.Context) error
	// Supports says which setting of a node class cannot be launched, or gives nil.
	Supports(class *v1beta1.AKSNodeClass) error
	// Made reports, without asking Azure, whether a provider ID is one that this launcher would give that NodeClaim.
	Made(claim, providerID string) bool

	// Launch does not wait for the VM, so the machine may lack its provider ID, or be a placeholder. If the NodeClaim has
	// a machine already, it gives that. After a *Refusal or ErrNoRoom nothing was made. After any other error the machine
	// may exist.
	Launch(ctx context.Context, request Request) (*Machine, error)
	// List gives the machines that were made for NodeClaims. That one is missing from it proves nothing. With an
	// error it gives those that it could read.
	List(ctx context.Context) ([]*Machine, error)
	// Find asks Azure about one NodeClaim's machine. It gives ErrNotFound only if Azure says that there is none.
	Find(ctx context.Context, claim string) (*Machine, error)
	// Delete starts to delete machines, without a drain.
	Delete(ctx context.Context, machines []*Machine) error
	// Retag replaces the tags of a machine that has not changed since it was read.
	Retag(ctx context.Context, machine *Machine, tags map[string]string) error
	// Images gives the newest node image of each family that machines can have.
	Images(ctx context.Context) (Images, error)
}

var (
	// ErrPending says that Azure is still at work on it.
	ErrPending = errors.New("it is being created")
	// ErrNotFound says that Azure was asked for one machine, and does not have it.
	ErrNotFound = errors.New("the machine does not exist")
	// ErrNoRoom says that the machine needs an agent pool of its own, and there are too many.
	ErrNoRoom = errors.New("the cluster has no room for another agent pool")
)

// Refusal is Azure's no to a launch.
type Refusal struct{ Cause *explain.Cause }

func (r *Refusal) Error() string { return r.Cause.Summary }

// The tags that a launcher reads or sets.
const (
	// TagClaim holds the name of a machine's NodeClaim, where a machine has tags of its own. The launcher sets it.
	TagClaim = "nodefit-nodeclaim"
	// TagClusterUID holds the UID of the namespace kube-system, which no two Kubernetes clusters share.
	TagClusterUID = "nodefit-cluster-uid"
	// TagImages holds the highest version of any node image that was out when the machine was made or taken over.
	TagImages = "nodefit-images"
)
