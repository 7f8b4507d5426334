package launcher

import (
	"time"

	"github.com/nodefit/nodefit/internal/explain"
)

// State is how far a machine has come.
type State string

// The states of a machine.
const (
	Creating State = "Creating"
	// Running is a machine whose creation has succeeded, so that its node has joined, or is about to.
	Running State = "Running"
	// Failed is a machine whose last operation failed. Its VM may run even so.
	Failed State = "Failed"
	// Evicted is a machine whose VM Azure has taken back.
	Evicted  State = "Evicted"
	Deleting State = "Deleting"
)

// Machine is one machine as Azure showed it. Nothing changes it.
type Machine struct {
	// Claim is the name of the NodeClaim that it was made for. Where that is not known, Unnamed is set, and it is the
	// machine's own name.
	Claim   string
	Unnamed bool
	// ProviderID is empty for the first seconds.
	ProviderID string
	// Placeholder is set while the NodeClaim waits for one of a pool's machines. Its provider ID will change, and it needs
	// no Delete: the launcher lets it go once the NodeClaim is being deleted and no machine is on its way.
	Placeholder bool
	// Former is set where a launcher has made it that is no longer in use.
	Former bool
	State  State
	// Failure is why it is Failed.
	Failure *explain.Cause
	// HasVM is set where a Failed machine's VM runs, and so still takes quota and addresses.
	HasVM bool
	// Outdated is set where AKS wants it replaced.
	Outdated bool
	// Age is how long before it was read it was made, in Azure's time.
	Age time.Duration

	Size string
	// Zone is a bare number, or empty.
	Zone string
	Spot bool
	// DiskGiB is the size of its OS disk, and Ephemeral whether that is a local one.
	DiskGiB   int
	Ephemeral bool
	// SubnetID is empty for the cluster's own subnet, and MaxPods is 0 where Azure does not say.
	SubnetID string
	MaxPods  int

	KubernetesVersion string
	// Image is its node image, such as AKSUbuntu-2204gen2containerd-202510.03.0.
	Image string
	Tags  map[string]string
	// Labels are those of its node that the machine itself tells.
	Labels map[string]string

	// Source is the launcher's own record of it, which it may need to change the machine.
	Source []byte
}

// IsWithoutVM reports whether the machine's VM has gone, or never came.
func (m *Machine) IsWithoutVM() bool { return m.State == Evicted || m.State == Failed && !m.HasVM }
