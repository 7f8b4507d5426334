package input

import (
	"encoding/json"
	"time"

	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/finding"
)

const (
	snapshotKind = "NodefitSnapshot"
	// snapshotFormat is the newest format version that this build reads, and the one that it writes.
	snapshotFormat = 1
)

// Snapshot is the record that a snapshot keeps of itself. Every other file in it is Azure's own JSON.
type Snapshot struct {
	Kind          string    `json:"kind"`
	FormatVersion int       `json:"formatVersion"`
	TakenAt       time.Time `json:"takenAt"`
	// Parts names what was fetched. It tells an empty list from one that was never asked for.
	Parts   []string      `json:"parts"`
	Missing []MissingPart `json:"missing"`

	Place finding.Place `json:"-"`
	live  bool
}

// MissingPart is a part that could not be fetched.
type MissingPart struct {
	Part   string `json:"part"`
	Reason string `json:"reason"`
	Remedy string `json:"remedy"`
}

// NewSnapshot starts the record of a snapshot.
func NewSnapshot(at time.Time) *Snapshot {
	return &Snapshot{Kind: snapshotKind, FormatVersion: snapshotFormat, TakenAt: at.UTC().Truncate(time.Second), Missing: []MissingPart{}}
}

func (r *reader) snapshot(n *doc.Node) error {
	s := &Snapshot{Place: finding.Place{File: r.file.Name, Line: n.LineOf("takenAt")}, live: r.file.Live}
	if version := n.Get("formatVersion").Int(); version > snapshotFormat {
		return s.Place.Errorf("the snapshot has format version %d, and this nodefit reads up to %d; upgrade nodefit", version, snapshotFormat)
	}
	if err := json.Unmarshal(n.JSON(), s); err != nil {
		return s.Place.Errorf("the snapshot's record is damaged: %w", err)
	}
	fresh, err := isNew(r, snapshotKind, "a snapshot", n, n, doc.Equal)
	if fresh {
		r.set.Snapshot = s
	}
	return err
}

// Live reports whether it was read from Azure just now, and not from a folder.
func (s *Snapshot) Live() bool { return s.live }
