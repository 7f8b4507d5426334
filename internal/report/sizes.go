package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/nodefit/nodefit/internal/check/sizes"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
)

// Sizes writes a table of sizes, or all that is known of one.
func (p *Page) Sizes(r *sizes.Result) {
	p.launcher(r.Launcher)
	pool := "A pool without requirements"
	if r.NodePool != "" {
		pool = "NodePool/" + r.NodePool
	}
	if r.Query.Size != "" {
		p.oneSize(pool, r, r.Sizes[0])
	} else {
		p.sizesTable(pool, r)
	}
	p.summary(&r.Summary)
}

func (p *Page) sizesTable(pool string, r *sizes.Result) {
	rows := [][]string{{"size", "vCPUs", "GiB", "zones", "OS disk", "quota left", r.Currency + "/hour", "Spot", ""}}
	usable := 0
	for _, size := range r.Sizes {
		rows = append(rows, sizeCells(size))
		if size.Usable {
			usable++
		}
	}
	p.styledLine(p.bold, fmt.Sprintf("%s has %s in %s", pool, finding.Count(usable, "usable size"), r.Region))
	if len(r.Sizes) == 0 {
		p.line("  --all lists the refused ones, with the reasons.")
		return
	}
	p.table(rows)
	p.styledLine(p.faint, "  Zone 0 is a node in no zone.")
}

func sizeCells(size sizes.SizeRow) []string {
	note := strings.Join(size.Reasons, "; ")
	if size.Trap {
		note = "TRAP " + cmp.Or(note, "in some zones or as Spot")
	}
	return []string{
		size.Name,
		strconv.Itoa(size.VCPUs),
		fmt.Sprint(size.MemoryGiB),
		zoneNumbers(size.Zones),
		osDiskText(size.OSDisk),
		orUnknown(size.QuotaLeft, "%d"),
		hourlyPrice(size.Price),
		hourlyPrice(size.SpotPrice),
		note,
	}
}

// zoneNumbers writes eastus-1 and eastus-3 as "1,3".
func zoneNumbers(labels []string) string {
	var numbers []string
	for _, label := range labels {
		numbers = append(numbers, label[strings.LastIndexByte(label, '-')+1:])
	}
	return strings.Join(numbers, ",")
}

func osDiskText(disk fit.OSDisk) string {
	if disk.Placement == "" {
		return strings.ToLower(disk.Type)
	}
	return "ephemeral (" + disk.Placement.Word() + ")"
}

func (p *Page) oneSize(pool string, r *sizes.Result, size sizes.SizeRow) {
	if size.Usable {
		p.verdictLine("", finding.Info, fmt.Sprintf("%s can launch %s in %s", pool, size.Name, r.Region))
	} else {
		p.verdictLine("", finding.Error, fmt.Sprintf("%s cannot launch %s in %s", pool, size.Name, r.Region))
	}
	for _, reason := range size.Reasons {
		p.paragraph("  ", reason)
	}
	p.line("")
	p.paragraph("  ", sizeFactsText(size, r.Currency))

	p.heading("Offerings")
	rows := [][]string{{"zone", "capacity type", "verdict", ""}}
	for _, offering := range size.Offerings {
		reasons := strings.Join(offering.Reasons, "; ")
		rows = append(rows, []string{offering.Zone, offering.CapacityType, offeringVerdict(offering), reasons})
	}
	p.table(rows)

	p.heading("Labels")
	for _, key := range slices.Sorted(maps.Keys(size.Labels)) {
		p.line("  " + key + "=" + size.Labels[key])
	}
}

func sizeFactsText(size sizes.SizeRow, currency string) string {
	sentences := []string{
		fmt.Sprintf("%d vCPUs and %v GiB.", size.VCPUs, size.MemoryGiB),
		fmt.Sprintf("OS disk: %s.", osDiskText(size.OSDisk)),
		fmt.Sprintf("Quota left in %s: %s.", size.QuotaFamily, orUnknown(size.QuotaLeft, "%d")),
		fmt.Sprintf("%s an hour: %s, as Spot %s.", currency, hourlyPrice(size.Price), hourlyPrice(size.SpotPrice)),
	}
	return strings.Join(sentences, " ")
}

func offeringVerdict(offering sizes.OfferingRow) string {
	switch {
	case offering.Usable:
		return "usable"
	case offering.Trap:
		return "trap"
	}
	return "refused"
}
