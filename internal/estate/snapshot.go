package estate

import (
	"strings"
	"time"

	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/vmsize"
)

const (
	// SnapshotKind marks a snapshot's record.
	SnapshotKind = "NodefitSnapshot"
	// SnapshotFormat is the newest format version that this build reads, and the one that it writes.
	SnapshotFormat = 1
)

// The parts of a snapshot. Each is saved as its name with ".json".
const (
	PartCluster     = "cluster"
	PartAgentPools  = "agent-pools"
	PartSizes       = "sizes"
	PartUsage       = "usage"
	PartSubnets     = "subnets"
	PartGroups      = "resource-groups"
	PartAssignments = "policy-assignments"
	PartExemptions  = "policy-exemptions"
	PartDefinitions = "policy-definitions"
	PartAliases     = "policy-aliases"
	PartPrices      = "prices"
	PartFeatures    = "features"
)

// Parts lists them all.
var Parts = []string{
	PartCluster, PartAgentPools, PartSizes, PartUsage, PartSubnets, PartGroups,
	PartAssignments, PartExemptions, PartDefinitions, PartAliases, PartPrices, PartFeatures,
}

// Snapshot is the record that a snapshot keeps of itself. Every other file in it is Azure's own JSON.
type Snapshot struct {
	Kind          string    `json:"kind"`
	FormatVersion int       `json:"formatVersion"`
	TakenAt       time.Time `json:"takenAt"`
	// Subscription and Region are set in the snapshot of a region, which has no cluster to say where it is from.
	Subscription string `json:"subscription,omitempty"`
	Region       string `json:"region,omitempty"`
	// Parts names what was fetched. It tells an empty list from one that was never asked for.
	Parts   []string      `json:"parts"`
	Missing []MissingPart `json:"missing"`

	Place finding.Place `json:"-"`
	// Live is set where it was read from Azure just now, and not from a folder.
	Live bool `json:"-"`
}

// MissingPart is a part that could not be fetched.
type MissingPart struct {
	Part   string `json:"part"`
	Reason string `json:"reason"`
	Remedy string `json:"remedy"`
}

// NewSnapshot starts the record of a reading of Azure.
func NewSnapshot(at time.Time) *Snapshot {
	return &Snapshot{
		Kind:          SnapshotKind,
		FormatVersion: SnapshotFormat,
		TakenAt:       at.UTC().Truncate(time.Second),
		Missing:       []MissingPart{},
		Live:          true,
	}
}

// Location is where the snapshot of a region is from. Of a cluster's, nothing is known.
func (s *Snapshot) Location() Location {
	return Location{Subscription: strings.ToLower(s.Subscription), Region: vmsize.NormalRegion(s.Region)}
}
