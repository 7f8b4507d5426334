package machines

import (
	sdk "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/containerservice/armcontainerservice/v9"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/controller/aksapi"
)

// Supports implements launcher.Launcher.
func (l *Launcher) Supports(class *v1beta1.AKSNodeClass) error {
	_, err := classProperties(class)
	return err
}

// classProperties maps a node class to a machine's properties, or says which field has no place there.
func classProperties(class *v1beta1.AKSNodeClass) (*sdk.MachineProperties, error) {
	spec := class.Spec
	settings, err := aksapi.SettingsOf(class)
	if err != nil {
		return nil, err
	}
	properties := &sdk.MachineProperties{
		OperatingSystem: &sdk.MachineOSProfile{
			OSType:       new(sdk.OSTypeLinux),
			OSSKU:        &settings.OSSKU,
			OSDiskSizeGB: new(int32(class.OSDiskGiB())),
			EnableFIPS:   new(class.FIPS()),
		},
		Kubernetes:      &sdk.MachineKubernetesProfile{KubeletConfig: settings.Kubelet},
		Security:        securityProfile(spec.Security),
		LocalDNSProfile: settings.LocalDNS,
	}
	if settings.Linux != nil {
		properties.OperatingSystem.LinuxProfile = &sdk.MachineOSProfileLinuxProfile{LinuxOSConfig: settings.Linux}
	}
	if spec.VNETSubnetID != "" {
		properties.Network = &sdk.MachineNetworkProperties{VnetSubnetID: &spec.VNETSubnetID}
	}
	if spec.ArtifactStreaming != nil {
		properties.Kubernetes.ArtifactStreamingProfile = &sdk.AgentPoolArtifactStreamingProfile{
			Enabled: spec.ArtifactStreaming.Enabled,
		}
	}
	return properties, nil
}

func securityProfile(in *v1beta1.Security) *sdk.MachineSecurityProfile {
	if in == nil {
		return nil
	}
	return &sdk.MachineSecurityProfile{
		EnableEncryptionAtHost: in.EncryptionAtHost,
		EnableSecureBoot:       aksapi.Value(in.TrustedLaunch).SecureBoot,
		EnableVTPM:             aksapi.Value(in.TrustedLaunch).VTPM,
	}
}
