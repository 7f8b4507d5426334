---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: aksnodeclasses.karpenter.azure.com
spec:
  group: karpenter.azure.com
  names:
    categories:
    - karpenter
    - nap
    kind: AKSNodeClass
    listKind: AKSNodeClassList
    plural: aksnodeclasses
    shortNames:
    - aksnc
    - aksncs
    singular: aksnodeclass
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=='Ready')].status
      name: Ready
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .spec.imageFamily
      name: ImageFamily
      priority: 1
      type: string
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: 'AKSNodeClass describes the Azure side of a node: its image,
          disk, network and kubelet.'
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
            description: AKSNodeClassSpec is what the nodes are to be. Changing anything
              but tags replaces them.
            properties:
              artifactStreaming:
                description: Streaming of container images.
                properties:
                  enabled:
                    description: Turns it on, which rules out Arm sizes.
                    type: boolean
                type: object
              fipsMode:
                description: Whether nodes run a FIPS image.
                enum:
                - FIPS
                - Disabled
                type: string
              gpu:
                description: GPU drivers.
                properties:
                  mode:
                    default: Driver
                    description: Driver lets AKS install them; None leaves it to you.
                    enum:
                    - Driver
                    - None
                    type: string
                type: object
              imageFamily:
                default: Ubuntu
                description: The operating system of the nodes.
                enum:
                - Ubuntu
                - Ubuntu2204
                - Ubuntu2404
                - AzureLinux
                type: string
              kubelet:
                description: Kubelet settings.
                properties:
                  allowedUnsafeSysctls:
                    description: Unsafe sysctls, or patterns of them, that pods may
                      set.
                    items:
                      type: string
                    type: array
                  containerLogMaxFiles:
                    default: 5
                    description: How many log files a container keeps.
                    format: int32
                    minimum: 2
                    type: integer
                  containerLogMaxSize:
                    default: 50Mi
                    description: The size at which a container's log is rotated.
                    pattern: ^\d+(E|P|T|G|M|K|Ei|Pi|Ti|Gi|Mi|Ki)$
                    type: string
                  cpuCFSQuota:
                    default: true
                    description: Whether CPU limits are enforced.
                    type: boolean
                  cpuCFSQuotaPeriod:
                    default: 100ms
                    description: The period over which CPU limits are enforced.
                    type: string
                  cpuManagerPolicy:
                    default: none
                    description: Whether guaranteed pods get cores of their own.
                    enum:
                    - none
                    - static
                    type: string
                  failSwapOn:
                    description: Whether the kubelet refuses to start with swap on.
                    type: boolean
                  imageGCHighThresholdPercent:
                    description: The disk use above which images are always collected.
                    format: int32
                    maximum: 100
                    minimum: 0
                    type: integer
                  imageGCLowThresholdPercent:
                    description: The disk use below which images are never collected.
                    format: int32
                    maximum: 100
                    minimum: 0
                    type: integer
                  podPidsLimit:
                    description: The most processes in one pod.
                    format: int64
                    type: integer
                  topologyManagerPolicy:
                    default: none
                    description: How pods are aligned with NUMA nodes.
                    enum:
                    - restricted
                    - best-effort
                    - none
                    - single-numa-node
                    type: string
                type: object
                x-kubernetes-validations:
                - message: imageGCHighThresholdPercent must be above imageGCLowThresholdPercent
                  rule: '!has(self.imageGCHighThresholdPercent) || !has(self.imageGCLowThresholdPercent)
                    || self.imageGCLowThresholdPercent < self.imageGCHighThresholdPercent'
              linuxOSConfig:
                description: Kernel settings.
                properties:
                  swapFileSize:
                    description: The size of a swap file, such as 2Gi.
                    pattern: ^\d+(E|P|T|G|M|K|Ei|Pi|Ti|Gi|Mi|Ki)$
                    type: string
                  sysctls:
                    description: Kernel parameters.
                    properties:
                      fsAioMaxNr:
                        description: Sets fs.aio-max-nr.
                        format: int32
                        maximum: 6553500
                        minimum: 65536
                        type: integer
                      fsFileMax:
                        description: Sets fs.file-max.
                        format: int32
                        maximum: 12000500
                        minimum: 8192
                        type: integer
                      fsInotifyMaxUserWatches:
                        description: Sets fs.inotify.max_user_watches.
                        format: int32
                        maximum: 2097152
                        minimum: 781250
                        type: integer
                      fsNrOpen:
                        description: Sets fs.nr_open.
                        format: int32
                        maximum: 20000500
                        minimum: 8192
                        type: integer
                      kernelThreadsMax:
                        description: Sets kernel.threads-max.
                        format: int32
                        maximum: 513785
                        minimum: 20
                        type: integer
                      netCoreNetdevMaxBacklog:
                        description: Sets net.core.netdev_max_backlog.
                        format: int32
                        maximum: 3240000
                        minimum: 1000
                        type: integer
                      netCoreOptmemMax:
                        description: Sets net.core.optmem_max.
                        format: int32
                        maximum: 4194304
                        minimum: 20480
                        type: integer
                      netCoreRmemDefault:
                        description: Sets net.core.rmem_default.
                        format: int32
                        maximum: 134217728
                        minimum: 212992
                        type: integer
                      netCoreRmemMax:
                        description: Sets net.core.rmem_max.
                        format: int32
                        maximum: 134217728
                        minimum: 212992
                        type: integer
                      netCoreSomaxconn:
                        description: Sets net.core.somaxconn.
                        format: int32
                        maximum: 3240000
                        minimum: 4096
                        type: integer
                      netCoreWmemDefault:
                        description: Sets net.core.wmem_default.
                        format: int32
                        maximum: 134217728
                        minimum: 212992
                        type: integer
                      netCoreWmemMax:
                        description: Sets net.core.wmem_max.
                        format: int32
                        maximum: 134217728
                        minimum: 212992
                        type: integer
                      netIPv4IPLocalPortRange:
                        description: Sets net.ipv4.ip_local_port_range, as two ports
                          with a space between.
                        pattern: ^\d+ \d+$
                        type: string
                      netIPv4NeighDefaultGcThresh1:
                        description: Sets net.ipv4.neigh.default.gc_thresh1.
                        format: int32
                        maximum: 80000
                        minimum: 128
                        type: integer
                      netIPv4NeighDefaultGcThresh2:
                        description: Sets net.ipv4.neigh.default.gc_thresh2.
                        format: int32
                        maximum: 90000
                        minimum: 512
                        type: integer
                      netIPv4NeighDefaultGcThresh3:
                        description: Sets net.ipv4.neigh.default.gc_thresh3.
                        format: int32
                        maximum: 100000
                        minimum: 1024
                        type: integer
                      netIPv4TCPFinTimeout:
                        description: Sets net.ipv4.tcp_fin_timeout.
                        format: int32
                        maximum: 120
                        minimum: 5
                        type: integer
                      netIPv4TCPKeepaliveIntvl:
                        description: Sets net.ipv4.tcp_keepalive_intvl.
                        format: int32
                        maximum: 90
                        minimum: 10
                        type: integer
                      netIPv4TCPKeepaliveProbes:
                        description: Sets net.ipv4.tcp_keepalive_probes.
                        format: int32
                        maximum: 15
                        minimum: 1
                        type: integer
                      netIPv4TCPKeepaliveTime:
                        description: Sets net.ipv4.tcp_keepalive_time.
                        format: int32
                        maximum: 432000
                        minimum: 30
                        type: integer
                      netIPv4TCPMaxSynBacklog:
                        description: Sets net.ipv4.tcp_max_syn_backlog.
                        format: int32
                        maximum: 3240000
                        minimum: 128
                        type: integer
                      netIPv4TCPMaxTwBuckets:
                        description: Sets net.ipv4.tcp_max_tw_buckets.
                        format: int32
                        maximum: 1440000
                        minimum: 8000
                        type: integer
                      netIPv4TCPTwReuse:
                        description: Sets net.ipv4.tcp_tw_reuse.
                        type: boolean
                      netNetfilterNfConntrackBuckets:
                        description: Sets net.netfilter.nf_conntrack_buckets.
                        format: int32
                        maximum: 524288
                        minimum: 65536
                        type: integer
                      netNetfilterNfConntrackMax:
                        description: Sets net.netfilter.nf_conntrack_max.
                        format: int32
                        maximum: 2097152
                        minimum: 131072
                        type: integer
                      vmMaxMapCount:
                        description: Sets vm.max_map_count.
                        format: int32
                        maximum: 262144
                        minimum: 65530
                        type: integer
                      vmSwappiness:
                        description: Sets vm.swappiness.
                        format: int32
                        maximum: 100
                        minimum: 0
                        type: integer
                      vmVfsCachePressure:
                        description: Sets vm.vfs_cache_pressure.
                        format: int32
                        maximum: 100
                        minimum: 0
                        type: integer
                    type: object
                    x-kubernetes-validations:
                    - message: netCoreRmemDefault cannot exceed netCoreRmemMax
                      rule: '!has(self.netCoreRmemDefault) || !has(self.netCoreRmemMax)
                        || self.netCoreRmemDefault <= self.netCoreRmemMax'
                    - message: netCoreWmemDefault cannot exceed netCoreWmemMax
                      rule: '!has(self.netCoreWmemDefault) || !has(self.netCoreWmemMax)
                        || self.netCoreWmemDefault <= self.netCoreWmemMax'
                    - message: netIPv4NeighDefaultGcThresh1 cannot exceed netIPv4NeighDefaultGcThresh2
                      rule: '!has(self.netIPv4NeighDefaultGcThresh1) || !has(self.netIPv4NeighDefaultGcThresh2)
                        || self.netIPv4NeighDefaultGcThresh1 <= self.netIPv4NeighDefaultGcThresh2'
                    - message: netIPv4NeighDefaultGcThresh2 cannot exceed netIPv4NeighDefaultGcThresh3
                      rule: '!has(self.netIPv4NeighDefaultGcThresh2) || !has(self.netIPv4NeighDefaultGcThresh3)
                        || self.netIPv4NeighDefaultGcThresh2 <= self.netIPv4NeighDefaultGcThresh3'
                    - message: netIPv4IPLocalPortRange is a first port from 1024 to
                        60999 and a last port, not below it, from 32768 to 65535
                      rule: '!has(self.netIPv4IPLocalPortRange) || (int(self.netIPv4IPLocalPortRange.split(''
                        '')[0]) >= 1024 && int(self.netIPv4IPLocalPortRange.split(''
                        '')[0]) <= 60999 && int(self.netIPv4IPLocalPortRange.split(''
                        '')[1]) >= 32768 && int(self.netIPv4IPLocalPortRange.split(''
                        '')[1]) <= 65535 && int(self.netIPv4IPLocalPortRange.split(''
                        '')[0]) <= int(self.netIPv4IPLocalPortRange.split('' '')[1]))'
                  transparentHugePageDefrag:
                    description: When the kernel compacts memory to make huge pages.
                    enum:
                    - always
                    - defer
                    - defer+madvise
                    - madvise
                    - never
                    type: string
                  transparentHugePageEnabled:
                    description: When the kernel uses transparent huge pages.
                    enum:
                    - always
                    - madvise
                    - never
                    type: string
                type: object
              localDNS:
                description: The DNS cache on each node.
                properties:
                  kubeDNSOverrides:
                    description: Settings for pods with dnsPolicy ClusterFirst.
                    items:
                      description: LocalDNSZone is how the cache treats one DNS zone.
                      properties:
                        cacheDuration:
                          description: How long an answer is kept.
                          pattern: ^([0-9]+(s|m|h))+$
                          type: string
                        forwardDestination:
                          description: Where queries go.
                          enum:
                          - ClusterCoreDNS
                          - VnetDNS
                          type: string
                        forwardPolicy:
                          description: How an upstream server is picked.
                          enum:
                          - Sequential
                          - RoundRobin
                          - Random
                          type: string
                        maxConcurrent:
                          description: The most queries in flight.
                          format: int32
                          minimum: 0
                          type: integer
                        protocol:
                          description: The transport to upstream servers.
                          enum:
                          - PreferUDP
                          - ForceTCP
                          type: string
                        queryLogging:
                          description: Which queries are logged.
                          enum:
                          - Error
                          - Log
                          type: string
                        serveStale:
                          description: Whether expired answers are served.
                          enum:
                          - Verify
                          - Immediate
                          - Disable
                          type: string
                        serveStaleDuration:
                          description: For how long expired answers are served.
                          pattern: ^([0-9]+(s|m|h))+$
                          type: string
                        zone:
                          description: The zone, or a dot for every other.
                          maxLength: 254
                          minLength: 1
                          pattern: ^(\.|[A-Za-z0-9]([A-Za-z0-9_-]{0,61}[A-Za-z0-9])?(\.[A-Za-z0-9]([A-Za-z0-9_-]{0,61}[A-Za-z0-9])?)*\.?)$
                          type: string
                      required:
                      - cacheDuration
                      - forwardDestination
                      - forwardPolicy
                      - maxConcurrent
                      - protocol
                      - queryLogging
                      - serveStale
                      - serveStaleDuration
                      - zone
                      type: object
                      x-kubernetes-validations:
                      - message: a zone under cluster.local cannot be forwarded to
                          VnetDNS
                        rule: self.forwardDestination != 'VnetDNS' || !self.zone.endsWith('cluster.local')
                      - message: serveStale Verify does not work with protocol ForceTCP
                        rule: self.serveStale != 'Verify' || self.protocol != 'ForceTCP'
                    maxItems: 100
                    type: array
                    x-kubernetes-list-map-keys:
                    - zone
                    x-kubernetes-list-type: map
                    x-kubernetes-validations:
                    - message: the zones . and cluster.local are both needed
                      rule: self.exists(o, o.zone == '.') && self.exists(o, o.zone
                        == 'cluster.local')
                  mode:
                    description: Required turns it on, which needs 4 vCPUs. Preferred
                      leaves the choice to the provider.
                    enum:
                    - Preferred
                    - Required
                    - Disabled
                    type: string
                  vnetDNSOverrides:
                    description: Settings for the node itself and pods with dnsPolicy
                      Default.
                    items:
                      description: LocalDNSZone is how the cache treats one DNS zone.
                      properties:
                        cacheDuration:
                          description: How long an answer is kept.
                          pattern: ^([0-9]+(s|m|h))+$
                          type: string
                        forwardDestination:
                          description: Where queries go.
                          enum:
                          - ClusterCoreDNS
                          - VnetDNS
                          type: string
                        forwardPolicy:
                          description: How an upstream server is picked.
                          enum:
                          - Sequential
                          - RoundRobin
                          - Random
                          type: string
                        maxConcurrent:
                          description: The most queries in flight.
                          format: int32
                          minimum: 0
                          type: integer
                        protocol:
                          description: The transport to upstream servers.
                          enum:
                          - PreferUDP
                          - ForceTCP
                          type: string
                        queryLogging:
                          description: Which queries are logged.
                          enum:
                          - Error
                          - Log
                          type: string
                        serveStale:
                          description: Whether expired answers are served.
                          enum:
                          - Verify
                          - Immediate
                          - Disable
                          type: string
                        serveStaleDuration:
                          description: For how long expired answers are served.
                          pattern: ^([0-9]+(s|m|h))+$
                          type: string
                        zone:
                          description: The zone, or a dot for every other.
                          maxLength: 254
                          minLength: 1
                          pattern: ^(\.|[A-Za-z0-9]([A-Za-z0-9_-]{0,61}[A-Za-z0-9])?(\.[A-Za-z0-9]([A-Za-z0-9_-]{0,61}[A-Za-z0-9])?)*\.?)$
                          type: string
                      required:
                      - cacheDuration
                      - forwardDestination
                      - forwardPolicy
                      - maxConcurrent
                      - protocol
                      - queryLogging
                      - serveStale
                      - serveStaleDuration
                      - zone
                      type: object
                      x-kubernetes-validations:
                      - message: a zone under cluster.local cannot be forwarded to
                          VnetDNS
                        rule: self.forwardDestination != 'VnetDNS' || !self.zone.endsWith('cluster.local')
                      - message: serveStale Verify does not work with protocol ForceTCP
                        rule: self.serveStale != 'Verify' || self.protocol != 'ForceTCP'
                    maxItems: 100
                    type: array
                    x-kubernetes-list-map-keys:
                    - zone
                    x-kubernetes-list-type: map
                    x-kubernetes-validations:
                    - message: the zones . and cluster.local are both needed
                      rule: self.exists(o, o.zone == '.') && self.exists(o, o.zone
                        == 'cluster.local')
                    - message: only zones under cluster.local can be forwarded to
                        ClusterCoreDNS
                      rule: self.all(o, o.forwardDestination != 'ClusterCoreDNS' ||
                        o.zone.endsWith('cluster.local'))
                required:
                - kubeDNSOverrides
                - mode
                - vnetDNSOverrides
                type: object
              maxPods:
                description: The most pods on one node. The default is 30 on a node
                  subnet and 250 otherwise.
                format: int32
                maximum: 250
                minimum: 10
                type: integer
              osDiskSizeGB:
                default: 128
                description: The size of the OS disk. Despite the name, the unit is
                  GiB.
                format: int32
                maximum: 2048
                minimum: 30
                type: integer
              security:
                description: Encryption at host and trusted launch.
                properties:
                  encryptionAtHost:
                    description: Encrypts the temp disk and disk caches on the host.
                    type: boolean
                  trustedLaunch:
                    description: Trusted launch is on when either of its parts is.
                    properties:
                      secureBoot:
                        description: Boots signed kernels and drivers only.
                        type: boolean
                      vtpm:
                        description: Gives the VM a virtual TPM.
                        type: boolean
                    type: object
                type: object
              tags:
                additionalProperties:
                  type: string
                description: Azure tags for each node's resources.
                type: object
                x-kubernetes-validations:
                - message: a tag name has at most 512 characters
                  rule: self.all(name, name.size() <= 512)
                - message: a tag name cannot hold any of < > % & ?
                  rule: '!self.exists(name, name.matches(''[<>%&?]''))'
                - message: a tag name cannot hold a backslash
                  rule: '!self.exists(name, name.contains(''\\''))'
                - message: a tag value has at most 256 characters
                  rule: self.all(name, self[name].size() <= 256)
              vnetSubnetID:
                description: The subnet that nodes join. Without it they join the
                  cluster's.
                pattern: (?i)^\/subscriptions\/[^\/]+\/resourceGroups\/[a-zA-Z0-9_\-().]{0,89}[a-zA-Z0-9_\-()]\/providers\/Microsoft\.Network\/virtualNetworks\/[^\/]+\/subnets\/[^\/]+$
                type: string
            type: object
            x-kubernetes-validations:
            - message: Ubuntu2404 has no FIPS image
              rule: '!has(self.fipsMode) || self.fipsMode != ''FIPS'' || (has(self.imageFamily)
                && self.imageFamily != ''Ubuntu2404'')'
            - message: FIPS on Ubuntu2204 needs trusted launch
              rule: '!has(self.fipsMode) || self.fipsMode != ''FIPS'' || !has(self.imageFamily)
                || self.imageFamily != ''Ubuntu2204'' || (has(self.security) && has(self.security.trustedLaunch)
                && ((has(self.security.trustedLaunch.vtpm) && self.security.trustedLaunch.vtpm)
                || (has(self.security.trustedLaunch.secureBoot) && self.security.trustedLaunch.secureBoot)))'
            - message: FIPS with trusted launch needs imageFamily Ubuntu or Ubuntu2204
              rule: '!has(self.fipsMode) || self.fipsMode != ''FIPS'' || !has(self.imageFamily)
                || self.imageFamily in [''Ubuntu'', ''Ubuntu2204''] || !(has(self.security)
                && has(self.security.trustedLaunch) && ((has(self.security.trustedLaunch.vtpm)
                && self.security.trustedLaunch.vtpm) || (has(self.security.trustedLaunch.secureBoot)
                && self.security.trustedLaunch.secureBoot)))'
            - message: a swap file needs kubelet.failSwapOn set to false
              rule: '!(has(self.linuxOSConfig) && has(self.linuxOSConfig.swapFileSize))
                || (has(self.kubelet) && has(self.kubelet.failSwapOn) && !self.kubelet.failSwapOn)'
          status:
            description: AKSNodeClassStatus is what the provider has resolved.
            properties:
              conditions:
                description: Whether nodes can be launched, and if not, why.
                items:
                  description: Condition aliases the upstream type and adds additional
                    helper methods
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              images:
                description: The images that new nodes get.
                items:
                  description: NodeImage is an image and the nodes that it suits.
                  properties:
                    id:
                      description: The image's Azure ID.
                      type: string
                    requirements:
                      description: The nodes that it suits.
                      items:
                        description: |-
                          A node selector requirement is a selector that contains values, a key, and an operator
                          that relates the key and values.
                        properties:
                          key:
                            description: The label key that the selector applies to.
                            type: string
                          operator:
                            description: |-
                              Represents a key's relationship to a set of values.
                              Valid operators are In, NotIn, Exists, DoesNotExist. Gt, and Lt.
                            type: string
                          values:
                            description: |-
                              An array of string values. If the operator is In or NotIn,
                              the values array must be non-empty. If the operator is Exists or DoesNotExist,
                              the values array must be empty. If the operator is Gt or Lt, the values
                              array must have a single element, which will be interpreted as an integer.
                              This array is replaced during a strategic merge patch.
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                        required:
                        - key
                        - operator
                        type: object
                      type: array
                  required:
                  - id
                  - requirements
                  type: object
                type: array
              kubernetesVersion:
                description: The Kubernetes version of new nodes.
                type: string
              localDNSState:
                description: Whether new nodes get LocalDNS.
                enum:
                - Enabled
                - Disabled
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
