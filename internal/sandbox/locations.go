package sandbox

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/doc"
)

// publicRegions holds the display names of some of Azure's regions.
var publicRegions = []string{
	"East US", "West Europe", "Canada East", "East US 2", "West US 2", "West US 3", "Central US", "South Central US",
	"North Central US", "West Central US", "West US", "Canada Central", "Mexico Central", "Brazil South", "Chile Central",
	"North Europe", "UK South", "UK West", "France Central", "Germany West Central", "Sweden Central", "Norway East",
	"Switzerland North", "Poland Central", "Italy North", "Spain Central", "Austria East", "UAE North", "Qatar Central",
	"Israel Central", "South Africa North", "Central India", "South India", "East Asia", "Southeast Asia", "Japan East",
	"Japan West", "Korea Central", "Australia East", "Australia Southeast", "New Zealand North", "Indonesia Central",
	"Malaysia West", "Korea South", "Australia Central",
}

// logicalRegions holds, with their display names, some of the locations that Azure lists and that hold no VMs.
var logicalRegions = map[string]string{
	"asia":         "Asia",
	"eastusstage":  "East US (Stage)",
	"europe":       "Europe",
	"global":       "Global",
	"uk":           "United Kingdom",
	"unitedstates": "United States",
}

// Regions names the first so many of the 45 public regions that the sandbox knows, from eastus on.
func Regions(count int) []string {
	var names []string
	for _, shown := range publicRegions[:min(max(count, 0), len(publicRegions))] {
		names = append(names, regionName(shown))
	}
	return names
}

func regionName(shown string) string { return strings.ToLower(strings.ReplaceAll(shown, " ", "")) }

func regionDisplayName(name string) string {
	for _, shown := range publicRegions {
		if regionName(shown) == name {
			return shown
		}
	}
	return cmp.Or(logicalRegions[name], name)
}

// listLocations answers as Subscriptions_ListLocations of 2022-12-01 does: in one page, logical regions too.
func (s *Server) listLocations(r request) *reply {
	locations := doc.List()
	for _, name := range slices.Concat(s.listedRegions(), slices.Sorted(maps.Keys(logicalRegions))) {
		metadata := map[string]string{"regionType": "Physical", "regionCategory": "Recommended"}
		if s.lacksCompute(name) {
			metadata["regionCategory"] = "Other"
		}
		if logicalRegions[name] != "" {
			metadata["regionType"] = "Logical"
		}
		locations.Items = append(locations.Items, doc.Of(doc.Members{
			"id":                       doc.Text(string(r.id) + "/" + name),
			"name":                     doc.Text(name),
			"type":                     doc.Text("Region"),
			"displayName":              doc.Text(regionDisplayName(name)),
			"metadata":                 doc.TextMap(metadata),
			"availabilityZoneMappings": s.zoneMappings(name),
		}))
	}
	return ok(doc.Of(doc.Members{"value": locations}))
}

// zoneMappings is nil for a region without zones.
func (s *Server) zoneMappings(name string) *doc.Node {
	if s.lacksCompute(name) {
		return nil
	}
	zones := map[string]bool{}
	for _, size := range s.region(name).sizes {
		for _, zone := range size.Zones {
			zones[zone] = true
		}
	}
	if len(zones) == 0 {
		return nil
	}
	mappings := doc.List()
	for _, zone := range slices.Sorted(maps.Keys(zones)) {
		mapping := map[string]string{"logicalZone": zone, "physicalZone": name + "-az" + zone}
		mappings.Items = append(mappings.Items, doc.TextMap(mapping))
	}
	return mappings
}
