package karpenter

import (
	"cmp"
	"fmt"

	"sigs.k8s.io/karpenter/pkg/cloudprovider"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/controller/launcher"
)

// hashIsComparable reports whether a machine's class hash was made as this release makes it.
func hashIsComparable(m *launcher.Machine) bool {
	return m.Tags[tagClassHash] != "" && cmp.Or(m.Tags[tagHashVersion], "1") == v1beta1.HashVersion
}

// drift says why a machine is no longer what would be launched, as a reason and in words. The cluster may be nil.
func drift(
	m *launcher.Machine,
	class *v1beta1.AKSNodeClass,
	cluster *aks.Cluster,
	newest launcher.Images,
) (cloudprovider.DriftReason, string) {
	newerImage, hasNewerImage := newest.Since(m.Image, m.Tags[launcher.TagImages])
	switch {
	case m.State == launcher.Failed:
		return "MachineFailed", "its last operation failed: " + m.Failure.Summary
	case m.Former:
		return "LauncherDrift", "another launcher is now in use"
	case hashIsComparable(m) && m.Tags[tagClassHash] != class.Hash():
		return "NodeClassDrift", "its node class has changed"
	case isBehind(m, cluster):
		why := fmt.Sprintf("it has Kubernetes %s, and the cluster %s", m.KubernetesVersion, cluster.KubernetesVersion)
		return "K8sVersionDrift", why
	case hasNewerImage:
		return "ImageDrift", "there is a newer node image, " + newerImage
	case m.Outdated:
		return "AKSRequestedDrift", "AKS asks for that"
	}
	return "", ""
}

// isBehind reports whether a machine's Kubernetes is older than that of a cluster whose upgrade has ended.
func isBehind(m *launcher.Machine, cluster *aks.Cluster) bool {
	if cluster == nil || cluster.ProvisioningState != "Succeeded" {
		return false
	}
	return launcher.IsBehind(m.KubernetesVersion, cluster.KubernetesVersion)
}
