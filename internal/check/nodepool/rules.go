// Package nodepool holds the rules for Karpenter's NodePools and AKSNodeClasses, a file each.
package nodepool

import (
	"github.com/nodefit/nodefit/internal/check/evidence"
	"github.com/nodefit/nodefit/internal/check/rule"
)

// Rules lists the rules, causes before their effects.
var Rules = []*rule.Rule{
	// The manifests.
	InvalidManifest, unknownField, deprecatedVersion, NoNodePools, missingNodeClass, leftoverDefaultPools,
	// What the scale-sets launcher cannot do.
	artifactStreaming, systemMode, regularPriority, spotTaint, lateStartupTaints, lateLabels, labelLeftToAKS,
	tooFewPods, noRoomForAgentPools, autoUpgrade,
	// The requirements.
	zoneFormat, unknownLabel, valueNeverMatches, windowsUnsupported, noUsableSize, noArmImage,
	// The OS disk and policy.
	osDiskRefused, osDiskFallsBack, policyDeniesLaunch, policyUnknown, policyAudits,
	// Quota and addresses.
	quotaTraps, limitsExceedQuota, NoLimits, sharedQuota, singleFamily, subnetTooSmall,
}

// Caveats are the rules that say how far an answer can be trusted. Every command that asks the gates reports them.
var Caveats = []*rule.Rule{
	evidence.AmbiguousUnit,
	InvalidManifest,
	evidence.UnknownValue,
	missingNodeClass,
	evidence.ReferenceCatalogue,
	evidence.ReferencePrices,
	evidence.IncompleteInput,
	evidence.StaleQuota,
}
