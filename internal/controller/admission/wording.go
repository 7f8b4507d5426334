package admission

import (
	"fmt"
	"strings"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/survey"
)

// The rules whose words are for files, and would mislead in a cluster.
const (
	missingNodeClass = "missing-node-class"
	unknownField     = "unknown-field"
)

// mostErrorsInDenial keeps the refusal of a class with many pools readable.
const mostErrorsInDenial = 5

// rewordForCluster changes the findings that speak of inputs, or of what the API server would do.
func (j *judgement) rewordForCluster(findings []finding.Finding) []finding.Finding {
	var reworded []finding.Finding
	for _, f := range findings {
		switch {
		case f.Rule == unknownField:
			f.Remedy = "The cluster knows the field and nodefit does not, so it is judged without it. Upgrade nodefit."
		case f.Rule == missingNodeClass && j.after.isPool() && namesAKSClass(j.after):
			if len(j.partners) > 0 {
				continue // it is there, and a note says why it cannot be read
			}
			f = j.classNotApplied(f)
		}
		reworded = append(reworded, f)
	}
	finding.Sort(reworded)
	return reworded
}

func namesAKSClass(pool *object) bool {
	ref := pool.Node.At("spec.template.spec.nodeClassRef")
	return ref.Get("group").Str() == v1beta1.Group && ref.Get("kind").Str() == v1beta1.Kind
}

func (j *judgement) classNotApplied(f finding.Finding) finding.Finding {
	name := j.after.className()
	f.Severity = finding.Warning
	f.Message = fmt.Sprintf("AKSNodeClass %q has not been applied yet, so the pool is judged in full when it is.", name)
	f.Remedy = ""
	var classes []string
	for _, other := range j.others {
		if !other.isPool() {
			classes = append(classes, other.Name())
		}
	}
	if near := finding.Nearest(name, classes, 2); near != "" {
		f.Message += fmt.Sprintf(" The cluster has %q.", near)
	}
	return f
}

// partnerNotes says what is not judged because of the other half of a pair.
func (j *judgement) partnerNotes() []string {
	var notes []string
	for _, partner := range j.partners {
		if partner.fault != nil {
			const format = "%s is not judged with %s, which cannot be read: %v"
			notes = append(notes, finding.Sentence(fmt.Sprintf(format, j.after.Title(), partner.Title(), partner.fault)))
		}
	}
	if j.change.dryRun && !j.after.isPool() && len(j.partners) == 0 {
		const format = "%s is not judged: no NodePool in the cluster uses it, and a dry run stores none. " +
			"Run nodefit check on the file."
		notes = append(notes, fmt.Sprintf(format, j.after.Title()))
	}
	return notes
}

func gatesWithoutData(reached *survey.Survey) []string {
	gates := reached.NotChecked()
	if len(gates) == 0 || len(reached.Judged()) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("Not checked, for lack of data from Azure: %s.", strings.Join(gates, ", "))}
}

func overrideNote(overrider *object) string {
	const format = "The errors refuse nothing, because %s has the annotation %s: %q."
	return fmt.Sprintf(format, overrider.Title(), overrideAnnotation, overrider.Annotation(overrideAnnotation))
}

// denial is what kubectl prints after "denied the request:".
func denial(written *object, errors []finding.Finding) string {
	lines := []string{fmt.Sprintf("this change to %s brings in %s.", written.Title(), finding.Count(len(errors), "error"))}
	for _, f := range errors[:min(len(errors), mostErrorsInDenial)] {
		lines = append(lines, fmt.Sprintf("%s  %s  %s", f.Severity, f.Object, f.Rule), "  "+f.Message, "  "+f.Remedy)
	}
	if more := len(errors) - mostErrorsInDenial; more > 0 {
		lines = append(lines, fmt.Sprintf("And %d more. %s", more, seeAll))
	}
	partner := "the NodePool"
	if written.isPool() {
		partner = "the AKSNodeClass"
	}
	lines = append(lines,
		fmt.Sprintf("If the same apply goes on to change %s so that the two fit, apply once more.", partner),
		fmt.Sprintf("To apply it as it is, give it the annotation %s, with your reason.", overrideAnnotation),
	)
	for i, line := range lines {
		lines[i] = asLine(line)
	}
	return strings.Join(lines, "\n")
}
