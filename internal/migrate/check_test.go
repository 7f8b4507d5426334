package migrate_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/nodefit/nodefit/internal/check/rule"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/migrate"
	"github.com/nodefit/nodefit/internal/repository"
	"github.com/nodefit/nodefit/internal/unit"
	"github.com/nodefit/nodefit/test/fixture"
)

var toNAP = migrate.Options{Target: migrate.NAP}

// The obstacles are those of FACTS.md, "Moving a cluster to NAP or Karpenter".
func TestEachObstacleHasItsWeight(t *testing.T) {
	for _, c := range []struct {
		rule          string
		part          string
		weight        migrate.Weight
		stopsProvider bool
	}{
		{rule: "calico", part: calico, weight: migrate.Removable, stopsProvider: true},
		{rule: "kubenet", part: kubenet, weight: migrate.Removable, stopsProvider: true},
		{rule: "pod-subnet", part: withApps("podSubnetId: " + subnetID), weight: migrate.NewCluster, stopsProvider: true},
		{rule: "ipv6", part: ipv6, weight: migrate.NewCluster, stopsProvider: true},
		{rule: "basic-load-balancer", part: basicLoadBalancer, weight: migrate.Removable, stopsProvider: true},
		{rule: "node-ip-backend-pool", part: nodeIPBackendPool, weight: migrate.Removable, stopsProvider: true},
		{rule: "nap-already-on", part: napOn, weight: migrate.Removable, stopsProvider: true},
		{rule: "windows-pools", part: withApps("osType: Windows"), weight: migrate.Removable},
		{rule: "service-principal", part: servicePrincipal, weight: migrate.Removable},
		{rule: "cluster-autoscaler", part: withApps(autoscaling), weight: migrate.Removable},
		{rule: "workload-identity-off", part: noWorkloadIdentity, weight: migrate.Removable},
		{rule: "rbac-disabled", part: "enableRbac: false", weight: migrate.Consequence},
	} {
		t.Run(c.rule, func(t *testing.T) {
			u := unitOf(t, clusterWith(t, c.part))
			checked := fixture.Must(migrate.Check(u, toMachines))(t)
			want := map[string]migrate.Weight{
				c.rule:                c.weight,
				"no-stopping":         migrate.Consequence,
				"fixed-outbound-type": migrate.Consequence,
			}
			if !maps.Equal(checked.Obstacles, want) {
				t.Errorf("got %v, want %v", checked.Obstacles, want)
			}
			if checked.NeedsNewCluster != (c.weight == migrate.NewCluster) {
				t.Errorf("needs a new cluster: %t", checked.NeedsNewCluster)
			}
			if checked.Fails(finding.Error) != (c.weight != migrate.Consequence) {
				t.Errorf("the severity does not match the weight: %v", checked.Findings)
			}
			if reasons := migrate.Unsupported(u.Cluster); (len(reasons) > 0) != c.stopsProvider {
				t.Errorf("a provider is stopped by %q", reasons)
			}
			isListed := func(r *rule.Rule) bool { return r.Name == c.rule }
			if !slices.ContainsFunc(migrate.Rules(), isListed) {
				t.Error("the rule is not listed")
			}
		})
	}
}

