package migrate_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/migrate"
)

const (
	oldKubernetes   = "currentKubernetesVersion: 1.26.10"
	noIssuer        = "{oidcIssuerProfile: null, securityProfile: null}"
	inOwnSubnet     = "vnetSubnetId: " + subnetID
	windowsPool     = "{name: win, mode: User, osType: Windows, vmSize: Standard_D4s_v3, count: 1}"
	availabilitySet = "agentPoolProfiles: [{name: system, mode: System, type: AvailabilitySet, vmSize: Standard_D4s_v3, count: 3}]"
	ownSubnetPools  = "agentPoolProfiles: [{name: system, mode: System, vmSize: Standard_D4s_v3, count: 3, " + inOwnSubnet + "}, " +
		"{name: apps, mode: User, vmSize: Standard_D8ds_v5, count: 2, " + inOwnSubnet + ", " + autoscaling + "}]"
)

func virtualMachinesPool(scaleProfiles string) string {
	return "agentPoolProfiles: [" + systemPool + ", {name: apps, mode: User, type: VirtualMachines, " +
		"virtualMachinesProfile: {scale: {manual: [" + scaleProfiles + "]}}}]"
}

// move is a cluster, where it is to go, and the CPU limit that each NodePool must end with.
type move struct {
	cluster []string
	options migrate.Options
	limits  map[string]string
}

var (
	toSelfHosted  = migrate.Options{Target: migrate.SelfHosted}
	toNodefit     = migrate.Options{Target: migrate.Nodefit}
	toMachines    = migrate.Options{Target: migrate.Nodefit, Machines: true}
	tenNodesOf8   = map[string]string{"apps": "80"}
	threeNodesOf4 = map[string]string{"general": "12"}
)

var moves = map[string]move{
	"autoscaled":          {cluster: []string{withApps(autoscaling)}, options: toNAP, limits: tenNodesOf8},
	"to the Machines API": {cluster: []string{withApps(autoscaling)}, options: toMachines, limits: tenNodesOf8},
	"Spot, to scale sets": {
		cluster: []string{withApps(autoscaling + ", scaleSetPriority: Spot")},
		options: toNodefit,
		limits:  tenNodesOf8,
	},
	"Calico and Windows": {
		cluster: []string{calico, "agentPoolProfiles: [" + systemPool + ", " + windowsPool + "]"},
		options: toNodefit,
		limits:  threeNodesOf4,
	},
	"kubenet in the user's subnet": {cluster: []string{kubenet, ownSubnetPools}, options: toNAP, limits: tenNodesOf8},
	"an old Basic load balancer": {
		cluster: []string{oldKubernetes, basicLoadBalancer, nodeIPBackendPool},
		options: toNAP,
		limits:  threeNodesOf4,
	},
	"an availability set with a service principal": {
		cluster: []string{oldKubernetes, basicLoadBalancer, availabilitySet, servicePrincipal, kubenet},
		options: toNAP,
		limits:  threeNodesOf4,
	},
	"everything, to Microsoft's chart": {
		cluster: []string{oldKubernetes, basicLoadBalancer, servicePrincipal, kubenet, calico, noIssuer, ownSubnetPools},
		options: toSelfHosted,
		limits:  tenNodesOf8,
	},
	"Virtual Machines of one size": {
		cluster: []string{virtualMachinesPool("{size: Standard_D8ds_v5, count: 2}")},
		options: toNAP,
		limits:  map[string]string{"apps": "16"},
	},
	"Virtual Machines of two sizes": {
		cluster: []string{virtualMachinesPool("{size: Standard_D8ds_v5, count: 2}, {size: Standard_E8ds_v5, count: 1}")},
		options: toNAP,
		limits:  map[string]string{"apps": "24"},
	},
}

// wantMoved checks the end state.
func (w *world) wantMoved(m move) {
	w.t.Helper()
	if w.napIsOn() != (m.options.Target == migrate.NAP) || !w.hasProvider() {
		w.t.Errorf("the cluster is not on %s", m.options.Target)
	}
	for name, want := range m.limits {
		if got := w.objects["NodePool/"+name].At("spec.limits.cpu").Str(); got != want {
			w.t.Errorf("the limit of %s is %q, want %s", name, got, want)
		}
	}
	if nodeCount(w.pool("apps")) != 0 || nodeCount(w.pool("system")) != 3 {
		w.t.Errorf("the old user pool should be empty, and the system pool whole: %s", w.cluster.JSON())
	}
	if left := w.plan(m.options); len(left.Steps) > 0 || left.Fails(finding.Error) {
		w.t.Errorf("a new plan has the steps %v, and finds %v", stepIDs(left), left.Findings)
	}
}

