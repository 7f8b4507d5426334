# Stands in for AKS's webhook, on the Nodes of the sandbox's scale sets only.
# The rules are from AKS's release notes of 2021-08-19 and 2022-04-24. The words on a pool's labels and taints are as users
# report them (sysbox issue 816, AKS issue 2934). No source has the words on a reserved label.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: aks-node-validating-webhook.azmk8s.io
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [nodes]}
  matchConditions:
    - name: of-a-scale-set
      expression: "has(oldObject.metadata.annotations) && 'sandbox.nodefit.io/pool-labels' in oldObject.metadata.annotations"
  variables:
    - name: before
      expression: oldObject.metadata.labels
    - name: after
      expression: "has(object.metadata.labels) ? object.metadata.labels : {}"
    - name: pool
      expression: variables.before['kubernetes.azure.com/agentpool']
    - name: poolLabels
      expression: oldObject.metadata.annotations['sandbox.nodefit.io/pool-labels'].split(',')
    - name: written
      expression: variables.after.filter(k, !(k in variables.before) || variables.before[k] != variables.after[k])
    - name: deleted
      expression: variables.before.filter(k, !(k in variables.after))
    - name: writtenOfPool
      expression: variables.written.filter(k, k in variables.poolLabels)
    - name: deletedOfPool
      expression: variables.deleted.filter(k, k in variables.poolLabels)
    - name: reserved
      expression: >-
        (variables.written + variables.deleted).filter(k, k.startsWith('kubernetes.azure.com/') || k in [
        'agentpool', 'storageprofile', 'storagetier', 'accelerator', 'kubernetes.io/role', 'node-role.kubernetes.io/agent',
        'kubernetes.io/arch', 'kubernetes.io/os', 'kubernetes.io/hostname', 'node.kubernetes.io/instance-type',
        'topology.kubernetes.io/region', 'topology.kubernetes.io/zone'])
    - name: taints
      expression: >-
        has(object.spec.taints) ? object.spec.taints.map(t, t.key + '=' + (has(t.value) ? t.value : '') + ':' + t.effect) : []
    - name: lostTaints
      expression: >-
        oldObject.metadata.annotations['sandbox.nodefit.io/pool-taints'].split(',').filter(t, t != '' && !(t in variables.taints))
  validations:
    - expression: size(variables.writtenOfPool) == 0
      reason: Forbidden
      messageExpression: >-
        'Label update/add request "' + string(variables.writtenOfPool[0]) + ':' + string(variables.after[variables.writtenOfPool[0]]) +
        '" refused. User is attempting to update/add a label configured on node pool. ' +
        'Please change node pool label configuration through Azure..'
    - expression: size(variables.deletedOfPool) == 0
      reason: Forbidden
      messageExpression: >-
        'Label delete request "' + string(variables.deletedOfPool[0]) +
        '" refused. User is attempting to delete a label configured on aks node pool "' + string(variables.pool) + '".'
    - expression: size(variables.lostTaints) == 0
      reason: Forbidden
      messageExpression: >-
        'Taint delete request "' + string(variables.lostTaints[0]) +
        '" refused. User is attempting to delete a taint configured on aks node pool "' + string(variables.pool) + '".'
    - expression: size(variables.reserved) == 0
      reason: Forbidden
      messageExpression: >-
        'Label request "' + string(variables.reserved[0]) + '" refused. User is attempting to change a label that AKS reserves.'
