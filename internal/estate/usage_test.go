package estate_test

import (
	"testing"
	"time"

	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/quota"
)

func TestOfTwoReadingsTheNewerOrTheTighterCounts(t *testing.T) {
	reading := func(used, day int) estate.Usage {
		usage := estate.Usage{Ledger: quota.Ledger{quota.Regional: {Used: used, Limit: 100}}}
		if day > 0 {
			usage.Snapshot = estate.NewSnapshot(time.Date(2026, 1, day, 0, 0, 0, 0, time.UTC))
		}
		return usage
	}
	for name, c := range map[string]struct {
		a, b     estate.Usage
		used     int
		disputed bool
	}{
		"the newer":       {a: reading(90, 1), b: reading(10, 2), used: 10},
		"of unknown age":  {a: reading(90, 0), b: reading(10, 2), used: 90, disputed: true},
		"the same twice":  {a: reading(10, 0), b: reading(10, 0), used: 10},
		"one and nothing": {a: reading(10, 0), used: 10},
	} {
		for _, merged := range []estate.Usage{c.a.Merge(c.b), c.b.Merge(c.a)} {
			if merged.Ledger[quota.Regional].Used != c.used || merged.Disputed != c.disputed {
				t.Errorf("%s: %+v", name, merged)
			}
		}
	}
}
