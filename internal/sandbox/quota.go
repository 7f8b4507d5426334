package sandbox

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/quota"
	"github.com/nodefit/nodefit/internal/vmsize"
)

// Azure's names for the two quotas that are not a family's.
const (
	regionalQuota = "cores"
	spotQuota     = "lowPriorityCores"
)

// The quotas of a subscription whose seed has no usage.
const (
	defaultFamilyVCPUs   = 2000
	defaultSpotVCPUs     = 2000
	defaultRegionalVCPUs = 10000
)

// holding is what a resource takes: vCPUs of some quotas, and addresses of a subnet.
type holding struct {
	accounts []*account
	vCPUs    int
	addresses
}

// holdingOf is what some VMs take of a region's quotas. A quota that the region does not list sets no limit.
func (r *region) holdingOf(size *vmsize.Size, spot bool, count int) holding {
	names := []string{size.QuotaFamily, regionalQuota}
	if spot {
		names = []string{spotQuota}
	}
	needs := holding{vCPUs: size.VCPUs * count}
	for _, name := range names {
		if a := r.quotas[accountKey(name)]; a != nil {
			needs.accounts = append(needs.accounts, a)
		}
	}
	return needs
}

// account is one quota, in vCPUs.
type account struct {
	name  string
	used  int
	limit int
	// recent holds the changes that the usage figures may not show yet.
	recent []usageChange
}

type usageChange struct {
	at    time.Time
	vCPUs int
}

func (a *account) free() int { return max(a.limit-a.used, 0) }

// usedBefore is what was in use a while ago. It forgets the changes that are older.
func (a *account) usedBefore(lag time.Duration) int {
	a.recent = slices.DeleteFunc(a.recent, func(change usageChange) bool { return time.Since(change.at) >= lag })
	used := a.used
	for _, change := range a.recent {
		used -= change.vCPUs
	}
	return max(used, 0)
}

// quotas holds the accounts by accountKey. The sandbox counts apart from quota.Ledger, which the gates use, so that a
// mistake in either shows as a disagreement.
type quotas map[string]*account

func accountKey(name string) string { return strings.ToLower(strings.ReplaceAll(name, " ", "")) }

func (q quotas) seed(usage quota.Ledger) {
	for _, entry := range usage {
		q.setLimit(entry.Name, entry.Limit)
		q[accountKey(entry.Name)].used = entry.Used
	}
}

func defaultQuotas(sizes map[string]*vmsize.Size) quotas {
	q := quotas{}
	for _, size := range sizes {
		q.setLimit(size.QuotaFamily, defaultFamilyVCPUs)
	}
	q.setLimit(regionalQuota, defaultRegionalVCPUs)
	q.setLimit(spotQuota, defaultSpotVCPUs)
	return q
}

func (q quotas) setLimit(name string, limit int) {
	key := accountKey(name)
	if q[key] == nil {
		q[key] = &account{name: name}
	}
	q[key].limit = limit
}

// exceededQuota is the account that cannot pay for a change from one holding to another, or nil.
func exceededQuota(from, to holding) *account {
	moreVCPUs := to.vCPUs - from.vCPUs
	for _, a := range to.accounts {
		if moreVCPUs > a.free() {
			return a
		}
	}
	return nil
}

// hold gives a resource a holding in place of the one that it has.
func (r *resource) hold(to holding) {
	for _, a := range r.holding.accounts {
		a.add(-r.holding.vCPUs)
	}
	for _, a := range to.accounts {
		a.add(to.vCPUs)
	}
	r.holding = to
}

// release frees all that a resource holds.
func (r *resource) release() { r.hold(holding{}) }

func (a *account) add(vCPUs int) {
	a.used += vCPUs
	a.recent = append(a.recent, usageChange{at: time.Now(), vCPUs: vCPUs})
}

// listUsage gives entries without an ID, so that nothing in the reply names the region.
func (s *Server) listUsage(r request) *reply {
	if refusal := s.checkHasCompute(r, "locations/usages"); refusal != nil {
		return refusal
	}
	accounts := s.region(r.PathValue("region")).quotas
	lag := s.options.Time.Real(s.options.UsageLag)
	var entries []*doc.Node
	for _, key := range slices.Sorted(maps.Keys(accounts)) {
		a := accounts[key]
		entries = append(entries, UsageEntry(quota.Entry{Name: a.name, Used: a.usedBefore(lag), Limit: a.limit}))
	}
	return s.list(r, entries)
}

// UsageEntry is a quota as the Usage API lists it.
func UsageEntry(entry quota.Entry) *doc.Node {
	return doc.Of(doc.Members{
		"unit":         doc.Text("Count"),
		"currentValue": doc.Int(entry.Used),
		"limit":        doc.Int(entry.Limit),
		"name":         localized(entry.Name, quotaDisplayName(entry.Name)),
	})
}

func quotaDisplayName(name string) string {
	if family, isFamily := strings.CutSuffix(name, "Family"); isFamily {
		series := family[min(len(family), len("standard")):] // Azure spells that word in either case
		return "Standard " + strings.TrimSpace(series) + " Family vCPUs"
	}
	switch quota.KeyOf(name) {
	case quota.Regional:
		return "Total Regional vCPUs"
	case quota.Spot:
		return "Total Regional Low-priority vCPUs"
	}
	return name
}

// quotaNamesInErrors holds the quotas that the Compute API's errors call by another name.
var quotaNamesInErrors = map[string]string{regionalQuota: "Total Regional", spotQuota: "LowPriority"}

// computeQuotaError is how the Compute API refuses a VM.
func computeQuotaError(a *account, needed int, region string) *reply {
	const message = "Operation could not be completed as it results in exceeding approved %s Cores quota. " +
		"Additional details - Deployment Model: Resource Manager, Location: %s, Current Limit: %d, Current Usage: %d, " +
		"Additional Required: %d, (Minimum) New Limit Required: %d."
	name := cmp.Or(quotaNamesInErrors[a.name], a.name)
	return conflict("OperationNotAllowed", message, name, region, a.limit, a.used, needed, a.used+needed)
}

// aksQuotaError is how AKS refuses a pool.
func aksQuotaError(a *account, needed int, region string) *reply {
	const code = "ErrCode_InsufficientVCPUQuota"
	if a.name == regionalQuota {
		const message = "Insufficient regional vcpu quota left for location %s. " +
			"left regional vcpu quota %d, requested quota %d."
		return badRequest(code, message, region, a.free(), needed)
	}
	const message = "Insufficient vcpu quota requested %d, remaining %d for family %s for region %s."
	return badRequest(code, message, needed, a.free(), a.name, region)
}
