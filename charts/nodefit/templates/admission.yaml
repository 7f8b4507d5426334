{{- if include "nodefit.admission" . }}
{{- if not (or (include "nodefit.provides" .) .Values.watchOnly.enabled) }}
{{- fail "admission.mode needs provider or watchOnly" }}
{{- end }}
{{- $name := include "nodefit.admissionName" . }}
apiVersion: v1
kind: Service
metadata:
  {{- include "nodefit.admissionMetadata" . | nindent 2 }}
spec:
  selector:
    {{- include "nodefit.selector" . | nindent 4 }}
  ports:
    - {name: admission, port: 443, targetPort: admission}
---
{{- /* There is no caBundle here, so neither an upgrade nor a sync undoes the one that is written in the cluster. */}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ $name }}
  labels:
    {{- include "nodefit.selector" . | nindent 4 }}
  annotations:
    # Or AKS adds a namespaceSelector, which means nothing for these kinds and shows as drift.
    admissions.enforcer/disabled: "true"
    {{- if include "nodefit.usesCertManager" . }}
    cert-manager.io/inject-ca-from: {{ printf "%s/%s" .Release.Namespace $name | quote }}
    {{- end }}
webhooks:
  - name: check.nodefit.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: {{ $name }}, namespace: {{ .Release.Namespace | quote }}, path: /check}
    failurePolicy: Ignore
    timeoutSeconds: 5
    sideEffects: None
    matchPolicy: Equivalent
    rules:
      - {apiGroups: [karpenter.sh], apiVersions: [v1], resources: [nodepools], operations: [CREATE, UPDATE], scope: Cluster}
      - {apiGroups: [karpenter.azure.com], apiVersions: [v1beta1], resources: [aksnodeclasses], operations: [CREATE, UPDATE], scope: Cluster}
    # Karpenter's own writes never wait for the webhook, not even while it hangs.
    matchConditions:
      - name: not-being-deleted
        expression: "!has(object.metadata.deletionTimestamp)"
      - name: changes-what-is-checked
        expression: >-
          oldObject == null || object.?spec != oldObject.?spec ||
          [object, oldObject].exists(o, o.metadata.?annotations.orValue({}).exists(key,
          key.startsWith('nodefit.io/') && object.metadata.?annotations[?key] != oldObject.metadata.?annotations[?key]))
{{- if include "nodefit.makesCertificate" . }}
---
{{- /* The controller fills it. It has no data here for the same reason, and goes with the release. */}}
apiVersion: v1
kind: Secret
metadata:
  {{- include "nodefit.admissionMetadata" . | nindent 2 }}
{{- end }}
{{- end }}
