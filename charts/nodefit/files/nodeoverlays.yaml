# Written by make generate from the Go module sigs.k8s.io/karpenter (Apache License 2.0).
kind: CustomResourceDefinition
apiVersion: apiextensions.k8s.io/v1
metadata:
  name: nodeoverlays.karpenter.sh
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
spec:
  group: karpenter.sh
  names:
    plural: nodeoverlays
    singular: nodeoverlay
    shortNames:
      - overlays
    kind: NodeOverlay
    listKind: NodeOverlayList
    categories:
      - karpenter
  scope: Cluster
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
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
              type: object
              required:
                - requirements
              properties:
                capacity:
                  description: |-
                    Capacity adds extended resources only, and does not replace any existing resources.
                    These extended resources are appended to the node's existing resource list.
                    Note: This field does not modify or override standard resources like cpu, memory, ephemeral-storage, or pods.
                  type: object
                  additionalProperties:
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                    anyOf:
                      - type: integer
                      - type: string
                    x-kubernetes-int-or-string: true
                  x-kubernetes-validations:
                    - rule: self.all(x, !(x in ['cpu', 'memory', 'ephemeral-storage', 'pods']))
                      message: invalid resource restricted
                price:
                  description: Price specifies amount for an instance types that match the specified labels. Users can override prices using a signed float representing the price override
                  type: string
                  pattern: ^\d+(\.\d+)?$
                priceAdjustment:
                  description: |-
                    PriceAdjustment specifies the price change for matching instance types. Accepts either:
                    - A fixed price modifier (e.g., -0.5, 1.2)
                    - A percentage modifier (e.g., +10% for increase, -15% for decrease)
                  type: string
                  pattern: ^(([+-]{1}(\d*\.?\d+))|(\+{1}\d*\.?\d+%)|(^(-\d{1,2}(\.\d+)?%)$)|(-100%))$
                requirements:
                  description: |-
                    requirements constrain when this NodeOverlay is applied during scheduling simulations.
                    These requirements can match:
                    - Well-known labels (e.g., node.kubernetes.io/instance-type, karpenter.sh/nodepool)
                    - Custom labels from NodePool's spec.template.labels
                  type: array
                  maxItems: 100
                  items:
                    description: |-
                      A node selector requirement is a selector that contains values, a key, an operator that relates the key and values
                      to have at least that many values.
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
                          - rule: self != "kubernetes.io/hostname"
                            message: label "kubernetes.io/hostname" is restricted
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
                        type: array
                        maxLength: 63
                        pattern: ^(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])?$
                        items:
                          type: string
                        x-kubernetes-list-type: atomic
                  x-kubernetes-list-type: atomic
                  x-kubernetes-validations:
                    - rule: 'self.all(x, x.operator == ''NotIn'' ? x.values.size() != 0 : true)'
                      message: requirements with operator 'NotIn' must have a value defined
                    - rule: 'self.all(x, x.operator == ''In'' ? x.values.size() != 0 : true)'
                      message: requirements with operator 'In' must have a value defined
                    - rule: 'self.all(x, (x.operator == ''Gt'' || x.operator == ''Lt'' || x.operator == ''Gte'' || x.operator == ''Lte'') ? (x.values.size() == 1 && int(x.values[0]) >= 0) : true)'
                      message: requirements operator 'Gt', 'Lt', 'Gte' or 'Lte' must have a single positive integer value
                weight:
                  description: |-
                    Weight defines the priority of this NodeOverlay when overriding node attributes.
                    NodeOverlays with higher numerical weights take precedence over those with lower weights.
                    If no weight is specified, the NodeOverlay is treated as having a weight of 0.
                    When multiple NodeOverlays have identical weights, they are merged in alphabetical order.
                  type: integer
                  format: int32
                  maximum: 10000
                  minimum: 1
              x-kubernetes-validations:
                - rule: '!has(self.price) || !has(self.priceAdjustment)'
                  message: cannot set both 'price' and 'priceAdjustment'
            status:
              description: NodeOverlayStatus defines the observed state of NodeOverlay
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
      subresources:
        status: {}
      additionalPrinterColumns:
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
