package cli

import (
	"github.com/spf13/cobra"

	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/report"
	"github.com/nodefit/nodefit/internal/rulebook"
)

// output is how a command reports.
type output struct {
	format choice
}

func (o *output) addFlags(cmd *cobra.Command, more ...string) {
	o.format.add(cmd, "output", "o", "format", append([]string{"text", "json"}, more...)...)
}

// addGateFlags adds the formats for CI too, for the commands that can fail a CI job.
func (o *output) addGateFlags(cmd *cobra.Command, more ...string) {
	o.addFlags(cmd, append([]string{"sarif", "github"}, more...)...)
}

// summarized is any command's result.
type summarized interface{ Common() *finding.Summary }

// write prints a result in the chosen format. text is how it is laid out as text.
func write[T summarized](cmd *cobra.Command, o *output, result T, text func(*report.Page, T)) error {
	out := cmd.OutOrStdout()
	switch o.format.value {
	case "json":
		return report.JSON(out, result)
	case "github":
		return report.GitHub(out, result.Common())
	case "sarif":
		return report.SARIF(out, result.Common(), version(), rulebook.Descriptions())
	default:
		page := report.NewPage(out)
		text(page, result)
		return page.Err()
	}
}

// writeOrDraw is write for the commands that also have a picture.
func writeOrDraw[T summarized](
	cmd *cobra.Command,
	o *output,
	result T,
	text func(*report.Page, T),
	picture func(T) report.Picture,
) error {
	if o.format.value == "html" {
		return picture(result).Write(cmd.OutOrStdout())
	}
	return write(cmd, o, result, text)
}

func writeYAML(cmd *cobra.Command, documents []*doc.Node) error {
	data, err := doc.YAML(documents...)
	if err != nil {
		return err
	}
	_, err = cmd.OutOrStdout().Write(data)
	return err
}
