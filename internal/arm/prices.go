package arm

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	azpolicy "github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/vmsize"
)

// The most that one filter of the price list names, which keeps its URL short.
const (
	maxPricedSizes   = 12
	maxPricedRegions = 4
)

// Prices reads what a few sizes cost in some regions. It asks about all the regions at once, for the price list may
// allow only a few calls a minute.
func (c *Client) Prices(ctx context.Context, sizes, regions []string) (estate.ByLocation[vmsize.Prices], error) {
	var rows []*doc.Node
	for some := range slices.Chunk(sizes, maxPricedSizes) {
		filter := anyEquals("armSkuName", some)
		if len(regions) <= maxPricedRegions {
			filter += " and " + anyEquals("armRegionName", regions)
		}
		found, err := c.filteredPrices(ctx, filter)
		if err != nil {
			return nil, err
		}
		rows = append(rows, found...)
	}
	fetched := newFetched(estate.Location{})
	fetched.add(estate.PartPrices, rows, nil)
	known, err := fetched.Estate()
	if err != nil {
		return nil, err
	}
	return known.Prices, nil
}

func anyEquals(field string, values []string) string {
	var tests []string
	for _, value := range values {
		tests = append(tests, field+" eq '"+strings.ReplaceAll(value, "'", "''")+"'")
	}
	return "(" + strings.Join(tests, " or ") + ")"
}

// The headers in which the price list tells of its limit.
const (
	pricesLeftHeader  = "x-ms-ratelimit-remaining-retailprices-requests"
	pricesPauseHeader = "x-ms-ratelimit-retailprices-retry-after"
)

// priceThrottle keeps under the limit of the price list, which is not documented, and is known only from its replies. So
// calls go one at a time, until a reply shows that there is no limit.
type priceThrottle struct {
	time      aks.TimeScale
	unlimited atomic.Bool
	// turn guards resumeAt.
	turn     queue
	resumeAt time.Time
}

func newPriceThrottle(scale aks.TimeScale) *priceThrottle {
	return &priceThrottle{time: scale, turn: make(queue, 1)}
}

// Do implements azcore's policy.
func (t *priceThrottle) Do(request *azpolicy.Request) (*http.Response, error) {
	ctx := request.Raw().Context()
	if err := t.turn.reachHead(ctx); err != nil {
		return nil, err
	}
	if t.unlimited.Load() {
		t.turn.leave()
		return request.Next()
	}
	defer t.turn.leave()
	select {
	case <-time.After(time.Until(t.resumeAt)):
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	response, err := request.Next()
	if err == nil {
		t.learn(response)
	}
	return response, err
}

func (t *priceThrottle) learn(response *http.Response) {
	left := response.Header.Get(pricesLeftHeader)
	seconds, err := strconv.Atoi(response.Header.Get(pricesPauseHeader))
	switch {
	case err == nil && (left == "0" || response.StatusCode == http.StatusTooManyRequests):
		t.resumeAt = time.Now().Add(t.time.Real(min(time.Duration(seconds)*time.Second, maxRetryDelay)))
	case left == "" && response.StatusCode == http.StatusOK:
		t.unlimited.Store(true)
	}
}
