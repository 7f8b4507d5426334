package nodepool

import (
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/internal/check/rule"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/survey"
)

// onScaleSets makes a check look at each NodePool that has a verdict, where nodes are made by scaling agent pools.
func onScaleSets(check func(review, *rule.Findings)) func(*survey.Survey, *survey.Pool, *rule.Findings) {
	return onJudged(func(r review, found *rule.Findings) {
		if r.Verdict.Site.Provider.UsesPools {
			check(r, found)
		}
	})
}

// forScaleSets starts the description of each rule that only this launcher has.
const forScaleSets = "With `--launcher scale-sets`: "

// launcherErrors names the rules that say why the scale-sets launcher can make no node for a pool.
func launcherErrors(verdict *fit.Verdict) []string {
	if !verdict.Site.Provider.UsesPools {
		return nil
	}
	var names []string
	if asksOnlyForUntaintedSpot(verdict) {
		names = append(names, spotTaintName)
	}
	if requiresRegularPriority(verdict) {
		names = append(names, regularPriorityName)
	}
	if asksOnlyForSystemNodes(verdict) {
		names = append(names, systemModeName)
	}
	if verdict.Class.ArtifactStreaming() {
		names = append(names, artifactStreamingName)
	}
	return names
}

// isEmptiedByLauncher reports whether a pool launches nothing for a cause that has a rule of its own.
func isEmptiedByLauncher(verdict *fit.Verdict) bool {
	return launchesNothing(verdict) && len(launcherErrors(verdict)) > 0
}

// asSentence makes one edit of a way, with words that a correction can start with.
func (r review) asSentence(w way) edit {
	return r.editPool(anyOf([]string{w.String()}, ""), func(pool *karpv1.NodePool) {
		for _, e := range w {
			e.changePool(pool)
		}
	})
}
