package estate

import (
	"strconv"

	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/quota"
)

// QuotaRequest is a higher limit to ask Azure for.
type QuotaRequest struct {
	// Name is the quota's name in Azure.
	Name string `json:"name"`
	// Limit is its limit now, in vCPUs.
	Limit int `json:"limit"`
	// NewLimit is the limit to ask for.
	NewLimit int `json:"newLimit"`
	// Command asks for it, in a POSIX shell.
	Command string `json:"command"`
}

// What the shell fills in where the data does not say where it is from.
const (
	currentSubscription = `"$(az account show --query id -o tsv)"`
	regionVariable      = `"${REGION:?}"`
)

// QuotaRequest asks for a higher limit on one of the location's quotas.
func (l Location) QuotaRequest(entry quota.Entry, newLimit int) QuotaRequest {
	resourceType := "dedicated"
	if quota.KeyOf(entry.Name) == quota.Spot {
		resourceType = "lowPriority"
	}
	update := finding.Command(
		"az", "quota", "update",
		"--resource-name", entry.Name,
		"--resource-type", resourceType,
		"--limit-object", "value="+strconv.Itoa(newLimit),
	)
	scope := "/subscriptions/" + shellWordOr(l.Subscription, currentSubscription) +
		"/providers/Microsoft.Compute/locations/" + shellWordOr(l.Region, regionVariable)
	return QuotaRequest{Name: entry.Name, Limit: entry.Limit, NewLimit: newLimit, Command: update + " --scope " + scope}
}

func shellWordOr(word, expression string) string {
	if word == "" {
		return expression
	}
	return finding.Command(word)
}
