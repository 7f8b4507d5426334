package agentpool

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nodefit/nodefit/internal/doc"
)

type status struct {
	AtProvider map[string]string  `json:"atProvider,omitempty"`
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

func condition(kind string, holds bool, reason, message string) metav1.Condition {
	return metav1.Condition{Type: kind, Status: map[bool]metav1.ConditionStatus{true: metav1.ConditionTrue, false: metav1.ConditionFalse}[holds], Reason: reason, Message: message}
}

// conditionsOf gives Ready and Synced with the reasons that Crossplane uses.
func conditionsOf(a *attempt, have *doc.Node) []metav1.Condition {
	synced := condition("Synced", true, "ReconcileSuccess", "")
	if a.Failure != nil {
		synced = condition("Synced", false, "ReconcileError", strings.TrimSpace(a.Failure.Summary+" "+a.Failure.Remedy))
	}
	reason := "Available"
	switch state := have.Prop("provisioningState").Str(); {
	case a.Remove:
		reason = "Deleting"
	case state == "Creating" || have == nil && !a.Done:
		reason = "Creating"
	case have == nil || state == "Failed" || state == "Canceled" || state == "Deleting":
		reason = "Unavailable"
	}
	return []metav1.Condition{condition("Ready", reason == "Available", reason, ""), synced}
}

// report writes the status, if it has changed.
func (o *operator) report(ctx context.Context, object *unstructured.Unstructured, have *doc.Node, conditions ...metav1.Condition) error {
	whole, err := doc.From(object)
	var s status
	if err = cmp.Or(err, json.Unmarshal(whole.Get("status").JSON(), &s)); err != nil {
		return err
	}
	changed := have != nil && s.AtProvider["id"] == ""
	if changed {
		s.AtProvider = map[string]string{"id": have.Get("id").Str()}
	}
	for _, c := range conditions {
		c.ObservedGeneration = object.GetGeneration()
		changed = apimeta.SetStatusCondition(&s.Conditions, c) || changed
	}
	if !changed {
		return nil
	}
	patch, err := json.Marshal(map[string]status{"status": s})
	return cmp.Or(err, client.IgnoreNotFound(o.Status().Patch(ctx, object, client.RawPatch(types.MergePatchType, patch))))
}
