package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/quota"
)

// demand sums what some pools add to one quota or subnet: now, and at their autoscaler's maximum with an upgrade's surge.
type demand struct {
	now, atMost int
	pools       []string
	first       *PoolChange
}

// add counts a pool of which one node takes so much, and one of its old nodes so much.
func (d *demand) add(c *PoolChange, each, eachBefore int) {
	had := 0
	if c.Have != nil && !c.Replaces {
		had = c.Have.Count * eachBefore
	}
	surge := intstr.Parse(cmp.Or(c.want.MaxSurge, "10%"))
	extra, _ := intstr.GetScaledValueFromIntOrPercent(&surge, c.want.MostNodes(), true) // Azure refuses what is unreadable here
	now := max(c.want.Count*each-had, 0)
	if c.Replaces { // the stand-in and the new pool run side by side, once the old one has gone
		now = max(now, 2*now-c.Have.Count*eachBefore)
	}
	d.now, d.atMost = d.now+now, d.atMost+max((c.want.MostNodes()+extra)*each-had, now)
	d.pools, d.first = append(d.pools, c.want.Name), cmp.Or(d.first, c)
}

func (d *demand) report(f *found, free int, unit, holder, remedy string) {
	who := "Pool " + d.pools[0] + " needs"
	if len(d.pools) > 1 {
		who = fmt.Sprintf("%d pools (%s) together need", len(d.pools), finding.List(d.pools, 3))
	}
	if d.now > free {
		f.add(finding.Error, d.first.Field("nodeCount"), fmt.Sprintf("%s %d %s, but %s: %d short.", who, d.now, unit, holder, d.now-free), remedy)
	} else if d.atMost > free {
		f.add(finding.Warning, d.first.Field("nodeCount"),
			fmt.Sprintf("%s %d %s at the autoscaler's maximum with an upgrade's surge, but %s: %d short.", who, d.atMost, unit, holder, d.atMost-free), remedy)
	}
}

var poolQuota = poolRule{
	Rule{Name: "pool-quota", Severity: "error for the counts; warning for autoscaler maxima and surge", Description: "The pools together need more vCPUs than a quota has free.",
		Remedy: "Raise the quota, or spread the pools over more families."},
	func(sites []*Site, f *found) {
		demands, entries := map[string]*demand{}, map[string]quota.Entry{}
		for _, site := range sites {
			for _, c := range slices.DeleteFunc(slices.Clone(site.Changes), func(c *PoolChange) bool { return c.size == nil }) {
				for _, key := range (quota.Charge{Family: c.size.Family, Spot: c.want.Spot}).Keys() {
					entry, known := site.Set.Quota[key]
					if !known {
						continue
					}
					before, name := 0, site.Set.Cluster.ID.Subscription()+site.world.Region+string(key)
					if old := site.world.Size(cmp.Or(c.Have, &c.want).Size); c.Have != nil && old != nil && slices.Contains((quota.Charge{Family: old.Family, Spot: c.Have.Spot}).Keys(), key) {
						before = old.VCPUs
					}
					demands[name], entries[name] = cmp.Or(demands[name], &demand{}), entry
					demands[name].add(c, c.size.VCPUs, before)
				}
			}
		}
		for _, name := range slices.Sorted(maps.Keys(demands)) {
			d, entry := demands[name], entries[name]
			d.report(f, entry.Free(), "more vCPUs", entry.String(), fmt.Sprintf("Raise it to %d, or to %d to cover growth and upgrades.", max(entry.Used+d.now, entry.Limit), entry.Used+d.atMost))
		}
	},
}
