package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/plan"
)

const podCountsTitle = "Counts that are not the workload's own"

// Plan writes the nodes, the bill, and what went wrong on the way.
func (p *Page) Plan(r *plan.Result) {
	if r.Survey != nil {
		p.launcher(r.Survey.Site.Provider.Launcher)
	}
	p.verdictLine("", planSeverity(r), planHeadline(r))
	if len(r.Nodes) > 0 {
		p.plannedNodes(r)
		p.line("")
		p.paragraph("", planCostText(r))
	}
	if r.Current != nil && r.Providers == nil {
		p.paragraph("", strings.Join(append([]string{currentText(r)}, r.CurrentCaveats...), " "))
	}
	p.podCounts(r.Workloads)
	p.refusedLaunches(r.RefusedLaunches)
	p.quotaUse(r.Quota)
	p.consolidation(r.Consolidation, r.Currency)
	p.comparison(r)
	p.providers(r)
	for _, pool := range r.Drift {
		p.drift(pool)
	}
	p.summary(&r.Summary)
}

func planSeverity(r *plan.Result) finding.Severity {
	switch {
	case r.PendingPods() > 0:
		return finding.Error
	case r.Incomplete(), r.Pods+r.RunningPods == 0:
		return finding.Warning
	}
	return finding.Info
}

func planHeadline(r *plan.Result) string {
	var headline string
	switch {
	case r.Pods > 0:
		placed := r.Pods - r.PendingPods()
		headline = fmt.Sprintf("%d of %s placed in %s, on ", placed, finding.Count(r.Pods, "pod"), r.Region)
	case r.RunningPods > 0:
		headline = fmt.Sprintf("%s running in %s and none waiting; ", finding.Count(r.RunningPods, "pod"), r.Region)
	default:
		headline = fmt.Sprintf("No pods to place in %s; ", r.Region)
	}
	headline += finding.Count(len(r.Nodes), "new node")
	if r.OnExistingNodes > 0 {
		headline += fmt.Sprintf(" and existing ones (%d)", r.OnExistingNodes)
	}
	if r.Incomplete() {
		headline += "; some pods may not be counted"
	}
	return headline
}

func planCostText(r *plan.Result) string {
	if r.CostPerHour == nil {
		return "Cost: unknown, because a size has no price."
	}
	cost := fmt.Sprintf("Cost: %.4f %s an hour, %.2f a month. ", *r.CostPerHour, r.Currency, *r.CostPerMonth)
	bound := *r.LowerBoundPerHour
	if hourlyPrice(&bound) == hourlyPrice(r.CostPerHour) {
		return cost + "No choice of nodes holds these pods for less."
	}
	const format = "The lower bound is %.4f an hour. It is a floor that real nodes may not reach, and not a saving."
	return cost + fmt.Sprintf(format, bound)
}

// plannedNodes writes one row for each run of nodes that have the same pool and offering.
func (p *Page) plannedNodes(r *plan.Result) {
	rows := [][]string{
		{"pool", "nodes", "size", "zone", "capacity type", "pods", "CPU", "memory", r.Currency + "/hour each"},
	}
	for rest := r.Nodes; len(rest) > 0; {
		alike := 1
		for alike < len(rest) && samePoolAndOffering(rest[0], rest[alike]) {
			alike++
		}
		rows = append(rows, nodeCells(rest[:alike]))
		rest = rest[alike:]
	}
	p.table(rows)
}

func samePoolAndOffering(a, b plan.Node) bool {
	return a.NodePool == b.NodePool && a.Size == b.Size && a.Zone == b.Zone && a.CapacityType == b.CapacityType
}

// nodeCells adds up the pods of nodes that are alike, and averages how full they are.
func nodeCells(nodes []plan.Node) []string {
	var pods int
	var cpuShares, memoryShares float64
	for _, node := range nodes {
		pods += node.Pods
		cpuShares += node.CPUShare
		memoryShares += node.MemoryShare
	}
	first := nodes[0]
	return []string{
		first.NodePool,
		strconv.Itoa(len(nodes)),
		first.Size,
		first.Zone,
		first.CapacityType,
		strconv.Itoa(pods),
		percent(cpuShares / float64(len(nodes))),
		percent(memoryShares / float64(len(nodes))),
		hourlyPrice(first.PricePerHour),
	}
}

// podCounts writes the workloads whose number of pods something else sets.
func (p *Page) podCounts(counts []plan.Count) {
	rows := [][]string{{"workload", "namespace", "pods", "set by", ""}}
	for _, count := range counts {
		if count.SetBy != "" {
			rows = append(rows, []string{count.Workload, count.Namespace, strconv.Itoa(count.Pods), count.SetBy, count.Reason})
		}
	}
	if len(rows) > 1 {
		p.heading(podCountsTitle)
		p.table(rows)
	}
}

func (p *Page) refusedLaunches(launches []plan.RefusedLaunch) {
	if len(launches) == 0 {
		return
	}
	rows := [][]string{{"pool", "size", "capacity type", "tries", "gate", ""}}
	for _, launch := range launches {
		rows = append(rows, []string{
			launch.NodePool,
			launch.Size,
			launch.CapacityType,
			strconv.Itoa(launch.Attempts),
			string(launch.Gate),
			launch.Reason,
		})
	}
	p.heading("Launches that Azure refuses")
	p.table(rows)
}

func (p *Page) quotaUse(quotas []plan.QuotaUse) {
	if len(quotas) == 0 {
		return
	}
	rows := [][]string{{"quota", "", "before", "after", "limit"}}
	for _, use := range quotas {
		rows = append(rows, []string{
			use.Name,
			textBar(use.After, use.Limit),
			strconv.Itoa(use.Before),
			strconv.Itoa(use.After),
			strconv.Itoa(use.Limit),
		})
	}
	p.heading("Quota in vCPUs")
	p.table(rows)
}
