package nodepool

import (
	"fmt"
	"slices"

	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/api/labels"
	"github.com/nodefit/nodefit/internal/check/rule"
	"github.com/nodefit/nodefit/internal/finding"
)

var labelLeftToAKS = &rule.Rule{
	Name:     "label-left-to-aks",
	Severity: "warning; info where the cluster is not among the inputs",
	Description: forScaleSets + "only AKS sets labels in its domain on an agent pool's nodes. " +
		"If it does not set this one, Karpenter launches nodes that the pods which select it cannot use.",
	Remedy: "Remove the label, unless AKS gives it to the cluster's nodes.",
	Pool:   onScaleSets(checkLabelsOfAKS),
}

func checkLabelsOfAKS(r review, found *rule.Findings) {
	cluster := r.Verdict.Site.Cluster
	severity := finding.Warning
	if cluster == nil {
		severity = finding.Info
	}
	for _, term := range ownLabelTerms(r) {
		isOfAKS := karpv1.GetLabelDomain(term.Key) == labels.AKSDomain && slices.Contains(labels.Allowed, term.Key)
		if !isOfAKS || r.agreesWithCluster(term.Key) {
			continue
		}
		message := fmt.Sprintf("Only AKS sets %q on the nodes of an agent pool. ", term.Key) +
			"Where it sets no such value, a pod that selects it stays Pending, and nodes are launched for it in vain."
		remedy := "If the cluster's nodes do not have it, " + r.removeKey(term.Key).words + "."
		found.Add(severity, r.At(term.Path), message, remedy)
	}
}

// agreesWithCluster reports whether the cluster is known to have the setting that a label stands for.
func (r review) agreesWithCluster(key string) bool {
	cluster := r.Verdict.Site.Cluster
	if cluster == nil {
		return false
	}
	asked := r.Verdict.Requirements.Get(key)
	switch key {
	case labels.EBPFDataplane:
		return cluster.Network.Dataplane == "cilium" && asked.Has("cilium")
	case labels.AKSDomain + "/network-policy":
		return cluster.Network.Policy != "" && asked.Has(cluster.Network.Policy)
	}
	return false
}
