package input

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/vmsize"
)

// retailPrice is a Linux pay-as-you-go or Spot row of a Retail Prices reply.
type retailPrice struct {
	region, size, currency, since string
	spot                          bool
	perHour                       float64
	place                         finding.Place
}

// NodePrice reports whether a row of a Retail Prices reply is what a Linux node costs.
func NodePrice(n *doc.Node) bool {
	product := strings.ReplaceAll(n.Get("productName").Str(), " ", "")
	return cmp.Or(n.Get("type").Str(), "Consumption") == "Consumption" &&
		cmp.Or(n.Get("serviceName").Str(), "Virtual Machines") == "Virtual Machines" &&
		!strings.Contains(product, "Windows") && !strings.Contains(product, "CloudServices") &&
		!strings.Contains(n.Get("skuName").Str()+n.Get("meterName").Str(), "Low Priority")
}

func (r *reader) price(n *doc.Node) error {
	place := finding.Place{File: r.file.Name, Line: n.LineOf("retailPrice")}
	perHour, isNumber := n.Get("retailPrice").Float()
	if !isNumber || perHour < 0 {
		return place.Errorf("the retailPrice is %s, not a price", n.Get("retailPrice"))
	}
	if NodePrice(n) && perHour > 0 {
		r.retail = append(r.retail, retailPrice{
			region: vmsize.Region(n.Get("armRegionName").Str()), size: strings.ToLower(n.Get("armSkuName").Str()),
			currency: cmp.Or(n.Get("currencyCode").Str(), "USD"), since: n.Get("effectiveStartDate").Str(),
			spot: strings.Contains(n.Get("skuName").Str()+n.Get("meterName").Str(), "Spot"), perHour: perHour, place: place,
		})
	}
	return nil
}

// finishPrices keeps each size's newest price, and of two as new the lower.
func (r *reader) finishPrices() error {
	slices.SortStableFunc(r.retail, func(a, b retailPrice) int {
		return cmp.Or(cmp.Compare(a.since, b.since), cmp.Compare(b.perHour, a.perHour))
	})
	for _, row := range r.retail {
		prices, known := r.set.Prices[row.region]
		if !known {
			prices = vmsize.Prices{Currency: row.currency, BySize: map[string]vmsize.Price{}}
			r.set.Prices[row.region] = prices
		}
		if prices.Currency != row.currency {
			return row.place.Errorf("prices for %s are in both %s and %s; give one currency", row.region, prices.Currency, row.currency)
		}
		price := prices.BySize[row.size]
		if row.spot {
			price.Spot = row.perHour
		} else {
			price.OnDemand = row.perHour
		}
		prices.BySize[row.size] = price
	}
	return nil
}
