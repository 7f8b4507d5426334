apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Node
    metadata:
      name: aks-general-b7k2p
      labels:
        karpenter.sh/nodepool: general
        karpenter.sh/capacity-type: on-demand
        node.kubernetes.io/instance-type: Standard_D16s_v5
  - apiVersion: v1
    kind: Node
    metadata:
      name: aks-general-x9m4q
      labels:
        karpenter.sh/nodepool: general
        karpenter.sh/capacity-type: on-demand
        node.kubernetes.io/instance-type: Standard_D8s_v5
