package sandbox_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/fake"

	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/input"
	"github.com/nodefit/nodefit/internal/sandbox"
	"github.com/nodefit/nodefit/test/fixture"
)

// The rules in this file are those of FACTS.md, "Nodes through generally available APIs".

const (
	stable  = "?api-version=2025-10-01"
	webPool = cluster + "/agentPools/web"
)

// fleet is a sandbox with a cluster to make Nodes in.
type fleet struct {
	azure
	kubernetes *fake.Clientset
}

func withFleet(t *testing.T, options sandbox.Options, test func(f fleet), more ...input.File) {
	seed := fixture.Must(input.Azure(append(more, exampleFile(t, "cluster.json"))...))(t)
	synctest.Test(t, func(t *testing.T) {
		api := fake.NewClientset()
		options.Nodes = &sandbox.Nodes{API: api, Failed: func(err error) { t.Error(err) }}
		test(fleet{azure: azure{Server: sandbox.New(seed, options), t: t}, kubernetes: api})
	})
}

// webBody asks for nodes of 2 vCPUs in zone 2.
func webBody(count int, more string) string {
	return fmt.Sprintf(`{"properties": {%s, "availabilityZones": ["2"], "count": %d%s}}`, smallPool, count, more)
}

func (f fleet) scaleTo(count int) *doc.Node { return f.outcome(webPool, webBody(count, "")) }

func (f fleet) steer(order string) {
	f.t.Helper()
	f.want(http.StatusOK, "POST", "/sandbox/"+order, "")
}

func (f fleet) nodes() []corev1.Node {
	synctest.Wait()
	return fixture.Must(f.kubernetes.CoreV1().Nodes().List(f.t.Context(), metav1.ListOptions{}))(f.t).Items
}

func (f fleet) machines() []*doc.Node {
	return f.get(webPool + "/machines" + stable).Get("value").Elements()
}

func (f fleet) wantPool(want string) {
	f.t.Helper()
	pool := f.get(webPool + stable)
	const format = "%s, count %d, %d machines, %d nodes"
	got := fmt.Sprintf(
		format,
		pool.Prop("provisioningState").Str(),
		pool.Prop("count").Int(),
		len(f.machines()),
		len(f.nodes()),
	)
	wantEqual(f.t, "the pool", got, want)
}

func deleting(names ...string) string {
	return fmt.Sprintf(`{"machineNames": %s}`, doc.Texts(names...))
}

func TestInstancesAreListedAtOnceAndJoinBeforeTheOperationEnds(t *testing.T) {
	withFleet(t, sandbox.Options{}, func(f fleet) {
		f.want(http.StatusCreated, "PUT", webPool+stable, webBody(2, ""))
		f.wantPool("Creating, count 2, 2 machines, 0 nodes")
		time.Sleep(170 * time.Second)
		f.wantPool("Creating, count 2, 2 machines, 2 nodes")
		time.Sleep(11 * time.Second)
		f.wantPool("Succeeded, count 2, 2 machines, 2 nodes")
		f.want(http.StatusOK, "PUT", webPool+stable, webBody(3, ""))
		f.wantPool("Scaling, count 3, 3 machines, 2 nodes")
		f.settle()
		f.wantUsed("cores", 6)
		f.scaleTo(1)
		f.wantPool("Succeeded, count 1, 1 machines, 1 nodes")
		f.wantUsed("cores", 2)
	})
}

