{{- $provides := include "nodefit.provides" . }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "nodefit.metadata" . | nindent 2 }}
  annotations:
    azure.workload.identity/client-id: {{ .Values.azure.clientID | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Name | quote }}
rules:
  - {apiGroups: [""], resources: [events], verbs: [create, patch]}
  {{- if or $provides .Values.watchOnly.enabled }}
  - {apiGroups: [karpenter.sh], resources: [nodepools, nodeclaims], verbs: [get, list, watch]}
  - {apiGroups: [karpenter.azure.com], resources: [aksnodeclasses], verbs: [get, list, watch]}
  {{- end }}
  {{- if $provides }}
  - {apiGroups: [karpenter.sh], resources: [nodeoverlays], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [pods, nodes, namespaces, persistentvolumes, persistentvolumeclaims, replicationcontrollers], verbs: [get, list, watch]}
  - {apiGroups: [storage.k8s.io], resources: [storageclasses, csinodes, volumeattachments], verbs: [get, list, watch]}
  - {apiGroups: [apps], resources: [daemonsets, deployments, replicasets, statefulsets], verbs: [list, watch]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [get, list, watch]}
  - {apiGroups: [karpenter.sh], resources: [nodeclaims], verbs: [create, delete, update, patch]}
  - {apiGroups: [karpenter.sh], resources: [nodepools, nodepools/status, nodepools/finalizers, nodeclaims/status, nodeclaims/finalizers, nodeoverlays/status], verbs: [update, patch]}
  - {apiGroups: [karpenter.azure.com], resources: [aksnodeclasses/status], verbs: [patch]}
  - {apiGroups: [""], resources: [nodes], verbs: [update, patch, delete]}
  - {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
  - {apiGroups: [""], resources: [pods], verbs: [delete]}
  {{- end }}
  {{- if .Values.nodePools.enabled }}
  - {apiGroups: [containerservice.nodefit.io], resources: [kubernetesclusternodepools], verbs: [get, list, watch, patch]}
  - {apiGroups: [containerservice.nodefit.io], resources: [kubernetesclusternodepools/status], verbs: [patch]}
  {{- end }}
  {{- if include "nodefit.makesCertificate" . }}
  - {apiGroups: [admissionregistration.k8s.io], resources: [validatingwebhookconfigurations], resourceNames: [{{ include "nodefit.admissionName" . }}], verbs: [list, watch, update]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ .Release.Name | quote }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ .Release.Name | quote }}}
subjects:
  - {kind: ServiceAccount, name: {{ .Release.Name | quote }}, namespace: {{ .Release.Namespace | quote }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "nodefit.metadata" . | nindent 2 }}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [{{ include "nodefit.lease" . | quote }}], verbs: [get, update]}
  {{- if include "nodefit.makesCertificate" . }}
  - {apiGroups: [""], resources: [secrets], resourceNames: [{{ include "nodefit.admissionName" . }}], verbs: [list, watch, update]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "nodefit.metadata" . | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ .Release.Name | quote }}}
subjects:
  - {kind: ServiceAccount, name: {{ .Release.Name | quote }}, namespace: {{ .Release.Namespace | quote }}}
