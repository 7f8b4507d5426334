package promises

import (
	"cmp"
	"fmt"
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
	"github.com/nodefit/nodefit/internal/quota"
	"github.com/nodefit/nodefit/internal/survey"
	"github.com/nodefit/nodefit/internal/unit"
)

// node is a VM that Kubernetes shows.
type node struct {
	kind, pool string
	size       string
	spot       bool
	place      finding.Place
}

// nodesOf lists a unit's Nodes, and its NodeClaims that have a VM and no Node yet. It leaves out another cluster's.
func nodesOf(u *unit.Unit) []node {
	objects, _ := u.Select(unit.IsNodeOrClaim) // a node that is given twice is still one node
	hasNode := map[string]bool{}
	for _, object := range objects {
		if object.Kind() == "Node" {
			hasNode[object.Name()] = true
			hasNode[vmOf(object).Key()] = true
		}
	}
	delete(hasNode, "")
	var nodes []node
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
	return slices.DeleteFunc(nodes, func(n node) bool { return n.pool == "" }) // a virtual node has no pool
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

func readNode(object manifest.Object) node {
	values := object.Node.Get("metadata", "labels").StrMap()
	n := node{
		kind:  kindNodePool,
		pool:  values[karpv1.NodePoolLabelKey],
		size:  values[corev1.LabelInstanceTypeStable],
		place: object.At("metadata.name"),
		spot: values[karpv1.CapacityTypeLabelKey] == karpv1.CapacityTypeSpot ||
			strings.EqualFold(values[labels.ScaleSetPriority], karpv1.CapacityTypeSpot),
	}
	if n.pool == "" {
		n.kind = kindAgentPool
		n.pool = values[labels.AgentPool]
	}
	return n
}

// hold books those of some nodes that are a pool's, and gives their vCPUs.
func (b *books) hold(p *pool, nodes []node, site *fit.Site) (vCPUs int) {
	for _, n := range nodes {
		if n.kind != p.kind || n.pool != p.name {
			continue
		}
		size := site.Size(n.size)
		if size == nil {
			message := fmt.Sprintf(
				"The size %q is not among those that are listed, so this node is among the other VMs.",
				n.size,
			)
			b.warn(n.place, message, "Give the region's whole size listing.")
			continue
		}
		vCPUs += size.VCPUs
		for _, key := range (quota.Charge{Family: size.Family, Spot: n.spot}).Keys() {
			p.held[key] += size.VCPUs
		}
	}
	return vCPUs
}

// addOtherNodes adds the pools of which only nodes are given. An exported cluster counts its agent pools itself.
func (b *books) addOtherNodes(c *cluster, nodes []node, s *survey.Survey) {
	for _, n := range nodes {
		if c.pool(n.kind, n.pool) != nil || n.kind == kindAgentPool && s.Unit.Cluster != nil {
			continue
		}
		p := c.add(n.kind, n.pool, n.place, s.Unit)
		p.basis = "limit not seen"
		b.hold(p, nodes, s.Given)
		if n.kind == kindNodePool && !c.seesKarpenter {
			c.hasKarpenter = true // one warning speaks of all its NodePools
			continue
		}
		message := fmt.Sprintf(
			"Of the %s %s in %s only nodes are given, so how far it may grow is not counted.",
			n.kind,
			n.pool,
			c.name,
		)
		b.warn(finding.Place{}, message, "Add the pool itself to the inputs.")
	}
}
