apiVersion: v2
name: nodefit
description: A Karpenter provider for AKS that asks policy and quota before it launches, a watcher for managed NAP, and a node pool operator
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
