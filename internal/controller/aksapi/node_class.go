// Package aksapi holds what both launchers need of AKS's API: a node class in its fields, and the meaning of its errors.
package aksapi

import (
	"errors"
	"fmt"
	"math"
	"slices"

	sdk "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/containerservice/armcontainerservice/v9"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/fit"
)

var imageFamilies = []sdk.OSSKU{sdk.OSSKUUbuntu, sdk.OSSKUUbuntu2204, sdk.OSSKUUbuntu2404, sdk.OSSKUAzureLinux}

// Settings are those of a node class that a machine and an agent pool spell alike.
type Settings struct {
	OSSKU    sdk.OSSKU
	Kubelet  *sdk.KubeletConfig
	Linux    *sdk.LinuxOSConfig
	LocalDNS *sdk.LocalDNSProfile
}

// SettingsOf maps a node class to Azure's fields, or says which of its own has no place there.
func SettingsOf(class *v1beta1.AKSNodeClass) (Settings, error) {
	spec := class.Spec
	family := sdk.OSSKU(class.OSSKU())
	if !slices.Contains(imageFamilies, family) {
		return Settings{}, fmt.Errorf("spec.imageFamily %s is not supported", family)
	}
	disk := class.Annotations[v1beta1.OSDiskAnnotation]
	if disk != "" && disk != fit.Ephemeral && disk != fit.Managed {
		const message = "the annotation %s must be %s or %s"
		return Settings{}, fmt.Errorf(message, v1beta1.OSDiskAnnotation, fit.Ephemeral, fit.Managed)
	}
	kubelet, kubeletErr := kubeletConfig(spec.Kubelet)
	linux, linuxErr := linuxConfig(spec.LinuxOSConfig)
	dns, dnsErr := localDNSProfile(spec.LocalDNS)
	settings := Settings{OSSKU: family, Kubelet: kubelet, Linux: linux, LocalDNS: dns}
	return settings, errors.Join(kubeletErr, linuxErr, dnsErr)
}

// GPUProfile says whether AKS is to install a GPU's driver. It is nil for a size without one.
func GPUProfile(node fit.Node) *sdk.GPUProfile {
	switch {
	case node.Size.GPUs == 0:
		return nil
	case node.Class.InstallsGPUDrivers():
		return &sdk.GPUProfile{Driver: new(sdk.GPUDriverInstall)}
	}
	return &sdk.GPUProfile{Driver: new(sdk.GPUDriverNone)}
}

// UpToOnDemandPrice is the Spot price at which Azure evicts only for capacity.
const UpToOnDemandPrice float32 = -1

func kubeletConfig(in *v1beta1.Kubelet) (*sdk.KubeletConfig, error) {
	if in == nil {
		return nil, nil
	}
	logMiB, err := wholeMiB("containerLogMaxSize", in.ContainerLogMaxSize)
	if err != nil {
		return nil, err
	}
	config := &sdk.KubeletConfig{
		AllowedUnsafeSysctls:  PointerList(in.AllowedUnsafeSysctls),
		ContainerLogMaxFiles:  in.ContainerLogMaxFiles,
		ContainerLogMaxSizeMB: logMiB,
		CPUCfsQuota:           in.CPUCFSQuota,
		CPUCfsQuotaPeriod:     Optional(in.CPUCFSQuotaPeriod),
		CPUManagerPolicy:      Optional(in.CPUManagerPolicy),
		FailSwapOn:            in.FailSwapOn,
		ImageGcHighThreshold:  in.ImageGCHighThresholdPercent,
		ImageGcLowThreshold:   in.ImageGCLowThresholdPercent,
		TopologyManagerPolicy: Optional(in.TopologyManagerPolicy),
	}
	if in.PodPidsLimit != nil { // Azure's field has 32 bits, and either end of this range means no limit in effect
		config.PodMaxPids = new(int32(min(max(*in.PodPidsLimit, -1), math.MaxInt32)))
	}
	return config, nil
}

func linuxConfig(in *v1beta1.LinuxOSConfig) (*sdk.LinuxOSConfig, error) {
	if in == nil {
		return nil, nil
	}
	swapMiB, err := wholeMiB("swapFileSize", in.SwapFileSize)
	if err != nil {
		return nil, err
	}
	config := &sdk.LinuxOSConfig{
		SwapFileSizeMB:             swapMiB,
		Sysctls:                    sysctlConfig(in.Sysctls),
		TransparentHugePageDefrag:  Optional(in.TransparentHugePageDefrag),
		TransparentHugePageEnabled: Optional(in.TransparentHugePageEnabled),
	}
	return config, nil
}

