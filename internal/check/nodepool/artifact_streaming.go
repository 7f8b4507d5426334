package nodepool

import (
	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/check/rule"
	"github.com/nodefit/nodefit/internal/finding"
)

var artifactStreaming = &rule.Rule{
	Name:     artifactStreamingName,
	Severity: "error",
	Description: forScaleSets + "the node class turns artifact streaming on, " +
		"which the launcher's version of AKS's API does not have for an agent pool.",
	Remedy: "Remove `artifactStreaming`, or use the launcher `machines`.",
	Pool:   onScaleSets(checkArtifactStreaming),
}

func checkArtifactStreaming(r review, found *rule.Findings) {
	if !r.Verdict.Class.ArtifactStreaming() {
		return
	}
	removal := edit{
		words:       "Artifact streaming needs the launcher machines. Remove artifactStreaming from the node class.",
		class:       r.ClassRef().Name,
		changeClass: func(class *v1beta1.AKSNodeClass) { class.Spec.ArtifactStreaming = nil },
	}
	const message = "The pool cannot launch anything: its node class turns artifact streaming on, " +
		"which the scale-sets launcher's version of AKS's API does not have."
	found.Add(finding.Error, r.ClassAt("spec.artifactStreaming"), message, r.correction(removal))
}
