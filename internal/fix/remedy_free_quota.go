package fix

import (
	"fmt"
	"slices"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/quota"
	"github.com/nodefit/nodefit/internal/survey"
	"github.com/nodefit/nodefit/internal/vmsize"
)

var freeQuota = &Kind{
	Name:        "free-quota",
	Description: "Names the agent pools that hold the quota, and what each would free. Never the last system pool.",
	OnlyIfNamed: true,
	propose:     proposeFreeingQuota,
	offersAll:   true,
}

func proposeFreeingQuota(f *fixer, a *attempt, p *survey.Pool) []Remedy {
	cluster := a.unit.Cluster
	if cluster == nil || !f.lacksQuota(a, p) {
		return nil
	}
	var remedies []Remedy
	for _, agentPool := range cluster.Pools {
		size := p.Verdict.Site.Size(agentPool.Size)
		if size == nil || agentPool.Count == 0 || isLastSystemPool(agentPool, cluster.Pools) {
			continue
		}
		if agentPool.IsKarpenters() { // the provider would launch its nodes again
			continue
		}
		held := agentPool.Count * size.VCPUs
		freed := a.Survey.Given.Quota.Clone()
		freed.Add(quota.Charge{Family: size.Family, VCPUs: -held, Spot: agentPool.Spot})
		holder := fmt.Sprintf("%s (%d × %s)", agentPool.Name, agentPool.Count, vmsize.Short(size.Name))
		remedies = append(remedies, Remedy{
			Summary:       fmt.Sprintf("Free %d vCPUs of %s from the agent pool %s.", held, size.QuotaFamily, holder),
			Caution:       "Its pods are evicted, and need somewhere to go.",
			Commands:      []string{commandToRemoveNodes(cluster.ID.Group(), cluster.Name, agentPool)},
			afterCommands: withQuota(freed),
		})
	}
	return remedies
}

func isLastSystemPool(p aks.AgentPool, all []aks.AgentPool) bool {
	isOtherSystemPool := func(other aks.AgentPool) bool { return other.System && other.Name != p.Name }
	return p.System && !slices.ContainsFunc(all, isOtherSystemPool)
}

// commandToRemoveNodes scales a pool to 0. AKS does not allow that for a system pool or an autoscaled one, so it deletes those.
func commandToRemoveNodes(group, cluster string, p aks.AgentPool) string {
	if p.System || p.Autoscaled {
		return finding.Command("az", "aks", "nodepool", "delete", "-g", group, "--cluster-name", cluster, "-n", p.Name)
	}
	return finding.Command(
		"az", "aks", "nodepool", "scale", "-g", group, "--cluster-name", cluster, "-n", p.Name, "--node-count", "0",
	)
}
