apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata:
  name: xfleets.platform.example.org
spec:
  group: platform.example.org
  names: {kind: XFleet, plural: xfleets}
  claimNames: {kind: Fleet, plural: fleets}
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [clusterId]
              properties:
                clusterId: {type: string}
                vmSize: {type: string, default: Standard_D8ds_v5}
                nodesPerPool: {type: integer, default: 1}
