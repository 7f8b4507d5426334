{{- /* With --reuse-values, a release from before these values has none of them. */}}
{{- if dig "prometheusRule" "enabled" false .Values.AsMap }}
{{- $ours := .Values.prometheusRule.selector | default (printf `job="%s/%s"` .Release.Namespace .Release.Name) }}
{{- $see := `See "Conditions" in docs/operating.md.` }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "nodefit.metadata" . | nindent 2 }}
    {{- with .Values.prometheusRule.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  groups:
    - name: nodefit
      rules:
        - alert: NodefitNoLeader
          expr: |-
            absent(leader_election_master_status{ {{- $ours }}, name="{{ include "nodefit.lease" . }}"} == 1)
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: No replica of nodefit leads.
            description: >-
              Nothing is launched, deleted or reconciled, or the replicas are not scraped.
              {{ $see }}
        {{- if include "nodefit.admission" . }}
        - alert: NodefitAdmissionNotJudging
          expr: |-
            sum by (job) (increase(nodefit_admission_reviews_total{ {{- $ours }}, outcome="not_judged"}[15m])) > 0
          labels: {severity: warning}
          annotations:
            summary: nodefit has admitted a NodePool or node class without judging it.
            description: >-
              Its data from Azure is missing or old, or it could not read the object in time.
              See docs/admission.md.
        - alert: NodefitAdmissionCertificateEnding
          expr: |-
            min by (job) (nodefit_admission_certificate_expiry_timestamp_seconds{ {{- $ours -}} }) - time() < 3600
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: nodefit's webhook has no certificate, or one that ends within the hour.
            description: >-
              Without one the API server admits everything, and shows no warning.
              See docs/admission.md.
        {{- end }}
        {{- if include "nodefit.provides" . }}
        - alert: NodefitClusterNotReady
          expr: |-
            min by (job, condition) (nodefit_condition{ {{- $ours }}, condition="ClusterReady"}) == 0
          for: 10m
          labels: {severity: critical}
          annotations:
            summary: nodefit cannot launch nodes.
            description: >-
              The condition ClusterReady is false, and the node class says why.
              {{ $see }}
        - alert: NodefitAzureDataStale
          expr: |-
            min by (job, condition) (nodefit_condition{ {{- $ours }}, condition="AzureDataFresh"}) == 0
          for: 30m
          labels: {severity: warning}
          annotations:
            summary: nodefit decides on old data from Azure.
            description: >-
              The condition AzureDataFresh is false, so the last good reading stands.
              {{ $see }}
        - alert: NodefitMachinesNotListed
          expr: |-
            min by (job, condition) (nodefit_condition{ {{- $ours }}, condition="MachinesListed"}) == 0
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: nodefit cannot list its machines.
            description: >-
              The condition MachinesListed is false, so failed and evicted machines go unnoticed.
              {{ $see }}
        - alert: NodefitMachinesNotMaintained
          expr: |-
            min by (job, condition) (nodefit_condition{ {{- $ours }}, condition=~"MachinesDeleted|MachinesTagged|ImagesListed"}) == 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: nodefit cannot delete or tag machines, or cannot list node images.
            description: >-
              MachinesDeleted, MachinesTagged or ImagesListed is false. A machine that is not deleted goes on costing.
              {{ $see }}
        - alert: NodefitPoolsNotScaled
          expr: |-
            min by (job, condition) (nodefit_condition{ {{- $ours }}, condition=~"PoolsScaled|NodesBound"}) == 0
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: nodefit cannot scale its agent pools, or cannot bind their nodes.
            description: >-
              PoolsScaled or NodesBound is false, so NodeClaims wait for their nodes.
              {{ $see }}
        - alert: NodefitOrphansNotHandled
          expr: |-
            min by (job, condition) (nodefit_condition{ {{- $ours }}, condition="OrphansHandled"}) == 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: nodefit does not remove its orphaned machines.
            description: >-
              The condition OrphansHandled is false.
              {{ $see }}
        - alert: NodefitOrphanRemovalHalted
          expr: |-
            max by (job) (nodefit_orphan_removal_halted{ {{- $ours -}} }) == 1
          for: 1m
          labels: {severity: critical}
          annotations:
            summary: nodefit waits for a person before it removes machines.
            description: >-
              Too many machines that had nodes look orphaned at once.
              {{ $see }}
        - alert: NodefitOrphanedMachines
          expr: |-
            max by (job) (nodefit_orphaned_machines{ {{- $ours -}} }) > 0
          for: 1h
          labels: {severity: warning}
          annotations:
            summary: Machines without a NodeClaim remain.
            description: >-
              {{ "{{ $value }}" }} machines have no NodeClaim, and still cost money.
              {{ $see }}
        - alert: NodefitMachinesOfOtherClusters
          expr: |-
            max by (job) (nodefit_machines_of_other_clusters{ {{- $ours -}} }) > 0
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: One of nodefit's pools holds machines of another cluster.
            description: >-
              {{ "{{ $value }}" }} machines carry another cluster's identity, and nodefit leaves them alone.
              {{ $see }}
        - alert: NodefitLaunchesFailing
          expr: |-
            sum by (job, outcome) (increase(nodefit_launches_total{ {{- $ours }}, outcome!~"accepted|evicted"}[10m])) > 0
          for: 20m
          labels: {severity: warning}
          annotations:
            summary: Launches keep failing.
            description: >-
              Launches keep ending with the outcome {{ "{{ $labels.outcome }}" }}.
              {{ $see }}
        {{- with .Values.prometheusRule.minQuotaHeadroomVCPUs }}
        # Many families have no quota at all, so only one that has had room counts.
        - alert: NodefitQuotaLow
          expr: |-
            min by (job, quota) (nodefit_quota_headroom_vcpus{ {{- $ours -}} }) < {{ int . }}
            and max by (job, quota) (max_over_time(nodefit_quota_headroom_vcpus{ {{- $ours -}} }[7d])) >= {{ int . }}
          for: 30m
          labels: {severity: warning}
          annotations:
            summary: A quota is nearly used up.
            description: >-
              The quota {{ "{{ $labels.quota }}" }} has {{ "{{ $value }}" }} vCPUs left.
              {{ $see }}
        {{- end }}
        {{- end }}
{{- end }}
