package world

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"
	"k8s.io/utils/clock"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/controller/loop"
	"github.com/nodefit/nodefit/internal/fit"
)

// The NodePools of the cluster. Both have the one node class.
const (
	OnDemandPool = "on-demand"
	SpotPool     = "spot"
)

var classRef = &karpv1.NodeClassReference{Group: v1beta1.Group, Kind: v1beta1.Kind, Name: "default"}

// objects are replaced, and never changed.
type objects struct {
	claims map[string]*karpv1.NodeClaim
	nodes  map[string]*corev1.Node
}

// Cluster is as much of Kubernetes as the provider uses. A pod lands on every Node that takes one, within a second.
type Cluster struct {
	t *testing.T

	mu sync.Mutex
	objects
	// cache lags by up to a second.
	cache   objects
	version int
	class   *v1beta1.AKSNodeClass
	hasPod  map[string]bool
	// takenByAzure names the Nodes that may go with their pods, as in an eviction.
	takenByAzure map[string]bool
	// budgetBlocks has every eviction refused.
	budgetBlocks bool
	permit       string
	// While holdsNodes is set, the Nodes that would join wait in held.
	holdsNodes bool
	held       []*corev1.Node
}

func newCluster(t *testing.T) *Cluster {
	return &Cluster{
		t:            t,
		objects:      objects{claims: map[string]*karpv1.NodeClaim{}, nodes: map[string]*corev1.Node{}},
		class:        v1beta1.Default(classRef.Name),
		hasPod:       map[string]bool{},
		takenByAzure: map[string]bool{},
	}
}

func (c *Cluster) change(work func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	work()
}

// run is the scheduler, and the cache's watch.
func (c *Cluster) run(ctx context.Context) {
	for loop.Sleep(ctx, clock.RealClock{}, time.Second) {
		c.change(func() {
			c.cache = objects{claims: maps.Clone(c.claims), nodes: maps.Clone(c.nodes)}
			for name, node := range c.nodes {
				c.hasPod[name] = c.hasPod[name] || takesPods(node)
			}
		})
	}
}

func takesPods(node *corev1.Node) bool {
	isUnregistered := func(t corev1.Taint) bool { return t.MatchTaint(&karpv1.UnregisteredNoExecuteTaint) }
	return !node.Spec.Unschedulable && node.DeletionTimestamp == nil &&
		!slices.ContainsFunc(node.Spec.Taints, isUnregistered)
}

func (c *Cluster) nextVersion() string {
	c.version++
	return strconv.Itoa(c.version)
}

func (c *Cluster) putNode(node *corev1.Node) {
	node.ResourceVersion = c.nextVersion()
	c.nodes[node.Name] = node
}

func (c *Cluster) putClaim(claim *karpv1.NodeClaim) {
	claim.ResourceVersion = c.nextVersion()
	for _, other := range c.claims {
		if id := claim.Status.ProviderID; id != "" && other.Name != claim.Name &&
			strings.EqualFold(other.Status.ProviderID, id) {
			c.t.Errorf("%s and %s have the one machine %s", claim.Name, other.Name, id)
		}
	}
	c.claims[claim.Name] = claim
}

// kubelets is the API through which the sandbox's machines come and go.
func (c *Cluster) kubelets() kubernetes.Interface {
	api := fake.NewClientset()
	api.PrependReactor("create", "nodes", func(action clienttesting.Action) (bool, runtime.Object, error) {
		node := action.(clienttesting.CreateAction).GetObject().(*corev1.Node)
		c.join(node.DeepCopy())
		return true, node, nil
	})
	api.PrependReactor("delete", "nodes", func(action clienttesting.Action) (bool, runtime.Object, error) {
		c.leave(action.(clienttesting.DeleteAction).GetName())
		return true, nil, nil
	})
	return api
}

func (c *Cluster) join(node *corev1.Node) {
	node.CreationTimestamp = metav1.Now()
	node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
	c.change(func() {
		switch {
		case c.holdsNodes:
			c.held = append(c.held, node)
		case c.nodes[node.Name] == nil:
			c.putNode(node)
		}
	})
}

// HoldNodes keeps the Nodes of new machines from joining, until the function that it gives is called.
func (c *Cluster) HoldNodes() (release func()) {
	c.change(func() { c.holdsNodes = true })
	return func() {
		c.change(func() {
			for _, node := range c.held {
				c.putNode(node)
			}
			c.holdsNodes = false
			c.held = nil
		})
	}
}

// DeleteNode asks for the deletion of a Node, as a person would.
func (c *Cluster) DeleteNode(name string) { c.change(func() { c.deleteNode(name) }) }

// leave is the end of a Node's machine.
func (c *Cluster) leave(name string) {
	c.change(func() {
		if c.hasPod[name] && !c.takenByAzure[name] {
			c.t.Errorf("%s has gone undrained", name)
		}
		delete(c.hasPod, name)
		delete(c.takenByAzure, name)
		c.held = slices.DeleteFunc(c.held, func(node *corev1.Node) bool { return node.Name == name })
		c.deleteNode(name)
	})
}

