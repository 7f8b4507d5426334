{{- $provides := include "nodefit.provides" . }}
{{- $admission := include "nodefit.admission" . }}
{{- if not (or $provides .Values.watchOnly.enabled .Values.nodePools.enabled) }}
{{- fail "enable one of provider, watchOnly and nodePools" }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "nodefit.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  {{- if include "nodefit.leaseMayChange" . }}
  strategy:
    # Server-side apply cannot change a Deployment that exists to Recreate.
    type: RollingUpdate
    rollingUpdate: {maxSurge: 0, maxUnavailable: 100%}
  {{- end }}
  selector:
    matchLabels:
      {{- include "nodefit.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "nodefit.selector" . | nindent 8 }}
        azure.workload.identity/use: "true"
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
    spec:
      serviceAccountName: {{ .Release.Name | quote }}
      priorityClassName: system-cluster-critical
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile: {type: RuntimeDefault}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      {{- if $provides }}
      affinity:
        nodeAffinity: # never on a node that it manages
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: karpenter.sh/nodepool, operator: DoesNotExist}]
      {{- end }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "nodefit.selector" . | nindent 14 }}
      containers:
        - name: controller
          image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - controller
            - --metrics-address=:8080
            - --probe-address=:8081
            - {{ printf "--leader-election-namespace=%s" .Release.Namespace | quote }}
            {{- if ne .Release.Name "nodefit" }}
            - {{ printf "--leader-election-id=%s" (include "nodefit.lease" .) | quote }}
            {{- end }}
            - {{ printf "--subscription=%s" .Values.azure.subscriptionID | quote }}
            {{- if or $provides .Values.watchOnly.enabled }}
            - {{ printf "--resource-group=%s" .Values.azure.resourceGroup | quote }}
            - {{ printf "--name=%s" .Values.azure.clusterName | quote }}
            {{- end }}
            {{- with .Values.azure.endpoint }}
            - {{ printf "--arm-endpoint=%s" . | quote }}
            {{- end }}
            {{- if and $provides (eq (.Values.provider.launcher | default "machines") "scale-sets") }}
            - --launcher=scale-sets
            {{- end }}
            {{- if .Values.watchOnly.enabled }}
            - --watch-only
            {{- end }}
            {{- if .Values.nodePools.enabled }}
            - --node-pools
            {{- end }}
            {{- if $admission }}
            - --admission={{ $admission }}
            - --admission-cert-dir=/var/run/nodefit/admission
            {{- if include "nodefit.makesCertificate" . }}
            - {{ printf "--admission-service=%s/%s" .Release.Namespace (include "nodefit.admissionName" .) | quote }}
            {{- end }}
            {{- range .Values.admission.exemptUsers }}
            - {{ printf "--admission-exempt-user=%s" . | quote }}
            {{- end }}
            {{- end }}
          {{- with .Values.env }}
          env:
            {{- range $name, $value := . }}
            - {name: {{ quote $name }}, value: {{ quote $value }}}
            {{- end }}
          {{- end }}
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: probes, containerPort: 8081}
            {{- if $admission }}
            - {name: admission, containerPort: 9443}
            {{- end }}
          livenessProbe:
            httpGet: {path: /healthz, port: probes}
            initialDelaySeconds: 30
          readinessProbe:
            httpGet: {path: /readyz, port: probes}
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      {{- if $admission }}
          volumeMounts:
            - {name: admission, mountPath: /var/run/nodefit/admission, readOnly: true}
      volumes:
        - name: admission
          # Optional, so that the controller starts without a certificate.
          secret: {secretName: {{ include "nodefit.admissionSecret" . }}, optional: true}
      {{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "nodefit.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "nodefit.selector" . | nindent 6 }}
