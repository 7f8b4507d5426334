{{- define "nodefit.provides" -}}
{{- if and .Values.provider.enabled (not .Values.watchOnly.enabled) }}true{{ end -}}
{{- end }}

{{- define "nodefit.selector" -}}
app.kubernetes.io/name: nodefit
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "nodefit.metadata" -}}
name: {{ .Release.Name | quote }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "nodefit.selector" . | nindent 2 }}
{{- end }}
