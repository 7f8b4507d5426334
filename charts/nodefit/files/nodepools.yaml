# Written by make generate from the Go module sigs.k8s.io/karpenter (Apache License 2.0).
kind: CustomResourceDefinition
apiVersion: apiextensions.k8s.io/v1
metadata:
  name: nodepools.karpenter.sh
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
spec:
  group: karpenter.sh
  names:
    plural: nodepools
    singular: nodepool
    kind: NodePool
    listKind: NodePoolList
    categories:
      - karpenter
  scope: Cluster
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          description: NodePool is the Schema for the NodePools API
          type: object
          required:
            - spec
          properties:
            apiVersion:
              description: |-
                APIVersion defines the versioned schema of this representation of an object.
                Servers should convert recognized schemas to the latest internal value, and
                may reject unrecognized values.
                More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
              type: string
            kind:
              description: |-
                Kind is a string value representing the REST resource this object represents.
                Servers may infer this from the endpoint the client submits requests to.
                Cannot be updated.
                In CamelCase.
                More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
              type: string
            metadata:
              type: object
            spec:
              description: |-
                NodePoolSpec is the top level nodepool specification. Nodepools
                launch nodes in response to pods that are unschedulable. A single nodepool
                is capable of managing a diverse set of nodes. Node properties are determined
                from a combination of nodepool and pod scheduling constraints.
              type: object
              required:
                - template
              properties:
                disruption:
                  description: Disruption contains the parameters that relate to Karpenter's disruption logic
                  type: object
                  default:
                    consolidateAfter: 0s
                  required:
                    - consolidateAfter
                  properties:
                    budgets:
                      description: |-
                        Budgets is a list of Budgets.
                        If there are multiple active budgets, Karpenter uses
                        the most restrictive value. If left undefined,
                        this will default to one budget with a value to 10%.
                      type: array
                      default:
                        - nodes: 10%
                      maxItems: 50
                      items:
                        description: |-
                          Budget defines when Karpenter will restrict the
                          number of Node Claims that can be terminating simultaneously.
                        type: object
                        required:
                          - nodes
                        properties:
                          duration:
                            description: |-
                              Duration determines how long a Budget is active since each Schedule hit.
                              Only minutes and hours are accepted, as cron does not work in seconds.
                              If omitted, the budget is always active.
                              This is required if Schedule is set.
                              This regex has an optional 0s at the end since the duration.String() always adds
                              a 0s at the end.
                            type: string
                            pattern: ^((([0-9]+(h|m))|([0-9]+h[0-9]+m))(0s)?)$
                          nodes:
                            description: |-
                              Nodes dictates the maximum number of NodeClaims owned by this NodePool
                              that can be terminating at once. This is calculated by counting nodes that
                              have a deletion timestamp set, or are actively being deleted by Karpenter.
                              This field is required when specifying a budget.
                              This cannot be of type intstr.IntOrString since kubebuilder doesn't support pattern
                              checking for int nodes for IntOrString nodes.
                              Ref: https://github.com/kubernetes-sigs/controller-tools/blob/55efe4be40394a288216dab63156b0a64fb82929/pkg/crd/markers/validation.go#L379-L388
                            type: string
                            default: 10%
                            pattern: ^((100|[0-9]{1,2})%|[0-9]+)$
                          reasons:
                            description: |-
                              reasons is a list of disruption methods that this budget applies to. If Reasons is not set, this budget applies to all methods.
                              Otherwise, this will apply to each reason defined.
                              allowed reasons are Underutilized, Empty, and Drifted.
                            type: array
                            maxItems: 50
                            items:
                              description: DisruptionReason defines valid reasons for disruption budgets.
                              type: string
                              enum:
                                - Underutilized
                                - Empty
                                - Drifted
                            x-kubernetes-list-type: set
                          schedule:
                            description: |-
                              Schedule specifies when a budget begins being active, following
                              the upstream cronjob syntax. If omitted, the budget is always active.
                              Timezones are not supported.
                              This field is required if Duration is set.
                            type: string
                            pattern: ^(@(annually|yearly|monthly|weekly|daily|midnight|hourly))|((.+)\s(.+)\s(.+)\s(.+)\s(.+))$
                      x-kubernetes-list-type: atomic
                      x-kubernetes-validations:
                        - rule: self.all(x, has(x.schedule) == has(x.duration))
                          message: '''schedule'' must be set with ''duration'''
                    consolidateAfter:
                      description: |-
                        ConsolidateAfter is the duration the controller will wait
                        before attempting to terminate nodes that are underutilized.
                        Refer to ConsolidationPolicy for how underutilization is considered.
                        When replicas is set, ConsolidateAfter is simply ignored
                      type: string
                      pattern: ^(([0-9]+(s|m|h))+|Never)$
                    consolidationPolicy:
                      description: |-
                        ConsolidationPolicy describes which nodes Karpenter can disrupt through its consolidation
                        algorithm. This policy defaults to "WhenEmptyOrUnderutilized" if not specified.
                        Valid values: "WhenEmpty", "WhenEmptyOrUnderutilized", "Balanced".
                        When replicas is set, ConsolidationPolicy is simply ignored.
                      type: string
                      default: WhenEmptyOrUnderutilized
                      enum:
                        - WhenEmpty
                        - WhenEmptyOrUnderutilized
                        - Balanced
                limits:
                  description: |-
                    Limits define a set of bounds for provisioning capacity.
                    Limits other than limits.nodes is not supported when replicas is set.
                  type: object
                  additionalProperties:
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                    anyOf:
                      - type: integer
                      - type: string
                    x-kubernetes-int-or-string: true
                replicas:
                  description: |-
                    Replicas is the desired number of nodes for the NodePool. When specified, the NodePool will
                    maintain this fixed number of replicas rather than scaling based on pod demand.
                    When replicas is set:
                      - The following fields are ignored:
                          * disruption.consolidationPolicy
                          * disruption.consolidateAfter
                      - Only limits.nodes is supported; other resource limits (e.g., CPU, memory) must not be specified.
                      - Weight is not supported.
                    Note: This field is alpha.
                  type: integer
                  format: int64
                  minimum: 0
                template:
                  description: |-
                    Template contains the template of possibilities for the provisioning logic to launch a NodeClaim with.
                    NodeClaims launched from this NodePool will often be further constrained than the template specifies.
                  type: object
                  required:
                    - spec
                  properties:
                    metadata:
                      type: object
                      properties:
                        annotations:
                          description: |-
                            annotations is an unstructured key value map stored with a resource that may be
                            set by external tools to store and retrieve arbitrary metadata. They are not
                            queryable and should be preserved when modifying objects.
                            More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/annotations
                          type: object
                          additionalProperties:
                            type: string
                          x-kubernetes-map-type: granular
                        labels:
                          description: |-
                            labels is a map of string keys and values that can be used to organize and categorize
                            (scope and select) objects. May match selectors of replication controllers
                            and services.
                            More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/labels
                          type: object
                          maxProperties: 100
                          additionalProperties:
                            type: string
                            maxLength: 63
                            pattern: ^(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])?$
                          x-kubernetes-map-type: atomic
                          x-kubernetes-validations:
                            - rule: self.all(x, x in ["karpenter.sh/capacity-type", "karpenter.sh/nodepool"] || !x.find("^([^/]+)").endsWith("karpenter.sh"))
                              message: label domain "karpenter.sh" is restricted
                            - rule: self.all(x, x != "karpenter.sh/nodepool")
                              message: label "karpenter.sh/nodepool" is restricted
                            - rule: self.all(x, x != "kubernetes.io/hostname")
                              message: label "kubernetes.io/hostname" is restricted
                            - rule: self.all(k, k in ['karpenter.azure.com/aksnodeclass', 'karpenter.azure.com/sku-name', 'karpenter.azure.com/sku-family', 'karpenter.azure.com/sku-series', 'karpenter.azure.com/sku-version', 'karpenter.azure.com/sku-cpu', 'karpenter.azure.com/sku-memory', 'karpenter.azure.com/sku-gpu-count', 'karpenter.azure.com/sku-gpu-name', 'karpenter.azure.com/sku-gpu-manufacturer', 'karpenter.azure.com/sku-networking-accelerated', 'karpenter.azure.com/sku-storage-premium-capable', 'karpenter.azure.com/sku-storage-ultra-ssd', 'karpenter.azure.com/sku-storage-ephemeralos-maxsize', 'karpenter.azure.com/placement-scope'] || !k.find('^[^/]+').endsWith('karpenter.azure.com'))
                              message: Azure allows only its own keys in the label domain karpenter.azure.com
                            - rule: self.all(k, k in ['kubernetes.azure.com/ebpf-dataplane', 'kubernetes.azure.com/ebpf-host-routing', 'kubernetes.azure.com/network-policy', 'kubernetes.azure.com/hostedvm', 'kubernetes.azure.com/sku-cpu', 'kubernetes.azure.com/sku-memory', 'kubernetes.azure.com/mode', 'kubernetes.azure.com/priority', 'kubernetes.azure.com/scalesetpriority', 'kubernetes.azure.com/os-sku', 'kubernetes.azure.com/fips_enabled', 'kubernetes.azure.com/cluster'] || !k.find('^[^/]+').endsWith('kubernetes.azure.com'))
                              message: Azure allows only its own keys in the label domain kubernetes.azure.com
                            - rule: self.all(k, !(k in ['agentpool', 'storageprofile', 'storagetier', 'accelerator']))
                              message: AKS reserves the labels agentpool, storageprofile, storagetier, accelerator
                    spec:
                      description: |-
                        NodeClaimTemplateSpec describes the desired state of the NodeClaim in the Nodepool
                        NodeClaimTemplateSpec is used in the NodePool's NodeClaimTemplate, with the resource requests omitted since
                        users are not able to set resource requests in the NodePool.
                      type: object
                      required:
                        - nodeClassRef
                        - requirements
                      properties:
                        expireAfter:
                          description: |-
                            ExpireAfter is the duration the controller will wait
                            before terminating a node, measured from when the node is created. This
                            is useful to implement features like eventually consistent node upgrade,
                            memory leak protection, and disruption testing.
                          type: string
                          default: 720h
                          pattern: ^(([0-9]+(s|m|h))+|Never)$
                        nodeClassRef:
                          description: NodeClassRef is a reference to an object that defines provider specific configuration
                          type: object
                          required:
                            - group
                            - kind
                            - name
                          properties:
                            group:
                              description: API version of the referent
                              type: string
                              pattern: ^[^/]*$
                              x-kubernetes-validations:
                                - rule: self != ''
                                  message: group may not be empty
                            kind:
                              description: 'Kind of the referent; More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds"'
                              type: string
                              x-kubernetes-validations:
                                - rule: self != ''
                                  message: kind may not be empty
                            name:
                              description: 'Name of the referent; More info: http://kubernetes.io/docs/user-guide/identifiers#names'
                              type: string
                              x-kubernetes-validations:
                                - rule: self != ''
                                  message: name may not be empty
                          x-kubernetes-validations:
                            - rule: self.group == oldSelf.group
                              message: nodeClassRef.group is immutable
                            - rule: self.kind == oldSelf.kind
                              message: nodeClassRef.kind is immutable
                        requirements:
                          description: Requirements are layered with GetLabels and applied to every node.
                          type: array
                          maxItems: 100
                          items:
                            description: |-
                              A node selector requirement is a selector that contains values, a key, an operator that relates the key and values
                              and minValues that represent the requirement to have at least that many values.
                            type: object
                            required:
                              - key
                              - operator
                            properties:
                              key:
                                description: The label key that the selector applies to.
                                type: string
                                maxLength: 316
                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*(\/))?([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]$
                                x-kubernetes-validations:
                                  - rule: self in ["karpenter.sh/capacity-type", "karpenter.sh/nodepool"] || !self.find("^([^/]+)").endsWith("karpenter.sh")
                                    message: label domain "karpenter.sh" is restricted
                                  - rule: self != "karpenter.sh/nodepool"
                                    message: label "karpenter.sh/nodepool" is restricted
                                  - rule: self != "kubernetes.io/hostname"
                                    message: label "kubernetes.io/hostname" is restricted
                                  - rule: self in ['karpenter.azure.com/aksnodeclass', 'karpenter.azure.com/sku-name', 'karpenter.azure.com/sku-family', 'karpenter.azure.com/sku-series', 'karpenter.azure.com/sku-version', 'karpenter.azure.com/sku-cpu', 'karpenter.azure.com/sku-memory', 'karpenter.azure.com/sku-gpu-count', 'karpenter.azure.com/sku-gpu-name', 'karpenter.azure.com/sku-gpu-manufacturer', 'karpenter.azure.com/sku-networking-accelerated', 'karpenter.azure.com/sku-storage-premium-capable', 'karpenter.azure.com/sku-storage-ultra-ssd', 'karpenter.azure.com/sku-storage-ephemeralos-maxsize', 'karpenter.azure.com/placement-scope'] || !self.find('^[^/]+').endsWith('karpenter.azure.com')
                                    message: Azure allows only its own keys in the label domain karpenter.azure.com
                                  - rule: self in ['kubernetes.azure.com/ebpf-dataplane', 'kubernetes.azure.com/ebpf-host-routing', 'kubernetes.azure.com/network-policy', 'kubernetes.azure.com/hostedvm', 'kubernetes.azure.com/sku-cpu', 'kubernetes.azure.com/sku-memory', 'kubernetes.azure.com/mode', 'kubernetes.azure.com/priority', 'kubernetes.azure.com/scalesetpriority', 'kubernetes.azure.com/os-sku', 'kubernetes.azure.com/fips_enabled', 'kubernetes.azure.com/cluster'] || !self.find('^[^/]+').endsWith('kubernetes.azure.com')
                                    message: Azure allows only its own keys in the label domain kubernetes.azure.com
                                  - rule: '!(self in [''agentpool'', ''storageprofile'', ''storagetier'', ''accelerator''])'
                                    message: AKS reserves the labels agentpool, storageprofile, storagetier, accelerator
                              minValues:
                                description: |-
                                  This field is ALPHA and can be dropped or replaced at any time
                                  MinValues is the minimum number of unique values required to define the flexibility of the specific requirement.
                                type: integer
                                maximum: 50
                                minimum: 1
                              operator:
                                description: |-
                                  Represents a key's relationship to a set of values.
                                  Valid operators are In, NotIn, Exists, DoesNotExist. Gt, Lt, Gte, and Lte.
                                type: string
                                enum:
                                  - Gte
                                  - Lte
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  - Gt
                                  - Lt
                              values:
                                description: |-
                                  An array of string values. If the operator is In or NotIn,
                                  the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                  the values array must be empty. If the operator is Gt, Lt, Gte, or Lte, the values
                                  array must have a single element, which will be interpreted as an integer.
                                  This array is replaced during a strategic merge patch.
                                type: array
                                maxLength: 63
                                pattern: ^(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])?$
                                items:
                                  type: string
                                x-kubernetes-list-type: atomic
                          x-kubernetes-list-type: atomic
                          x-kubernetes-validations:
                            - rule: 'self.all(x, x.operator == ''In'' ? x.values.size() != 0 : true)'
                              message: requirements with operator 'In' must have a value defined
                            - rule: 'self.all(x, (x.operator == ''Gt'' || x.operator == ''Lt'' || x.operator == ''Gte'' || x.operator == ''Lte'') ? (x.values.size() == 1 && int(x.values[0]) >= 0) : true)'
                              message: requirements operator 'Gt', 'Lt', 'Gte', or 'Lte' must have a single positive integer value
                            - rule: 'self.all(x, (x.operator == ''In'' && has(x.minValues)) ? x.values.size() >= x.minValues : true)'
                              message: requirements with 'minValues' must have at least that many values specified in the 'values' field
                        startupTaints:
                          description: |-
                            startupTaints are taints that are applied to nodes upon startup which are expected to be removed automatically
                            within a short period of time, typically by a DaemonSet that tolerates the taint. These are commonly used by
                            daemonsets to allow initialization and enforce startup ordering.  StartupTaints are ignored for provisioning
                            purposes in that pods are not required to tolerate a StartupTaint in order to have nodes provisioned for them.
                          type: array
                          items:
                            description: |-
                              The node this Taint is attached to has the "effect" on
                              any pod that does not tolerate the Taint.
                            type: object
                            required:
                              - effect
                              - key
                            properties:
                              effect:
                                description: |-
                                  Required. The effect of the taint on pods
                                  that do not tolerate the taint.
                                  Valid effects are NoSchedule, PreferNoSchedule and NoExecute.
                                type: string
                                enum:
                                  - NoSchedule
                                  - PreferNoSchedule
                                  - NoExecute
                              key:
                                description: Required. The taint key to be applied to a node.
                                type: string
                                minLength: 1
                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*(\/))?([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]$
                              timeAdded:
                                description: TimeAdded represents the time at which the taint was added.
                                type: string
                                format: date-time
                              value:
                                description: The taint value corresponding to the taint key.
                                type: string
                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*(\/))?([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]$
                          x-kubernetes-list-type: atomic
                        taints:
                          description: taints will be applied to the NodeClaim's node.
                          type: array
                          items:
                            description: |-
                              The node this Taint is attached to has the "effect" on
                              any pod that does not tolerate the Taint.
                            type: object
                            required:
                              - effect
                              - key
                            properties:
                              effect:
                                description: |-
                                  Required. The effect of the taint on pods
                                  that do not tolerate the taint.
                                  Valid effects are NoSchedule, PreferNoSchedule and NoExecute.
                                type: string
                                enum:
                                  - NoSchedule
                                  - PreferNoSchedule
                                  - NoExecute
                              key:
                                description: Required. The taint key to be applied to a node.
                                type: string
                                minLength: 1
                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*(\/))?([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]$
                              timeAdded:
                                description: TimeAdded represents the time at which the taint was added.
                                type: string
                                format: date-time
                              value:
                                description: The taint value corresponding to the taint key.
                                type: string
                                pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*(\/))?([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]$
                          x-kubernetes-list-type: atomic
                        terminationGracePeriod:
                          description: |-
                            TerminationGracePeriod is the maximum duration the controller will wait before forcefully deleting the pods on a node, measured from when deletion is first initiated.

                            Warning: this feature takes precedence over a Pod's terminationGracePeriodSeconds value, and bypasses any blocked PDBs or the karpenter.sh/do-not-disrupt annotation.

                            This field is intended to be used by cluster administrators to enforce that nodes can be cycled within a given time period.
                            When set, drifted nodes will begin draining even if there are pods blocking eviction. Draining will respect PDBs and the do-not-disrupt annotation until the TGP is reached.

                            Karpenter will preemptively delete pods so their terminationGracePeriodSeconds align with the node's terminationGracePeriod.
                            If a pod would be terminated without being granted its full terminationGracePeriodSeconds prior to the node timeout,
                            that pod will be deleted at T = node timeout - pod terminationGracePeriodSeconds.

                            The feature can also be used to allow maximum time limits for long-running jobs which can delay node termination with preStop hooks.
                            If left undefined, the controller will wait indefinitely for pods to be drained.
                          type: string
                          pattern: ^([0-9]+(s|m|h))+$
                weight:
                  description: |-
                    Weight is the priority given to the nodepool during scheduling. A higher
                    numerical weight indicates that this nodepool will be ordered
                    ahead of other nodepools with lower weights. A nodepool with no weight
                    will be treated as if it is a nodepool with a weight of 0.
                    Weight is not supported when replicas is set.
                  type: integer
                  format: int32
                  maximum: 100
                  minimum: 1
              x-kubernetes-validations:
                - rule: has(self.replicas) == has(oldSelf.replicas)
                  message: Cannot transition NodePool between static (replicas set) and dynamic (replicas unset) provisioning modes
                - rule: '!has(self.replicas) || (!has(self.limits) || size(self.limits) == 0 || (size(self.limits) == 1 && ''nodes'' in self.limits))'
                  message: only 'limits.nodes' is supported on static NodePools
                - rule: '!has(self.replicas) || !has(self.weight)'
                  message: '''weight'' is not supported on static NodePools'
            status:
              description: NodePoolStatus defines the observed state of NodePool
              type: object
              properties:
                conditions:
                  description: Conditions contains signals for health and readiness
                  type: array
                  items:
                    description: Condition aliases the upstream type and adds additional helper methods
                    type: object
                    required:
                      - lastTransitionTime
                      - message
                      - reason
                      - status
                      - type
                    properties:
                      lastTransitionTime:
                        description: |-
                          lastTransitionTime is the last time the condition transitioned from one status to another.
                          This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                        type: string
                        format: date-time
                      message:
                        description: |-
                          message is a human readable message indicating details about the transition.
                          This may be an empty string.
                        type: string
                        maxLength: 32768
                      observedGeneration:
                        description: |-
                          observedGeneration represents the .metadata.generation that the condition was set based upon.
                          For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                          with respect to the current state of the instance.
                        type: integer
                        format: int64
                        minimum: 0
                      reason:
                        description: |-
                          reason contains a programmatic identifier indicating the reason for the condition's last transition.
                          Producers of specific condition types may define expected values and meanings for this field,
                          and whether the values are considered a guaranteed API.
                          The value should be a CamelCase string.
                          This field may not be empty.
                        type: string
                        maxLength: 1024
                        minLength: 1
                        pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      status:
                        description: status of the condition, one of True, False, Unknown.
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      type:
                        description: type of condition in CamelCase or in foo.example.com/CamelCase.
                        type: string
                        maxLength: 316
                        pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                  x-kubernetes-list-map-keys:
                    - type
                  x-kubernetes-list-type: map
                nodeClassObservedGeneration:
                  description: |-
                    NodeClassObservedGeneration represents the observed nodeClass generation for referenced nodeClass. If this does not match
                    the actual NodeClass Generation, NodeRegistrationHealthy status condition on the NodePool will be reset
                  type: integer
                  format: int64
                nodes:
                  description: Nodes is the count of nodes associated with this NodePool
                  type: integer
                  format: int64
                  default: 0
                resources:
                  description: Resources is the list of resources that have been provisioned.
                  type: object
                  additionalProperties:
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                    anyOf:
                      - type: integer
                      - type: string
                    x-kubernetes-int-or-string: true
      subresources:
        status: {}
        scale:
          specReplicasPath: .spec.replicas
          statusReplicasPath: .status.nodes
      additionalPrinterColumns:
        - name: NodeClass
          type: string
          jsonPath: .spec.template.spec.nodeClassRef.name
        - name: Nodes
          type: string
          jsonPath: .status.nodes
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Weight
          type: integer
          priority: 1
          jsonPath: .spec.weight
        - name: CPU
          type: string
          priority: 1
          jsonPath: .status.resources.cpu
        - name: Memory
          type: string
          priority: 1
          jsonPath: .status.resources.memory
