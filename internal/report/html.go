package report

import (
	_ "embed"
	"html/template"
	"io"
	"math"
	"regexp"
	"sync"

	"github.com/nodefit/nodefit/internal/finding"
)

//go:embed page.html
var pageHTML string

// printedValue matches the template's actions that print a field or a variable.
var printedValue = regexp.MustCompile(`\{\{([.$][\w.]*)\}\}`)

// pageTemplate makes every value printable, for html/template escapes markup but not control characters.
var pageTemplate = sync.OnceValue(func() *template.Template {
	source := printedValue.ReplaceAllString(pageHTML, "{{print $1 | printable}}")
	functions := template.FuncMap{"printable": finding.Printable}
	return template.Must(template.New("page").Funcs(functions).Parse(source))
})

// Picture is a report as one HTML file, which has no script and asks for nothing from outside.
type Picture struct {
	Title string
	*finding.Summary
	// Lead holds the paragraphs under the title.
	Lead      []string
	Regions   []regionRow
	HasScores bool
	Quotas    []quotaPicture
	Remarks   []remark
	Pools     []poolPicture
	Charts    []chart
}

// Write writes the file.
func (p Picture) Write(out io.Writer) error { return pageTemplate().Execute(out, p) }

// causePicture is the first of the findings that have one cause, with where else that cause holds.
type causePicture struct {
	finding.Finding
	Units       string
	OtherPlaces string
}

// Causes lists the findings, one for each cause.
func (p Picture) Causes() []causePicture {
	var causes []causePicture
	for _, group := range finding.Groups(p.Findings) {
		causes = append(causes, causePicture{
			Finding:     group[0],
			Units:       unitLabel(group),
			OtherPlaces: otherPlacesText(group),
		})
	}
	return causes
}

// NotCheckedText names the gates that had no data.
func (p Picture) NotCheckedText() string { return notCheckedText(p.Summary) }

// SkippedText counts the files that were skipped.
func (p Picture) SkippedText() string { return skippedText(p.Summary) }

// chart is a table with a bar in each row.
type chart struct {
	Title string
	Bars  []chartBar
}

func (c *chart) add(bar chartBar) { c.Bars = append(c.Bars, bar) }

// chartBar spans from Start to Start+Width percent. Mark, if above 0, is where its first part ends.
type chartBar struct {
	Label, Text        string
	Start, Width, Mark float64
	Bad                bool
}

// barPercent is a share in percent, to one decimal and at most 100.
func barPercent[Number int | float64](part, whole Number) float64 {
	if whole <= 0 {
		return 0
	}
	share := min(float64(part)/float64(whole), 1)
	return math.Round(share*1000) / 10
}
