package karpenter

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"k8s.io/utils/clock"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"sigs.k8s.io/karpenter/pkg/cloudprovider"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/controller/launcher"
	"github.com/nodefit/nodefit/internal/explain"
)

// Version 1 of the hash is the first 8 bytes of the SHA-256 of the spec's JSON, without its tags. If this fails, every
// machine would drift at an upgrade: keep the hash as it is, or change HashVersion.
func TestTheClassHashIsThatOfItsVersion(t *testing.T) {
	class := v1beta1.Default("default")
	class.Spec.Tags = map[string]string{"team": "blue"}
	sum := sha256.Sum256([]byte(`{"osDiskSizeGB":128,"imageFamily":"Ubuntu"}`))
	if want := fmt.Sprintf("%x", sum[:8]); v1beta1.HashVersion != "1" || class.Hash() != want {
		t.Errorf("version %s gives %s, and version 1 %s", v1beta1.HashVersion, class.Hash(), want)
	}
}

func TestDrift(t *testing.T) {
	class := v1beta1.Default("default")
	cluster := &aks.Cluster{KubernetesVersion: "1.34.2", ProvisioningState: "Succeeded"}
	newest := launcher.Images{
		"AKSUbuntu-2404":   "AKSUbuntu-2404-202602.01.0",
		"AKSAzureLinux-V3": "AKSAzureLinux-V3-202603.01.0",
	}
	const older = "AKSUbuntu-2404-202601.15.0"
	type machine = launcher.Machine
	type tags = map[string]string
	for _, c := range []struct {
		name    string
		machine machine
		want    cloudprovider.DriftReason
	}{
		{"a hash without a version is version 1", machine{Tags: tags{tagClassHash: class.Hash()}}, ""},
		{"another class", machine{Tags: tags{tagClassHash: "other"}}, "NodeClassDrift"},
		{"another release's hash", machine{Tags: tags{tagClassHash: "other", tagHashVersion: "2"}}, ""},
		{"the same minor version", machine{KubernetesVersion: "1.34"}, ""},
		{"an older patch", machine{KubernetesVersion: "1.34.1"}, "K8sVersionDrift"},
		{"a newer patch than the reading of the cluster", machine{KubernetesVersion: "1.34.3"}, ""},
		{"a new image since its launch", machine{Image: older, Tags: tags{launcher.TagImages: "202601.15.0"}}, "ImageDrift"},
		{"only another family has one since", machine{Image: older, Tags: tags{launcher.TagImages: "202602.01.0"}}, ""},
		{"an old image, not yet taken over", machine{Image: older}, ""},
		{"AKS asks", machine{Outdated: true}, "AKSRequestedDrift"},
		{"failed, and its VM runs", machine{State: launcher.Failed, HasVM: true, Failure: &explain.Cause{}}, "MachineFailed"},
	} {
		if got, _ := drift(&c.machine, class, cluster, newest); got != c.want {
			t.Errorf("%s: %q, want %q", c.name, got, c.want)
		}
	}
	unknown := &machine{KubernetesVersion: "1.30.0", Image: older, Tags: tags{launcher.TagImages: "202601.15.0"}}
	if got, _ := drift(unknown, class, nil, nil); got != "" {
		t.Errorf("with nothing known of the cluster or the images: %q", got)
	}
}

func TestDriftOutlastsARestart(t *testing.T) {
	claim := &karpv1.NodeClaim{}
	claim.StatusConditions().SetTrueWithReason(karpv1.ConditionTypeDrifted, "ImageDrift", "")
	unread := NewSystem(Config{Clock: clock.RealClock{}}).Provider
	if got, err := unread.IsDrifted(t.Context(), claim); got != "ImageDrift" || err != nil {
		t.Errorf("before its machine is read: %q, %v", got, err)
	}
}
