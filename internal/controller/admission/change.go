package admission

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
)

// ownAnnotations is how the annotations start that bear on findings, or on what is done about them.
const ownAnnotations = "nodefit.io/"

// AKS acts in a cluster as one user, and installs its default pools and classes as one Helm release.
const (
	aksUser               = "aksService"
	aksRelease            = "aks-managed-karpenter-overlay"
	helmReleaseAnnotation = "meta.helm.sh/release-name"
)

// change is one write of a NodePool or node class.
type change struct {
	// before is nil where the object is new.
	before, after *unstructured.Unstructured
	user          string
	// fieldManager is the client's own name for itself, such as kubectl-edit.
	fieldManager string
	dryRun       bool
}

// changeOf is nil for a request that writes nothing which check reads: a deletion, a status, a finalizer, or an
// annotation of Karpenter's.
func changeOf(request webhook.AdmissionRequest) (*change, error) {
	isWrite := request.Operation == admissionv1.Create || request.Operation == admissionv1.Update
	if !isWrite || request.RequestSubResource != "" {
		return nil, nil
	}
	c, err := decodeChange(request)
	if err != nil {
		return nil, fmt.Errorf("reading the request: %w", err)
	}
	if c.after.GetDeletionTimestamp() != nil || !c.bearsOnFindings() {
		return nil, nil
	}
	return c, nil
}

func decodeChange(request webhook.AdmissionRequest) (*change, error) {
	c := &change{
		after:  &unstructured.Unstructured{},
		user:   request.UserInfo.Username,
		dryRun: ptr.Deref(request.DryRun, false),
	}
	if err := c.after.UnmarshalJSON(request.Object.Raw); err != nil {
		return nil, err
	}
	if request.Operation == admissionv1.Update {
		c.before = &unstructured.Unstructured{}
		if err := c.before.UnmarshalJSON(request.OldObject.Raw); err != nil {
			return nil, err
		}
	}
	var options metav1.UpdateOptions // CreateOptions has the same field
	if len(request.Options.Raw) > 0 {
		if err := json.Unmarshal(request.Options.Raw, &options); err != nil {
			return nil, err
		}
	}
	c.fieldManager = options.FieldManager
	return c, nil
}

func (c *change) bearsOnFindings() bool {
	if c.before == nil {
		return true
	}
	sameSpec := equality.Semantic.DeepEqual(c.before.Object["spec"], c.after.Object["spec"])
	return !sameSpec || !maps.Equal(ownAnnotationsOf(c.before), ownAnnotationsOf(c.after))
}

func ownAnnotationsOf(source *unstructured.Unstructured) map[string]string {
	annotations := source.GetAnnotations() // a copy
	maps.DeleteFunc(annotations, func(key, _ string) bool { return !strings.HasPrefix(key, ownAnnotations) })
	return annotations
}

// isByAKS goes by the user. Microsoft does not document which one its Helm acts as, so Helm's writes to AKS's release
// count too. The release alone would not do: it stays on a default pool that a person edits.
func (c *change) isByAKS() bool {
	isOfRelease := c.after.GetAnnotations()[helmReleaseAnnotation] == aksRelease
	return c.user == aksUser || (isOfRelease && strings.HasPrefix(c.fieldManager, "helm"))
}
