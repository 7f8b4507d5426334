package arm

import (
	"net/url"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/aks"
)

// The API versions that nodefit calls.
const (
	GroupsVersion = "2021-04-01"
	AKSVersion    = "2025-10-01"
	// MachinesVersion is a preview, which the Machines API needs.
	MachinesVersion = "2026-08-02-preview"
	NetworkVersion  = "2024-05-01"

	activityVersion     = "2015-04-01"
	computeVersion      = "2024-07-01"
	disksVersion        = "2024-03-02"
	exemptionsVersion   = "2022-07-01-preview"
	featuresVersion     = "2021-07-01"
	policyVersion       = "2023-04-01"
	pricesVersion       = "2023-01-01-preview"
	resourcesVersion    = "2022-12-01"
	restrictionsVersion = "2022-03-01"
	spotScoresVersion   = "2025-06-05"
	sizesVersion        = "2021-07-01"
)

// Path is a resource's path and query: the API version, and then pairs of a name and a value.
func Path(id aks.ID, version string, query ...string) string {
	values := url.Values{"api-version": {version}}
	for pair := range slices.Chunk(query, 2) {
		values.Set(pair[0], pair[1])
	}
	link := url.URL{Path: string(id), RawQuery: strings.ReplaceAll(values.Encode(), "+", "%20")}
	return link.String()
}

func subscriptionID(subscription string) aks.ID { return aks.ID("/subscriptions/" + subscription) }

// authorizationID is the ID of one of Azure Policy's collections at a scope.
func authorizationID(scope aks.ID, collection string) aks.ID {
	return scope + aks.ID("/providers/Microsoft.Authorization/"+collection)
}
