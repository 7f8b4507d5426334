# Build the image from the Dockerfile and push it to a registry of yours.
image:
  repository: nodefit
  tag: "" # default: the chart's appVersion
  pullPolicy: IfNotPresent

azure:
  subscriptionID: ""
  # The cluster. The operator alone does not need these two.
  resourceGroup: ""
  clusterName: ""
  # The user-assigned identity with which the service account is federated.
  clientID: ""
  # Resource Manager of another cloud.
  endpoint: ""

# The Karpenter provider.
provider:
  enabled: true
  # scale-sets uses ordinary agent pools and stable APIs. machines needs the Machines API, a preview that a subscription may
  # not have. A change replaces every node, within its NodePool's budgets.
  launcher: machines
# Beside managed NAP: events and metrics only. It turns the provider off.
watchOnly:
  enabled: false
# The operator for KubernetesClusterNodePool.
nodePools:
  enabled: false
# A webhook that checks NodePools and AKSNodeClasses as they are applied. It needs the provider or watchOnly.
admission:
  mode: "off" # off, warn or deny
  # Users whose writes are never refused, such as system:serviceaccount:velero:velero.
  exemptUsers: []
  # nodefit makes and renews its own certificate, unless cert-manager is to.
  certManager:
    enabled: false
    # An issuer of yours that fills in ca.crt, such as {kind: ClusterIssuer, name: internal}. Default: a CA of the release's own.
    issuerRef: {}

replicas: 2
resources:
  requests: {cpu: 500m, memory: 1Gi}
  limits: {memory: 2Gi}
# Karpenter's own settings, such as FEATURE_GATES.
env: {}
nodeSelector:
  kubernetes.azure.com/mode: system
tolerations:
  - {key: CriticalAddonsOnly, operator: Exists}

# These two need the Prometheus Operator's CRDs. The labels are those by which your Prometheus selects them.
podMonitor:
  enabled: false
  interval: 30s
  labels: {}
prometheusRule:
  enabled: false
  labels: {}
  # Label matchers for this release's metrics, such as job="nodefit". Default: the PodMonitor's job.
  selector: ""
  # A quota that has fallen below so many free vCPUs within a week raises an alert; 0 for never.
  minQuotaHeadroomVCPUs: 8
