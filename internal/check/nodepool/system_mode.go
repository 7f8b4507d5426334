package nodepool

import (
	"github.com/nodefit/nodefit/api/labels"
	"github.com/nodefit/nodefit/internal/check/rule"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
)

var systemMode = &rule.Rule{
	Name:     systemModeName,
	Severity: "error",
	Description: forScaleSets + "the pool asks for system nodes. " +
		"A system agent pool cannot shrink to nothing, so the launcher makes only user pools.",
	Remedy: "Give system pods a system agent pool of your own, and remove the requirement or the NodePool.",
	Pool:   onScaleSets(checkSystemMode),
}

func checkSystemMode(r review, found *rule.Findings) {
	if !asksOnlyForSystemNodes(r.Verdict) {
		return
	}
	removal := r.removeKey(labels.Mode)
	removal.words = "System nodes need a system agent pool of your own. For user nodes here, " + removal.words + "."
	const message = "The pool asks for system nodes, and the scale-sets launcher makes only user nodes, " +
		"so it cannot launch anything."
	found.Add(finding.Error, r.At(firstTerm(r.Pool, labels.Mode).Path), message, r.correction(removal))
}

func asksOnlyForSystemNodes(verdict *fit.Verdict) bool {
	mode := verdict.Requirements.Get(labels.Mode)
	return mode.Has("system") && !mode.Has("user")
}
