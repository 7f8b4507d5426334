package sandbox

import (
	"slices"
	"strconv"
	"strings"

	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/vmsize"
)

// availableSize finds a size that the subscription can have in all of some zones, or refuses.
func (r *region) availableSize(name string, zones []string, spot bool) (*vmsize.Size, *reply) {
	size := r.size(name)
	if size == nil || !isOffered(size, zones, spot) {
		const message = "The requested VM size %s is currently not available in location '%s'. " +
			"Please try another size or deploy to a different location or different zone."
		return nil, conflict("SkuNotAvailable", message, name, r.name)
	}
	return size, nil
}

func isOffered(size *vmsize.Size, zones []string, spot bool) bool {
	if size.Restricted || spot && !size.Spot {
		return false
	}
	for _, zone := range zones {
		if !slices.Contains(size.Zones, zone) || slices.Contains(size.RestrictedZones, zone) {
			return false
		}
	}
	return true
}

// listSizes gives the sizes of the region that the filter names, or of all regions.
func (s *Server) listSizes(r request) *reply {
	names := s.listedRegions()
	if asked := regionAskedFor(r); asked != "" {
		isUnknown := len(s.seededRegions) > 0 && !slices.Contains(names, asked)
		if isUnknown {
			return s.list(r, nil)
		}
		names = []string{asked}
	}
	var entries []*doc.Node
	for _, name := range slices.DeleteFunc(names, s.lacksCompute) {
		entries = append(entries, s.region(name).sizeListing()...)
	}
	return s.list(r, entries)
}

// sizeListing is the seed's own, or else made from the sizes that stand in.
func (r *region) sizeListing() []*doc.Node {
	if r.sizeEntries != nil {
		return r.sizeEntries
	}
	for _, size := range r.sortedSizes() {
		r.sizeEntries = append(r.sizeEntries, SizeEntry(size))
	}
	return r.sizeEntries
}

// SizeEntry is a size as the Resource SKUs API lists it, without restrictions.
func SizeEntry(size *vmsize.Size) *doc.Node {
	location := doc.Of(doc.Members{
		"location":    doc.Text(size.Region),
		"zones":       doc.Texts(size.Zones...),
		"zoneDetails": zoneDetails(size),
	})
	return doc.Of(doc.Members{
		"resourceType": doc.Text("virtualMachines"),
		"name":         doc.Text(size.Name),
		"tier":         doc.Text("Standard"),
		"size":         doc.Text(vmsize.Short(size.Name)),
		"family":       doc.Text(size.QuotaFamily),
		"locations":    doc.Texts(size.Region),
		"locationInfo": doc.List(location),
		"capabilities": capabilities(size),
		"restrictions": doc.List(),
	})
}

func capabilities(size *vmsize.Size) *doc.Node {
	list := doc.List()
	add := func(name, value string) {
		if value != "" {
			list.Items = append(list.Items, capability(name, value))
		}
	}
	add("MaxResourceVolumeMB", strconv.FormatInt(size.TempBytes/vmsize.MiB, 10))
	add("vCPUs", strconv.Itoa(size.VCPUs))
	add("MemoryGB", doc.Float(size.MemoryGiB).Text)
	add("GPUs", ifPositive(int64(size.GPUs)))
	add("CachedDiskBytes", ifPositive(size.CacheBytes))
	add("NvmeDiskSizeInMiB", ifPositive(size.NVMeBytes/vmsize.MiB))
	add("SupportedEphemeralOSDiskPlacements", listedPlacements(size))
	add("HyperVGenerations", hyperVGenerations(size))
	add("CpuArchitectureType", cpuArchitecture(size))
	add("LowPriorityCapable", trueOrFalse(size.Spot))
	add("PremiumIO", trueOrFalse(size.PremiumIO))
	add("EphemeralOSDiskSupported", trueOrFalse(size.Ephemeral))
	add("EncryptionAtHostSupported", trueOrFalse(size.EncryptionAtHost))
	add("AcceleratedNetworkingEnabled", trueOrFalse(size.AcceleratedNetworking))
	if size.NoTrustedLaunch {
		add("TrustedLaunchDisabled", "True")
	}
	return list
}

func capability(name, value string) *doc.Node {
	return doc.TextMap(map[string]string{"name": name, "value": value})
}

func zoneDetails(size *vmsize.Size) *doc.Node {
	if len(size.UltraSSDZones) == 0 {
		return doc.List()
	}
	return doc.List(doc.Of(doc.Members{
		"Name":         doc.Texts(size.UltraSSDZones...),
		"capabilities": doc.List(capability("UltraSSDAvailable", "True")),
	}))
}

func listedPlacements(size *vmsize.Size) string {
	var names []string
	for _, placement := range size.Placements {
		names = append(names, string(placement))
	}
	return strings.Join(names, ",")
}

func hyperVGenerations(size *vmsize.Size) string {
	var generations []string
	if size.Gen1 {
		generations = append(generations, "V1")
	}
	if size.Gen2 {
		generations = append(generations, "V2")
	}
	return strings.Join(generations, ",")
}

func cpuArchitecture(size *vmsize.Size) string {
	if size.Arm {
		return "Arm64"
	}
	return "x64"
}

func ifPositive(n int64) string {
	if n <= 0 {
		return ""
	}
	return strconv.FormatInt(n, 10)
}

// trueOrFalse is a boolean as Azure writes it in a string.
func trueOrFalse(value bool) string {
	if value {
		return "True"
	}
	return "False"
}
