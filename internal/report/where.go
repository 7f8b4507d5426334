package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/vmsize"
	"github.com/nodefit/nodefit/internal/where"
)

// statusWords says each status in a table's cell, after a mark that says the same as its colour.
var statusWords = map[where.Status]string{
	where.Fits:       "✓ fits",
	where.MayFit:     "? may fit",
	where.NeedsQuota: "✗ needs quota",
	where.Unknown:    "? unknown",
	where.Refused:    "✗ refused",
}

func statusSeverity(status where.Status) finding.Severity {
	switch status {
	case where.Fits:
		return finding.Info
	case where.MayFit, where.Unknown:
		return finding.Warning
	}
	return finding.Error
}

// Where writes a table of the regions, the best first, and then what there is to say of them.
func (p *Page) Where(r *where.Result) {
	p.width = narrowWidth
	p.launcher(r.Launcher)
	headline := whereVerdict(r)
	p.wrappedVerdict(headline)
	rows := whereRows(r)
	columns := measureColumns(rows)
	p.styledLine(p.faint, alignRow(rows[0], columns))
	for i, row := range rows[1:] {
		status := r.Regions[i].Status
		before, after, _ := strings.Cut(alignRow(row, columns), statusWords[status])
		p.spans(
			span{style: p.plain, text: before},
			span{style: p.verdictStyle(statusSeverity(status)), text: statusWords[status]},
			span{style: p.plain, text: after},
		)
	}
	p.bestNodes(r.Regions[0])
	for _, remark := range whereRemarks(r, mostRegionsWithRequests) {
		p.line("")
		p.wrappedHeading(remark.Title)
		for _, text := range remark.Texts {
			p.paragraph("  ", text)
		}
		p.commands(remark.Commands)
	}
	p.line("")
	p.paragraph("", r.Capacity)
	p.summary(&r.Summary)
}

func whereVerdict(r *where.Result) verdict {
	regions := finding.Count(len(r.Regions), "region")
	fits := r.Count(where.Fits)
	mayFit := r.Count(where.MayFit)
	unknown := r.Count(where.Unknown)
	request := finding.Capitalized(r.Request)
	switch {
	case fits > 0:
		return verdict{severity: finding.Info, text: fmt.Sprintf("%s: fits in %d of %s", request, fits, regions)}
	case mayFit > 0:
		return verdict{severity: finding.Warning, text: fmt.Sprintf("%s: may fit in %d of %s", request, mayFit, regions)}
	case unknown > 0:
		return verdict{severity: finding.Warning, text: fmt.Sprintf("%s: unknown in %d of %s", request, unknown, regions)}
	}
	text := fmt.Sprintf("%s: fits in 0 of %s", request, regions)
	if needsQuota := r.Count(where.NeedsQuota); needsQuota > 0 {
		text += fmt.Sprintf(", and in %d with more quota", needsQuota)
	}
	return verdict{severity: finding.Error, text: text}
}

// whereRows leaves out a column that no region has anything in.
func whereRows(r *where.Result) [][]string {
	currency := commonCurrency(r)
	rows := [][]string{{"region", "answer", cmp.Or(currency, "cost") + "/hour", "vCPUs left", "Spot score", ""}}
	for _, answer := range r.Regions {
		cost := costText(answer)
		if answer.CostPerHour != nil && currency == "" {
			cost += " " + answer.Currency
		}
		left := "-"
		if tightest, known := answer.Tightest(); known {
			left = strconv.Itoa(tightest.Spare())
		}
		rows = append(
			rows,
			[]string{regionLabel(r, answer), statusWords[answer.Status], cost, left, scoreText(answer), briefText(answer)},
		)
	}
	const scoreColumn = 4
	if !slices.ContainsFunc(r.Regions, func(a *where.Answer) bool { return a.SpotScore != "" }) {
		for i := range rows {
			rows[i] = slices.Delete(rows[i], scoreColumn, scoreColumn+1)
		}
	}
	return rows
}

// commonCurrency is empty where the costs are in several.
func commonCurrency(r *where.Result) string {
	currency := ""
	for _, answer := range r.Regions {
		if answer.CostPerHour == nil {
			continue
		}
		if currency != "" && currency != answer.Currency {
			return ""
		}
		currency = answer.Currency
	}
	return currency
}

func costText(answer *where.Answer) string {
	if len(answer.Nodes) == 0 {
		return "-"
	}
	return orUnknown(answer.CostPerHour, "%.2f")
}

func scoreText(answer *where.Answer) string {
	switch answer.SpotScore {
	case "":
		return "-"
	case "RestrictedSkuNotAvailable":
		return "restricted"
	case "DataNotFoundOrStale":
		return "no data"
	}
	return answer.SpotScore
}

// regionLabel adds the subscription where the regions are of several.
func regionLabel(r *where.Result, answer *where.Answer) string {
	isOfAnother := func(other *where.Answer) bool {
		return other.Subscription != answer.Subscription && len(other.Subscription) > 0
	}
	if answer.Subscription == "" || !slices.ContainsFunc(r.Regions, isOfAnother) {
		return answer.Region
	}
	return answer.Region + " (" + shortSubscription(answer.Subscription) + ")"
}

