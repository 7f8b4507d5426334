{{- /* A definition that belongs to another owner is left alone. Ours outlive the release, for deleting one deletes its nodes. */}}
{{- $names := list }}
{{- if include "nodefit.provides" . }}
{{- $names = list "nodepools" "nodeclaims" "nodeoverlays" "aksnodeclasses" }}
{{- end }}
{{- if .Values.nodePools.enabled }}
{{- $names = append $names "kubernetesclusternodepools" }}
{{- end }}
{{- range $names }}
{{- $crd := $.Files.Get (printf "files/%s.yaml" .) | fromYaml }}
{{- $have := lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" $crd.metadata.name }}
{{- $owner := list (dig "metadata" "annotations" "meta.helm.sh/release-name" "" $have) (dig "metadata" "annotations" "meta.helm.sh/release-namespace" "" $have) }}
{{- if or (not $have) (deepEqual $owner (list $.Release.Name $.Release.Namespace)) }}
{{- $_ := set $crd.metadata "annotations" (dict "helm.sh/resource-policy" "keep") }}
---
{{ toYaml $crd }}
{{- end }}
{{- end }}
