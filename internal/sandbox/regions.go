package sandbox

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/vmsize"
)

// region is what the subscription has in one of Azure's regions.
type region struct {
	name string
	// sizes is by name, in lower case.
	sizes map[string]*vmsize.Size
	// sizeEntries and priceEntries are its listings. Those that the seed lacks are made when they are first asked for.
	sizeEntries  []*doc.Node
	priceEntries []*doc.Node
	quotas       quotas
	// hasSeededUsage says that the quotas already count the seed's pools and VMs.
	hasSeededUsage bool
	// listed says that the subscription's locations hold it.
	listed bool
}

// region finds a region. One of which the seed has no sizes has those of the home region, and room in every quota.
func (s *Server) region(name string) *region {
	name = vmsize.NormalRegion(name)
	found := s.regions[name]
	if found == nil {
		found = &region{name: name, quotas: quotas{}}
		s.regions[name] = found
	}
	if found.sizes == nil {
		found.setSizes(s.modelSizes(name))
	}
	if len(found.quotas) == 0 {
		found.quotas = defaultQuotas(found.sizes)
	}
	return found
}

// modelSizes stand in for the sizes of a region of which the seed has none. Restrictions do not carry over.
func (s *Server) modelSizes(name string) []*vmsize.Size {
	if len(s.homeSizes) == 0 {
		return vmsize.Catalogue(name)
	}
	var sizes []*vmsize.Size
	for _, size := range s.homeSizes {
		moved := *size
		moved.Region = name
		moved.Restricted = false
		moved.RestrictedZones = nil
		sizes = append(sizes, &moved)
	}
	return sizes
}

func (r *region) setSizes(sizes []*vmsize.Size) {
	r.sizes = map[string]*vmsize.Size{}
	for _, size := range sizes {
		r.sizes[strings.ToLower(size.Name)] = size
	}
}

// size is nil for a size that the region does not have.
func (r *region) size(name string) *vmsize.Size { return r.sizes[strings.ToLower(name)] }

func (r *region) sortedSizes() []*vmsize.Size {
	return slices.SortedFunc(maps.Values(r.sizes), vmsize.Compare)
}

// listedRegions names the subscription's physical regions: those of the seed, and those that the options name.
func (s *Server) listedRegions() []string {
	names := slices.Concat(s.options.Regions, s.options.FailingRegions, s.options.WithoutCompute)
	for name, found := range s.regions {
		if found.listed {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// computeRegions names the listed regions that have VMs.
func (s *Server) computeRegions() []string {
	return slices.DeleteFunc(s.listedRegions(), s.lacksCompute)
}

func (s *Server) lacksCompute(name string) bool {
	return slices.Contains(s.options.WithoutCompute, name) || logicalRegions[name] != ""
}

// regionAskedFor is the region that a call to the Compute provider names, in its path or its filter, or "".
func regionAskedFor(r request) string {
	if !strings.Contains(r.URL.Path, "/providers/microsoft.compute/") {
		return ""
	}
	return vmsize.NormalRegion(cmp.Or(r.PathValue("region"), r.filter("location")))
}

// checkHasCompute refuses as Resource Manager does (azure-cli issue 2003, azure-sdk-for-python issue 21283).
func (s *Server) checkHasCompute(r request, resourceType string) *reply {
	name := regionAskedFor(r)
	if !s.lacksCompute(name) {
		return nil
	}
	version := r.apiVersion()
	return noRegisteredProvider(name, version, resourceType, []string{version}, s.computeRegions())
}

func noRegisteredProvider(location, version, resourceType string, versions, locations []string) *reply {
	const message = "No registered resource provider found for location '%s' and API version '%s' for type '%s'. " +
		"The supported api-versions are '%s'. The supported locations are '%s'."
	return badRequest(
		"NoRegisteredProviderFound",
		message,
		location,
		version,
		resourceType,
		strings.Join(versions, ", "),
		strings.Join(locations, ", "),
	)
}
