# Written by make generate.
kind: CustomResourceDefinition
apiVersion: apiextensions.k8s.io/v1
metadata:
  name: aksnodeclasses.karpenter.azure.com
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
spec:
  group: karpenter.azure.com
  names:
    plural: aksnodeclasses
    singular: aksnodeclass
    shortNames:
      - aksnc
      - aksncs
    kind: AKSNodeClass
    listKind: AKSNodeClassList
    categories:
      - karpenter
      - nap
  scope: Cluster
  versions:
    - name: v1beta1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          description: 'AKSNodeClass describes the Azure side of a node: its image, disk, network and kubelet.'
          type: object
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
              description: AKSNodeClassSpec is what the nodes are to be. Changing anything but tags replaces them.
              type: object
              properties:
                artifactStreaming:
                  description: Streaming of container images.
                  type: object
                  properties:
                    enabled:
                      description: Turns it on, which rules out Arm sizes.
                      type: boolean
                fipsMode:
                  description: Whether nodes run a FIPS image.
                  type: string
                  enum:
                    - FIPS
                    - Disabled
                gpu:
                  description: GPU drivers.
                  type: object
                  properties:
                    mode:
                      description: Driver lets AKS install them; None leaves it to you.
                      type: string
                      default: Driver
                      enum:
                        - Driver
                        - None
                imageFamily:
                  description: The operating system of the nodes.
                  type: string
                  default: Ubuntu
                  enum:
                    - Ubuntu
                    - Ubuntu2204
                    - Ubuntu2404
                    - AzureLinux
                kubelet:
                  description: Kubelet settings.
                  type: object
                  properties:
                    allowedUnsafeSysctls:
                      description: Unsafe sysctls, or patterns of them, that pods may set.
                      type: array
                      items:
                        type: string
                    containerLogMaxFiles:
                      description: How many log files a container keeps.
                      type: integer
                      format: int32
                      default: 5
                      minimum: 2
                    containerLogMaxSize:
                      description: The size at which a container's log is rotated.
                      type: string
                      default: 50Mi
                      pattern: ^\d+(E|P|T|G|M|K|Ei|Pi|Ti|Gi|Mi|Ki)$
                    cpuCFSQuota:
                      description: Whether CPU limits are enforced.
                      type: boolean
                      default: true
                    cpuCFSQuotaPeriod:
                      description: The period over which CPU limits are enforced.
                      type: string
                      default: 100ms
                    cpuManagerPolicy:
                      description: Whether guaranteed pods get cores of their own.
                      type: string
                      default: none
                      enum:
                        - none
                        - static
                    failSwapOn:
                      description: Whether the kubelet refuses to start with swap on.
                      type: boolean
                    imageGCHighThresholdPercent:
                      description: The disk use above which images are always collected.
                      type: integer
                      format: int32
                      maximum: 100
                      minimum: 0
                    imageGCLowThresholdPercent:
                      description: The disk use below which images are never collected.
                      type: integer
                      format: int32
                      maximum: 100
                      minimum: 0
                    podPidsLimit:
                      description: The most processes in one pod.
                      type: integer
                      format: int64
                    topologyManagerPolicy:
                      description: How pods are aligned with NUMA nodes.
                      type: string
                      default: none
                      enum:
                        - restricted
                        - best-effort
                        - none
                        - single-numa-node
                  x-kubernetes-validations:
                    - rule: '!has(self.imageGCHighThresholdPercent) || !has(self.imageGCLowThresholdPercent) || self.imageGCLowThresholdPercent < self.imageGCHighThresholdPercent'
                      message: imageGCHighThresholdPercent must be above imageGCLowThresholdPercent
                linuxOSConfig:
                  description: Kernel settings.
                  type: object
                  properties:
                    swapFileSize:
                      description: The size of a swap file, such as 2Gi.
                      type: string
                      pattern: ^\d+(E|P|T|G|M|K|Ei|Pi|Ti|Gi|Mi|Ki)$
                    sysctls:
                      description: Kernel parameters.
                      type: object
                      properties:
                        fsAioMaxNr:
                          description: Sets fs.aio-max-nr.
                          type: integer
                          format: int32
                          maximum: 6553500
                          minimum: 65536
                        fsFileMax:
                          description: Sets fs.file-max.
                          type: integer
                          format: int32
                          maximum: 12000500
                          minimum: 8192
                        fsInotifyMaxUserWatches:
                          description: Sets fs.inotify.max_user_watches.
                          type: integer
                          format: int32
                          maximum: 2097152
                          minimum: 781250
                        fsNrOpen:
                          description: Sets fs.nr_open.
                          type: integer
                          format: int32
                          maximum: 20000500
                          minimum: 8192
                        kernelThreadsMax:
                          description: Sets kernel.threads-max.
                          type: integer
                          format: int32
                          maximum: 513785
                          minimum: 20
                        netCoreNetdevMaxBacklog:
                          description: Sets net.core.netdev_max_backlog.
                          type: integer
                          format: int32
                          maximum: 3240000
                          minimum: 1000
                        netCoreOptmemMax:
                          description: Sets net.core.optmem_max.
                          type: integer
                          format: int32
                          maximum: 4194304
                          minimum: 20480
                        netCoreRmemDefault:
                          description: Sets net.core.rmem_default.
                          type: integer
                          format: int32
                          maximum: 134217728
                          minimum: 212992
                        netCoreRmemMax:
                          description: Sets net.core.rmem_max.
                          type: integer
                          format: int32
                          maximum: 134217728
                          minimum: 212992
                        netCoreSomaxconn:
                          description: Sets net.core.somaxconn.
                          type: integer
                          format: int32
                          maximum: 3240000
                          minimum: 4096
                        netCoreWmemDefault:
                          description: Sets net.core.wmem_default.
                          type: integer
                          format: int32
                          maximum: 134217728
                          minimum: 212992
                        netCoreWmemMax:
                          description: Sets net.core.wmem_max.
                          type: integer
                          format: int32
                          maximum: 134217728
                          minimum: 212992
                        netIPv4IPLocalPortRange:
                          description: Sets net.ipv4.ip_local_port_range, as two ports with a space between.
                          type: string
                          pattern: ^\d+ \d+$
                        netIPv4NeighDefaultGcThresh1:
                          description: Sets net.ipv4.neigh.default.gc_thresh1.
                          type: integer
                          format: int32
                          maximum: 80000
                          minimum: 128
                        netIPv4NeighDefaultGcThresh2:
                          description: Sets net.ipv4.neigh.default.gc_thresh2.
                          type: integer
                          format: int32
                          maximum: 90000
                          minimum: 512
                        netIPv4NeighDefaultGcThresh3:
                          description: Sets net.ipv4.neigh.default.gc_thresh3.
                          type: integer
                          format: int32
                          maximum: 100000
                          minimum: 1024
                        netIPv4TCPFinTimeout:
                          description: Sets net.ipv4.tcp_fin_timeout.
                          type: integer
                          format: int32
                          maximum: 120
                          minimum: 5
                        netIPv4TCPKeepaliveIntvl:
                          description: Sets net.ipv4.tcp_keepalive_intvl.
                          type: integer
                          format: int32
                          maximum: 90
                          minimum: 10
                        netIPv4TCPKeepaliveProbes:
                          description: Sets net.ipv4.tcp_keepalive_probes.
                          type: integer
                          format: int32
                          maximum: 15
                          minimum: 1
                        netIPv4TCPKeepaliveTime:
                          description: Sets net.ipv4.tcp_keepalive_time.
                          type: integer
                          format: int32
                          maximum: 432000
                          minimum: 30
                        netIPv4TCPMaxSynBacklog:
                          description: Sets net.ipv4.tcp_max_syn_backlog.
                          type: integer
                          format: int32
                          maximum: 3240000
                          minimum: 128
                        netIPv4TCPMaxTwBuckets:
                          description: Sets net.ipv4.tcp_max_tw_buckets.
                          type: integer
                          format: int32
                          maximum: 1440000
                          minimum: 8000
                        netIPv4TCPTwReuse:
                          description: Sets net.ipv4.tcp_tw_reuse.
                          type: boolean
                        netNetfilterNfConntrackBuckets:
                          description: Sets net.netfilter.nf_conntrack_buckets.
                          type: integer
                          format: int32
                          maximum: 524288
                          minimum: 65536
                        netNetfilterNfConntrackMax:
                          description: Sets net.netfilter.nf_conntrack_max.
                          type: integer
                          format: int32
                          maximum: 2097152
                          minimum: 131072
                        vmMaxMapCount:
                          description: Sets vm.max_map_count.
                          type: integer
                          format: int32
                          maximum: 262144
                          minimum: 65530
                        vmSwappiness:
                          description: Sets vm.swappiness.
                          type: integer
                          format: int32
                          maximum: 100
                          minimum: 0
                        vmVfsCachePressure:
                          description: Sets vm.vfs_cache_pressure.
                          type: integer
                          format: int32
                          maximum: 100
                          minimum: 0
                      x-kubernetes-validations:
                        - rule: '!has(self.netCoreRmemDefault) || !has(self.netCoreRmemMax) || self.netCoreRmemDefault <= self.netCoreRmemMax'
                          message: netCoreRmemDefault cannot exceed netCoreRmemMax
                        - rule: '!has(self.netCoreWmemDefault) || !has(self.netCoreWmemMax) || self.netCoreWmemDefault <= self.netCoreWmemMax'
                          message: netCoreWmemDefault cannot exceed netCoreWmemMax
                        - rule: '!has(self.netIPv4NeighDefaultGcThresh1) || !has(self.netIPv4NeighDefaultGcThresh2) || self.netIPv4NeighDefaultGcThresh1 <= self.netIPv4NeighDefaultGcThresh2'
                          message: netIPv4NeighDefaultGcThresh1 cannot exceed netIPv4NeighDefaultGcThresh2
                        - rule: '!has(self.netIPv4NeighDefaultGcThresh2) || !has(self.netIPv4NeighDefaultGcThresh3) || self.netIPv4NeighDefaultGcThresh2 <= self.netIPv4NeighDefaultGcThresh3'
                          message: netIPv4NeighDefaultGcThresh2 cannot exceed netIPv4NeighDefaultGcThresh3
                        - rule: '!has(self.netIPv4IPLocalPortRange) || (int(self.netIPv4IPLocalPortRange.split('' '')[0]) >= 1024 && int(self.netIPv4IPLocalPortRange.split('' '')[0]) <= 60999 && int(self.netIPv4IPLocalPortRange.split('' '')[1]) >= 32768 && int(self.netIPv4IPLocalPortRange.split('' '')[1]) <= 65535 && int(self.netIPv4IPLocalPortRange.split('' '')[0]) <= int(self.netIPv4IPLocalPortRange.split('' '')[1]))'
                          message: netIPv4IPLocalPortRange is a first port from 1024 to 60999 and a last port, not below it, from 32768 to 65535
                    transparentHugePageDefrag:
                      description: When the kernel compacts memory to make huge pages.
                      type: string
                      enum:
                        - always
                        - defer
                        - defer+madvise
                        - madvise
                        - never
                    transparentHugePageEnabled:
                      description: When the kernel uses transparent huge pages.
                      type: string
                      enum:
                        - always
                        - madvise
                        - never
                localDNS:
                  description: The DNS cache on each node.
                  type: object
                  required:
                    - kubeDNSOverrides
                    - mode
                    - vnetDNSOverrides
                  properties:
                    kubeDNSOverrides:
                      description: Settings for pods with dnsPolicy ClusterFirst.
                      type: array
                      maxItems: 100
                      items:
                        description: LocalDNSZone is how the cache treats one DNS zone.
                        type: object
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
                        properties:
                          cacheDuration:
                            description: How long an answer is kept.
                            type: string
                            pattern: ^([0-9]+(s|m|h))+$
                          forwardDestination:
                            description: Where queries go.
                            type: string
                            enum:
                              - ClusterCoreDNS
                              - VnetDNS
                          forwardPolicy:
                            description: How an upstream server is picked.
                            type: string
                            enum:
                              - Sequential
                              - RoundRobin
                              - Random
                          maxConcurrent:
                            description: The most queries in flight.
                            type: integer
                            format: int32
                            minimum: 0
                          protocol:
                            description: The transport to upstream servers.
                            type: string
                            enum:
                              - PreferUDP
                              - ForceTCP
                          queryLogging:
                            description: Which queries are logged.
                            type: string
                            enum:
                              - Error
                              - Log
                          serveStale:
                            description: Whether expired answers are served.
                            type: string
                            enum:
                              - Verify
                              - Immediate
                              - Disable
                          serveStaleDuration:
                            description: For how long expired answers are served.
                            type: string
                            pattern: ^([0-9]+(s|m|h))+$
                          zone:
                            description: The zone, or a dot for every other.
                            type: string
                            maxLength: 254
                            minLength: 1
                            pattern: ^(\.|[A-Za-z0-9]([A-Za-z0-9_-]{0,61}[A-Za-z0-9])?(\.[A-Za-z0-9]([A-Za-z0-9_-]{0,61}[A-Za-z0-9])?)*\.?)$
                        x-kubernetes-validations:
                          - rule: self.forwardDestination != 'VnetDNS' || !self.zone.endsWith('cluster.local')
                            message: a zone under cluster.local cannot be forwarded to VnetDNS
                          - rule: self.serveStale != 'Verify' || self.protocol != 'ForceTCP'
                            message: serveStale Verify does not work with protocol ForceTCP
                      x-kubernetes-list-map-keys:
                        - zone
                      x-kubernetes-list-type: map
                      x-kubernetes-validations:
                        - rule: self.exists(o, o.zone == '.') && self.exists(o, o.zone == 'cluster.local')
                          message: the zones . and cluster.local are both needed
                    mode:
                      description: Required turns it on, which needs 4 vCPUs. Preferred leaves the choice to the provider.
                      type: string
                      enum:
                        - Preferred
                        - Required
                        - Disabled
                    vnetDNSOverrides:
                      description: Settings for the node itself and pods with dnsPolicy Default.
                      type: array
                      maxItems: 100
                      items:
                        description: LocalDNSZone is how the cache treats one DNS zone.
                        type: object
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
                        properties:
                          cacheDuration:
                            description: How long an answer is kept.
                            type: string
                            pattern: ^([0-9]+(s|m|h))+$
                          forwardDestination:
                            description: Where queries go.
                            type: string
                            enum:
                              - ClusterCoreDNS
                              - VnetDNS
                          forwardPolicy:
                            description: How an upstream server is picked.
                            type: string
                            enum:
                              - Sequential
                              - RoundRobin
                              - Random
                          maxConcurrent:
                            description: The most queries in flight.
                            type: integer
                            format: int32
                            minimum: 0
                          protocol:
                            description: The transport to upstream servers.
                            type: string
                            enum:
                              - PreferUDP
                              - ForceTCP
                          queryLogging:
                            description: Which queries are logged.
                            type: string
                            enum:
                              - Error
                              - Log
                          serveStale:
                            description: Whether expired answers are served.
                            type: string
                            enum:
                              - Verify
                              - Immediate
                              - Disable
                          serveStaleDuration:
                            description: For how long expired answers are served.
                            type: string
                            pattern: ^([0-9]+(s|m|h))+$
                          zone:
                            description: The zone, or a dot for every other.
                            type: string
                            maxLength: 254
                            minLength: 1
                            pattern: ^(\.|[A-Za-z0-9]([A-Za-z0-9_-]{0,61}[A-Za-z0-9])?(\.[A-Za-z0-9]([A-Za-z0-9_-]{0,61}[A-Za-z0-9])?)*\.?)$
                        x-kubernetes-validations:
                          - rule: self.forwardDestination != 'VnetDNS' || !self.zone.endsWith('cluster.local')
                            message: a zone under cluster.local cannot be forwarded to VnetDNS
                          - rule: self.serveStale != 'Verify' || self.protocol != 'ForceTCP'
                            message: serveStale Verify does not work with protocol ForceTCP
                      x-kubernetes-list-map-keys:
                        - zone
                      x-kubernetes-list-type: map
                      x-kubernetes-validations:
                        - rule: self.exists(o, o.zone == '.') && self.exists(o, o.zone == 'cluster.local')
                          message: the zones . and cluster.local are both needed
                        - rule: self.all(o, o.forwardDestination != 'ClusterCoreDNS' || o.zone.endsWith('cluster.local'))
                          message: only zones under cluster.local can be forwarded to ClusterCoreDNS
                maxPods:
                  description: The most pods on one node. The default is 30 on a node subnet and 250 otherwise.
                  type: integer
                  format: int32
                  maximum: 250
                  minimum: 10
                osDiskSizeGB:
                  description: The size of the OS disk. Despite the name, the unit is GiB.
                  type: integer
                  format: int32
                  default: 128
                  maximum: 2048
                  minimum: 30
                security:
                  description: Encryption at host and trusted launch.
                  type: object
                  properties:
                    encryptionAtHost:
                      description: Encrypts the temp disk and disk caches on the host.
                      type: boolean
                    trustedLaunch:
                      description: Trusted launch is on when either of its parts is.
                      type: object
                      properties:
                        secureBoot:
                          description: Boots signed kernels and drivers only.
                          type: boolean
                        vtpm:
                          description: Gives the VM a virtual TPM.
                          type: boolean
                tags:
                  description: Azure tags for each node's resources.
                  type: object
                  additionalProperties:
                    type: string
                  x-kubernetes-validations:
                    - rule: self.all(name, name.size() <= 512)
                      message: a tag name has at most 512 characters
                    - rule: '!self.exists(name, name.matches(''[<>%&?]''))'
                      message: a tag name cannot hold any of < > % & ?
                    - rule: '!self.exists(name, name.contains(''\\''))'
                      message: a tag name cannot hold a backslash
                    - rule: self.all(name, self[name].size() <= 256)
                      message: a tag value has at most 256 characters
                vnetSubnetID:
                  description: The subnet that nodes join. Without it they join the cluster's.
                  type: string
                  pattern: (?i)^\/subscriptions\/[^\/]+\/resourceGroups\/[a-zA-Z0-9_\-().]{0,89}[a-zA-Z0-9_\-()]\/providers\/Microsoft\.Network\/virtualNetworks\/[^\/]+\/subnets\/[^\/]+$
              x-kubernetes-validations:
                - rule: '!has(self.fipsMode) || self.fipsMode != ''FIPS'' || (has(self.imageFamily) && self.imageFamily != ''Ubuntu2404'')'
                  message: Ubuntu2404 has no FIPS image
                - rule: '!has(self.fipsMode) || self.fipsMode != ''FIPS'' || !has(self.imageFamily) || self.imageFamily != ''Ubuntu2204'' || (has(self.security) && has(self.security.trustedLaunch) && ((has(self.security.trustedLaunch.vtpm) && self.security.trustedLaunch.vtpm) || (has(self.security.trustedLaunch.secureBoot) && self.security.trustedLaunch.secureBoot)))'
                  message: FIPS on Ubuntu2204 needs trusted launch
                - rule: '!has(self.fipsMode) || self.fipsMode != ''FIPS'' || !has(self.imageFamily) || self.imageFamily in [''Ubuntu'', ''Ubuntu2204''] || !(has(self.security) && has(self.security.trustedLaunch) && ((has(self.security.trustedLaunch.vtpm) && self.security.trustedLaunch.vtpm) || (has(self.security.trustedLaunch.secureBoot) && self.security.trustedLaunch.secureBoot)))'
                  message: FIPS with trusted launch needs imageFamily Ubuntu or Ubuntu2204
                - rule: '!(has(self.linuxOSConfig) && has(self.linuxOSConfig.swapFileSize)) || (has(self.kubelet) && has(self.kubelet.failSwapOn) && !self.kubelet.failSwapOn)'
                  message: a swap file needs kubelet.failSwapOn set to false
            status:
              description: AKSNodeClassStatus is what the provider has resolved.
              type: object
              properties:
                conditions:
                  description: Whether nodes can be launched, and if not, why.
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
                images:
                  description: The images that new nodes get.
                  type: array
                  items:
                    description: NodeImage is an image and the nodes that it suits.
                    type: object
                    required:
                      - id
                      - requirements
                    properties:
                      id:
                        description: The image's Azure ID.
                        type: string
                      requirements:
                        description: The nodes that it suits.
                        type: array
                        items:
                          description: |-
                            A node selector requirement is a selector that contains values, a key, and an operator
                            that relates the key and values.
                          type: object
                          required:
                            - key
                            - operator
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
                              type: array
                              items:
                                type: string
                              x-kubernetes-list-type: atomic
                kubernetesVersion:
                  description: The Kubernetes version of new nodes.
                  type: string
                localDNSState:
                  description: Whether new nodes get LocalDNS.
                  type: string
                  enum:
                    - Enabled
                    - Disabled
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=='Ready')].status
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: ImageFamily
          type: string
          priority: 1
          jsonPath: .spec.imageFamily
    - name: v1alpha2
      served: true
      storage: false
      deprecated: true
      schema:
        openAPIV3Schema:
          description: 'AKSNodeClass describes the Azure side of a node: its image, disk, network and kubelet.'
          type: object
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
              description: AKSNodeClassSpec is what the nodes are to be. Changing anything but tags replaces them.
              type: object
              properties:
                artifactStreaming:
                  description: Streaming of container images.
                  type: object
                  properties:
                    enabled:
                      description: Turns it on, which rules out Arm sizes.
                      type: boolean
                fipsMode:
                  description: Whether nodes run a FIPS image.
                  type: string
                  enum:
                    - FIPS
                    - Disabled
                gpu:
                  description: GPU drivers.
                  type: object
                  properties:
                    mode:
                      description: Driver lets AKS install them; None leaves it to you.
                      type: string
                      default: Driver
                      enum:
                        - Driver
                        - None
                imageFamily:
                  description: The operating system of the nodes.
                  type: string
                  default: Ubuntu
                  enum:
                    - Ubuntu
                    - Ubuntu2204
                    - Ubuntu2404
                    - AzureLinux
                kubelet:
                  description: Kubelet settings.
                  type: object
                  properties:
                    allowedUnsafeSysctls:
                      description: Unsafe sysctls, or patterns of them, that pods may set.
                      type: array
                      items:
                        type: string
                    containerLogMaxFiles:
                      description: How many log files a container keeps.
                      type: integer
                      format: int32
                      default: 5
                      minimum: 2
                    containerLogMaxSize:
                      description: The size at which a container's log is rotated.
                      type: string
                      default: 50Mi
                      pattern: ^\d+(E|P|T|G|M|K|Ei|Pi|Ti|Gi|Mi|Ki)$
                    cpuCFSQuota:
                      description: Whether CPU limits are enforced.
                      type: boolean
                      default: true
                    cpuCFSQuotaPeriod:
                      description: The period over which CPU limits are enforced.
                      type: string
                      default: 100ms
                    cpuManagerPolicy:
                      description: Whether guaranteed pods get cores of their own.
                      type: string
                      default: none
                      enum:
                        - none
                        - static
                    failSwapOn:
                      description: Whether the kubelet refuses to start with swap on.
                      type: boolean
                    imageGCHighThresholdPercent:
                      description: The disk use above which images are always collected.
                      type: integer
                      format: int32
                      maximum: 100
                      minimum: 0
                    imageGCLowThresholdPercent:
                      description: The disk use below which images are never collected.
                      type: integer
                      format: int32
                      maximum: 100
                      minimum: 0
                    podPidsLimit:
                      description: The most processes in one pod.
                      type: integer
                      format: int64
                    topologyManagerPolicy:
                      description: How pods are aligned with NUMA nodes.
                      type: string
                      default: none
                      enum:
                        - restricted
                        - best-effort
                        - none
                        - single-numa-node
                  x-kubernetes-validations:
                    - rule: '!has(self.imageGCHighThresholdPercent) || !has(self.imageGCLowThresholdPercent) || self.imageGCLowThresholdPercent < self.imageGCHighThresholdPercent'
                      message: imageGCHighThresholdPercent must be above imageGCLowThresholdPercent
                linuxOSConfig:
                  description: Kernel settings.
                  type: object
                  properties:
                    swapFileSize:
                      description: The size of a swap file, such as 2Gi.
                      type: string
                      pattern: ^\d+(E|P|T|G|M|K|Ei|Pi|Ti|Gi|Mi|Ki)$
                    sysctls:
                      description: Kernel parameters.
                      type: object
                      properties:
                        fsAioMaxNr:
                          description: Sets fs.aio-max-nr.
                          type: integer
                          format: int32
                          maximum: 6553500
                          minimum: 65536
                        fsFileMax:
                          description: Sets fs.file-max.
                          type: integer
                          format: int32
                          maximum: 12000500
                          minimum: 8192
                        fsInotifyMaxUserWatches:
                          description: Sets fs.inotify.max_user_watches.
                          type: integer
                          format: int32
                          maximum: 2097152
                          minimum: 781250
                        fsNrOpen:
                          description: Sets fs.nr_open.
                          type: integer
                          format: int32
                          maximum: 20000500
                          minimum: 8192
                        kernelThreadsMax:
                          description: Sets kernel.threads-max.
                          type: integer
                          format: int32
                          maximum: 513785
                          minimum: 20
                        netCoreNetdevMaxBacklog:
                          description: Sets net.core.netdev_max_backlog.
                          type: integer
                          format: int32
                          maximum: 3240000
                          minimum: 1000
                        netCoreOptmemMax:
                          description: Sets net.core.optmem_max.
                          type: integer
                          format: int32
                          maximum: 4194304
                          minimum: 20480
                        netCoreRmemDefault:
                          description: Sets net.core.rmem_default.
                          type: integer
                          format: int32
                          maximum: 134217728
                          minimum: 212992
                        netCoreRmemMax:
                          description: Sets net.core.rmem_max.
                          type: integer
                          format: int32
                          maximum: 134217728
                          minimum: 212992
                        netCoreSomaxconn:
                          description: Sets net.core.somaxconn.
                          type: integer
                          format: int32
                          maximum: 3240000
                          minimum: 4096
                        netCoreWmemDefault:
                          description: Sets net.core.wmem_default.
                          type: integer
                          format: int32
                          maximum: 134217728
                          minimum: 212992
                        netCoreWmemMax:
                          description: Sets net.core.wmem_max.
                          type: integer
                          format: int32
                          maximum: 134217728
                          minimum: 212992
                        netIPv4IPLocalPortRange:
                          description: Sets net.ipv4.ip_local_port_range, as two ports with a space between.
                          type: string
                          pattern: ^\d+ \d+$
                        netIPv4NeighDefaultGcThresh1:
                          description: Sets net.ipv4.neigh.default.gc_thresh1.
                          type: integer
                          format: int32
                          maximum: 80000
                          minimum: 128
                        netIPv4NeighDefaultGcThresh2:
                          description: Sets net.ipv4.neigh.default.gc_thresh2.
                          type: integer
                          format: int32
                          maximum: 90000
                          minimum: 512
                        netIPv4NeighDefaultGcThresh3:
                          description: Sets net.ipv4.neigh.default.gc_thresh3.
                          type: integer
                          format: int32
                          maximum: 100000
                          minimum: 1024
                        netIPv4TCPFinTimeout:
                          description: Sets net.ipv4.tcp_fin_timeout.
                          type: integer
                          format: int32
                          maximum: 120
                          minimum: 5
                        netIPv4TCPKeepaliveIntvl:
                          description: Sets net.ipv4.tcp_keepalive_intvl.
                          type: integer
                          format: int32
                          maximum: 90
                          minimum: 10
                        netIPv4TCPKeepaliveProbes:
                          description: Sets net.ipv4.tcp_keepalive_probes.
                          type: integer
                          format: int32
                          maximum: 15
                          minimum: 1
                        netIPv4TCPKeepaliveTime:
                          description: Sets net.ipv4.tcp_keepalive_time.
                          type: integer
                          format: int32
                          maximum: 432000
                          minimum: 30
                        netIPv4TCPMaxSynBacklog:
                          description: Sets net.ipv4.tcp_max_syn_backlog.
                          type: integer
                          format: int32
                          maximum: 3240000
                          minimum: 128
                        netIPv4TCPMaxTwBuckets:
                          description: Sets net.ipv4.tcp_max_tw_buckets.
                          type: integer
                          format: int32
                          maximum: 1440000
                          minimum: 8000
                        netIPv4TCPTwReuse:
                          description: Sets net.ipv4.tcp_tw_reuse.
                          type: boolean
                        netNetfilterNfConntrackBuckets:
                          description: Sets net.netfilter.nf_conntrack_buckets.
                          type: integer
                          format: int32
                          maximum: 524288
                          minimum: 65536
                        netNetfilterNfConntrackMax:
                          description: Sets net.netfilter.nf_conntrack_max.
                          type: integer
                          format: int32
                          maximum: 2097152
                          minimum: 131072
                        vmMaxMapCount:
                          description: Sets vm.max_map_count.
                          type: integer
                          format: int32
                          maximum: 262144
                          minimum: 65530
                        vmSwappiness:
                          description: Sets vm.swappiness.
                          type: integer
                          format: int32
                          maximum: 100
                          minimum: 0
                        vmVfsCachePressure:
                          description: Sets vm.vfs_cache_pressure.
                          type: integer
                          format: int32
                          maximum: 100
                          minimum: 0
                      x-kubernetes-validations:
                        - rule: '!has(self.netCoreRmemDefault) || !has(self.netCoreRmemMax) || self.netCoreRmemDefault <= self.netCoreRmemMax'
                          message: netCoreRmemDefault cannot exceed netCoreRmemMax
                        - rule: '!has(self.netCoreWmemDefault) || !has(self.netCoreWmemMax) || self.netCoreWmemDefault <= self.netCoreWmemMax'
                          message: netCoreWmemDefault cannot exceed netCoreWmemMax
                        - rule: '!has(self.netIPv4NeighDefaultGcThresh1) || !has(self.netIPv4NeighDefaultGcThresh2) || self.netIPv4NeighDefaultGcThresh1 <= self.netIPv4NeighDefaultGcThresh2'
                          message: netIPv4NeighDefaultGcThresh1 cannot exceed netIPv4NeighDefaultGcThresh2
                        - rule: '!has(self.netIPv4NeighDefaultGcThresh2) || !has(self.netIPv4NeighDefaultGcThresh3) || self.netIPv4NeighDefaultGcThresh2 <= self.netIPv4NeighDefaultGcThresh3'
                          message: netIPv4NeighDefaultGcThresh2 cannot exceed netIPv4NeighDefaultGcThresh3
                        - rule: '!has(self.netIPv4IPLocalPortRange) || (int(self.netIPv4IPLocalPortRange.split('' '')[0]) >= 1024 && int(self.netIPv4IPLocalPortRange.split('' '')[0]) <= 60999 && int(self.netIPv4IPLocalPortRange.split('' '')[1]) >= 32768 && int(self.netIPv4IPLocalPortRange.split('' '')[1]) <= 65535 && int(self.netIPv4IPLocalPortRange.split('' '')[0]) <= int(self.netIPv4IPLocalPortRange.split('' '')[1]))'
                          message: netIPv4IPLocalPortRange is a first port from 1024 to 60999 and a last port, not below it, from 32768 to 65535
                    transparentHugePageDefrag:
                      description: When the kernel compacts memory to make huge pages.
                      type: string
                      enum:
                        - always
                        - defer
                        - defer+madvise
                        - madvise
                        - never
                    transparentHugePageEnabled:
                      description: When the kernel uses transparent huge pages.
                      type: string
                      enum:
                        - always
                        - madvise
                        - never
                localDNS:
                  description: The DNS cache on each node.
                  type: object
                  required:
                    - kubeDNSOverrides
                    - mode
                    - vnetDNSOverrides
                  properties:
                    kubeDNSOverrides:
                      description: Settings for pods with dnsPolicy ClusterFirst.
                      type: array
                      maxItems: 100
                      items:
                        description: LocalDNSZone is how the cache treats one DNS zone.
                        type: object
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
                        properties:
                          cacheDuration:
                            description: How long an answer is kept.
                            type: string
                            pattern: ^([0-9]+(s|m|h))+$
                          forwardDestination:
                            description: Where queries go.
                            type: string
                            enum:
                              - ClusterCoreDNS
                              - VnetDNS
                          forwardPolicy:
                            description: How an upstream server is picked.
                            type: string
                            enum:
                              - Sequential
                              - RoundRobin
                              - Random
                          maxConcurrent:
                            description: The most queries in flight.
                            type: integer
                            format: int32
                            minimum: 0
                          protocol:
                            description: The transport to upstream servers.
                            type: string
                            enum:
                              - PreferUDP
                              - ForceTCP
                          queryLogging:
                            description: Which queries are logged.
                            type: string
                            enum:
                              - Error
                              - Log
                          serveStale:
                            description: Whether expired answers are served.
                            type: string
                            enum:
                              - Verify
                              - Immediate
                              - Disable
                          serveStaleDuration:
                            description: For how long expired answers are served.
                            type: string
                            pattern: ^([0-9]+(s|m|h))+$
                          zone:
                            description: The zone, or a dot for every other.
                            type: string
                            maxLength: 254
                            minLength: 1
                            pattern: ^(\.|[A-Za-z0-9]([A-Za-z0-9_-]{0,61}[A-Za-z0-9])?(\.[A-Za-z0-9]([A-Za-z0-9_-]{0,61}[A-Za-z0-9])?)*\.?)$
                        x-kubernetes-validations:
                          - rule: self.forwardDestination != 'VnetDNS' || !self.zone.endsWith('cluster.local')
                            message: a zone under cluster.local cannot be forwarded to VnetDNS
                          - rule: self.serveStale != 'Verify' || self.protocol != 'ForceTCP'
                            message: serveStale Verify does not work with protocol ForceTCP
                      x-kubernetes-list-map-keys:
                        - zone
                      x-kubernetes-list-type: map
                      x-kubernetes-validations:
                        - rule: self.exists(o, o.zone == '.') && self.exists(o, o.zone == 'cluster.local')
                          message: the zones . and cluster.local are both needed
                    mode:
                      description: Required turns it on, which needs 4 vCPUs. Preferred leaves the choice to the provider.
                      type: string
                      enum:
                        - Preferred
                        - Required
                        - Disabled
                    vnetDNSOverrides:
                      description: Settings for the node itself and pods with dnsPolicy Default.
                      type: array
                      maxItems: 100
                      items:
                        description: LocalDNSZone is how the cache treats one DNS zone.
                        type: object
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
                        properties:
                          cacheDuration:
                            description: How long an answer is kept.
                            type: string
                            pattern: ^([0-9]+(s|m|h))+$
                          forwardDestination:
                            description: Where queries go.
                            type: string
                            enum:
                              - ClusterCoreDNS
                              - VnetDNS
                          forwardPolicy:
                            description: How an upstream server is picked.
                            type: string
                            enum:
                              - Sequential
                              - RoundRobin
                              - Random
                          maxConcurrent:
                            description: The most queries in flight.
                            type: integer
                            format: int32
                            minimum: 0
                          protocol:
                            description: The transport to upstream servers.
                            type: string
                            enum:
                              - PreferUDP
                              - ForceTCP
                          queryLogging:
                            description: Which queries are logged.
                            type: string
                            enum:
                              - Error
                              - Log
                          serveStale:
                            description: Whether expired answers are served.
                            type: string
                            enum:
                              - Verify
                              - Immediate
                              - Disable
                          serveStaleDuration:
                            description: For how long expired answers are served.
                            type: string
                            pattern: ^([0-9]+(s|m|h))+$
                          zone:
                            description: The zone, or a dot for every other.
                            type: string
                            maxLength: 254
                            minLength: 1
                            pattern: ^(\.|[A-Za-z0-9]([A-Za-z0-9_-]{0,61}[A-Za-z0-9])?(\.[A-Za-z0-9]([A-Za-z0-9_-]{0,61}[A-Za-z0-9])?)*\.?)$
                        x-kubernetes-validations:
                          - rule: self.forwardDestination != 'VnetDNS' || !self.zone.endsWith('cluster.local')
                            message: a zone under cluster.local cannot be forwarded to VnetDNS
                          - rule: self.serveStale != 'Verify' || self.protocol != 'ForceTCP'
                            message: serveStale Verify does not work with protocol ForceTCP
                      x-kubernetes-list-map-keys:
                        - zone
                      x-kubernetes-list-type: map
                      x-kubernetes-validations:
                        - rule: self.exists(o, o.zone == '.') && self.exists(o, o.zone == 'cluster.local')
                          message: the zones . and cluster.local are both needed
                        - rule: self.all(o, o.forwardDestination != 'ClusterCoreDNS' || o.zone.endsWith('cluster.local'))
                          message: only zones under cluster.local can be forwarded to ClusterCoreDNS
                maxPods:
                  description: The most pods on one node. The default is 30 on a node subnet and 250 otherwise.
                  type: integer
                  format: int32
                  maximum: 250
                  minimum: 10
                osDiskSizeGB:
                  description: The size of the OS disk. Despite the name, the unit is GiB.
                  type: integer
                  format: int32
                  default: 128
                  maximum: 2048
                  minimum: 30
                security:
                  description: Encryption at host and trusted launch.
                  type: object
                  properties:
                    encryptionAtHost:
                      description: Encrypts the temp disk and disk caches on the host.
                      type: boolean
                    trustedLaunch:
                      description: Trusted launch is on when either of its parts is.
                      type: object
                      properties:
                        secureBoot:
                          description: Boots signed kernels and drivers only.
                          type: boolean
                        vtpm:
                          description: Gives the VM a virtual TPM.
                          type: boolean
                tags:
                  description: Azure tags for each node's resources.
                  type: object
                  additionalProperties:
                    type: string
                  x-kubernetes-validations:
                    - rule: self.all(name, name.size() <= 512)
                      message: a tag name has at most 512 characters
                    - rule: '!self.exists(name, name.matches(''[<>%&?]''))'
                      message: a tag name cannot hold any of < > % & ?
                    - rule: '!self.exists(name, name.contains(''\\''))'
                      message: a tag name cannot hold a backslash
                    - rule: self.all(name, self[name].size() <= 256)
                      message: a tag value has at most 256 characters
                vnetSubnetID:
                  description: The subnet that nodes join. Without it they join the cluster's.
                  type: string
                  pattern: (?i)^\/subscriptions\/[^\/]+\/resourceGroups\/[a-zA-Z0-9_\-().]{0,89}[a-zA-Z0-9_\-()]\/providers\/Microsoft\.Network\/virtualNetworks\/[^\/]+\/subnets\/[^\/]+$
              x-kubernetes-validations:
                - rule: '!has(self.fipsMode) || self.fipsMode != ''FIPS'' || (has(self.imageFamily) && self.imageFamily != ''Ubuntu2404'')'
                  message: Ubuntu2404 has no FIPS image
                - rule: '!has(self.fipsMode) || self.fipsMode != ''FIPS'' || !has(self.imageFamily) || self.imageFamily != ''Ubuntu2204'' || (has(self.security) && has(self.security.trustedLaunch) && ((has(self.security.trustedLaunch.vtpm) && self.security.trustedLaunch.vtpm) || (has(self.security.trustedLaunch.secureBoot) && self.security.trustedLaunch.secureBoot)))'
                  message: FIPS on Ubuntu2204 needs trusted launch
                - rule: '!has(self.fipsMode) || self.fipsMode != ''FIPS'' || !has(self.imageFamily) || self.imageFamily in [''Ubuntu'', ''Ubuntu2204''] || !(has(self.security) && has(self.security.trustedLaunch) && ((has(self.security.trustedLaunch.vtpm) && self.security.trustedLaunch.vtpm) || (has(self.security.trustedLaunch.secureBoot) && self.security.trustedLaunch.secureBoot)))'
                  message: FIPS with trusted launch needs imageFamily Ubuntu or Ubuntu2204
                - rule: '!(has(self.linuxOSConfig) && has(self.linuxOSConfig.swapFileSize)) || (has(self.kubelet) && has(self.kubelet.failSwapOn) && !self.kubelet.failSwapOn)'
                  message: a swap file needs kubelet.failSwapOn set to false
            status:
              description: AKSNodeClassStatus is what the provider has resolved.
              type: object
              properties:
                conditions:
                  description: Whether nodes can be launched, and if not, why.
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
                images:
                  description: The images that new nodes get.
                  type: array
                  items:
                    description: NodeImage is an image and the nodes that it suits.
                    type: object
                    required:
                      - id
                      - requirements
                    properties:
                      id:
                        description: The image's Azure ID.
                        type: string
                      requirements:
                        description: The nodes that it suits.
                        type: array
                        items:
                          description: |-
                            A node selector requirement is a selector that contains values, a key, and an operator
                            that relates the key and values.
                          type: object
                          required:
                            - key
                            - operator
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
                              type: array
                              items:
                                type: string
                              x-kubernetes-list-type: atomic
                kubernetesVersion:
                  description: The Kubernetes version of new nodes.
                  type: string
                localDNSState:
                  description: Whether new nodes get LocalDNS.
                  type: string
                  enum:
                    - Enabled
                    - Disabled
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=='Ready')].status
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: ImageFamily
          type: string
          priority: 1
          jsonPath: .spec.imageFamily
