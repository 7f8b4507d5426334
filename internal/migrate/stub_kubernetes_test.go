package migrate_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/migrate"
	"github.com/nodefit/nodefit/test/fixture"
)

var kubernetesCommands = map[string]*command{
	"kubectl get nodes":                    {flags: "-o= -l=", run: (*world).getNodes},
	"kubectl get pods":                     {flags: "-A --field-selector= -o=", run: (*world).getPendingPods},
	"kubectl get aksnodeclasses,nodepools": {flags: "-o=", run: (*world).getObjects},
	"kubectl apply":                        {flags: "-f=", changes: true, run: (*world).applyObjects},
	"kubectl patch nodepool":               {flags: "--type= -p=", changes: true, run: (*world).patchNodePool},
	"kubectl delete nodepool":              {flags: "--ignore-not-found", changes: true, run: (*world).deleteNodePool},
	"kubectl delete nodeclaims":            {flags: "--all --wait", changes: true, run: (*world).deleteNodeClaims},
	"kubectl wait":                         {flags: "--for=condition=Ready --timeout=10m", run: (*world).awaitNodePool},
	"kubectl cordon":                       {flags: "-l=", changes: true, run: succeed},
	"kubectl drain": {
		flags:   "--ignore-daemonsets --delete-emptydir-data --timeout=30m",
		changes: true,
		run:     (*world).drainNode,
	},
	"helm upgrade": {
		flags:   "--install --version= -n= --values= --wait --set-literal=",
		changes: true,
		run:     (*world).installChart,
	},
	"nodefit migrate convert": {flags: inGroup + "--target= --launcher= --bridge", run: (*world).convert},
	"curl":                    {flags: "-fsSLO", run: (*world).download},
	"configure-values":        {run: (*world).configureValues},
	"yq":                      {flags: "--version -i", run: (*world).yq},
	"sleep":                   {run: (*world).sleep},
}

type kubernetes struct {
	// nodeGroup is where the nodes are that kubectl sees.
	nodeGroup string
	// objects holds NodePools, node classes and the provider's Deployment, by kind and name.
	objects       map[string]*doc.Node
	hasNodeClaims bool
	drained       map[string]bool
	// waitingPods counts evicted pods that have no node yet.
	waitingPods  int
	budgetBlocks bool
	hasPythonYq  bool
	// providerSubnet is the subnet in the values of Microsoft's chart.
	providerSubnet string
}

func keyOf(object *doc.Node) string {
	return object.Get("kind").Str() + "/" + object.At("metadata.name").Str()
}

// create puts objects in the cluster, with fields that the API server adds.
func (w *world) create(objects ...*doc.Node) {
	for _, object := range objects {
		object = object.With(doc.Text("made-up"), "metadata", "uid")
		w.objects[keyOf(object)] = object.With(doc.Text("7"), "metadata", "resourceVersion")
	}
}

func (w *world) hasProvider() bool {
	return w.napIsOn() || w.objects["Deployment/karpenter"] != nil || w.objects["Deployment/nodefit"] != nil
}

// canLaunch is true where some NodePool would replace a node that is deleted.
func (w *world) canLaunch() bool {
	for key, object := range w.objects {
		if strings.HasPrefix(key, "NodePool/") && object.At("spec.limits.cpu").Str() != "0" {
			return true
		}
	}
	return false
}

func nodesOf(pool *doc.Node) []string {
	var nodes []string
	for i := range nodeCount(pool) {
		nodes = append(nodes, fmt.Sprintf("node/aks-%x-%d", pool.Get("name").Str(), i))
	}
	return nodes
}

func (w *world) getNodes(c call) (string, error) {
	if !c.has("-l") {
		return "azure:///subscriptions/" + subscriptionID + "/resourceGroups/" + w.nodeGroup + "/providers/Microsoft.Compute", nil
	}
	pool := strings.TrimPrefix(c.flags["-l"], "kubernetes.azure.com/agentpool=")
	return strings.Join(nodesOf(w.pool(strings.TrimSuffix(pool, ",!karpenter.sh/nodepool"))), "\n"), nil
}

// getPendingPods always lists one pod that has nothing to do with the move.
func (w *world) getPendingPods(call) (string, error) {
	return "pod/stuck" + strings.Repeat("\npod/evicted", w.waitingPods), nil
}

func (w *world) drainNode(c call) (string, error) {
	if w.budgetBlocks {
		return "", errors.New("the eviction would violate a disruption budget")
	}
	if w.waitingPods > 0 {
		w.t.Errorf("%s is drained while the last node's pods are still down", c.args[0])
	}
	if !w.drained[c.args[0]] {
		w.waitingPods++
	}
	w.drained[c.args[0]] = true
	return "", nil
}

// sleep is the time in which a new node comes.
func (w *world) sleep(call) (string, error) {
	if w.waitingPods > 0 && (!w.hasProvider() || !w.canLaunch()) {
		return "", errors.New("no node will ever come")
	}
	w.waitingPods = 0
	return "", nil
}

func (w *world) awaitNodePool(c call) (string, error) {
	name := strings.TrimPrefix(c.args[0], "nodepool/")
	return "", refuse(when(w.objects["NodePool/"+name] == nil || !w.hasProvider(), "the NodePool is not ready"))
}

func (w *world) getObjects(call) (string, error) {
	items := doc.List()
	for _, key := range slices.Sorted(maps.Keys(w.objects)) {
		items.Items = append(items.Items, w.objects[key])
	}
	return string(doc.Of(doc.Members{"apiVersion": doc.Text("v1"), "kind": doc.Text("List"), "items": items}).JSON()), nil
}

