package vmsize

import (
	_ "embed"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
)

//go:embed catalogue.txt
var catalogueTable string

// CatalogueRegion is the region whose prices the catalogue has.
const CatalogueRegion = "eastus"

// referenceCatalogue is catalogue.txt once it is read.
type referenceCatalogue struct {
	sizes []Size
	// prices is keyed by the size's name in lower case.
	prices map[string]Price
}

var catalogue = sync.OnceValue(readCatalogue)

// Catalogue lists the reference sizes as if a region with three zones offered them all.
func Catalogue(region string) []*Size {
	copies := slices.Clone(catalogue().sizes)
	sizes := make([]*Size, len(copies))
	for i := range copies {
		copies[i].Region = region
		sizes[i] = &copies[i]
	}
	slices.SortFunc(sizes, Compare)
	return sizes
}

func readCatalogue() referenceCatalogue {
	reference := referenceCatalogue{prices: map[string]Price{}}
	for line := range strings.Lines(catalogueTable) {
		cells := strings.Fields(line)
		if len(cells) == 0 || strings.HasPrefix(cells[0], "#") {
			continue
		}
		for _, entry := range entriesOf(cells) {
			size := entry.size()
			reference.sizes = append(reference.sizes, size)
			reference.prices[strings.ToLower(size.Name)] = entry.price()
		}
	}
	return reference
}

// The columns of catalogue.txt, whose first lines explain them.
const (
	columnSeries = iota
	columnFamily
	columnVCPUs
	columnMemory
	columnTemp
	columnCache
	columnNVMe
	columnGPUs
	columnPrice
	columnSpotShare
	columnFeatures
)

// catalogueEntry is one size of the series that a row describes.
type catalogueEntry struct {
	cells []string
	// number is the one in the size's name, which is not always its count of vCPUs.
	number string
	vCPUs  float64
}

func entriesOf(cells []string) []catalogueEntry {
	var entries []catalogueEntry
	for item := range strings.SplitSeq(cells[columnVCPUs], ",") {
		number, vCPUs, differ := strings.Cut(item, ":")
		if !differ {
			vCPUs = number
		}
		entries = append(entries, catalogueEntry{cells: cells, number: number, vCPUs: parseAmount(vCPUs)})
	}
	return entries
}

func (e catalogueEntry) size() Size {
	name := "Standard_" + strings.Replace(e.cells[columnSeries], "*", e.number, 1)
	parts, _ := ParseName(name) // a test parses every name of the catalogue
	size := Size{
		Name:                  name,
		Parts:                 parts,
		QuotaFamily:           strings.ReplaceAll(e.cells[columnFamily], "+", " "),
		VCPUs:                 int(e.vCPUs),
		MemoryGiB:             e.amount(columnMemory),
		GPUs:                  e.gpus(),
		Arm:                   strings.Contains(parts.Features, "p") || e.has("A"),
		TempBytes:             e.bytes(columnTemp),
		CacheBytes:            e.bytes(columnCache),
		NVMeBytes:             e.bytes(columnNVMe),
		Ephemeral:             e.has("E"),
		Spot:                  e.cells[columnSpotShare] != "-",
		PremiumIO:             e.has("P"),
		AcceleratedNetworking: e.has("N") || (e.has("n") && e.vCPUs >= 12),
		EncryptionAtHost:      e.has("H"),
		Gen1:                  e.has("1"),
		Gen2:                  e.has("2"),
		NoTrustedLaunch:       e.has("x"),
		Zones:                 []string{"1", "2", "3"},
		FewRegions:            e.has("f"),
	}
	if size.NVMeBytes > 0 {
		size.Placements = placementsWithNVMe(&size)
	}
	if e.has("U") {
		size.UltraSSDZones = size.Zones
	}
	return size
}

// placementsWithNVMe lists every local disk of a size. NVMe counts only where it is listed, and then so do the others.
func placementsWithNVMe(size *Size) []Placement {
	placements := []Placement{NVMeDisk}
	for _, p := range []Placement{CacheDisk, ResourceDisk} {
		if size.LocalBytes(p) > 0 {
			placements = append(placements, p)
		}
	}
	return placements
}

func (e catalogueEntry) price() Price {
	onDemand := roundTo(e.amount(columnPrice), 4)
	spotShare := parseAmount(e.cells[columnSpotShare])
	return Price{OnDemand: onDemand, Spot: roundTo(onDemand*spotShare, 5)}
}

func (e catalogueEntry) has(feature string) bool {
	return strings.Contains(e.cells[columnFeatures], feature)
}

func (e catalogueEntry) bytes(column int) int64 { return int64(e.amount(column) * float64(GiB)) }

// gpus counts a part of a GPU as a whole one.
func (e catalogueEntry) gpus() int {
	const errorOfRate = 1e-3 // a rate such as 1/6 is written with few digits
	return int(math.Ceil(e.amount(columnGPUs) - errorOfRate))
}

// amount reads a cell of the form "rate,number=value,...": a rate per vCPU, and the sizes that depart from it.
func (e catalogueEntry) amount(column int) float64 {
	rate, exceptions, _ := strings.Cut(e.cells[column], ",")
	for exception := range strings.SplitSeq(exceptions, ",") {
		if number, value, _ := strings.Cut(exception, "="); number == e.number {
			return parseAmount(value)
		}
	}
	if forEverySize, flat := strings.CutPrefix(rate, "="); flat {
		return parseAmount(forEverySize)
	}
	return roundTo(parseAmount(rate)*e.vCPUs, 6)
}

func parseAmount(text string) float64 {
	amount, _ := strconv.ParseFloat(text, 64) // the only other texts are "-" and "?", which are no amount
	return amount
}

func roundTo(value float64, decimals int) float64 {
	scale := math.Pow10(decimals)
	return math.Round(value*scale) / scale
}
