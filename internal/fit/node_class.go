package fit

import (
	"github.com/nodefit/nodefit/api/v1beta1"
)

// ArmImage is the key of the constraint that refuses Arm sizes for which there is no image.
const ArmImage = "arm-image"

// streamingInPool is the key of the constraint that refuses artifact streaming to a node in an agent pool.
const streamingInPool = "streaming-in-pool"

const localDNSMinVCPUs = 4

// classSettings lists the settings of a node class that some sizes cannot have.
var classSettings = []struct {
	field   string
	isOn    func(*v1beta1.AKSNodeClass) bool
	refuses func(*Size) bool
	why     string
}{
	{
		field:   "imageFamily",
		isOn:    (*v1beta1.AKSNodeClass).AzureLinux,
		refuses: func(s *Size) bool { return s.GPUs > 0 && !gpuOf(s.Size).hasAzureLinuxDriver },
		why:     "Azure Linux has no driver for its GPU",
	},
	{
		field:   "gpu.mode",
		isOn:    (*v1beta1.AKSNodeClass).InstallsGPUDrivers,
		refuses: func(s *Size) bool { return s.GPUs > 0 && gpuOf(s.Size).maker == amd },
		why:     "AKS installs no driver for AMD GPUs, so they need gpu.mode None",
	},
	{
		field:   "security.encryptionAtHost",
		isOn:    (*v1beta1.AKSNodeClass).EncryptionAtHost,
		refuses: func(s *Size) bool { return !s.EncryptionAtHost },
		why:     "it does not support encryption at host",
	},
	{
		field:   "security.trustedLaunch",
		isOn:    (*v1beta1.AKSNodeClass).TrustedLaunch,
		refuses: func(s *Size) bool { return !s.Gen2 || s.NoTrustedLaunch },
		why:     "it does not support trusted launch",
	},
	{
		field:   "localDNS",
		isOn:    (*v1beta1.AKSNodeClass).LocalDNS,
		refuses: func(s *Size) bool { return s.VCPUs < localDNSMinVCPUs },
		why:     "LocalDNS needs 4 vCPUs",
	},
	{
		field:   "artifactStreaming",
		isOn:    (*v1beta1.AKSNodeClass).ArtifactStreaming,
		refuses: isArm,
		why:     "artifact streaming does not run on Arm",
	},
}

// nodeClassGate refuses the sizes that lack something which the node class asks for.
func nodeClassGate(v *Verdict) []Constraint {
	var constraints []Constraint
	for _, setting := range classSettings {
		if !setting.isOn(v.Class) {
			continue
		}
		constraints = append(constraints, Constraint{
			Key:         setting.field,
			Title:       "the node class's " + setting.field,
			Foreseen:    true,
			Why:         because(setting.why),
			refusesSize: setting.refuses,
		})
	}
	if v.Site.Provider.UsesPools && v.Class.ArtifactStreaming() {
		constraints = append(constraints, Constraint{
			Key:         streamingInPool,
			Title:       "the node class's artifactStreaming",
			Foreseen:    true,
			Why:         because("the scale-sets launcher cannot turn artifact streaming on"),
			refusesSize: func(*Size) bool { return true },
		})
	}
	if feature := featureWithoutArmImage(v.Class); feature != "" {
		constraints = append(constraints, Constraint{
			Key:         ArmImage,
			Title:       "the node class's " + feature,
			Foreseen:    false, // NAP's size filter does not know which images exist
			Why:         because(feature + " has no Arm image"),
			refusesSize: isArm,
		})
	}
	return constraints
}

// featureWithoutArmImage names what a node class asks for that no Arm image has, or is empty.
func featureWithoutArmImage(class *v1beta1.AKSNodeClass) string {
	switch {
	case class.TrustedLaunch():
		return "trusted launch"
	case class.FIPS() && !class.AzureLinux():
		return "Ubuntu with FIPS"
	}
	return ""
}

func isArm(s *Size) bool { return s.Arm }
