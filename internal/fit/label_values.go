package fit

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/api/labels"
)

// The values of labels.Mode.
const (
	modeUser   = "user"
	modeSystem = "system"
)

func osLabel(*Verdict, *Size) string           { return "linux" }
func regionLabel(v *Verdict, _ *Size) string   { return v.Site.Region }
func nameLabel(_ *Verdict, s *Size) string     { return s.Name }
func familyLabel(_ *Verdict, s *Size) string   { return s.Parts.Family }
func seriesLabel(_ *Verdict, s *Size) string   { return s.Parts.Series }
func versionLabel(_ *Verdict, s *Size) string  { return strconv.Itoa(max(s.Parts.Version, 1)) }
func vCPULabel(_ *Verdict, s *Size) string     { return strconv.Itoa(s.VCPUs) }
func memoryLabel(_ *Verdict, s *Size) string   { return strconv.Itoa(int(s.MemoryGiB * mibPerGiB)) }
func gpuCountLabel(_ *Verdict, s *Size) string { return strconv.Itoa(s.GPUs) }
func gpuNameLabel(_ *Verdict, s *Size) string  { return s.Parts.Accelerator }
func gpuMakerLabel(_ *Verdict, s *Size) string { return gpuOf(s.Size).maker }

func acceleratedNetworkingLabel(_ *Verdict, s *Size) string {
	return strconv.FormatBool(s.AcceleratedNetworking)
}

func premiumStorageLabel(_ *Verdict, s *Size) string {
	return strconv.FormatBool(s.PremiumIO)
}

func archLabel(_ *Verdict, s *Size) string {
	if s.Arm {
		return karpv1.ArchitectureArm64
	}
	return karpv1.ArchitectureAmd64
}

func generationLabel(_ *Verdict, s *Size) string {
	if s.Gen2 {
		return "2"
	}
	return "1"
}

func ephemeralSizeLabel(_ *Verdict, s *Size) string {
	if _, decimalGB := napPlacement(s.Size); decimalGB > 0 {
		return strconv.Itoa(decimalGB)
	}
	return ""
}

func osSKULabel(v *Verdict, _ *Size) string {
	if v.Class.AzureLinux() {
		return "AzureLinux"
	}
	return "Ubuntu"
}

func fipsLabel(v *Verdict, _ *Size) string {
	if v.Class.FIPS() {
		return "true"
	}
	return ""
}

// modeLabel makes a node a system node only where its pool asks for that. An agent pool that can shrink to nothing has
// none.
func modeLabel(v *Verdict, _ *Size) string {
	if v.Site.Provider.UsesPools || v.Requirements.Get(labels.Mode).Has(modeUser) {
		return modeUser
	}
	return modeSystem
}

func clusterLabel(v *Verdict, _ *Size) string {
	if cluster := v.Site.Cluster; cluster != nil {
		return groupAsLabelValue(cluster.NodeResourceGroup)
	}
	if asked := v.Requirements.Get(labels.Cluster); asked.Operator() == corev1.NodeSelectorOpIn {
		return slices.Min(asked.Values()) // without the cluster, what the pool asks for is taken to be right
	}
	return ""
}

var parenthesesAsDashes = strings.NewReplacer("(", "-", ")", "-")

// groupAsLabelValue spells a node resource group, whose name may not be a valid label value, as AKS does on its nodes.
func groupAsLabelValue(nodeResourceGroup string) string {
	const longest = 63
	value := parenthesesAsDashes.Replace(nodeResourceGroup)
	value = value[:min(len(value), longest)]
	if strings.TrimRight(value, "-_.") == value {
		return value
	}
	return value[:min(len(value), longest-1)] + "z"
}

func priorityLabel(o *Offering) string {
	if o.Spot {
		return "spot"
	}
	return "regular"
}

func placementScopeLabel(o *Offering) string {
	if o.zonal() {
		return "zonal"
	}
	return "regional"
}

func ultraSSDLabel(o *Offering) string {
	return strconv.FormatBool(o.Size.UltraSSD || slices.Contains(o.Size.UltraSSDZones, o.Zone))
}
