package report

import (
	"fmt"

	"k8s.io/utils/ptr"

	"github.com/nodefit/nodefit/internal/where"
)

// regionRow is one region in a picture.
type regionRow struct {
	Region, Answer, Class    string
	Cost, Left, Score, Brief string
	Bar                      *chartBar
	Nodes                    textTable
}

// textTable is rows of text under a heading.
type textTable struct {
	Heading []string
	Rows    [][]string
}

func newTextTable(rows [][]string) textTable { return textTable{Heading: rows[0], Rows: rows[1:]} }

// WherePicture draws the regions, the best first, with a bar for each one's cost.
func WherePicture(r *where.Result) Picture {
	p := Picture{
		Title:   "nodefit where",
		Summary: &r.Summary,
		Lead:    []string{whereVerdict(r).text + ".", r.Capacity},
		Remarks: whereRemarks(r, len(r.Regions)),
	}
	dearest := 0.0
	for _, answer := range r.Regions {
		dearest = max(dearest, ptr.Deref(answer.CostPerHour, 0))
		p.HasScores = p.HasScores || answer.SpotScore != ""
	}
	for _, answer := range r.Regions {
		row := regionRow{
			Region: regionLabel(r, answer),
			Answer: statusWords[answer.Status],
			Class:  string(answer.Status),
			Cost:   costText(answer),
			Left:   "-",
			Score:  scoreText(answer),
			Brief:  briefText(answer),
			Nodes:  newTextTable(nodeGroupRows(answer)),
		}
		if answer.CostPerHour != nil {
			row.Cost += " " + answer.Currency
		}
		if answer.CostPerHour != nil && commonCurrency(r) != "" {
			row.Bar = &chartBar{Width: barPercent(*answer.CostPerHour, dearest)}
		}
		if tightest, known := answer.Tightest(); known {
			row.Left = fmt.Sprintf("%d in %s", tightest.Spare(), tightest.Name)
		}
		p.Regions = append(p.Regions, row)
	}
	return p
}
