package v1beta1

// Kubelet holds the kubelet settings that AKS lets a node set.
//
// +kubebuilder:validation:XValidation:message="imageGCHighThresholdPercent must be above imageGCLowThresholdPercent",rule="!has(self.imageGCHighThresholdPercent) || !has(self.imageGCLowThresholdPercent) || self.imageGCLowThresholdPercent < self.imageGCHighThresholdPercent"
type Kubelet struct {
	// Unsafe sysctls, or patterns of them, that pods may set.
	AllowedUnsafeSysctls []string `json:"allowedUnsafeSysctls,omitempty"`
	// How many log files a container keeps.
	// +kubebuilder:default=5
	// +kubebuilder:validation:Minimum=2
	ContainerLogMaxFiles *int32 `json:"containerLogMaxFiles,omitempty"`
	// The size at which a container's log is rotated.
	// +kubebuilder:default="50Mi"
	// +kubebuilder:validation:Pattern=`^\d+(E|P|T|G|M|K|Ei|Pi|Ti|Gi|Mi|Ki)$`
	ContainerLogMaxSize string `json:"containerLogMaxSize,omitempty"`
	// Whether CPU limits are enforced.
	// +kubebuilder:default=true
	CPUCFSQuota *bool `json:"cpuCFSQuota,omitempty"`
	// The period over which CPU limits are enforced.
	// +kubebuilder:default="100ms"
	CPUCFSQuotaPeriod string `json:"cpuCFSQuotaPeriod,omitempty"`
	// Whether guaranteed pods get cores of their own.
	// +kubebuilder:default=none
	// +kubebuilder:validation:Enum=none;static
	CPUManagerPolicy string `json:"cpuManagerPolicy,omitempty"`
	// Whether the kubelet refuses to start with swap on.
	FailSwapOn *bool `json:"failSwapOn,omitempty"`
	// The disk use above which images are always collected.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	ImageGCHighThresholdPercent *int32 `json:"imageGCHighThresholdPercent,omitempty"`
	// The disk use below which images are never collected.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	ImageGCLowThresholdPercent *int32 `json:"imageGCLowThresholdPercent,omitempty"`
	// The most processes in one pod.
	PodPidsLimit *int64 `json:"podPidsLimit,omitempty"`
	// How pods are aligned with NUMA nodes.
	// +kubebuilder:default=none
	// +kubebuilder:validation:Enum=restricted;best-effort;none;single-numa-node
	TopologyManagerPolicy string `json:"topologyManagerPolicy,omitempty"`
}
