package sandbox

import (
	"time"

	"github.com/nodefit/nodefit/internal/aks"
)

// Options say how the sandbox behaves.
type Options struct {
	Time aks.TimeScale
	// PageSize is the most items in one page of a listing.
	PageSize int
	Seed     uint64
	// Faults gives, by kind, the share of requests or launches that meet it.
	Faults map[string]float64
	// Forbid refuses every request whose path holds one of these, as Azure does where a role is missing.
	Forbid []string
	// Unavailable answers 500 to every request whose path, in lower case, ends with one of these.
	Unavailable []string
	// EmptyMachineList makes a listing of machines succeed with no items. A GET of one still finds it.
	EmptyMachineList bool
	// HideResourceIDs makes every machine read as it does in its first seconds, without the ID of its VM.
	HideResourceIDs bool
	// RefuseLaunches is how many of the next new machines are refused at once, for lack of capacity.
	RefuseLaunches int
	// Interruptions is what the next writes to clusters and pools meet, one each.
	Interruptions []Interruption
	// NoCapacity lists zones, such as "1", in which every allocation fails.
	NoCapacity []string
	// UsageLag is how far the usage figures trail what is really in use.
	UsageLag time.Duration
	// LaunchSpread is the most by which a machine takes longer than the quickest, so that nodes do not all come at once.
	LaunchSpread time.Duration
	// Latency is how long each reply takes, in Azure's time.
	Latency time.Duration
	// Regions are listed beside those of the seed. Each has the home region's sizes, and the reference prices.
	Regions []string
	// FailingRegions are listed too, and the Compute provider answers 500 for them.
	FailingRegions []string
	// WithoutCompute are listed too, but have no Compute provider, as some of Azure's do not.
	WithoutCompute []string
	// SpotScores holds placement scores by "REGION" or "REGION/SIZE". Any other is High.
	SpotScores map[string]string
	// PricesPerMinute limits the calls to the Retail Prices API, if it is above 0. Its users report a limit of 10.
	PricesPerMinute int
	// CountSeed adds the seed's pools and VMs to the usage of a region whose usage the seed lacks.
	CountSeed bool
	// StableOnly refuses every preview API version, except on paths that hold one of PreviewAllowed.
	StableOnly     bool
	PreviewAllowed []string
	// NoMachinesPools refuses a pool of the mode Machines, as in a subscription without that preview.
	NoMachinesPools bool
	// CorrectCounts makes a pool's count follow its instances after a failure or an eviction, and during a surge.
	// Without it the count stays as it was asked for.
	CorrectCounts bool
	// ListFailedInstances keeps an instance that did not start in its pool and its list of machines, until it is deleted.
	ListFailedInstances bool
	// Nodes, if set, is told of each machine that comes up, and of each new instance of a user pool.
	Nodes *Nodes
}

// The kinds of fault.
const (
	FaultError      = "error"      // a 500 before anything is done
	FaultDrop       = "drop"       // the connection is closed before anything is done
	FaultLostReply  = "lost-reply" // a write is done, and then the connection is closed
	FaultAllocation = "allocation" // a VM finds no capacity
	FaultRace       = "race"       // a pool's first creation loses the race for the virtual network
)

// FaultKinds lists them.
var FaultKinds = []string{FaultError, FaultDrop, FaultLostReply, FaultAllocation, FaultRace}

// meets draws whether a fault happens this time.
func (s *Server) meets(fault string) bool {
	share := s.options.Faults[fault]
	return share > 0 && s.random.Float64() < share
}

// drawDelay draws how much longer than the quickest a machine takes.
func (s *Server) drawDelay() time.Duration {
	if s.options.LaunchSpread <= 0 {
		return 0
	}
	return time.Duration(s.random.Int64N(int64(s.options.LaunchSpread)))
}

// losesRace reports whether the next new pool meets FaultRace. The share is met exactly rather than drawn, so that a
// benchmark can say "a third".
func (s *Server) losesRace() bool {
	const nearlyOne = 0.999 // shares such as 0.1 add up to a little less than 1
	s.racesOwed += s.options.Faults[FaultRace]
	if s.racesOwed <= nearlyOne {
		return false
	}
	s.racesOwed--
	return true
}