func sysctlConfig(in *v1beta1.Sysctls) *sdk.SysctlConfig {
	if in == nil {
		return nil
	}
	return &sdk.SysctlConfig{
		FsAioMaxNr:                     in.FsAioMaxNr,
		FsFileMax:                      in.FsFileMax,
		FsInotifyMaxUserWatches:        in.FsInotifyMaxUserWatches,
		FsNrOpen:                       in.FsNrOpen,
		KernelThreadsMax:               in.KernelThreadsMax,
		NetCoreNetdevMaxBacklog:        in.NetCoreNetdevMaxBacklog,
		NetCoreOptmemMax:               in.NetCoreOptmemMax,
		NetCoreRmemDefault:             in.NetCoreRmemDefault,
		NetCoreRmemMax:                 in.NetCoreRmemMax,
		NetCoreSomaxconn:               in.NetCoreSomaxconn,
		NetCoreWmemDefault:             in.NetCoreWmemDefault,
		NetCoreWmemMax:                 in.NetCoreWmemMax,
		NetIPv4IPLocalPortRange:        Optional(in.NetIPv4IPLocalPortRange),
		NetIPv4NeighDefaultGcThresh1:   in.NetIPv4NeighDefaultGcThresh1,
		NetIPv4NeighDefaultGcThresh2:   in.NetIPv4NeighDefaultGcThresh2,
		NetIPv4NeighDefaultGcThresh3:   in.NetIPv4NeighDefaultGcThresh3,
		NetIPv4TCPFinTimeout:           in.NetIPv4TCPFinTimeout,
		NetIPv4TcpkeepaliveIntvl:       in.NetIPv4TCPKeepaliveIntvl,
		NetIPv4TCPKeepaliveProbes:      in.NetIPv4TCPKeepaliveProbes,
		NetIPv4TCPKeepaliveTime:        in.NetIPv4TCPKeepaliveTime,
		NetIPv4TCPMaxSynBacklog:        in.NetIPv4TCPMaxSynBacklog,
		NetIPv4TCPMaxTwBuckets:         in.NetIPv4TCPMaxTwBuckets,
		NetIPv4TCPTwReuse:              in.NetIPv4TCPTwReuse,
		NetNetfilterNfConntrackBuckets: in.NetNetfilterNfConntrackBuckets,
		NetNetfilterNfConntrackMax:     in.NetNetfilterNfConntrackMax,
		VMMaxMapCount:                  in.VMMaxMapCount,
		VMSwappiness:                   in.VMSwappiness,
		VMVfsCachePressure:             in.VMVfsCachePressure,
	}
}

func localDNSProfile(in *v1beta1.LocalDNS) (*sdk.LocalDNSProfile, error) {
	if in == nil {
		return nil, nil
	}
	kube, kubeErr := dnsOverrides(in.KubeDNSOverrides)
	vnet, vnetErr := dnsOverrides(in.VnetDNSOverrides)
	if err := errors.Join(kubeErr, vnetErr); err != nil {
		return nil, err
	}
	return &sdk.LocalDNSProfile{
		Mode:             Optional(sdk.LocalDNSMode(in.Mode)),
		KubeDNSOverrides: kube,
		VnetDNSOverrides: vnet,
	}, nil
}

func dnsOverrides(zones []v1beta1.LocalDNSZone) (map[string]*sdk.LocalDNSOverride, error) {
	if len(zones) == 0 {
		return nil, nil
	}
	overrides := map[string]*sdk.LocalDNSOverride{}
	for _, in := range zones {
		cacheSeconds, cacheErr := wholeSeconds("cacheDuration", in.CacheDuration)
		staleSeconds, staleErr := wholeSeconds("serveStaleDuration", in.ServeStaleDuration)
		if err := errors.Join(cacheErr, staleErr); err != nil {
			return nil, err
		}
		overrides[in.Zone] = &sdk.LocalDNSOverride{
			CacheDurationInSeconds:      cacheSeconds,
			ForwardDestination:          Optional(sdk.LocalDNSForwardDestination(in.ForwardDestination)),
			ForwardPolicy:               Optional(sdk.LocalDNSForwardPolicy(in.ForwardPolicy)),
			MaxConcurrent:               &in.MaxConcurrent,
			Protocol:                    Optional(sdk.LocalDNSProtocol(in.Protocol)),
			QueryLogging:                Optional(sdk.LocalDNSQueryLogging(in.QueryLogging)),
			ServeStale:                  Optional(sdk.LocalDNSServeStale(in.ServeStale)),
			ServeStaleDurationInSeconds: staleSeconds,
		}
	}
	return overrides, nil
}