// harmlessToRepeat lists the changes of the steps that have no probe.
var harmlessToRepeat = []string{
	"az identity create",
	"az identity federated-credential create",
	"az role assignment create",
	"helm upgrade",
	"kubectl apply",
}

func (w *world) wantNothingLeft(script string) {
	w.t.Helper()
	w.changes = nil
	if output, succeeded := w.run(script, ""); !succeeded {
		w.t.Errorf("a second run asks or fails:\n%s", output)
	}
	for _, change := range w.changes {
		if !slices.Contains(harmlessToRepeat, change) {
			w.t.Errorf("a second run repeats %s", change)
		}
	}
}

func TestScriptMovesTheCluster(t *testing.T) {
	tools := toolFolder(t)
	t.Parallel()
	for name, m := range moves {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, tools, m.cluster...)
			script := w.script(m.options)
			w.mustRun(script)
			w.wantMoved(m)
			w.wantNothingLeft(script)
		})
	}
}

// runInterrupted makes each change fail the first time, and runs the script again until it ends.
func (w *world) runInterrupted(script string) {
	w.t.Helper()
	w.dropped = map[string]bool{}
	for {
		before := len(w.dropped)
		output, succeeded := w.run(script, alwaysYes)
		failures := len(w.dropped) - before
		switch {
		case succeeded && failures == 0:
			return
		case succeeded:
			w.t.Fatalf("the script goes on after a failure:\n%s", output)
		case failures == 0:
			w.t.Fatalf("the script cannot resume:\n%s", output)
		}
	}
}

func TestScriptResumesAfterAnyFailure(t *testing.T) {
	tools := toolFolder(t)
	t.Parallel()
	for _, name := range []string{"an availability set with a service principal", "kubenet in the user's subnet"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, tools, moves[name].cluster...)
			w.runInterrupted(w.script(toNAP))
			w.wantMoved(moves[name])
		})
	}
}

func TestNewPlanKeepsTheFirstConversion(t *testing.T) {
	m := moves["autoscaled"]
	tools := toolFolder(t)
	t.Parallel()
	w := newWorld(t, tools, m.cluster...)
	script := w.script(toNAP)
	untilNAP, _, _ := strings.Cut(script, "say '4. Turn NAP on'")
	w.mustRun(untilNAP)
	if w.pool("apps").Get("maxCount").Present() || w.napIsOn() {
		t.Fatalf("the script should have stopped with the autoscaler off: %s", w.cluster.JSON())
	}
	w.mustRun(w.script(toNAP))
	w.wantMoved(m)
}

func TestNodePoolsComeBackAfterNAPWasOff(t *testing.T) {
	tools := toolFolder(t)
	t.Parallel()
	const template = "template: {spec: {nodeClassRef: {group: karpenter.azure.com, kind: AKSNodeClass, name: c}, requirements: []}}"
	specs := map[string]string{
		"limited":   "{limits: {cpu: '100', memory: 1Ti}, " + template + "}",
		"unlimited": "{" + template + "}",
		"static":    "{replicas: 2, limits: {nodes: '3'}, " + template + "}",
	}
	for name, options := range map[string]migrate.Options{
		"for Cilium":           {Target: migrate.NAP, Cilium: true},
		"for another provider": toNodefit,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, tools, napOn)
			w.hasNodeClaims = true
			for pool, spec := range specs {
				w.create(parse(t, "{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: "+pool+"}, spec: "+spec+"}"))
			}
			script := w.script(options)
			if options.Cilium {
				w.runInterrupted(script)
			} else {
				w.mustRun(script)
			}
			for pool, spec := range specs {
				wantEqual(t, w.objects["NodePool/"+pool].Get("spec"), spec)
			}
			w.wantMoved(move{options: options})
			w.wantNothingLeft(script)
		})
	}
}

func TestBridgeLeavesTheAutoscalerOn(t *testing.T) {
	tools := toolFolder(t)
	t.Parallel()
	w := newWorld(t, tools, withApps(autoscaling+", nodeTaints: ['a=b:NoSchedule']"))
	w.runInterrupted(w.script(migrate.Options{Target: migrate.NAP, Bridge: true}))
	apps := w.pool("apps")
	wantEqual(t, apps.Get("nodeTaints"), "['a=b:NoSchedule', 'autoscaling.azure.com/cas-block=true:NoSchedule']")
	if !w.napIsOn() || !apps.Get("enableAutoScaling").True() || nodeCount(apps) != 4 {
		t.Errorf("NAP and the autoscaler should both run: %s", w.cluster.JSON())
	}
	if pool := w.objects["NodePool/apps"]; !strings.Contains(string(pool.JSON()), "nap-block") {
		t.Errorf("the NodePool lacks its taint: %s", pool.JSON())
	}
}

