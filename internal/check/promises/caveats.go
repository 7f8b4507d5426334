package promises

import (
	"cmp"
	"fmt"
	"time"

	"github.com/nodefit/nodefit/internal/check/evidence"
	"github.com/nodefit/nodefit/internal/check/nodepool"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/quota"
)

// addCaveats says what an account's numbers leave out.
func (b *books) addCaveats(a *account, quotas []*Quota, now time.Time) {
	region := cmp.Or(a.Region, "the region")
	b.findings = append(b.findings, evidence.OnUsage(a.usage, region, now)...)
	b.warnOfUnknownLimits(a, quotas)
	b.warnOfOlderUsage(a, quotas)
	var unseen []string
	for _, c := range a.clusters {
		if c.hasKarpenter && !c.seesKarpenter {
			unseen = append(unseen, c.name)
		}
		for _, p := range c.pools {
			if p.wish.unlimited {
				b.findings = append(b.findings, noLimit(p))
			}
		}
	}
	if len(unseen) > 0 {
		const format = "The NodePools of %s in %s cannot be seen, so their limits are not counted. " +
			"Any node of theirs that is not listed is among the other VMs."
		b.warn(finding.Place{}, fmt.Sprintf(format, finding.List(unseen, len(unseen)), region), seeNodesRemedy)
	}
}

func (b *books) warnOfUnknownLimits(a *account, quotas []*Quota) {
	var unknown []string
	for _, q := range quotas {
		if q.Limit == nil {
			unknown = append(unknown, q.Title())
		}
	}
	export := finding.Command("az", "vm", "list-usage", "-l", cmp.Or(a.Region, "REGION"))
	region := cmp.Or(a.Region, "the region")
	switch {
	case len(a.usage.Ledger) == 0 && a.Region == "":
		message := "No input names the region of some pools, so no limit is known for them."
		b.warn(finding.Place{}, message, "Name it with --region, or give their cluster. Then add the output of: "+export)
	case len(a.usage.Ledger) == 0:
		b.warn(
			finding.Place{},
			"There is no usage of "+region+", so no limit is known there.",
			"Use --live, or add the output of: "+export,
		)
	case len(unknown) > 0:
		message := fmt.Sprintf("The usage of %s leaves out %s.", region, finding.List(unknown, 3))
		b.warn(finding.Place{}, message, "Give all the output of: "+export)
	}
}

func (b *books) warnOfOlderUsage(a *account, quotas []*Quota) {
	for _, q := range quotas {
		if held := a.held(quota.KeyOf(q.Name)); held > q.Used {
			const format = "The pools hold %d vCPUs of %s, and the usage shows only %d. The promise starts from the larger."
			b.warn(
				finding.Place{},
				fmt.Sprintf(format, held, q.Title(), q.Used),
				"Export the clusters and the usage at the same time.",
			)
		}
	}
}

func noLimit(p *pool) finding.Finding {
	return finding.Finding{
		Rule:     nodepool.NoLimits.Name,
		Severity: finding.Warning,
		Place:    p.place,
		Message:  "No limit bounds this pool's vCPUs, so it can take all that is left, and no request can cover it.",
		Remedy:   nodepool.NoLimits.Remedy,
	}
}