// applyObjects merges, as kubectl does: a field that the manifest lacks stays.
func (w *world) applyObjects(c call) (string, error) {
	objects, err := doc.ParseYAML([]byte(cmp.Or(w.read(c.flags["-f"]), c.input)))
	if len(objects) == 1 && objects[0].Get("kind").Str() == "List" {
		objects = objects[0].Get("items").Elements()
	}
	err = cmp.Or(err, refuse(when(len(objects) == 0, "no objects"), when(!w.hasProvider(), "no such kind")))
	for _, object := range objects {
		err = cmp.Or(err, refuse(when(object.At("metadata.resourceVersion").Present(), "the object has been modified")))
		if err == nil {
			w.create(doc.Merge(w.objects[keyOf(object)], object))
		}
	}
	return "", err
}

func (w *world) patchNodePool(c call) (string, error) {
	pool := w.objects["NodePool/"+c.args[0]]
	err := refuse(
		when(pool == nil, "no such NodePool"),
		when(pool.At("spec.replicas").Present(), "only 'limits.nodes' is supported on static NodePools"),
	)
	if err != nil {
		return "", err
	}
	pool = doc.Merge(pool, parse(w.t, c.flags["-p"])).WithoutNulls()
	if len(pool.At("spec.limits").Members()) == 0 {
		pool = pool.With(nil, "spec", "limits")
	}
	w.create(pool)
	return "", nil
}

func (w *world) deleteNodePool(c call) (string, error) {
	delete(w.objects, "NodePool/"+c.args[0])
	return "", nil
}

func (w *world) deleteNodeClaims(call) (string, error) {
	w.hasNodeClaims = w.canLaunch()
	return "", nil
}

// convert is the real conversion, of the cluster as it is now.
func (w *world) convert(c call) (string, error) {
	options := migrate.Options{Target: migrate.Target(c.flags["--target"]), Bridge: c.has("--bridge")}
	options.Machines = c.flags["--launcher"] == "machines"
	converted := fixture.Must(migrate.Convert(unitOf(w.t, w.cluster), options))(w.t)
	if converted.Fails(finding.Error) {
		return "", fmt.Errorf("the NodePools do not pass: %v", converted.Findings)
	}
	manifests, err := doc.YAML(converted.Manifests...)
	return string(manifests), err
}

func (w *world) download(c call) (string, error) {
	switch strings.TrimPrefix(c.args[0], "https://raw.githubusercontent.com/Azure/karpenter-provider-azure/v1.14.2/") {
	case "hack/deploy/configure-values.sh":
		w.write("configure-values.sh", `configure-values "$@"`)
	case "karpenter-values-template.yaml":
		w.write("karpenter-values-template.yaml", "replicas: 1")
	default:
		return "", errors.New("not a file of the chart's version")
	}
	return "", nil
}

// configureValues takes a cluster, a group, a service account, an identity and whether to log, as Microsoft's script does.
func (w *world) configureValues(c call) (string, error) {
	if len(c.args) != 5 {
		return "", errors.New("five arguments are needed")
	}
	w.write("karpenter-values.yaml", c.args[3])
	w.providerSubnet = networkID + "/subnets/first"
	return "", refuse(
		when(c.args[0] != w.get("name") || c.args[1] != "g", "no such cluster"),
		when(w.subjects[c.args[3]] != "system:serviceaccount:kube-system:"+c.args[2], "the service account cannot sign in"),
		when(c.args[4] != "true" && c.args[4] != "false", "not a boolean"),
		when(w.read("karpenter-values-template.yaml") == "", "the template would come from the main branch"),
	)
}

func (w *world) yq(c call) (string, error) {
	switch {
	case w.hasPythonYq:
		return "yq 3.1.0", nil
	case c.has("--version"):
		return "yq (https://github.com/mikefarah/yq/) version v4.44.3", nil
	}
	w.providerSubnet = c.input
	return "", nil
}

func (w *world) installChart(c call) (string, error) {
	release := c.args[0]
	identity := w.read(c.flags["--values"])
	hasRoles := w.hasRole(identity, "Virtual Machine Contributor", "/subscriptions/"+subscriptionID+"/resourceGroups/MC_g")
	if release == "nodefit" { // the last value that is set is the client ID
		identity = strings.TrimPrefix(c.flags["--set-literal"], "azure.clientID=client:")
		hasRoles = w.hasRole(identity, "Azure Kubernetes Service Contributor Role", w.get("id"))
		for role := range w.customRoles {
			hasRoles = hasRoles || w.hasRole(identity, role, w.get("id"))
		}
	}
	err := refuse(append(w.providerRefusals(),
		when(w.napIsOn(), "NAP is on"),
		when(w.get("securityProfile.workloadIdentity.enabled") != "true", "workload identity is off"),
		when(w.subjects[identity] == "" || !hasRoles, "the provider cannot sign in, or lacks a role"),
		when(w.hasOwnSubnet() && !w.hasRole(identity, "Network Contributor", networkID), "nodes cannot join the subnet"),
		when(w.hasOwnSubnet() && release == "karpenter" && w.providerSubnet != subnetID, "nodes would join another subnet"),
	)...)
	if err == nil {
		w.create(parse(w.t, "{apiVersion: apps/v1, kind: Deployment, status: {readyReplicas: 1}, "+
			"metadata: {namespace: kube-system, name: "+release+"}}"))
	}
	return "", err
}
