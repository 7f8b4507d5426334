{{- if include "nodefit.usesCertManager" . }}
{{- $name := include "nodefit.admissionName" . }}
{{- $issuer := dig "admission" "certManager" "issuerRef" dict .Values.AsMap }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "nodefit.admissionMetadata" . | nindent 2 }}
spec:
  secretName: {{ include "nodefit.admissionSecret" . }}
  dnsNames: [{{ printf "%s.%s.svc" $name .Release.Namespace | quote }}]
  issuerRef: {{ $issuer | default (dict "name" $name) | toJson }}
{{- if not $issuer }}
---
{{- /* A CA outlasts the certificates that it signs, so the old one is still trusted until the kubelet mounts the new. */}}
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "nodefit.admissionMetadata" . | nindent 2 }}
spec:
  ca: {secretName: {{ $name }}-ca}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ $name }}-ca
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "nodefit.selector" . | nindent 4 }}
spec:
  isCA: true
  commonName: nodefit-ca
  duration: 87600h
  secretName: {{ $name }}-ca
  issuerRef: {name: {{ $name }}-self-signed}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: {{ $name }}-self-signed
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "nodefit.selector" . | nindent 4 }}
spec:
  selfSigned: {}
{{- end }}
{{- end }}
