package v1beta1

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// OSDiskAnnotation on a node class demands an "Ephemeral" or a "Managed" OS disk from nodefit's controller.
const OSDiskAnnotation = "nodefit.io/os-disk-type"

// PackingAnnotation on a NodePool, with the value PackingKarpenter, leaves the choice of its nodes to Karpenter.
const (
	PackingAnnotation = "nodefit.io/packing"
	PackingKarpenter  = "karpenter"
)

// OfferingAnnotation on a NodeClaim names the size and capacity type to try first, as in "Standard_D8s_v5/on-demand".
// Where each zone needs an agent pool of its own, the zone follows, as in "Standard_D8s_v5/on-demand/eastus-1".
const OfferingAnnotation = "nodefit.io/offering"

// defaultOSDiskGiB repeats the default in the marker on OSDiskSizeGB.
const defaultOSDiskGiB = 128

// Default returns a node class with nothing set but its defaults, as AKS creates it.
func Default(name string) *AKSNodeClass {
	return &AKSNodeClass{
		TypeMeta:   metav1.TypeMeta{APIVersion: GroupVersion.String(), Kind: Kind},
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       AKSNodeClassSpec{ImageFamily: "Ubuntu", OSDiskSizeGB: new(int32(defaultOSDiskGiB))},
	}
}

// OSDiskGiB is the size of the OS disk.
func (in *AKSNodeClass) OSDiskGiB() int {
	return int(ptr.Deref(in.Spec.OSDiskSizeGB, defaultOSDiskGiB))
}

// AzureLinux reports whether nodes run Azure Linux rather than Ubuntu.
func (in *AKSNodeClass) AzureLinux() bool { return in.Spec.ImageFamily == "AzureLinux" }

// FIPS reports whether nodes run a FIPS image.
func (in *AKSNodeClass) FIPS() bool { return in.Spec.FIPSMode == "FIPS" }

// EncryptionAtHost reports whether encryption at host is on.
func (in *AKSNodeClass) EncryptionAtHost() bool {
	return in.Spec.Security != nil && ptr.Deref(in.Spec.Security.EncryptionAtHost, false)
}

// TrustedLaunch reports whether either part of trusted launch is on.
func (in *AKSNodeClass) TrustedLaunch() bool {
	if in.Spec.Security == nil || in.Spec.Security.TrustedLaunch == nil {
		return false
	}
	parts := in.Spec.Security.TrustedLaunch
	return ptr.Deref(parts.VTPM, false) || ptr.Deref(parts.SecureBoot, false)
}

// LocalDNS reports whether nodes get LocalDNS. Preferred counts unless the provider has decided against it.
func (in *AKSNodeClass) LocalDNS() bool {
	if in.Spec.LocalDNS == nil {
		return false
	}
	switch in.Spec.LocalDNS.Mode {
	case "Required":
		return true
	case "Preferred":
		return in.Status.LocalDNSState != "Disabled"
	}
	return false
}

// InstallsGPUDrivers reports whether AKS is to install GPU drivers.
func (in *AKSNodeClass) InstallsGPUDrivers() bool {
	return in.Spec.GPU == nil || in.Spec.GPU.Mode != "None"
}

// ArtifactStreaming reports whether artifact streaming is on.
func (in *AKSNodeClass) ArtifactStreaming() bool {
	return in.Spec.ArtifactStreaming != nil && ptr.Deref(in.Spec.ArtifactStreaming.Enabled, false)
}

// OSSKU is the image family as AKS's field of that name has it.
func (in *AKSNodeClass) OSSKU() string { return cmp.Or(in.Spec.ImageFamily, "Ubuntu") }
