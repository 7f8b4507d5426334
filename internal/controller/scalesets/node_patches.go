package scalesets

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nodefit/nodefit/api/labels"
)

// SparingAKSLabels is the client for Karpenter's controllers. Karpenter copies every label of a NodeClaim onto its Node, and
// AKS refuses the whole patch if that adds or changes one that AKS reserves. So on the Nodes of our pools those stay AKS's.
func (l *Launcher) SparingAKSLabels(c client.Client) client.Client {
	return sparingClient{Client: c, launcher: l}
}

type sparingClient struct {
	client.Client
	launcher *Launcher
}

func (c sparingClient) Patch(
	ctx context.Context,
	object client.Object,
	patch client.Patch,
	options ...client.PatchOption,
) error {
	node, isNode := object.(*corev1.Node)
	isMerge := patch.Type() == types.MergePatchType || patch.Type() == types.StrategicMergePatchType
	if !isNode || !isMerge {
		return c.Client.Patch(ctx, object, patch, options...)
	}
	if _, isInPool := c.launcher.locate(node.Spec.ProviderID); !isInPool {
		return c.Client.Patch(ctx, object, patch, options...)
	}
	data, err := patch.Data(node)
	if err == nil {
		data, err = withoutAKSLabels(data, "metadata", "labels")
	}
	if err != nil {
		return fmt.Errorf("making the patch for the Node %s: %w", node.Name, err)
	}
	return c.Client.Patch(ctx, node, client.RawPatch(patch.Type(), data), options...)
}

// withoutAKSLabels takes the keys that AKS reserves out of the object at a path in a merge patch.
func withoutAKSLabels(patch []byte, path ...string) ([]byte, error) {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(patch, &members); err != nil {
		return nil, err
	}
	for key, member := range members {
		switch {
		case len(path) == 0 && isGuarded(key):
			delete(members, key)
		case len(path) > 0 && key == path[0]:
			spared, err := withoutAKSLabels(member, path[1:]...)
			if err != nil {
				return nil, err
			}
			members[key] = spared
		}
	}
	return json.Marshal(members)
}

// guardedLabels are those of Kubernetes that AKS guards too. On a node without a zone, the zone's is the fault domain.
var guardedLabels = []string{
	corev1.LabelArchStable,
	corev1.LabelOSStable,
	corev1.LabelInstanceTypeStable,
	corev1.LabelTopologyRegion,
	corev1.LabelTopologyZone,
	"kubernetes.io/role",
	"node-role.kubernetes.io/agent",
}

func isGuarded(key string) bool {
	isAKSs := strings.HasPrefix(key, labels.AKSDomain+"/") || slices.Contains(labels.Reserved, key)
	return isAKSs || slices.Contains(guardedLabels, key)
}