func TestAnInstanceIsAMachineAndANode(t *testing.T) {
	const settings = `, "scaleSetPriority": "Spot", "maxPods": 30, "nodeLabels": {"team": "web"}, "nodeTaints": ["a=b:NoExecute"]`
	withFleet(t, sandbox.Options{}, func(f fleet) {
		f.outcome(webPool, webBody(11, settings))
		node := f.nodes()[10]
		wantEqual(f.t, node.Name, regexp.MustCompile(`^aks-web-\d{8}-vmss00000a$`).MatchString(node.Name), true)
		vm := "/providers/Microsoft.Compute/virtualMachineScaleSets/" + strings.TrimSuffix(
			node.Name,
			"00000a",
		) + "/virtualMachines/10"
		f.wantFields(f.get(webPool+"/machines/"+node.Name+stable), map[string]string{
			"zones[0]":              "2",
			"properties.resourceId": nodeGroup + vm,
			"properties.network.ipAddresses[0].family": "IPv4",
			"properties.provisioningState":             "",
		})
		wantID := "azure://" + subscription + "/resourceGroups/mc_platform_demo_eastus" + vm
		wantEqual(f.t, "the provider ID", node.Spec.ProviderID, wantID)
		for key, want := range map[string]string{
			"team":                                    "web",
			"agentpool":                               "web",
			"kubernetes.azure.com/agentpool":          "web",
			"kubernetes.azure.com/scalesetpriority":   "spot",
			"kubernetes.azure.com/node-image-version": sandbox.NodeImage,
			corev1.LabelTopologyZone:                  "eastus-2",
		} {
			wantEqual(f.t, key, node.Labels[key], want)
		}
		wantEqual(f.t, "its own taint", node.Spec.Taints[0].ToString(), "a=b:NoExecute")
		wantEqual(f.t, "Spot's", node.Spec.Taints[1].ToString(), "kubernetes.azure.com/scalesetpriority=spot:NoSchedule")
		wantEqual(f.t, "CPU", node.Status.Allocatable.Cpu().MilliValue(), 1900)
		wantEqual(f.t, "pods", node.Status.Allocatable.Pods().Value(), 30)
		wantEqual(f.t, "the kubelet", node.Status.NodeInfo.KubeletVersion, "v1.34.3")
	})
}

func TestARegularNodeWithoutAZone(t *testing.T) {
	withFleet(t, sandbox.Options{}, func(f fleet) {
		f.outcome(webPool, `{"properties": {`+smallPool+`}}`)
		labels := f.nodes()[0].Labels
		wantEqual(f.t, "the zone", labels[corev1.LabelTopologyZone], "0")
		wantEqual(f.t, "the priority", labels["kubernetes.azure.com/scalesetpriority"], "")
		wantEqual(f.t, "the machine has zones", f.machines()[0].Get("zones").Present(), false)
	})
}

func TestSystemPoolsAndTheSeedsPoolsHaveMachinesButNoNodes(t *testing.T) {
	const seeded = `{"id": %q, "name": "web", "type": "Microsoft.ContainerService/managedClusters/agentPools",
		"properties": {%s, "mode": "User", "count": 2}}`
	withFleet(t, sandbox.Options{}, func(f fleet) {
		f.outcome(poolID("second"), webBody(1, `, "mode": "System"`))
		f.wantPool("Succeeded, count 2, 2 machines, 0 nodes")
	}, fixture.Text("pool.json", seeded, webPool, smallPool))
}

func TestDeletingMachinesHoldsTheLockAndLowersTheCount(t *testing.T) {
	const link = webPool + "/deleteMachines" + stable
	withFleet(t, sandbox.Options{}, func(f fleet) {
		f.scaleTo(3)
		nodes := f.nodes()
		refusal := f.want(http.StatusBadRequest, "POST", link, deleting("none")).String()
		wantEqual(f.t, refusal, strings.Contains(refusal, "Cannot find any valid machines to delete"), true)

		f.want(http.StatusAccepted, "POST", link, deleting(nodes[0].Name, nodes[1].Name, "none"))
		f.want(http.StatusConflict, "POST", link, deleting(nodes[2].Name))
		f.want(http.StatusConflict, "PUT", webPool+stable, webBody(4, ""))
		f.want(http.StatusConflict, "DELETE", webPool+stable, "")
		f.settle()
		f.wantPool("Succeeded, count 1, 1 machines, 1 nodes")
		wantEqual(f.t, "the node that stays", f.nodes()[0].Name, nodes[2].Name)
		f.wantUsed("cores", 2)

		f.want(http.StatusAccepted, "DELETE", webPool+stable, "")
		f.settle()
		wantEqual(f.t, "nodes", len(f.nodes()), 0)
		f.wantUsed("cores", 0)
		stats := f.Stats()
		wantEqual(f.t, "pools", [2]int{stats.Pools, stats.MostPools}, [2]int{1, 2})
		wantEqual(f.t, "calls", [2]int{stats.Calls["POST deletemachines"], stats.Calls["PUT agentpools"]}, [2]int{3, 2})
	})
}

