package migrate

import (
	"cmp"
	"slices"

	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/check/rule"
	"github.com/nodefit/nodefit/internal/finding"
)

// Weight is what an obstacle takes.
type Weight string

// The weights of an obstacle.
const (
	Removable   Weight = "removable"
	NewCluster  Weight = "new-cluster"
	Consequence Weight = "consequence"
)

// obstacle is a rule about the cluster itself.
type obstacle struct {
	name   string
	weight Weight
	// severity is given where it does not follow from the weight.
	severity finding.Severity
	message  string
	remedy   string
	applies  func(*subject) bool
	// pools picks the agent pools that the finding names, if it names any.
	pools func(aks.AgentPool) bool
}

const (
	// oldestAz is the first az that has every flag of the steps.
	oldestAz = "2.76.0"
	// oldestKubernetes is the first version at which AKS changes a cluster's network plugin or load balancer.
	oldestKubernetes = "1.27"
)

// providerObstacles holds the obstacles with which no Karpenter provider for AKS works.
var providerObstacles = []obstacle{
	{
		name:    "calico",
		weight:  Removable,
		message: "The cluster uses Calico, which is not supported.",
		remedy:  "Move to Cilium, which reimages every node at once.",
		applies: func(s *subject) bool { return s.Network.Policy == "calico" },
	},
	{
		name:    "kubenet",
		weight:  Removable,
		message: "The cluster uses kubenet, which is not supported.",
		remedy:  "Move to Azure CNI overlay, which cannot be undone.",
		applies: (*subject).usesKubenet,
	},
	{
		name:    "pod-subnet",
		weight:  NewCluster,
		message: "The cluster has a pod subnet, which is not supported and cannot be moved to overlay.",
		remedy:  "Create a cluster with Azure CNI overlay.",
		applies: func(s *subject) bool { return s.PodSubnet() },
	},
	{
		name:    "ipv6",
		weight:  NewCluster,
		message: "The cluster has IPv6, which is not supported and cannot be taken away.",
		remedy:  "Create a cluster with IPv4 only.",
		applies: func(s *subject) bool { return s.Network.IPv6 },
	},
	{
		name:    "basic-load-balancer",
		weight:  Removable,
		message: "The cluster has a Basic load balancer, which is not supported.",
		remedy:  "Upgrade it to Standard.",
		applies: (*subject).hasBasicLoadBalancer,
	},
	{
		name:    "node-ip-backend-pool",
		weight:  Removable,
		message: "The load balancer's backend pool type is nodeIP, which is reported to break every launch.",
		remedy:  "Change it to nodeIPConfiguration.",
		applies: (*subject).hasNodeIPBackendPool,
	},
	{
		name:    "nap-already-on",
		weight:  Removable,
		message: "NAP is on, and must be off for another provider or a move to Cilium.",
		remedy:  "Empty NAP's nodes and turn it off.",
		applies: (*subject).mustTurnNAPOff,
	},
}

// otherObstacles holds the rest, which do not stop a provider that already runs.
var otherObstacles = []obstacle{
	{
		name:    "windows-pools",
		weight:  Removable,
		message: "The cluster has Windows pools, which are not supported.",
		remedy:  "Move their workloads to another cluster, and delete them.",
		applies: func(s *subject) bool { return s.hasPool(isWindows) },
		pools:   isWindows,
	},
	{
		name:    "service-principal",
		weight:  Removable,
		message: "The cluster signs in with a service principal, which is not supported.",
		remedy:  "Give it a managed identity.",
		applies: (*subject).usesServicePrincipal,
	},
	{
		name:    "route-table-identity",
		weight:  Removable,
		message: "The move to overlay changes kubenet's route table in your subnet, which needs a user-assigned identity.",
		remedy:  "Give the cluster one, with Network Contributor on the network and the route table.",
		applies: (*subject).lacksRouteTableIdentity,
	},
	{
		name:    "kubernetes-version",
		weight:  Removable,
		message: "Kubernetes is older than " + oldestKubernetes + ", which overlay and the load balancer's upgrade need.",
		remedy:  "Upgrade it first.",
		applies: (*subject).mustUpgradeKubernetes,
	},
	{
		name:    "cluster-autoscaler",
		weight:  Removable,
		message: "The cluster autoscaler is on, and would add nodes for the same pods.",
		remedy:  "Turn it off, which deletes no node, or bridge it for a short time with --bridge.",
		applies: func(s *subject) bool { return s.hasPool(isAutoscaled) && !s.usesBridge() },
		pools:   isAutoscaled,
	},
	{
		name:    "workload-identity-off",
		weight:  Removable,
		message: "The OIDC issuer or workload identity is off, and a provider that you host signs in with them.",
		remedy:  "Turn both on.",
		applies: (*subject).lacksWorkloadIdentity,
	},
	{
		name:    "az-version",
		weight:  Removable,
		message: "az is older than " + oldestAz + ", and lacks flags that the steps use.",
		remedy:  "Upgrade it: az upgrade",
		applies: (*subject).hasOldAz,
	},
	{
		name:     "rbac-disabled",
		weight:   Consequence,
		message:  "Kubernetes RBAC is off, with which kubectl logs is reported to fail with 401 on Karpenter's nodes.",
		remedy:   "Accept that, or create a cluster with RBAC on.",
		applies:  func(s *subject) bool { return s.RBACDisabled },
		severity: finding.Warning,
	},
	{
		name:   "auto-repair",
		weight: Consequence,
		message: "With the scale-sets launcher, AKS reboots, reimages and redeploys a node that stays not ready, " +
			"outside Karpenter's budgets. That has no switch.",
		remedy:  "Accept that: it does the same to your agent pools today.",
		applies: func(s *subject) bool { return s.usesScaleSets() },
	},
	{
		name:    "no-stopping",
		weight:  Consequence,
		message: "A cluster with Karpenter's nodes cannot be stopped.",
		remedy:  "Scale the workloads down instead, and the nodes will follow.",
		applies: always,
	},
	{
		name:    "fixed-outbound-type",
		weight:  Consequence,
		message: "The outbound type cannot be changed afterwards.",
		remedy:  "If it is to change, change it first.",
		applies: always,
	},
}

var obstacles = slices.Concat(providerObstacles, otherObstacles)

func always(*subject) bool { return true }

// Unsupported says why a provider that runs in a cluster must not launch nodes there.
func Unsupported(cluster *aks.Cluster) []string {
	s := &subject{Cluster: cluster, Options: Options{Target: Nodefit}}
	var reasons []string
	for _, obstacle := range providerObstacles {
		if obstacle.applies(s) {
			reasons = append(reasons, obstacle.message)
		}
	}
	return reasons
}

func (o obstacle) rule() *rule.Rule {
	byWeight := finding.Error
	if o.weight == Consequence {
		byWeight = finding.Info
	}
	return &rule.Rule{
		Name:        o.name,
		Severity:    string(cmp.Or(o.severity, byWeight)),
		Description: o.message,
		Remedy:      o.remedy,
	}
}

// Rules lists every finding of the migrate commands.
func Rules() []*rule.Rule {
	var rules []*rule.Rule
	for _, obstacle := range obstacles {
		rules = append(rules, obstacle.rule())
	}
	ofManifests := []*rule.Rule{calicoObject, ipBlockUnderCilium, budgetBlocksDrain, noRequests, pinnedToAgentPool}
	ofConversion := []*rule.Rule{notCarriedOver, limitFromCount, overlapExceedsQuota}
	return slices.Concat(rules, ofManifests, []*rule.Rule{terraformAutoscaling}, ofConversion)
}
