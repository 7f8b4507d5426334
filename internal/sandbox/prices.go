package sandbox

import (
	"maps"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/vmsize"
)

// listPrices gives the rows that the filter asks for, of the subscription's regions and of any other that it names.
func (s *Server) listPrices(r request) *reply {
	wanted, err := parsePriceFilter(r.URL.Query().Get("$filter"))
	if err != nil {
		return badRequest("BadRequest", "Invalid OData parameters supplied")
	}
	names := slices.Concat(s.listedRegions(), r.filterValues("armRegionName"))
	slices.Sort(names)
	var rows []*doc.Node
	for _, name := range slices.DeleteFunc(slices.Compact(names), s.lacksCompute) {
		for _, row := range s.region(name).prices() {
			if wanted(row) {
				rows = append(rows, row)
			}
		}
	}
	return s.page(r, rows, "Items", "NextPageLink")
}

// prices are the seed's own, or else the reference prices.
func (r *region) prices() []*doc.Node {
	if r.priceEntries != nil {
		return r.priceEntries
	}
	for _, key := range slices.Sorted(maps.Keys(r.sizes)) {
		referencePrice := vmsize.Prices{}.Of(key)
		r.priceEntries = append(r.priceEntries, PriceEntries(r.name, r.sizes[key].Name, referencePrice)...)
	}
	return r.priceEntries
}

// PriceEntries are a size's rows in the Retail Prices API.
func PriceEntries(region, size string, price vmsize.Price) []*doc.Node {
	meter := strings.ReplaceAll(vmsize.Short(size), "_", " ")
	var rows []*doc.Node
	if price.OnDemand > 0 {
		rows = append(rows, priceEntry(region, size, meter, price.OnDemand))
	}
	if price.Spot > 0 {
		rows = append(rows, priceEntry(region, size, meter+" Spot", price.Spot))
	}
	return rows
}

func priceEntry(region, size, meter string, perHour float64) *doc.Node {
	return doc.Of(doc.Members{
		"currencyCode":  doc.Text("USD"),
		"armRegionName": doc.Text(region),
		"armSkuName":    doc.Text(size),
		"skuName":       doc.Text(meter),
		"meterName":     doc.Text(meter),
		"productName":   doc.Text("Virtual Machines"),
		"serviceName":   doc.Text("Virtual Machines"),
		"unitOfMeasure": doc.Text("1 Hour"),
		"type":          doc.Text("Consumption"),
		"retailPrice":   doc.Float(perHour),
		"unitPrice":     doc.Float(perHour),
	})
}
