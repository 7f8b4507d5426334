package nodepool

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/check/rule"
	"github.com/nodefit/nodefit/internal/finding"
)

const autoUpgradeName = "auto-upgrade"

// autoUpgrade reports what AKS does to the scale-sets launcher's nodes by itself.
var autoUpgrade = &rule.Rule{
	Name:     autoUpgradeName,
	Severity: "warning; info where the inputs do not give the node OS channel",
	Description: forScaleSets + "an auto-upgrade channel drains and reimages the nodes, outside Karpenter's disruption budgets. " +
		"So does auto-repair, without a drain, to a node that is not ready; it has no switch.",
	Remedy: "Turn the channels off, and upgrade the control plane and your own pools yourself. " +
		"Or give them maintenance windows, and silence the rule: nodefit does not read those.",
	Source: "[Node OS channels](https://learn.microsoft.com/azure/aks/auto-upgrade-node-os-image), " +
		"[auto-repair](https://learn.microsoft.com/azure/aks/node-auto-repair)",
	Pool: onScaleSets(checkAutoUpgrade),
}

// checkAutoUpgrade reports on each NodePool, because that is where the controller's events and a silencing annotation go.
func checkAutoUpgrade(r review, found *rule.Findings) {
	if f, applies := AutoUpgradeFinding(r.Verdict.Site.Cluster, r.At("metadata.name")); applies {
		found.Include(f)
	}
}

// channel is one of a cluster's auto-upgrade channels that is on.
type channel struct {
	// doing says what it does, as a clause.
	doing string
	// turnOff is the flag and the value that stop it.
	turnOff []string
	// schedule names the maintenance window that it keeps to.
	schedule string
}

// disruptiveChannels lists those that drain nodes. Unmanaged does not: the OS patches itself in place.
func disruptiveChannels(cluster *aks.Cluster) []channel {
	var channels []channel
	if name := cluster.UpgradeChannel; name != "" && name != "none" {
		channels = append(channels, channel{
			doing:    fmt.Sprintf("the upgrade channel %s drains and reimages every node at each upgrade", name),
			turnOff:  []string{"--auto-upgrade-channel", "none"},
			schedule: "aksManagedAutoUpgradeSchedule",
		})
	}
	ofOS := channel{turnOff: []string{"--node-os-upgrade-channel", "None"}, schedule: "aksManagedNodeOSUpgradeSchedule"}
	switch cluster.NodeOSChannel {
	case "", "none", "unmanaged":
		return channels
	case "nodeimage":
		ofOS.doing = "the node OS channel NodeImage drains and reimages every node about once a week"
	case "securitypatch":
		ofOS.doing = "the node OS channel SecurityPatch drains and reimages the nodes when a patch needs that"
	default:
		ofOS.doing = fmt.Sprintf(
			"the node OS channel %q, which nodefit does not know, may drain the nodes",
			cluster.NodeOSChannel,
		)
	}
	return append(channels, ofOS)
}

const outsideBudgets = "AKS keeps to PodDisruptionBudgets there, but not to a NodePool's budgets or to do-not-disrupt, " +
	"and its surge nodes take quota."

// AutoUpgradeFinding says what a cluster's channels do to nodes in agent pools, unless they are known to do nothing.
// The cluster may be nil.
func AutoUpgradeFinding(cluster *aks.Cluster, place finding.Place) (f finding.Finding, applies bool) {
	cluster = cmp.Or(cluster, &aks.Cluster{})
	f = finding.Finding{Rule: autoUpgradeName, Severity: finding.Warning, Place: place}
	channels := disruptiveChannels(cluster)
	if len(channels) == 0 {
		f.Severity = finding.Info
		f.Message = "The inputs do not give the cluster's node OS channel. " +
			"A new cluster has NodeImage, which drains and reimages every node about once a week. " + outsideBudgets
		f.Remedy = "Give the whole output of az aks show."
		return f, cluster.NodeOSChannel == ""
	}
	var clauses []string
	for _, c := range channels {
		clauses = append(clauses, c.doing)
	}
	f.Message = finding.Capitalized(strings.Join(clauses, ", and ")) + ". " + outsideBudgets
	f.Remedy = autoUpgradeRemedy(cluster, channels)
	return f, true
}

func autoUpgradeRemedy(cluster *aks.Cluster, channels []channel) string {
	turnOff := []string{"az", "aks", "update", "-g", cluster.ID.Group(), "-n", cluster.Name}
	var schedules []string
	for _, c := range channels {
		turnOff = append(turnOff, c.turnOff...)
		schedules = append(schedules, c.schedule)
	}
	return "Keep that to a window, by adding " + strings.Join(
		schedules,
		" and ",
	) + " with az aks maintenanceconfiguration add, " +
		"and silence this rule. Or turn it off, which may reimage the nodes once. Karpenter then replaces its nodes by drift, " +
		"and the control plane and your own agent pools are yours to upgrade: " + finding.Command(
		turnOff...)
}