// deleteNode leaves a registered Node to Karpenter's finalizer.
func (c *Cluster) deleteNode(name string) {
	node := c.nodes[name].DeepCopy()
	switch {
	case node == nil || node.DeletionTimestamp != nil:
	case len(node.Finalizers) == 0 || c.claimOf(node) == nil:
		delete(c.nodes, name)
	default:
		node.DeletionTimestamp = new(metav1.Now())
		c.putNode(node)
	}
}

func (c *Cluster) claimOf(node *corev1.Node) *karpv1.NodeClaim {
	for _, claim := range c.claims {
		if claim.Status.ProviderID == node.Spec.ProviderID {
			return claim
		}
	}
	return nil
}

func (c *Cluster) nodeOf(claim *karpv1.NodeClaim) *corev1.Node {
	for _, node := range c.nodes {
		if node.Spec.ProviderID == claim.Status.ProviderID {
			return node
		}
	}
	return nil
}

// AddClaims makes NodeClaims of a NodePool, each for any of some sizes in zone 1.
func (c *Cluster) AddClaims(nodePool string, sizes []string, names ...string) {
	for _, name := range names {
		claim := &karpv1.NodeClaim{ObjectMeta: metav1.ObjectMeta{Name: name, CreationTimestamp: metav1.Now()}}
		claim.Labels = map[string]string{karpv1.NodePoolLabelKey: nodePool}
		claim.Spec.NodeClassRef = classRef
		claim.Spec.Taints = taintsOf(nodePool)
		claim.Spec.Requirements = []karpv1.NodeSelectorRequirementWithMinValues{
			{Key: karpv1.CapacityTypeLabelKey, Operator: corev1.NodeSelectorOpIn, Values: []string{nodePool}},
			{Key: corev1.LabelTopologyZone, Operator: corev1.NodeSelectorOpIn, Values: []string{"eastus-1"}},
			{Key: corev1.LabelInstanceTypeStable, Operator: corev1.NodeSelectorOpIn, Values: sizes},
		}
		c.change(func() { c.putClaim(claim) })
	}
}

// Want makes on-demand NodeClaims for Size.
func (c *Cluster) Want(names ...string) { c.AddClaims(OnDemandPool, []string{Size}, names...) }

func taintsOf(nodePool string) []corev1.Taint {
	if nodePool == SpotPool {
		return []corev1.Taint{fit.SpotTaint}
	}
	return nil
}

// Claims names the NodeClaims.
func (c *Cluster) Claims() (names []string) {
	c.change(func() { names = slices.Sorted(maps.Keys(c.claims)) })
	return names
}

// Claim gives nil for a NodeClaim that is gone.
func (c *Cluster) Claim(name string) (claim *karpv1.NodeClaim) {
	c.change(func() { claim = c.claims[name].DeepCopy() })
	return claim
}

// Nodes lists the Nodes by name.
func (c *Cluster) Nodes() (nodes []*corev1.Node) {
	c.change(func() {
		for _, name := range slices.Sorted(maps.Keys(c.nodes)) {
			nodes = append(nodes, c.nodes[name].DeepCopy())
		}
	})
	return nodes
}

// EditClaim does nothing to a NodeClaim that is gone.
func (c *Cluster) EditClaim(name string, edit func(*karpv1.NodeClaim)) {
	c.change(func() {
		if claim := c.claims[name].DeepCopy(); claim != nil {
			edit(claim)
			c.putClaim(claim)
		}
	})
}

// DeleteClaims asks for the deletion of NodeClaims.
func (c *Cluster) DeleteClaims(names ...string) {
	for _, name := range names {
		c.EditClaim(name, func(claim *karpv1.NodeClaim) {
			if claim.DeletionTimestamp == nil {
				claim.DeletionTimestamp = new(metav1.Now())
			}
		})
	}
}

// LoseClaim removes a NodeClaim without its finalizer, as a restore from a backup that lacks it does.
func (c *Cluster) LoseClaim(name string) {
	c.change(func() {
		claim := c.claims[name]
		delete(c.claims, name)
		if claim == nil {
			return
		}
		if node := c.nodeOf(claim); node != nil && node.DeletionTimestamp != nil {
			delete(c.nodes, node.Name)
		}
	})
}

// EditClass changes the node class.
func (c *Cluster) EditClass(edit func(*v1beta1.AKSNodeClass)) {
	c.change(func() {
		c.class = c.class.DeepCopy()
		edit(c.class)
	})
}

// BlockEvictions says whether a PodDisruptionBudget refuses every eviction.
func (c *Cluster) BlockEvictions(blocks bool) { c.change(func() { c.budgetBlocks = blocks }) }

// ExpectLoss lets a Node go with its pod, once.
func (c *Cluster) ExpectLoss(node string) { c.change(func() { c.takenByAzure[node] = true }) }

// HasPod reports whether a Node has a pod.
func (c *Cluster) HasPod(node string) (has bool) {
	c.change(func() { has = c.hasPod[node] })
	return has
}

// IsWorking reports whether all of some NodeClaims are registered, and none is being deleted.
func (c *Cluster) IsWorking(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		claim := c.Claim(name)
		return claim == nil || claim.DeletionTimestamp != nil ||
			!claim.StatusConditions().IsTrue(karpv1.ConditionTypeRegistered)
	})
}
