package world

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	jsonpatch "github.com/evanphx/json-patch/v5"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"

	"github.com/nodefit/nodefit/api/v1beta1"
	"github.com/nodefit/nodefit/internal/controller/karpenter"
)

// api is a client of the cluster. It has only the calls that the provider makes.
type api struct {
	client.Client
	cluster *Cluster
	// from is what it reads: the cluster's objects, or its cache.
	from *objects
}

func (c *Cluster) cached() client.Client   { return api{cluster: c, from: &c.cache} }
func (c *Cluster) uncached() client.Client { return api{cluster: c, from: &c.objects} }

func notFound(name string) error { return apierrors.NewNotFound(schema.GroupResource{}, name) }

func (a api) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	a.cluster.mu.Lock()
	defer a.cluster.mu.Unlock()
	switch into := into.(type) {
	case *karpv1.NodeClaim:
		if a.from.claims[key.Name] == nil {
			return notFound(key.Name)
		}
		a.from.claims[key.Name].DeepCopyInto(into)
	case *karpv1.NodePool:
		into.Name = key.Name
		into.Spec.Template.Spec.NodeClassRef = classRef
		into.Spec.Template.Spec.Taints = taintsOf(key.Name)
	case *v1beta1.AKSNodeClass:
		a.cluster.class.DeepCopyInto(into)
	case *corev1.Namespace:
		into.Annotations = map[string]string{karpenter.RemoveOrphansAnnotation: a.cluster.permit}
	default:
		return fmt.Errorf("unexpected get of a %T", into)
	}
	return nil
}

func (a api) List(_ context.Context, into client.ObjectList, options ...client.ListOption) error {
	a.cluster.mu.Lock()
	defer a.cluster.mu.Unlock()
	switch into := into.(type) {
	case *karpv1.NodeClaimList:
		for _, claim := range a.from.claims {
			into.Items = append(into.Items, *claim)
		}
	case *corev1.NodeList:
		for _, node := range a.from.nodes {
			into.Items = append(into.Items, *node)
		}
	case *corev1.PodList: // a pod has the name of its Node
		node, _ := (&client.ListOptions{}).ApplyOptions(options).FieldSelector.RequiresExactMatch("spec.nodeName")
		if a.cluster.hasPod[node] {
			into.Items = []corev1.Pod{{ObjectMeta: metav1.ObjectMeta{Name: node}}}
		}
	default:
		return fmt.Errorf("unexpected list of %T", into)
	}
	return nil
}

func (a api) Delete(_ context.Context, object client.Object, _ ...client.DeleteOption) error {
	if _, isNode := object.(*corev1.Node); isNode {
		a.cluster.change(func() { a.cluster.deleteNode(object.GetName()) })
	} else {
		a.cluster.DeleteClaims(object.GetName())
	}
	return nil
}

func (a api) Patch(ctx context.Context, object client.Object, patch client.Patch, _ ...client.PatchOption) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	c := a.cluster
	c.mu.Lock()
	defer c.mu.Unlock()
	name := object.GetName()
	switch object.(type) {
	case *corev1.Node:
		patched := &corev1.Node{}
		if c.nodes[name] == nil {
			return notFound(name)
		}
		if err := apply(patch, object, c.nodes[name], patched); err != nil {
			return err
		}
		c.putNode(patched)
	case *karpv1.NodeClaim:
		patched := &karpv1.NodeClaim{}
		if c.claims[name] == nil {
			return notFound(name)
		}
		if err := apply(patch, object, c.claims[name], patched); err != nil {
			return err
		}
		c.putClaim(patched)
	default:
		return fmt.Errorf("unexpected patch of a %T", object)
	}
	return nil
}

// apply makes a merge patch, and refuses one that names another version than the stored object's.
func apply(patch client.Patch, wanted, stored, into client.Object) error {
	changes, patchErr := patch.Data(wanted)
	before, storedErr := json.Marshal(stored)
	if err := errors.Join(patchErr, storedErr); err != nil {
		return err
	}
	after, err := jsonpatch.MergePatch(before, changes)
	if err == nil {
		err = json.Unmarshal(after, into)
	}
	if err == nil && into.GetResourceVersion() != stored.GetResourceVersion() {
		return apierrors.NewConflict(schema.GroupResource{}, stored.GetName(), errors.New("it has changed"))
	}
	return err
}

func (a api) Status() client.SubResourceWriter            { return subresource{api: a} }
func (a api) SubResource(string) client.SubResourceClient { return subresource{api: a} }

// subresource is a NodeClaim's status, or a pod's eviction.
type subresource struct {
	client.SubResourceClient
	api api
}

func (s subresource) Patch(
	ctx context.Context,
	object client.Object,
	patch client.Patch,
	_ ...client.SubResourcePatchOption,
) error {
	return s.api.Patch(ctx, object, patch)
}

func (s subresource) Create(_ context.Context, pod, _ client.Object, _ ...client.SubResourceCreateOption) error {
	c := s.api.cluster
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.budgetBlocks {
		return apierrors.NewTooManyRequests("the budget allows none", 0)
	}
	delete(c.hasPod, pod.GetName())
	return nil
}
