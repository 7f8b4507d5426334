package migrate

import (
	"slices"

	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/api/labels"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/survey"
	"github.com/nodefit/nodefit/internal/unit"
)

// createsNodePools is false where the cluster has NodePools of its own, or gets them back.
func (s *subject) createsNodePools() bool {
	keepsProvider := s.NAP == (s.Target == NAP)
	hasOwn := keepsProvider && slices.ContainsFunc(s.unit.NodePools, isUsersOwn)
	return !hasOwn && !s.restoresNodePools()
}

// isUsersOwn is true of a NodePool that is in the cluster, and that AKS did not put there.
func isUsersOwn(pool *unit.NodePool) bool {
	return pool.Node.Get("metadata", "uid").Present() && !slices.Contains(survey.DefaultPools, pool.Name())
}

func (s *subject) convertedFile() string { return s.fileName("nodepools", ".yaml") }

func (s *subject) convertPools() []Step {
	if !s.createsNodePools() {
		return nil
	}
	convert := s.inSubscription("nodefit migrate convert", "-g", s.ID.Group(), "-n", s.Name, "--target", string(s.Target))
	if s.usesBridge() {
		convert += " --bridge"
	}
	if s.Target == Nodefit {
		convert += " --launcher " + s.provider().Launcher
	}
	file := s.convertedFile()
	return []Step{{
		ID:    "convert",
		Title: "Write NodePools, sized to quota, while the agent pools still have their maximums",
		Note: "Read " + file + ", and edit it if you like: it is written only once. " +
			"If the NodePools do not pass the check, they are left in " + file + ".partial for you to fix and rename.",
		Reversible: true,
		Lines:      writeOnce(file, convert),
		Verify:     printWhether("test -s " + file),
		Probes:     true,
	}}
}

func (s *subject) applyNodePools() []Step {
	if !s.createsNodePools() {
		return nil
	}
	step := Step{
		ID:         "pools",
		Title:      "Create the NodePools",
		Reversible: true,
		Lines:      []string{"kubectl apply -f " + s.convertedFile()},
		Verify:     s.inSubscription("nodefit check --kube", "-g", s.ID.Group(), "-n", s.Name),
	}
	if s.usesScaleSets() {
		step.Verify += " --launcher " + s.provider().Launcher
	}
	if s.usesBridge() {
		step.Note = "Then move each workload by a toleration for " + nodePoolBridgeTaint + ". " +
			"When all have moved, turn the autoscaler off and plan again with --kube."
	}
	return []Step{step}
}

// scaleOldPoolsDown empties each agent pool that a NodePool of its name replaces. Beside the bridge the autoscaler does that.
func (s *subject) scaleOldPoolsDown() []Step {
	if s.usesBridge() || s.restoresNodePools() {
		return nil
	}
	var steps []Step
	for _, pool := range s.Pools {
		hasItsName := func(nodePool *unit.NodePool) bool { return nodePool.Name() == pool.Name }
		isReplaced := s.createsNodePools() || slices.ContainsFunc(s.unit.NodePools, hasItsName)
		source := s.sourceOf(pool)
		mayHaveNodes := source.Count > 0 || pool.Autoscaled // it can grow until the autoscaler is off
		if isConvertible(pool) && isReplaced && mayHaveNodes {
			steps = append(steps, s.scaleDown(source)...)
		}
	}
	return steps
}

func (s *subject) scaleDown(pool poolSource) []Step {
	step := Step{
		ID:     "scale-down",
		Title:  "Drain the old pool " + pool.Name + " and scale it to 0",
		Effect: "Its pods are evicted, a node at a time. They lose their emptyDir data, and are down until a new node takes them.",
		Note: "After each node it waits until no more pods are Pending than before. If that lasts, see why: " +
			"a pod may be pinned to the pool, or quota may need the drained nodes removed first.",
		Reversible: true,
	}
	remove := s.azPool("scale", pool.Name, "--node-count", "0")
	withNodes := jmesPool(pool.Name) + " | [?count > `0`]"
	switch sizes := len(pool.scaleProfiles()); {
	case sizes == 1:
		withNodes = jmesPool(pool.Name) + ".virtualMachinesProfile.scale.manual[] | [?count > `0`]"
	case sizes > 1: // az cannot scale such a pool as a whole
		step.Title = "Drain the old pool " + pool.Name + " and delete it"
		step.Reversible = false
		remove = s.azPool("delete", pool.Name)
		withNodes = jmesPool(pool.Name)
	}
	step.Lines = append(drain(pool.Name), remove)
	return s.doneWhen("length("+withNodes+") == `0`", step)
}

// drain moves an agent pool's pods to the NodePool of its name, and takes no second node away while the first one's pods wait.
func drain(pool string) []string {
	const (
		countPending = "$(kubectl get pods -A --field-selector status.phase=Pending -o name | wc -l)"
		drainNode    = `kubectl drain "$node" --ignore-daemonsets --delete-emptydir-data --timeout=30m`
		awaitPods    = `until [ "` + countPending + `" -le "$pending" ]; do echo 'Waiting for Pending pods.'; sleep 20; done`
	)
	oldNodes := finding.Command("-l", labels.AgentPool+"="+pool+",!"+karpv1.NodePoolLabelKey)
	return []string{
		finding.Command("kubectl", "wait", "--for=condition=Ready", "nodepool/"+pool, "--timeout=10m"),
		"pending=" + countPending,
		"nodes=$(kubectl get nodes " + oldNodes + " -o name)",
		"kubectl cordon " + oldNodes,
		"(for node in $nodes; do " + drainNode + " || exit; " + awaitPods + "; done)",
	}
}
