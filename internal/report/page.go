// Package report writes results as text, JSON, SARIF, GitHub annotations or HTML.
package report

import (
	"io"
	"regexp"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"github.com/nodefit/nodefit/internal/finding"
)

// pageWidth is fixed, so that the same input gives the same bytes on any terminal.
const pageWidth = 100

// narrowWidth is for a page whose tables fit the narrowest terminal, so that its prose does too.
const narrowWidth = 79

// The terminal's own colours, by their ANSI numbers.
const (
	red    = lipgloss.Color("1")
	green  = lipgloss.Color("2")
	yellow = lipgloss.Color("3")
)

// Page is text for a terminal. Everything that goes through it stays text, whatever it holds.
type Page struct {
	out   io.Writer
	err   error
	width int

	plain, bold, faint lipgloss.Style
	good, wary, bad    lipgloss.Style
}

// NewPage makes a page that has colour only on a terminal, and not with NO_COLOR.
func NewPage(out io.Writer) *Page {
	style := lipgloss.NewRenderer(out).NewStyle()
	return &Page{
		out:   out,
		width: pageWidth,
		plain: style,
		bold:  style.Bold(true),
		faint: style.Faint(true),
		good:  style.Foreground(green),
		wary:  style.Foreground(yellow),
		bad:   style.Foreground(red),
	}
}

// Err is the first error in writing.
func (p *Page) Err() error { return p.err }

// writeRaw takes only text that has been made printable. It writes nothing after an error.
func (p *Page) writeRaw(text string) {
	if p.err == nil {
		_, p.err = io.WriteString(p.out, text)
	}
}

// span is text in one style.
type span struct {
	style lipgloss.Style
	text  string
}

// spans writes one line in several styles.
func (p *Page) spans(parts ...span) {
	var line strings.Builder
	for _, part := range parts {
		line.WriteString(part.style.Render(finding.Printable(part.text)))
	}
	p.writeRaw(strings.TrimRight(line.String(), " ") + "\n")
}

func (p *Page) styledLine(style lipgloss.Style, text string) { p.spans(span{style: style, text: text}) }

func (p *Page) line(text string) { p.styledLine(p.plain, text) }

// labelledLine writes a label in bold, such as "error", and what it is about.
func (p *Page) labelledLine(style lipgloss.Style, label, subject string) {
	p.spans(
		span{style: style.Bold(true), text: label},
		span{style: p.plain, text: "  " + subject},
	)
}

// verdictLine writes an answer in bold, with a mark that says the same as its colour.
func (p *Page) verdictLine(indent string, severity finding.Severity, text string) {
	p.styledLine(p.verdictStyle(severity).Bold(true), indent+verdictMark(severity)+text)
}

func (p *Page) wrappedVerdict(v verdict) {
	p.wrap(p.verdictStyle(v.severity).Bold(true), "", verdictMark(v.severity)+v.text)
}

func verdictMark(severity finding.Severity) string {
	switch severity {
	case finding.Error:
		return "✗ "
	case finding.Warning:
		return "? "
	}
	return "✓ "
}

func (p *Page) heading(text string) {
	p.line("")
	p.styledLine(p.bold, text)
}

// paragraph wraps text at spaces. A command at its end gets a line of its own, unwrapped, so that it can be copied.
func (p *Page) paragraph(indent, text string) {
	prose, command := cutTrailingCommand(text)
	p.wrap(p.plain, indent, prose)
	if command != "" {
		p.line(indent + "  " + command)
	}
}

func (p *Page) wrappedHeading(text string) { p.wrap(p.bold, "", text) }

func (p *Page) wrap(style lipgloss.Style, indent, prose string) {
	line := ""
	for word := range strings.FieldsSeq(prose) {
		if line != "" && len(indent)+len(line)+len(word) > p.width {
			p.styledLine(style, indent+strings.TrimSpace(line))
			line = ""
		}
		line += word + " "
	}
	if line != "" {
		p.styledLine(style, indent+strings.TrimSpace(line))
	}
}

// commands writes each on a line of its own, unwrapped, so that it can be copied.
func (p *Page) commands(commands []string) {
	for _, command := range commands {
		p.line("    " + command)
	}
}

// verdictStyle is the colour of an answer.
func (p *Page) verdictStyle(severity finding.Severity) lipgloss.Style {
	if severity == finding.Info {
		return p.good
	}
	return p.severityStyle(severity)
}

const (
	otherToolCommand = `(?:az|kubectl|helm|flux|kustomize|crossplane|envsubst) .*`
	nodefitCommand   = `nodefit (?:check|fix|migrate|plan|pools|sizes|snapshot)\b.*`
)

var trailingCommand = regexp.MustCompile(`: (` + otherToolCommand + `|` + nodefitCommand + `)$`)

// cutTrailingCommand parts "Run this: az login" into "Run this: " and "az login".
func cutTrailingCommand(text string) (prose, command string) {
	match := trailingCommand.FindStringSubmatch(text)
	if match == nil {
		return text, ""
	}
	return strings.TrimSuffix(text, match[1]), match[1]
}

func (p *Page) severityStyle(severity finding.Severity) lipgloss.Style {
	switch severity {
	case finding.Error:
		return p.bad
	case finding.Warning:
		return p.wary
	}
	return p.faint
}