func TestImpossibleRequestsAreRefused(t *testing.T) {
	ownCNI := unitOf(t, clusterWith(t, "networkProfile: {networkPlugin: none}"))
	for want, c := range map[string]struct {
		unit    *unit.Unit
		options migrate.Options
	}{
		"give one cluster": {unit: fixture.Must(repository.UnitOf())(t), options: toNAP},
		"a feature of NAP": {unit: ownCNI, options: migrate.Options{Target: migrate.SelfHosted, Bridge: true}},
		"its own CNI":      {unit: ownCNI, options: migrate.Options{Target: migrate.NAP, Cilium: true}},
	} {
		if _, err := migrate.Plan(c.unit, c.options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func deployment(podSpec string) string {
	return "{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, " +
		"spec: {replicas: 3, template: {metadata: {labels: {app: a}}, spec: {" + podSpec + "}}}}"
}

// budget covers three pods.
func budget(spec string) string {
	return deployment("") + "\n---\n{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: a}, " +
		"spec: {selector: {matchLabels: {app: a}}, " + spec + "}}"
}

func networkPolicy(ipBlock string) string {
	return "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: a}, " +
		"spec: {egress: [{to: [{ipBlock: {" + ipBlock + "}}]}]}}"
}

func TestManifestsAreReportedOnlyWhereTheMoveHurtsThem(t *testing.T) {
	affinity := func(operator string) string {
		return deployment("affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: " +
			"[{matchExpressions: [{key: kubernetes.azure.com/agentpool, operator: " + operator + ", values: [apps]}]}]}}}")
	}
	for rule, c := range map[string]struct{ reported, fine []string }{
		"pdb-blocks-drain": { // 67% of 3 pods rounds up to 3, and 66% to 2
			reported: []string{budget("minAvailable: 3"), budget("minAvailable: 67%"), budget("maxUnavailable: 0")},
			fine:     []string{budget("minAvailable: 2"), budget("minAvailable: 66%"), budget("maxUnavailable: 1%")},
		},
		"ipblock-under-cilium": { // AKS's own subnet is 10.224.0.0/16
			reported: []string{networkPolicy("cidr: 10.0.0.0/8"), networkPolicy("cidr: 0.0.0.0/0, except: [10.224.0.0/17]")},
			fine:     []string{networkPolicy("cidr: 192.0.2.0/24"), networkPolicy("cidr: 0.0.0.0/0, except: [10.224.0.0/16]")},
		},
		"no-requests": {
			reported: []string{deployment("containers: [{name: c, resources: {requests: {cpu: 1}}}]")},
			fine:     []string{deployment("containers: [{name: c, resources: {requests: {cpu: 1}, limits: {memory: 1Gi}}}]")},
		},
		"pinned-to-agent-pool": {
			reported: []string{deployment("nodeSelector: {agentpool: apps}"), affinity("In")},
			fine:     []string{deployment("nodeSelector: {agentpool: system}"), affinity("NotIn")},
		},
		"calico-object": {
			reported: []string{"{apiVersion: crd.projectcalico.org/v1, kind: NetworkPolicy, metadata: {name: a}}"},
			fine:     []string{networkPolicy("cidr: 10.0.0.0/8")},
		},
	} {
		for _, text := range slices.Concat(c.reported, c.fine) {
			u := unitOf(t, clusterWith(t, calico, withApps("")), file("workloads.yaml", text))
			checked := fixture.Must(migrate.Check(u, toNAP))(t)
			if found := messagesOf(checked.Findings, rule) != ""; found != slices.Contains(c.reported, text) {
				t.Errorf("%s is found: %t, in %s", rule, found, text)
			}
		}
	}
}

func TestTerraformMayNotAutoscaleBesideNAP(t *testing.T) {
	const state = `{"format_version": "1.0", "terraform_version": "1.9.0", "values": {"root_module": {"resources": [
		{"address": "azurerm_kubernetes_cluster.a", "mode": "managed", "type": "azurerm_kubernetes_cluster", "values": {
		"node_provisioning_profile": [{"mode": %q}], "default_node_pool": [{"auto_scaling_enabled": true}]}}]}}}`
	for mode, want := range map[string]bool{"Auto": true, "Manual": false} {
		checked := fixture.Must(migrate.Check(unitOf(t, clusterWith(t), fixture.Text("state.json", state, mode)), toNAP))(t)
		if found := checked.Obstacles["terraform-autoscaling"] != ""; found != want {
			t.Errorf("mode %s: found is %t", mode, found)
		}
	}
}

func TestBridgeNeedsItsFeatureAndBothTaints(t *testing.T) {
	u := unitOf(t, clusterWith(t, withApps(autoscaling)), fixture.Pool("new", "", "", ""))
	checked := fixture.Must(migrate.Check(u, migrate.Options{Target: migrate.NAP, Bridge: true}))(t)
	got := messagesOf(checked.Findings, "cluster-autoscaler")
	for _, want := range []string{"AllowClusterAutoscalerAndNAP", "cas-block on the agent pool apps", "nap-block on NodePool/new"} {
		if !strings.Contains(got, want) {
			t.Errorf("%q lacks %q", got, want)
		}
	}
}
