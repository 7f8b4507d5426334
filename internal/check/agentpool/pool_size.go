package agentpool

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/check/rule"
	"github.com/nodefit/nodefit/internal/check/sizes"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/vmsize"
)

// The least on which AKS runs a node.
const (
	minVCPUs     = 2
	minMemoryGiB = 2
)

var poolSize = &poolRule{
	Rule: rule.Rule{
		Name:        "pool-size",
		Severity:    "error; warning where the reference catalogue may just lack the size, or for a size with under 2 GiB",
		Description: "The subscription lacks the size in a zone of the pool, the size lacks what the pool asks for, or a system pool is Spot.",
		Remedy:      "Choose another size or other zones. For a Spot system pool, change the mode or the priority.",
		Source: sources(
			aksDoc("restricted sizes", "quotas-skus-regions"),
			aksDoc("system pools", "use-system-pools"),
		),
	},
	check: checkSizes,
}

func checkSizes(clusters []*ClusterChanges, found *rule.Findings) {
	eachPool(checkSize, "vmSize")(clusters, found)
	eachProblem(littleMemory, burstableSystemPool, spotSystemPool)(clusters, found)
	for _, cluster := range clusters {
		for _, change := range cluster.Changes {
			checkQuotaCanBeCounted(cluster, change, found)
		}
	}
}

// littleMemory is advice only, for AKS says that it may refuse such a size. A system pool has a rule of its own.
func littleMemory(_ *ClusterChanges, change *PoolChange) []problem {
	size := change.size
	if size == nil || change.want.System || size.VCPUs < minVCPUs || size.MemoryGiB >= minMemoryGiB {
		return nil
	}
	message := fmt.Sprintf(
		"AKS may refuse a size with less than %d GiB, and %s has %g.",
		minMemoryGiB,
		size.Name,
		size.MemoryGiB,
	)
	return []problem{advice(message, "Choose a larger size.", "vmSize")}
}

// burstableSystemPool is a problem of its own, so that one which exists can still be scaled.
func burstableSystemPool(_ *ClusterChanges, change *PoolChange) []problem {
	if !change.want.System || change.size == nil || !change.size.Burstable() {
		return nil
	}
	message := "AKS does not support a system pool of the B series, such as " + change.size.Name + "."
	return []problem{refusal(message, "Choose a size of another series.", "vmSize", "mode")}
}

func spotSystemPool(_ *ClusterChanges, change *PoolChange) []problem {
	if !change.want.System || !change.want.Spot {
		return nil
	}
	remedy := "Set " + change.NameOf("mode") + " to User, or " + change.NameOf("scaleSetPriority") + " to Regular."
	return []problem{refusal("A system pool cannot be Spot.", remedy, "scaleSetPriority", "mode")}
}

// checkQuotaCanBeCounted says where the growth of a pool that exists is left out of the quota, for want of its size.
func checkQuotaCanBeCounted(cluster *ClusterChanges, change *PoolChange, found *rule.Findings) {
	isReported := change.isSent() && change.asksForVMs() || !change.Knows("vmSize")
	if change.size != nil || isReported || change.Action == aks.Delete || len(cluster.site.Quota) == 0 {
		return
	}
	why := "it has no single size"
	if change.want.Size != "" {
		why = sizes.NoSuchSize(cluster.site, change.want.Size).Error()
	}
	message := finding.Sentence("Its growth and upgrades are not checked against quota: " + why)
	addOn(
		[]*PoolChange{change},
		found,
		finding.Warning,
		change.At("vmSize"),
		message,
		"Give the region's whole size listing.",
	)
}

func checkSize(cluster *ClusterChanges, change *PoolChange, found *rule.Findings) {
	if !change.asksForVMs() {
		return
	}
	if change.size == nil {
		reportUnlistedSize(cluster.site, change, found)
		return
	}
	problems := sizeProblems(change)
	if len(problems) == 0 {
		return
	}
	message := fmt.Sprintf("The pool cannot have %s in %s: %s.",
		change.size.Name, cluster.site.Region, finding.List(problems, 3))
	found.Add(finding.Error, change.At("vmSize"), message, "Choose another size or other zones.")
}

// asksForVMs reports whether Azure has to find VMs that the pool does not have yet.
func (change *PoolChange) asksForVMs() bool {
	if change.createsPool() || change.Have == nil {
		return true
	}
	sameSize := strings.EqualFold(change.Have.Size, change.want.Size)
	return !sameSize || change.want.Count > change.Have.Count
}

func reportUnlistedSize(site *fit.Site, change *PoolChange, found *rule.Findings) {
	if change.want.Size == "" {
		field := change.NameOf("vmSize")
		message := "It sets no " + field + ", so AKS chooses a size, and nothing that depends on it is checked."
		found.Add(finding.Warning, change.At("vmSize"), message, "Set a size that nodefit sizes lists.")
		return
	}
	_, err := vmsize.ParseName(change.want.Size)
	mayExist := site.Reference && err == nil
	severity := finding.Error
	if mayExist {
		severity = finding.Warning
	}
	message := finding.Sentence(sizes.NoSuchSize(site, change.want.Size).Error())
	found.Add(severity, change.At("vmSize"), message, "Choose a size that nodefit sizes lists.")
}

// sizeProblems lists the reasons for which a pool cannot have its size.
func sizeProblems(change *PoolChange) []string {
	var problems []string
	if change.size.VCPUs < minVCPUs {
		problems = append(problems, "AKS needs 2 vCPUs")
	}
	wanted := wantedOfferings(change.verdict)
	problems = append(problems, refusalsOf(wanted, change.verdict)...)
	if len(wanted) < max(len(change.want.Zones), 1) { // a pool without zones needs the regional offering
		problems = append(problems, whereOffered(change.size))
	}
	return problems
}

// wantedOfferings lists the size's offerings in the pool's zones and of its capacity type.
func wantedOfferings(verdict *fit.Verdict) []*fit.Offering {
	elsewhere := verdict.ConstraintsOf(fit.GateRequirements, corev1.LabelTopologyZone, karpv1.CapacityTypeLabelKey)
	return verdict.Offerings(func(offering *fit.Offering) bool { return verdict.Refusals(offering)&elsewhere == 0 })
}

// refusalsOf says why Azure refuses some offerings. It leaves out the constraints that only Karpenter has.
func refusalsOf(offerings []*fit.Offering, verdict *fit.Verdict) []string {
	security := verdict.ConstraintsOf(fit.GateNodeClass, "security.encryptionAtHost", "security.trustedLaunch")
	relevant := verdict.ConstraintsOf(fit.GateSubscription) | security
	var reasons []string
	for _, offering := range offerings {
		for constraint := range verdict.Each(verdict.Refusals(offering) & relevant) {
			if reason := constraint.Why(offering); !slices.Contains(reasons, reason) {
				reasons = append(reasons, reason)
			}
		}
	}
	return reasons
}

func whereOffered(size *fit.Size) string {
	clause := fmt.Sprintf("it is offered in zones [%s]", strings.Join(size.Zones, ", "))
	if len(size.Zones) == 0 {
		clause = "it is offered in no zone"
	}
	if !size.Spot {
		clause += ", and not as Spot"
	}
	return clause
}
