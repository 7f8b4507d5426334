// Package vmsize describes Azure's VM sizes: their names, local disks and prices, and a reference catalogue of them.
package vmsize

import (
	"cmp"
	"slices"
	"strings"
)

// Units of storage. Azure's own field names say MB and GB for all of them.
const (
	MiB       int64 = 1 << 20
	GiB       int64 = 1 << 30
	DecimalGB int64 = 1_000_000_000
)

// Placement is a local disk that can hold an ephemeral OS disk.
type Placement string

// The placements, as Azure spells them.
const (
	CacheDisk    Placement = "CacheDisk"
	ResourceDisk Placement = "ResourceDisk"
	NVMeDisk     Placement = "NvmeDisk"
)

// Word is the placement in prose.
func (p Placement) Word() string {
	return map[Placement]string{CacheDisk: "cache", ResourceDisk: "temp disk", NVMeDisk: "NVMe disk"}[p]
}

// MaxEphemeralGiB is the largest ephemeral OS disk on any size.
const MaxEphemeralGiB = 2040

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

	TempBytes, CacheBytes, NVMeBytes int64
	Ephemeral                        bool
	// Placements is empty where the listing does not name them.
	Placements []Placement

	Spot, PremiumIO, AcceleratedNetworking, EncryptionAtHost bool
	Gen1, Gen2, NoTrustedLaunch                              bool
	// UltraSSD holds for a VM in no zone.
	UltraSSD      bool
	UltraSSDZones []string

	// Zones are bare numbers and include the restricted ones.
	Zones, RestrictedZones []string
	Restricted             bool
	RestrictionReason      string
}

// LocalBytes is the size of a local disk. NVMe counts only where it is a listed placement.
func (s *Size) LocalBytes(p Placement) int64 {
	switch {
	case p == CacheDisk:
		return s.CacheBytes
	case p == ResourceDisk:
		return s.TempBytes
	case slices.Contains(s.Placements, NVMeDisk):
		return s.NVMeBytes
	}
	return 0
}

// EphemeralGiB is the largest ephemeral OS disk that Azure accepts on a placement.
func (s *Size) EphemeralGiB(p Placement, trustedLaunch bool) int {
	if !s.Ephemeral || len(s.Placements) > 0 && !slices.Contains(s.Placements, p) {
		return 0
	}
	room := int(min(s.LocalBytes(p)/GiB, MaxEphemeralGiB))
	if trustedLaunch {
		room-- // the guest state takes 1 GiB
	}
	return max(room, 0)
}

// PlacementFor is where AKS puts an ephemeral OS disk, or "" if no local disk holds it.
func (s *Size) PlacementFor(diskGiB int, trustedLaunch bool) Placement {
	for _, p := range [...]Placement{CacheDisk, ResourceDisk, NVMeDisk} {
		if diskGiB <= s.EphemeralGiB(p, trustedLaunch) {
			return p
		}
	}
	return ""
}

// Burstable reports whether the size earns its CPU time by idling.
func (s *Size) Burstable() bool { return s.Parts.Family == "B" }

// Compare orders sizes by name.
func Compare(a, b *Size) int { return cmp.Compare(a.Name, b.Name) }

// Named reports whether the size goes by a name, in any letter case and with or without "Standard_".
func (s *Size) Named(name string) bool {
	return strings.EqualFold(s.Name, name) || strings.EqualFold(Short(s.Name), name)
}

// Region is the name by which regions compare: "West Europe" is westeurope.
func Region(name string) string { return strings.ToLower(strings.ReplaceAll(name, " ", "")) }
