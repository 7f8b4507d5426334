package where

import (
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodefit/nodefit/api/labels"
	"github.com/nodefit/nodefit/internal/doc"
	"github.com/nodefit/nodefit/internal/manifest"
	"github.com/nodefit/nodefit/internal/unit"
)

var (
	zoneKeys   = []string{corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaZone, labels.DiskZone}
	regionKeys = []string{corev1.LabelTopologyRegion, corev1.LabelFailureDomainBetaRegion}
	// zoneLabel captures the number of a zone such as "eastus2-1".
	zoneLabel = regexp.MustCompile(`^[a-z][a-z0-9]*-(\d)$`)
)

// asNew leaves out of some objects all that a running cluster has added: its nodes, and the pods' places on them.
func asNew(objects []manifest.Object) []manifest.Object {
	var kept []manifest.Object
	for _, object := range objects {
		switch {
		case unit.IsNodeOrClaim(object), isPodOfNode(object):
			continue
		case unit.IsNodePool(object):
			object.Node = object.Node.With(nil, "status")
		case object.Kind() == "Pod":
			object.Node = object.Node.With(nil, "spec", "nodeName")
		}
		kept = append(kept, object)
	}
	return kept
}

// isPodOfNode reports whether an object is a pod that comes and goes with its node.
func isPodOfNode(object manifest.Object) bool {
	owners := object.Node.Get("metadata", "ownerReferences").Elements()
	return object.Kind() == "Pod" && slices.ContainsFunc(owners, func(owner *doc.Node) bool {
		kind := owner.Get("kind").Str()
		return kind == "DaemonSet" || kind == "Node"
	})
}

// carryOver writes a region's labels in place of any other's: eastus-2 becomes westus3-2.
func carryOver(objects []manifest.Object, region string) []manifest.Object {
	carried := slices.Clone(objects)
	for i := range carried {
		carried[i].Node = carryNode(carried[i].Node, region)
	}
	return carried
}

// carryNode finds labels and selectors at any depth. It gives the same node where nothing in it changes.
func carryNode(n *doc.Node, region string) *doc.Node {
	carried := n
	for i, item := range n.Elements() {
		if changed := carryNode(item, region); changed != item {
			if carried == n {
				carried = new(*n)
				carried.Items = slices.Clone(n.Items)
			}
			carried.Items[i] = changed
		}
	}
	for _, field := range n.Members() {
		changed := carryNode(field.Value, region)
		if field.Value.Is(doc.String) {
			changed = carryValue(field.Key, field.Value, region)
		}
		if field.Key == "values" && field.Value.Is(doc.Array) {
			changed = carryValues(n, field.Value, region)
		}
		if changed != field.Value {
			carried = carried.With(changed, field.Key)
		}
	}
	return carried
}

// carryValues carries the values of a requirement. One that keeps out of some regions is left to do so.
func carryValues(requirement, values *doc.Node, region string) *doc.Node {
	key := requirement.Get("key").Str()
	avoidsRegions := slices.Contains(regionKeys, key) && requirement.Get("operator").Str() == "NotIn"
	if avoidsRegions || !slices.Contains(zoneKeys, key) && !slices.Contains(regionKeys, key) {
		return values
	}
	carried := *values
	carried.Items = nil
	for _, value := range values.Items {
		carried.Items = append(carried.Items, carryValue(key, value, region))
	}
	return &carried
}

func carryValue(key string, value *doc.Node, region string) *doc.Node {
	carried := *value
	if slices.Contains(regionKeys, key) {
		carried.Text = region
		return &carried
	}
	if !slices.Contains(zoneKeys, key) {
		return value
	}
	carried.Text = zoneLabel.ReplaceAllString(value.Text, region+"-$1")
	return &carried
}
