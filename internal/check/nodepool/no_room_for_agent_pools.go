package nodepool

import (
	"fmt"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/check/rule"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
)

var noRoomForAgentPools = &rule.Rule{
	Name:     "no-room-for-agent-pools",
	Severity: "error if there is room for none; warning if for fewer than there are NodePools",
	Description: forScaleSets + "each shape of node needs an agent pool, " +
		"and the launcher makes none for a new shape once the cluster has 80.",
	Remedy: "Delete agent pools that you no longer need.",
	Pool:   onScaleSets(checkRoomForAgentPools),
}

func checkRoomForAgentPools(r review, found *rule.Findings) {
	cluster := r.Verdict.Site.Cluster
	if cluster == nil {
		return
	}
	others := 0
	for _, pool := range cluster.Pools {
		if pool.Tags[aks.TagShape] == "" {
			others++
		}
	}
	room := max(fit.MostPoolsForNewShapes-others, 0)
	if room >= len(r.survey.Pools) {
		return
	}
	severity := finding.Warning
	if room == 0 {
		severity = finding.Error
	}
	message := fmt.Sprintf("The cluster has %d other agent pools, which leaves the launcher %d, for %s. ",
		others, room, finding.Count(len(r.survey.Pools), "NodePool"))
	message += "Each NodePool needs one for every size, zone and capacity type that it runs."
	found.Add(severity, r.At("metadata.name"), message, "Delete agent pools that you no longer need.")
}
