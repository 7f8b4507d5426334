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

{{- /* The default release has the binary's default. The prefix keeps any other clear of leases that are not nodefit's. */}}
{{- define "nodefit.lease" -}}
{{- if eq .Release.Name "nodefit" }}nodefit{{ else }}nodefit-{{ .Release.Name }}{{ end -}}
{{- end }}

{{- /* Pods that may hold another lease must be stopped before the new ones start, or there are two leaders. */}}
{{- define "nodefit.leaseMayChange" -}}
{{- if ne .Release.Name "nodefit" }}
{{- $have := lookup "apps/v1" "Deployment" .Release.Namespace .Release.Name }}
{{- $containers := dig "spec" "template" "spec" "containers" list $have | toJson }}
{{- if not (contains "--leader-election-id=" $containers) }}true{{ end }}
{{- end }}
{{- end }}

{{- /* The webhook's mode, or nothing where it is off. With --reuse-values, an older release has none of its values. */}}
{{- define "nodefit.admission" -}}
{{- $mode := dig "admission" "mode" "off" .Values.AsMap | toString }}
{{- if has $mode (list "warn" "deny") }}{{ $mode }}{{ end -}}
{{- end }}

{{- define "nodefit.usesCertManager" -}}
{{- if and (include "nodefit.admission" .) (dig "admission" "certManager" "enabled" false .Values.AsMap) }}true{{ end -}}
{{- end }}

{{- define "nodefit.makesCertificate" -}}
{{- if and (include "nodefit.admission" .) (not (include "nodefit.usesCertManager" .)) }}true{{ end -}}
{{- end }}

{{- /* The name of the webhook's Service, configuration and Secret. A Service's has no dot, and at most 63 characters. */}}
{{- define "nodefit.admissionName" -}}
{{ include "nodefit.lease" . | replace "." "-" | trunc 53 }}-admission
{{- end }}

{{- /* cert-manager's Secret has another name, so that neither takes over the other's. */}}
{{- define "nodefit.admissionSecret" -}}
{{ include "nodefit.admissionName" . }}{{ if include "nodefit.usesCertManager" . }}-tls{{ end }}
{{- end }}

{{- define "nodefit.admissionMetadata" -}}
name: {{ include "nodefit.admissionName" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "nodefit.selector" . | nindent 2 }}
{{- end }}
