package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fix"
)

const mostClearedRules = 9

// Fix writes the remedies, best first, and then the diff of those that are chosen.
func (p *Page) Fix(r *fix.Result) {
	p.launcher(r.Launcher)
	if len(r.Remedies) == 0 {
		p.line("There is no remedy to offer.")
	}
	for i, remedy := range r.Remedies {
		if i > 0 {
			p.line("")
		}
		p.remedy(remedy)
	}
	for _, change := range r.Changes {
		p.line("")
		p.fileChange(change)
	}
	isEdit := func(remedy fix.Remedy) bool { return len(remedy.Commands) == 0 }
	if len(r.Changes) == 0 && slices.ContainsFunc(r.Remedies, isEdit) {
		p.heading("--remedy NAME shows the change that one of these makes; add --write to make it.")
	}
	if len(r.Changes) > 0 && len(r.Findings) > 0 {
		p.heading("Left after the change:")
	}
	p.summary(&r.Summary)
}

func (p *Page) remedy(remedy fix.Remedy) {
	mark := span{style: p.plain, text: "  "}
	if remedy.Chosen {
		mark = span{style: p.good.Bold(true), text: "✓ "}
	}
	subject := remedy.Object
	if remedy.Unit != "" {
		subject += "  in " + remedy.Unit
	}
	p.spans(
		mark,
		span{style: p.bold, text: remedy.Name},
		span{style: p.plain, text: "  " + subject},
	)
	p.paragraph("    ", remedy.Summary)
	for _, command := range remedy.Commands {
		p.line("      " + command)
	}
	p.paragraph("    ", remedyEffectText(remedy))
	p.paragraph("    ", remedy.Caution)
}

// remedyEffectText says what check and plan find with a remedy in place.
func remedyEffectText(remedy fix.Remedy) string {
	text := "Gives " + finding.Count(remedy.UsableSizes, "usable size")
	if headroom := headroomText(remedy.Headroom); headroom != "" {
		text += " and " + headroom
	}
	if len(remedy.Clears) > 0 {
		text += ". Clears " + finding.List(remedy.Clears, mostClearedRules)
	}
	if len(remedy.Leaves) > 0 {
		text += ", but leaves another finding of " + finding.List(remedy.Leaves, mostClearedRules)
	}
	if len(remedy.Adds) > 0 {
		text += ". Adds a warning of " + finding.List(remedy.Adds, mostClearedRules)
	}
	if pending := remedy.PendingPods; pending != nil {
		text += ". " + pendingPodsText(*pending)
	}
	if cost := remedy.Cost; cost != nil {
		const format = ". The plan costs %.4f %s an hour instead of %.4f (%s less)"
		saving := percent(1 - cost.AfterPerHour/cost.BeforePerHour)
		text += fmt.Sprintf(format, cost.AfterPerHour, cost.Currency, cost.BeforePerHour, saving)
	}
	return text + "."
}

func pendingPodsText(pending fix.PendingPods) string {
	left := finding.Count(pending.After, "pod")
	if pending.After == pending.Before {
		return "Still leaves " + left + " Pending"
	}
	return fmt.Sprintf("Leaves %s Pending instead of %d", left, pending.Before)
}

func (p *Page) fileChange(change fix.Change) {
	printableName := finding.Printable(change.File) // a name may hold a line break, which would forge a line of the diff
	p.diff(strings.ReplaceAll(change.Diff, change.File, printableName))
	switch {
	case change.Written:
		p.heading("Wrote " + change.File + ".")
	case change.NotWritable != "":
		p.heading(change.File + " cannot be written: " + change.NotWritable + ".")
	default:
		p.heading("--write makes this change; --remedy NAME picks another.")
	}
}

// diff keeps tabs, line endings and trailing spaces, so that patch can apply what is printed.
func (p *Page) diff(text string) {
	for line := range strings.Lines(text) {
		content := strings.TrimRight(line, "\r\n")
		lineEnding := line[len(content):]
		pieces := strings.Split(content, "\t")
		for i, piece := range pieces {
			pieces[i] = p.colourDiff(line[0], finding.Printable(piece))
		}
		p.writeRaw(strings.Join(pieces, "\t") + lineEnding)
	}
}

// colourDiff colours a piece of a diff's line by the sign that the line starts with.
func (p *Page) colourDiff(sign byte, piece string) string {
	switch sign {
	case '+':
		return p.good.Render(piece)
	case '-':
		return p.bad.Render(piece)
	}
	return piece
}
