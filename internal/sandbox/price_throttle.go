package sandbox

import (
	"net/http"
	"strconv"
	"time"
)

// priceWindow counts the calls to the Retail Prices API in the minute since the first of them.
type priceWindow struct {
	start time.Time
	calls int
}

// throttlePrices holds the Retail Prices API to the options' limit. Microsoft documents none. Its users report these two
// headers on every reply, and a 429 in plain text that has no Retry-After.
func (s *Server) throttlePrices(list handler) handler {
	return func(r request) *reply {
		limit := s.options.PricesPerMinute
		if limit <= 0 {
			return list(r)
		}
		if s.options.Time.Since(s.priceWindow.start) >= time.Minute {
			s.priceWindow = priceWindow{start: time.Now()}
		}
		s.priceWindow.calls++
		answer := &reply{
			status:    http.StatusTooManyRequests,
			plainText: "Too many requests at this point. Please retry after some time.",
		}
		if s.priceWindow.calls <= limit {
			answer = list(r)
		}
		answer.header = map[string]string{
			"x-ms-ratelimit-remaining-retailprices-requests": strconv.Itoa(max(limit-s.priceWindow.calls, 0)),
			"x-ms-ratelimit-retailprices-retry-after":        "60",
		}
		return answer
	}
}
