package migrate

import (
	"strings"
)

// scaleSetActions is what the scale-sets launcher does to a cluster. It also follows operations, which are not under the
// cluster: Reader on the subscription gives it Microsoft.ContainerService/locations/operations/read.
var scaleSetActions = []string{
	"Microsoft.ContainerService/managedClusters/agentPools/read",
	"Microsoft.ContainerService/managedClusters/agentPools/write",
	"Microsoft.ContainerService/managedClusters/agentPools/delete",
	"Microsoft.ContainerService/managedClusters/agentPools/machines/read",
	"Microsoft.ContainerService/managedClusters/agentPools/deleteMachines/action",
	"Microsoft.ContainerService/managedClusters/agentPools/upgradeProfiles/read",
}

// roleWord is the name of the launcher's role, as a word for a shell. No two roles of a tenant may share a name, so it
// has the subscription in it.
func (p hostedProvider) roleWord() string { return "nodefit-scale-sets-" + p.subscriptionWord() }

func (p hostedProvider) defineRole() Step {
	subscription := "/subscriptions/" + p.subscriptionWord()
	definition := `'{"Name": "'` + p.roleWord() + `'", "Description": "Scale agent pools for nodefit", ` +
		`"Actions": ["` + strings.Join(scaleSetActions, `", "`) + `"], "AssignableScopes": ["'` + subscription + `'"]}'`
	list := "az role definition list --name " + p.roleWord() + " --scope " + subscription
	return Step{
		ID:    "role-definition",
		Title: "Define a role that may scale agent pools, and nothing else of the cluster",
		Note: "This takes Owner or User Access Administrator on the subscription. " +
			"If the next step does not find the role yet, wait a minute and run it again.",
		Reversible: true,
		Lines:      []string{p.inSubscription("az role definition create") + " --role-definition " + definition},
		Verify:     list + " --query 'length(@) > `0`' -o json",
		Probes:     true,
	}
}
