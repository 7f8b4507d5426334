package scalesets

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nodefit/nodefit/api/labels"
)

// SparingAKSLabels is the client for Karpenter's controllers. Karpenter copies every label of a NodeClaim onto its Node, and
// AKS refuses the whole patch if that adds or changes one in AKS's domain. So on the Nodes of our pools those stay AKS's.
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

// withoutAKSLabels takes the keys in AKS's domain out of the object at a path in a merge patch.
func withoutAKSLabels(patch []byte, path ...string) ([]byte, error) {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(patch, &members); err != nil {
		return nil, err
	}
	for key, member := range members {
		switch {
		case len(path) == 0 && strings.HasPrefix(key, labels.AKSDomain+"/"):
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