// shortSubscription is enough of an ID to tell it from another.
func shortSubscription(id string) string {
	const kept = 4
	if letters := []rune(id); len(letters) > 2*kept {
		return string(letters[:kept]) + "…" + string(letters[len(letters)-kept:])
	}
	return id
}

// briefText names the gates that refuse, or else the nodes.
func briefText(answer *where.Answer) string {
	if answer.Status == where.Refused {
		return "by " + gateNames(answer.RefusedBy)
	}
	if len(answer.Nodes) == 1 {
		return fmt.Sprintf("%d × %s", answer.Nodes[0].Count, vmsize.Short(answer.Nodes[0].Size))
	}
	nodes := 0
	for _, group := range answer.Nodes {
		nodes += group.Count
	}
	if nodes == 0 {
		return ""
	}
	return finding.Count(nodes, "node")
}

func gateNames(gates []fit.Gate) string {
	var names []string
	for _, gate := range gates {
		names = append(names, string(gate))
	}
	return strings.Join(names, ", ")
}

// bestNodes lists the nodes in the first region, where a cell of the table cannot.
func (p *Page) bestNodes(best *where.Answer) {
	if len(best.Nodes) == 0 || best.Nodes[0].Pool == "" {
		return
	}
	p.heading("Nodes in " + best.Region)
	p.table(nodeGroupRows(best))
}

func nodeGroupRows(answer *where.Answer) [][]string {
	rows := [][]string{{"pool", "nodes", "size", "capacity", "zones", answer.Currency + "/hour each"}}
	for _, group := range answer.Nodes {
		rows = append(rows, []string{
			cmp.Or(group.Pool, "-"),
			strconv.Itoa(group.Count),
			vmsize.Short(group.Size),
			group.CapacityType,
			cmp.Or(strings.Join(group.Zones, ","), "none"),
			hourlyPrice(group.PricePerHour),
		})
	}
	return rows
}

// remark is what there is to say of some regions.
type remark struct {
	Title    string
	Texts    []string
	Commands []string
}

// regionPlaceholder stands for the name of each region in a remark on several.
const regionPlaceholder = "REGION"

// mostRegionsWithRequests is for how many regions the text has the quota to ask for.
const mostRegionsWithRequests = 5

// whereRemarks gives first the quota to ask for in the best regions, and then each other thing once, with its regions.
func whereRemarks(r *where.Result, mostRequests int) []remark {
	var remarks []remark
	var shared sharedTexts
	for _, answer := range r.Regions {
		if answer.Status != where.NeedsQuota {
			shared.add(answer, answer.Reasons)
			continue
		}
		asking := remark{Title: regionLabel(r, answer) + " needs more quota", Texts: answer.Reasons}
		for _, request := range answer.QuotaRequests {
			asking.Commands = append(asking.Commands, request.Command)
		}
		remarks = append(remarks, asking)
	}
	if more := len(remarks) - mostRequests; more > 0 {
		remarks = append(remarks[:mostRequests], remark{
			Title: "Quota is all that is short in " + finding.Count(more, "more region"),
			Texts: []string{"For the requests there, name them with --regions, or use -o json or -o html."},
		})
	}
	for _, answer := range r.Regions {
		shared.add(answer, slices.Concat(answer.Doubts, answer.Notes))
	}
	return append(remarks, shared.remarks(r)...)
}

// sharedTexts gathers the texts that differ only in the name of their region.
type sharedTexts struct {
	order   []string
	regions map[string][]*where.Answer
}

func (s *sharedTexts) add(answer *where.Answer, texts []string) {
	if s.regions == nil {
		s.regions = map[string][]*where.Answer{}
	}
	name := regexp.MustCompile(`\b` + regexp.QuoteMeta(answer.Region) + `\b`)
	for _, text := range texts {
		general := name.ReplaceAllString(text, "\x00")
		if s.regions[general] == nil {
			s.order = append(s.order, general)
		}
		s.regions[general] = append(s.regions[general], answer)
	}
}

// remarks puts under one title the texts that hold for the same regions.
func (s *sharedTexts) remarks(r *where.Result) []remark {
	var remarks []remark
	for _, general := range s.order {
		answers := s.regions[general]
		var names []string
		for _, answer := range answers {
			names = append(names, regionLabel(r, answer))
		}
		title := finding.List(names, len(names))
		text := strings.ReplaceAll(general, "\x00", answers[0].Region)
		if len(answers) > 1 {
			text = strings.ReplaceAll(general, "\x00", regionPlaceholder)
		}
		if len(answers) > 1 && len(answers) == len(r.Regions) {
			title = "Every region"
		}
		if i := slices.IndexFunc(remarks, func(other remark) bool { return other.Title == title }); i >= 0 {
			remarks[i].Texts = append(remarks[i].Texts, text)
		} else {
			remarks = append(remarks, remark{Title: title, Texts: []string{text}})
		}
	}
	return remarks
}
