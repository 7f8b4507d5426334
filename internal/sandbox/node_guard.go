package sandbox

import (
	"context"
	_ "embed" // for the policy
	"fmt"

	admission "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

// AKS's webhook knows each pool. The policy that stands in for it reads these annotations of the Node.
const (
	poolLabelsAnnotation = "sandbox.nodefit.io/pool-labels"
	poolTaintsAnnotation = "sandbox.nodefit.io/pool-taints"
)

//go:embed node_guard.yaml
var nodeGuard []byte

// Guard installs a stand-in for AKS's webhook on Nodes. The first Node of a scale set does so too, but Kubernetes
// takes a second or so to put it in force.
func (n *Nodes) Guard(ctx context.Context) error {
	policy := &admission.ValidatingAdmissionPolicy{}
	if err := yaml.UnmarshalStrict(nodeGuard, policy); err != nil {
		return err
	}
	binding := &admission.ValidatingAdmissionPolicyBinding{
		ObjectMeta: metav1.ObjectMeta{Name: policy.Name},
		Spec: admission.ValidatingAdmissionPolicyBindingSpec{
			PolicyName:        policy.Name,
			ValidationActions: []admission.ValidationAction{admission.Deny},
		},
	}
	api := n.API.AdmissionregistrationV1()
	_, err := api.ValidatingAdmissionPolicies().Create(ctx, policy, metav1.CreateOptions{})
	if err == nil || apierrors.IsAlreadyExists(err) {
		_, err = api.ValidatingAdmissionPolicyBindings().Create(ctx, binding, metav1.CreateOptions{})
	}
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("installing %s: %w", policy.Name, err)
	}
	return nil
}
