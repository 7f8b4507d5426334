# 33 node pools, one for each team.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: fleet
spec:
  compositeTypeRef: {apiVersion: platform.example.org/v1, kind: XFleet}
  mode: Pipeline
  pipeline:
    - step: pools
      functionRef: {name: function-patch-and-transform}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        patchSets:
          - name: pool
            patches:
              - {fromFieldPath: spec.clusterId, toFieldPath: spec.forProvider.kubernetesClusterId}
              - {fromFieldPath: spec.vmSize, toFieldPath: spec.forProvider.vmSize}
              - {fromFieldPath: spec.nodesPerPool, toFieldPath: spec.forProvider.nodeCount}
        resources:
          - name: team01
            patches: &patches [{type: PatchSet, patchSetName: pool}]
            base: &pool
              apiVersion: containerservice.azure.upbound.io/v1beta2
              kind: KubernetesClusterNodePool
              metadata: {annotations: {crossplane.io/external-name: team01}}
              spec: {forProvider: {mode: User, osDiskType: Ephemeral}}
          - {name: team02, patches: *patches, base: {<<: *pool, metadata: {annotations: {crossplane.io/external-name: team02}}}}
          - {name: team03, patches: *patches, base: {<<: *pool, metadata: {annotations: {crossplane.io/external-name: team03}}}}
          - {name: team04, patches: *patches, base: {<<: *pool, metadata: {annotations: {crossplane.io/external-name: team04}}}}
          - {name: team05, patches: *patches, base: {<<: *pool, metadata: {annotations: {crossplane.io/external-name: team05}}}}
          - {name: team06, patches: *patches, base: {<<: *pool, metadata: {annotations: {crossplane.io/external-name: team06}}}}
          - {name: team07, patches: *patches, base: {<<: *pool, metadata: {annotations: {crossplane.io/external-name: team07}}}}
          - {name: team08, patches: *patches, base: {<<: *pool, metadata: {annotations: {crossplane.io/external-name: team08}}}}
          - {name: team09, patches: *patches, base: {<<: *pool, metadata: {annotations: {crossplane.io/external-name: team09}}}}
          - {name: team10, patches: *patches, base: {<<: *pool, metadata: {annotations: {crossplane.io/external-name: team10}}}}
          - {name: team11, patches: *patches, base: {<<: *pool, metadata: {annotations: {crossplane.io/external-name: team11}}}}
          - {name: team12, patches: *patches, base: {<<: *pool, metadata: {annotations: {crossplane.io/external-name: team12}}}}
          - {name: team13, patches: *patches, base: {<<: *pool, metadata: {annotations: {crossplane.io/external-name: team13}}}}
          - {name: team14, patches: *patches, base: {<<: *pool, metadata: {annotations: {crossplane.io/external-name: team14}}}}
          - {name: team15, patches: *patches, base: {<<: *pool, metadata: {annotations: {crossplane.io/external-name: team15}}}}
          - {name: team16, patches: *patches, base: {<<: *pool, metadata: {annotations: {crossplane.io/external-name: team16}}}}
          - {name: team17, patches: *patches, base: {<<: *pool, metadata: {annotations: {crossplane.io/external-name: team17}}}}
          - {name: team18, patches: *patches, base: {<<: *pool, metadata: {annotations: {crossplane.io/external-name: team18}}}}
          - {name: team19, patches: *patches, base: {<<: *pool, metadata: {annotations: {crossplane.io/external-name: team19}}}}
          - {name: team20, patches: *patches, base: {<<: *pool, metadata: {annotations: {crossplane.io/external-name: team20}}}}
          - {name: team21, patches: *patches, base: {<<: *pool, metadata: {annotations: {crossplane.io/external-name: team21}}}}
          - {name: team22, patches: *patches, base: {<<: *pool, metadata: {annotations: {crossplane.io/external-name: team22}}}}
          - {name: team23, patches: *patches, base: {<<: *pool, metadata: {annotations: {crossplane.io/external-name: team23}}}}
          - {name: team24, patches: *patches, base: {<<: *pool, metadata: {annotations: {crossplane.io/external-name: team24}}}}
          - {name: team25, patches: *patches, base: {<<: *pool, metadata: {annotations: {crossplane.io/external-name: team25}}}}
          - {name: team26, patches: *patches, base: {<<: *pool, metadata: {annotations: {crossplane.io/external-name: team26}}}}
          - {name: team27, patches: *patches, base: {<<: *pool, metadata: {annotations: {crossplane.io/external-name: team27}}}}
          - {name: team28, patches: *patches, base: {<<: *pool, metadata: {annotations: {crossplane.io/external-name: team28}}}}
          - {name: team29, patches: *patches, base: {<<: *pool, metadata: {annotations: {crossplane.io/external-name: team29}}}}
          - {name: team30, patches: *patches, base: {<<: *pool, metadata: {annotations: {crossplane.io/external-name: team30}}}}
          - {name: team31, patches: *patches, base: {<<: *pool, metadata: {annotations: {crossplane.io/external-name: team31}}}}
          - {name: team32, patches: *patches, base: {<<: *pool, metadata: {annotations: {crossplane.io/external-name: team32}}}}
          - {name: team33, patches: *patches, base: {<<: *pool, metadata: {annotations: {crossplane.io/external-name: team33}}}}