func TestAPoolIsWrittenUnderItsETagAndItsThrottle(t *testing.T) {
	withFleet(t, sandbox.Options{}, func(f fleet) {
		f.want(http.StatusPreconditionFailed, "PUT", webPool+stable, webBody(1, ""), "If-Match", "*")
		stale := f.want(http.StatusCreated, "PUT", webPool+stable, webBody(1, ""), "If-None-Match", "*").Prop("eTag").Str()
		time.Sleep(time.Hour)
		f.want(http.StatusPreconditionFailed, "PUT", webPool+stable, webBody(2, ""), "If-None-Match", "*")
		f.want(http.StatusPreconditionFailed, "PUT", webPool+stable, webBody(2, ""), "If-Match", stale)
		f.want(http.StatusOK, "PUT", webPool+stable, webBody(2, ""), "If-Match", f.get(webPool+stable).Prop("eTag").Str())
		for range 20 - 3 {
			f.want(http.StatusConflict, "PUT", webPool+stable, webBody(3, ""))
		}
		f.want(http.StatusTooManyRequests, "PUT", webPool+stable, webBody(3, ""))
	})
}

func TestAScaleUpThatPartlyFails(t *testing.T) {
	for want, options := range map[string]sandbox.Options{
		"Failed, count 5, 3 machines, 3 nodes": {},
		"Failed, count 3, 3 machines, 3 nodes": {CorrectCounts: true},
		"Failed, count 5, 5 machines, 3 nodes": {ListFailedInstances: true},
	} {
		withFleet(t, options, func(f fleet) {
			f.scaleTo(1)
			f.steer("capacity/Standard_D2s_v5/2/2")
			f.wantFields(f.scaleTo(5), map[string]string{
				"error.code":            "ScaleVMSSAgentPoolFailed",
				"error.details[0].code": "ZonalAllocationFailed",
			})
			f.wantPool(want)
			f.wantUsed("cores", 6)
			f.scaleTo(3)
			f.wantPool("Succeeded, count 3, 3 machines, 3 nodes")
			f.steer("capacity/Standard_D2s_v5/2/any")
			f.scaleTo(4)
			f.wantPool("Succeeded, count 4, 4 machines, 4 nodes")
		})
	}
}

func TestACreationThatFindsNoCapacity(t *testing.T) {
	withFleet(t, sandbox.Options{NoCapacity: []string{"2"}}, func(f fleet) {
		f.wantFields(f.scaleTo(1), map[string]string{
			"error.code":    "CreateVMSSAgentPoolFailed",
			"error.subcode": "ZonalAllocationFailed",
		})
		f.wantFields(f.get(webPool+stable), map[string]string{
			"properties.status.provisioningError.code": "CreateVMSSAgentPoolFailed",
		})
		f.want(http.StatusBadRequest, "POST", "/sandbox/capacity/Standard_D2s_v5/2/-1", "")
	})
}

func TestAnEvictedInstanceIsNotReplaced(t *testing.T) {
	for want, corrects := range map[string]bool{
		"Succeeded, count 2, 1 machines, 1 nodes": false,
		"Succeeded, count 1, 1 machines, 1 nodes": true,
	} {
		withFleet(t, sandbox.Options{CorrectCounts: corrects}, func(f fleet) {
			f.scaleTo(2)
			f.steer("evict/" + f.nodes()[0].Name)
			f.settle()
			f.wantPool(want)
			f.wantUsed("cores", 2)
			f.scaleTo(2)
			f.wantPool("Succeeded, count 2, 2 machines, 2 nodes")
		})
	}
}

func TestAScaleUpIsRefusedAsACreationIs(t *testing.T) {
	const deny = `{"id": "/providers/Microsoft.Authorization/policyDefinitions/small", "properties": {"mode": "All", "policyRule": {
			"if": {"field": "Microsoft.Compute/virtualMachineScaleSets/sku.capacity", "greater": 3}, "then": {"effect": "deny"}}}}
		{"id": "%s/providers/Microsoft.Authorization/policyAssignments/small", "properties": {"scope": %[1]q,
			"policyDefinitionId": "/providers/Microsoft.Authorization/policyDefinitions/small"}}`
	withFleet(t, sandbox.Options{}, func(f fleet) {
		f.scaleTo(1)
		f.steer("quota/cores/4")
		const pool = smallPool + `, "availabilityZones": ["2"], `
		f.wantRefusal("left regional vcpu quota 2, requested quota 4", webPool, pool+`"count": 3`)
		f.wantRefusal("RequestDisallowedByPolicy", webPool, pool+`"count": 4`)
		f.wantRefusal("nodeInitializationTaints", webPool, pool+`"nodeInitializationTaints": ["a:NoSchedule"]`)
		f.wantRefusal("tags", webPool, pool+`"tags": {"a/b": "c"}`)
		f.wantRefusal("tags", webPool, pool+`"tags": {"a": "`+strings.Repeat("v", 257)+`"}`)
		f.wantPool("Succeeded, count 1, 1 machines, 1 nodes")
	}, fixture.Text("policy.json", deny, subscription))
}

