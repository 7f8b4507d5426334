package where

import (
	"slices"

	"github.com/nodefit/nodefit/internal/allocator"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/quota"
)

// choice is a size at one capacity type. Its offering is one of those that can be had.
type choice struct {
	*fit.Offering
	// zones lists the zones in which it can be had.
	zones []string
}

func (c choice) need() allocator.Need { return allocator.QuotaNeed(c.Charge()) }

// choicesOf gathers some offerings by their size and capacity type.
func choicesOf(offerings []*fit.Offering) []choice {
	type key struct {
		size *fit.Size
		spot bool
	}
	var choices []choice
	indexes := map[key]int{}
	for _, offering := range offerings {
		k := key{size: offering.Size, spot: offering.Spot}
		if _, seen := indexes[k]; !seen {
			indexes[k] = len(choices)
			choices = append(choices, choice{Offering: offering})
		}
		if offering.Zone != "" {
			choices[indexes[k]].zones = append(choices[indexes[k]].zones, offering.Zone)
		}
	}
	return choices
}

// knowsQuotaOf reports whether every quota that pays for a choice is known.
func (t *trial) knowsQuotaOf(c choice) bool {
	return !slices.ContainsFunc(c.Charge().Keys(), func(key quota.Key) bool {
		_, known := t.site.Quota[key]
		return !known
	})
}

// decidedIfAny keeps the offerings that policy is known to allow, unless fewer than so many are.
func decidedIfAny(verdict *fit.Verdict, offerings []*fit.Offering, least int) []*fit.Offering {
	decided := slices.DeleteFunc(
		slices.Clone(offerings),
		func(o *fit.Offering) bool { return verdict.PolicyDoubt(o) != "" },
	)
	if len(decided) < least {
		return offerings
	}
	return decided
}
