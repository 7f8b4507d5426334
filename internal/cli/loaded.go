package cli

import (
	"slices"

	"github.com/nodefit/nodefit/internal/check"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/repository"
	"github.com/nodefit/nodefit/internal/rulebook"
	"github.com/nodefit/nodefit/internal/unit"
)

// loaded is a command's inputs, and the way in which they were read.
type loaded struct {
	*repository.Repository
	workspace repository.Workspace
}

// mute takes out the findings that a unit's annotations and the configuration file silence.
func (l *loaded) mute(u *unit.Unit, summary *finding.Summary) error {
	if err := check.MuteAnnotated(summary, u, rulebook.Names()); err != nil {
		return err
	}
	return l.muteConfigured(summary)
}

func (l *loaded) muteConfigured(summary *finding.Summary) error {
	return check.Mute(summary, l.workspace.Options.Config.Ignore, rulebook.Names())
}

// finish adds to a report the findings on the files themselves. The inputs are complete if every file was read, and
// each unit has its Azure data.
func (l *loaded) finish(summary *finding.Summary) (complete bool, err error) {
	problems := finding.Summarize(l.Problems(), nil)
	if err := l.muteConfigured(&problems); err != nil {
		return false, err
	}
	summary.Add(problems.Findings...)
	summary.Silenced += problems.Silenced
	summary.SkippedFiles = l.Skipped()
	lacksSite := slices.ContainsFunc(summary.Findings, func(f finding.Finding) bool {
		return f.Rule == repository.RuleAmbiguousSite && f.Severity == finding.Error
	})
	return !problems.Fails(finding.Error) && !lacksSite, nil
}

// finishAcrossSites is mute and finish for a command that has a use for the data of every cluster and region, so that none
// is unused, or in another's way.
func (l *loaded) finishAcrossSites(summary *finding.Summary, units ...*unit.Unit) error {
	for _, u := range units {
		if u == nil {
			continue
		}
		if err := check.MuteAnnotated(summary, u, rulebook.Names()); err != nil {
			return err
		}
	}
	summary.Add(slices.DeleteFunc(slices.Clone(l.Problems()), isOnSites)...)
	summary.SkippedFiles = l.Skipped()
	return l.muteConfigured(summary)
}

func isOnSites(f finding.Finding) bool { return f.Rule == repository.RuleAmbiguousSite }

// finishOne is mute and finish for a report on one unit, which it names if there are others.
func (l *loaded) finishOne(u *unit.Unit, summary *finding.Summary) (complete bool, err error) {
	if err := l.mute(u, summary); err != nil {
		return false, err
	}
	l.nameUnit(u, summary)
	return l.finish(summary)
}

// nameUnit says in a report which unit it is on, if the inputs hold others.
func (l *loaded) nameUnit(u *unit.Unit, summary *finding.Summary) {
	names := l.Names()
	if len(names) < 2 || !slices.Contains(names, u.Name) {
		return
	}
	summary.Unit = u.Name
	for i := range summary.Findings {
		summary.Findings[i].Unit = u.Name
	}
}

// refuseProblems is for a command that acts on its inputs, and so must have them whole. It refuses the first problem with
// a file that is at least that severe.
func (l *loaded) refuseProblems(threshold finding.Severity) error {
	for _, problem := range l.FileProblems() {
		if problem.Severity.AtLeast(threshold) {
			return problem.Errorf("%s %s", problem.Message, problem.Remedy)
		}
	}
	return nil
}
