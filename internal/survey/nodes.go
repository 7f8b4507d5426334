package survey

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/api/labels"
	"github.com/nodefit/nodefit/internal/aks"
	"github.com/nodefit/nodefit/internal/estate"
	"github.com/nodefit/nodefit/internal/finding"
	"github.com/nodefit/nodefit/internal/fit"
	"github.com/nodefit/nodefit/internal/manifest"
	"github.com/nodefit/nodefit/internal/unit"
)

// Node is a VM of a cluster.
type Node struct {
	// NodePool is empty for a node that is not Karpenter's.
	NodePool  string
	AgentPool string
	Size      string
	Spot      bool
	Place     finding.Place
	// Listed is false for a node that only the count of its scale set shows.
	Listed bool

	vm aks.ID
}

// NodesOf lists each VM of a unit once: those that Kubernetes shows, and the rest of those in Karpenter's scale sets.
func NodesOf(u *unit.Unit) []Node {
	listed := listedNodes(u)
	return append(listed, unlistedInScaleSets(u, listed)...)
}

// listedNodes lists a unit's Nodes, and its NodeClaims that have a VM and no Node yet. It leaves out another cluster's.
func listedNodes(u *unit.Unit) []Node {
	objects, _ := u.Select(unit.IsNodeOrClaim) // a node that is given twice is still one node
	hasNode := map[string]bool{}
	for _, object := range objects {
		if object.Kind() == "Node" {
			hasNode[object.Name()] = true
			hasNode[vmOf(object).Key()] = true
		}
	}
	delete(hasNode, "")
	var nodes []Node
	for _, object := range objects {
		vm := vmOf(object)
		isClaim := object.Kind() != "Node"
		if isClaim && (vm == "" || hasNode[vm.Key()] || hasNode[object.Node.Get("status", "nodeName").Str()]) {
			continue
		}
		if vm != "" {
			hasNode[vm.Key()] = true
		}
		if u.Cluster == nil || !isOfAnother(vm, u.Cluster) {
			nodes = append(nodes, readNode(object))
		}
	}
	isVirtual := func(n Node) bool { return n.NodePool == "" && n.AgentPool == "" }
	return slices.DeleteFunc(nodes, isVirtual)
}

// unlistedInScaleSets gives the nodes that the provider's scale-set pools count beyond those that are listed.
func unlistedInScaleSets(u *unit.Unit, listed []Node) []Node {
	if u.Cluster == nil {
		return nil
	}
	unmatched := slices.Clone(listed)
	var nodes []Node
	for _, pool := range u.Cluster.Pools {
		if !pool.IsKarpenters() || pool.Machines {
			continue
		}
		node := Node{
			NodePool:  cmp.Or(pool.Tags[fit.TagNodePool], pool.Name),
			AgentPool: pool.Name,
			Size:      pool.Size,
			Spot:      pool.Spot,
		}
		for range min(pool.Count, maxClusterNodes) {
			if i := slices.IndexFunc(unmatched, node.mayBe); i >= 0 {
				unmatched = slices.Delete(unmatched, i, i+1)
				continue
			}
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// mayBe reports whether a node of a scale set could be one that is listed.
func (n Node) mayBe(listed Node) bool {
	isAlike := listed.NodePool == n.NodePool && listed.Spot == n.Spot && strings.EqualFold(listed.Size, n.Size)
	mayBeInPool := listed.AgentPool == "" || strings.EqualFold(listed.AgentPool, n.AgentPool)
	if !isAlike || !mayBeInPool {
		return false
	}
	return listed.vm == "" || strings.Contains(listed.vm.Key(), "/virtualmachinescalesets/")
}

// vmOf is the ID of the VM of a Node or NodeClaim, and is empty where it names none in Azure.
func vmOf(object manifest.Object) aks.ID {
	providerID := cmp.Or(object.Node.Get("spec", "providerID").Str(), object.Node.Get("status", "providerID").Str())
	if id, isAzures := strings.CutPrefix(providerID, "azure://"); isAzures {
		return aks.ID(id)
	}
	return ""
}

func isOfAnother(vm aks.ID, c *aks.Cluster) bool {
	return vm != "" && c.ID != "" && aks.GroupID(vm.Subscription(), vm.Group()).Key() != c.NodeGroupID().Key()
}

// ClusterOfNodes picks the cluster whose node resource group holds the VM of one of some objects. It also reports whether
// any of them names a VM at all.
func ClusterOfNodes(objects []manifest.Object, clusters []*estate.Cluster) (found *estate.Cluster, namesVMs bool) {
	for _, object := range objects {
		vm := vmOf(object)
		if vm == "" || !unit.IsNodeOrClaim(object) {
			continue
		}
		namesVMs = true
		for _, c := range clusters {
			if !isOfAnother(vm, c.Cluster) {
				return c, true
			}
		}
	}
	return nil, namesVMs
}

func readNode(object manifest.Object) Node {
	values := object.Node.Get("metadata", "labels")
	label := func(key string) string { return values.Get(key).Str() }
	isSpot := label(karpv1.CapacityTypeLabelKey) == karpv1.CapacityTypeSpot ||
		strings.EqualFold(label(labels.ScaleSetPriority), karpv1.CapacityTypeSpot)
	return Node{
		NodePool:  label(karpv1.NodePoolLabelKey),
		AgentPool: label(labels.AgentPool),
		Size:      label(corev1.LabelInstanceTypeStable),
		Spot:      isSpot,
		Place:     object.At("metadata.name"),
		Listed:    true,
		vm:        vmOf(object),
	}
}

// vCPUsInUse counts a pool's vCPUs by its status or by its nodes, whichever has more.
func (s *Survey) vCPUsInUse(pool *Pool) int {
	ofNodes := 0
	for _, node := range s.Nodes {
		if node.NodePool != pool.Name() {
			continue
		}
		if size := s.Given.Size(node.Size); size != nil {
			ofNodes += size.VCPUs
		}
	}
	return max(ofNodes, int(pool.Value.Status.Resources.Cpu().Value()))
}
