// Package v1beta1 holds the AKSNodeClass of karpenter.azure.com/v1beta1, field for field as AKS serves it,
// so that manifests written for node auto provisioning work unchanged.
//
// +kubebuilder:object:generate=true
// +groupName=karpenter.azure.com
package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
)

// The names under which an AKSNodeClass is served.
const (
	Group = "karpenter.azure.com"
	Kind  = "AKSNodeClass"
)

// GroupVersion is the API version of this package's types.
var GroupVersion = schema.GroupVersion{Group: Group, Version: "v1beta1"}

// Karpenter looks a node class's kind up in client-go's global scheme, so it must be there.
func init() {
	scheme.Scheme.AddKnownTypes(GroupVersion, &AKSNodeClass{}, &AKSNodeClassList{})
	metav1.AddToGroupVersion(scheme.Scheme, GroupVersion)
}