func TestAKSsOwnOperationPreemptsOursAndHoldsTheLock(t *testing.T) {
	withFleet(t, sandbox.Options{}, func(f fleet) {
		f.scaleTo(1)
		operation := f.call("PUT", webPool+stable, webBody(2, "")).Header().Get("Azure-AsyncOperation")
		f.steer("busy/web?for=7m")
		f.wantFields(f.get(operation), map[string]string{"error.code": "AKSOperationPreempted"})
		f.settle()
		f.wantPool("Updating, count 2, 2 machines, 2 nodes")
		f.want(http.StatusConflict, "PUT", webPool+stable, webBody(3, ""))
		f.settle()
		f.wantPool("Succeeded, count 2, 2 machines, 2 nodes")
		f.want(http.StatusNotFound, "POST", "/sandbox/busy/none", "")
	})
}

func TestAPoolKeepsItsImageUntilItIsUpgradedWithASurge(t *testing.T) {
	const newer = "AKSUbuntu-2404gen2containerd-202701.05.0"
	withFleet(t, sandbox.Options{}, func(f fleet) {
		wantImages := func(want string) {
			for _, node := range f.nodes() {
				wantEqual(f.t, node.Name, node.Labels["kubernetes.azure.com/node-image-version"], want)
			}
		}
		f.scaleTo(1)
		f.steer("image/202701.05.0")
		f.scaleTo(2)
		wantImages(sandbox.NodeImage)
		profile := f.get(webPool + "/upgradeProfiles/default" + stable)
		f.wantFields(profile, map[string]string{"properties.latestNodeImageVersion": newer})

		first := f.nodes()[0].Name
		f.steer("upgrade/web")
		time.Sleep(100 * time.Second)
		f.wantPool("UpgradingNodeImageVersion, count 2, 3 machines, 3 nodes")
		f.wantUsed("cores", 6)
		f.settle()
		f.wantPool("Succeeded, count 2, 2 machines, 2 nodes")
		wantImages(newer)
		wantEqual(f.t, "the first node", f.nodes()[0].Name, first)

		f.steer("quota/cores/4")
		f.want(http.StatusBadRequest, "POST", "/sandbox/upgrade/web", "")
		fresh := f.want(http.StatusCreated, "PUT", poolID("fresh")+stable, webBody(0, `, "orchestratorVersion": "1.34"`))
		f.wantFields(
			fresh.Get("properties"),
			map[string]string{"nodeImageVersion": newer, "currentOrchestratorVersion": "1.34.3"},
		)
	})
}

func TestPreviewsCanBeRefused(t *testing.T) {
	const exemptions = subscription + "/providers/Microsoft.Authorization/policyExemptions"
	withFleet(t, sandbox.Options{StableOnly: true, PreviewAllowed: []string{"policyExemptions"}}, func(f fleet) {
		refusal := f.want(http.StatusBadRequest, "GET", poolID("system")+version, "").String()
		const words = "API version '2026-08-02-preview' for type 'managedClusters/agentPools'"
		wantEqual(f.t, refusal, strings.Contains(refusal, words), true)
		f.want(http.StatusBadRequest, "GET", subscription+version, "")
		f.get(poolID("system") + stable)
		f.get(exemptions + version)
	})
	withAzure(t, func(a azure) {
		const images = subscription + "/providers/Microsoft.ContainerService/locations/eastus/nodeImageVersions"
		a.want(http.StatusBadRequest, "GET", images+stable, "")
		refusal := a.want(http.StatusBadRequest, "PUT", machineID("m")+stable, "{}")
		a.wantFields(refusal, map[string]string{"error.code": "NoRegisteredProviderFound"})
		a.Configure(func(o *sandbox.Options) { o.NoMachinesPools = true })
		a.wantRefusal("PreviewFeatureNotRegistered", poolID("more"), `"mode": "Machines"`)
	})
}

func TestAListOfPoolsEndsWithAnEmptyPage(t *testing.T) {
	withAzure(t, func(a azure) {
		lastPage := a.get(cluster + "/agentPools" + stable).Get("nextLink").Str()
		wantEqual(a.t, "the last page", a.get(lastPage).String(), `{"value":[]}`)
	})
}