func TestScriptChangesNothingWithoutItsPrerequisites(t *testing.T) {
	tools := toolFolder(t)
	t.Parallel()
	for advice, spoil := range map[string]func(*world){
		"kubectl does not reach this cluster": func(w *world) { w.nodeGroup = "mc_g_other" },
		"has not succeeded":                   func(w *world) { w.set("provisioningState: Updating") },
		"Set KARPENTER_VERSION":               func(w *world) { w.env = nil },
		"Python's yq":                         func(w *world) { w.hasPythonYq = true },
		"ssh-keygen":                          func(w *world) { w.write(".ssh/id_rsa.pub", "") },
		"az account set":                      func(w *world) { w.defaultSubscription = "another" },
		"Stopped.":                            func(w *world) { w.set(noIssuer) }, // nobody answers the question
	} {
		w := newWorld(t, tools, withApps(autoscaling))
		spoil(w)
		output, succeeded := w.run(w.script(toSelfHosted), "")
		if succeeded || !strings.Contains(output, advice) || len(w.changes) > 0 {
			t.Errorf("want %q and no change, got the changes %v and:\n%s", advice, w.changes, output)
		}
	}
}

func TestScriptDoesNotGoPastAStepThatIsNotDone(t *testing.T) {
	tools := toolFolder(t)
	t.Parallel()
	for name, c := range map[string]struct {
		cluster    []string
		spoil      func(*world)
		lastChange string
	}{
		"the move to overlay fails half way": {
			cluster:    []string{kubenet},
			spoil:      func(w *world) { w.overlayFails = true },
			lastChange: "az aks update",
		},
		"one upgrade does not reach 1.27": {
			cluster:    []string{basicLoadBalancer, "currentKubernetesVersion: 1.25.6"},
			spoil:      func(w *world) { w.env = []string{"KUBERNETES_VERSION=1.26.10"} },
			lastChange: "az aks upgrade",
		},
		"a budget blocks the drain": {
			cluster:    []string{withApps(""), napOn},
			spoil:      func(w *world) { w.budgetBlocks = true },
			lastChange: "kubectl drain",
		},
	} {
		w := newWorld(t, tools, c.cluster...)
		c.spoil(w)
		script := w.script(toNAP)
		for range 2 {
			output, succeeded := w.run(script, alwaysYes)
			if succeeded || len(w.changes) == 0 || w.changes[len(w.changes)-1] != c.lastChange {
				t.Errorf("%s: it should stop at %s, and made %v:\n%s", name, c.lastChange, w.changes, output)
			}
		}
	}
}

// The JSON report gives each step as one line, which is run with none of the script's settings.
func TestStepsWorkAsSingleCommands(t *testing.T) {
	m := moves["everything, to Microsoft's chart"]
	tools := toolFolder(t)
	t.Parallel()
	w := newWorld(t, tools, m.cluster...)
	for _, step := range w.plan(m.options).Steps {
		w.mustRun(step.Command)
	}
	w.wantMoved(m)
}

func TestScriptKeepsNamesAsText(t *testing.T) {
	name := doc.Text(`it's a "$(touch owned)" ` + "`touch owned`; x")
	tools := toolFolder(t)
	t.Parallel()
	w := newWorld(t, tools, kubenet, ownSubnetPools)
	w.cluster = w.cluster.With(name, "name")
	w.mustRun(w.script(toSelfHosted))
	if _, err := os.Stat(filepath.Join(w.folder, "owned")); err == nil || !w.hasProvider() {
		t.Error("the cluster's name was run as a command")
	}

	w = newWorld(t, tools, withApps(autoscaling))
	w.replacePool(w.pool("apps"), w.pool("apps").With(name, "name"))
	w.write("nodepools-g-demo.yaml", "{kind: NodePool, metadata: {name: "+string(name.JSON())+"}}")
	w.mustRun(w.script(toNAP))
	if _, err := os.Stat(filepath.Join(w.folder, "owned")); err == nil || nodeCount(w.pool(name.Str())) != 0 {
		t.Error("the pool's name was run as a command")
	}
}

func TestScriptsPassShellcheck(t *testing.T) {
	t.Parallel()
	shellcheck := requireTool(t, "shellcheck")
	everything := newWorld(t, "", moves["everything, to Microsoft's chart"].cluster...)
	everything.write("hosted.sh", everything.script(toSelfHosted))
	everything.write("bridge.sh", everything.script(migrate.Options{Target: migrate.NAP, Bridge: true}))
	everything.write("nap-off.sh", newWorld(t, "", napOn).script(toNodefit))
	cmd := exec.CommandContext(t.Context(), shellcheck, "hosted.sh", "bridge.sh", "nap-off.sh")
	cmd.Dir = everything.folder
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
