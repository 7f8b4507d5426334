package nodepool

import (
	"slices"

	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/policy"
	"github.com/nodefit/nodefit/internal/survey"
)

// launchError is an error of one pool without its words, so that those before and after an edit can be compared.
type launchError struct {
	pool string
	rule string
	// cause tells the errors of one rule apart.
	cause string
}

// The rules whose errors an edit can uncover.
const (
	zoneFormatName         = "zone-format"
	valueNeverMatchesName  = "value-never-matches"
	windowsUnsupportedName = "windows-unsupported"
	noUsableSizeName       = "no-usable-size"
	noArmImageName         = "no-arm-image"
	osDiskRefusedName      = "os-disk-refused"
	policyDeniesLaunchName = "policy-denies-launch"
	quotaTrapsName         = "quota-traps"
	limitsExceedQuotaName  = "limits-exceed-quota"
	subnetTooSmallName     = "subnet-too-small"
	spotTaintName          = "spot-taint"
	regularPriorityName    = "regular-priority"
	systemModeName         = "system-mode"
	artifactStreamingName  = "artifact-streaming"
)

// errorsOf lists the errors that the rules report on a pool with a verdict. It asks what they ask, and works out no remedy.
func errorsOf(pool *survey.Pool) []launchError {
	verdict := pool.Verdict
	var all []launchError
	addIf := func(holds bool, ruleName, cause string) {
		if holds {
			all = append(all, launchError{pool: pool.Name(), rule: ruleName, cause: cause})
		}
	}
	for _, term := range fit.Terms(pool.Value) {
		addIf(hasBareZone(term), zoneFormatName, term.Key)
		addIf(hasErrorInValues(verdict, term), valueNeverMatchesName, term.Key)
		addIf(allowsOnlyWindows(term), windowsUnsupportedName, term.Key)
	}
	for _, name := range launcherErrors(verdict) {
		addIf(true, name, "")
	}
	isEmpty := launchesNothing(verdict) && !isEmptiedByLauncher(verdict)
	addIf(isEmpty && !asksBeyondCatalogue(pool, verdict), noUsableSizeName, "")
	addIf(lacksValues(verdict), noUsableSizeName, "minValues")
	addIf(len(sizesWithoutImage(verdict)) > 0, noArmImageName, "")
	addIf(len(sizesWithRefusedDisk(verdict)) > 0, osDiskRefusedName, "")
	for _, cause := range Causes(verdict, policy.Denied) {
		addIf(!verdict.Site.Provider.Foresees, policyDeniesLaunchName, causeOf(cause))
	}
	addIf(len(quotaTrapSizes(verdict, fit.QuotaRegional)) > 0, quotaTrapsName, "")
	addIf(hasUnpaidReplicas(pool), limitsExceedQuotaName, "")
	nodeRoom, _ := verdict.Site.NodeRoom(verdict.Class)
	addIf(nodeRoom == 0 || staticPoolStoppedBy(pool, fit.GateSubnet), subnetTooSmallName, "")
	return all
}

// addedErrors lists the errors that a pool has only after an edit.
func addedErrors(before, after *survey.Pool) []launchError {
	errors := errorsOf(after)
	if len(errors) == 0 {
		return nil
	}
	known := errorsOf(before)
	return slices.DeleteFunc(errors, func(e launchError) bool { return slices.Contains(known, e) })
}

// waysOutOf lists the edits of the manifests that may clear an error, the least invasive first.
func (r review) waysOutOf(e launchError) []way {
	switch e.rule {
	case noArmImageName:
		return []way{r.keepToAMD64()}
	case osDiskRefusedName:
		return r.waysToEphemeralDisks(sizesWithRefusedDisk(r.Verdict))
	case policyDeniesLaunchName:
		for _, cause := range Causes(r.Verdict, policy.Denied) {
			if causeOf(cause) == e.cause {
				return r.waysPastDenial(cause[0])
			}
		}
	case spotTaintName:
		return []way{r.declareSpotTaint()}
	case quotaTrapsName:
		return []way{r.keepWithinRegionalTotal()}
	}
	return nil
}
