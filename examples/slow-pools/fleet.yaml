apiVersion: platform.example.org/v1
kind: Fleet
metadata:
  name: teams
  namespace: platform
spec:
  clusterId: /subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/platform/providers/Microsoft.ContainerService/managedClusters/demo
