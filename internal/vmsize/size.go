// Package vmsize describes Azure's VM sizes: their names, local disks and prices, and a reference catalogue of them.
package vmsize

import (
	"cmp"
	"strings"
)

// Size is one VM size in one region, as one subscription sees it.
type Size struct {
	Name        string
	Parts       Name
	QuotaFamily string
	Region      string

	VCPUs     int
	MemoryGiB float64
	GPUs      int
	Arm       bool

	TempBytes  int64
	CacheBytes int64
	NVMeBytes  int64
	Ephemeral  bool
	// Placements is empty where the listing does not name them.
	Placements []Placement

	Spot                  bool
	PremiumIO             bool
	AcceleratedNetworking bool
	EncryptionAtHost      bool
	Gen1                  bool
	Gen2                  bool
	NoTrustedLaunch       bool
	// UltraSSD holds for a VM in no zone.
	UltraSSD      bool
	UltraSSDZones []string

	// Zones are bare numbers and include the restricted ones.
	Zones           []string
	RestrictedZones []string
	// Restricted is set where the subscription cannot have the size anywhere in the region.
	Restricted        bool
	RestrictionReason string
	// FewRegions is set by the catalogue where a size is in preview or in few regions, so that the region may well lack it.
	// A listing never sets it.
	FewRegions bool
}

// Burstable reports whether the size earns its CPU time by idling.
func (s *Size) Burstable() bool { return s.Parts.Family == "B" }

// Compare orders sizes by name.
func Compare(a, b *Size) int { return cmp.Compare(a.Name, b.Name) }

// Named reports whether the size goes by a name, in any letter case and with or without "Standard_".
func (s *Size) Named(name string) bool {
	return strings.EqualFold(s.Name, name) || strings.EqualFold(Short(s.Name), name)
}

// NormalRegion is the name by which regions compare: "West Europe" is westeurope.
func NormalRegion(name string) string { return strings.ToLower(strings.ReplaceAll(name, " ", "")) }
