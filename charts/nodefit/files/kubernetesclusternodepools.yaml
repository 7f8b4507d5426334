# Written by make generate.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kubernetesclusternodepools.containerservice.nodefit.io
spec:
  group: containerservice.nodefit.io
  scope: Namespaced
  names:
    kind: KubernetesClusterNodePool
    plural: kubernetesclusternodepools
    shortNames:
      - aksnp
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Synced
          type: string
          jsonPath: .status.conditions[?(@.type=='Synced')].status
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=='Ready')].status
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          required:
            - spec
          properties:
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
            spec:
              type: object
              required:
                - forProvider
              properties:
                forProvider:
                  type: object
                  properties:
                    autoScalingEnabled:
                      type: boolean
                    capacityReservationGroupId:
                      type: string
                    enableAutoScaling:
                      type: boolean
                    enableHostEncryption:
                      type: boolean
                    enableNodePublicIp:
                      type: boolean
                    evictionPolicy:
                      type: string
                    fipsEnabled:
                      type: boolean
                    gpuDriver:
                      type: string
                    gpuInstance:
                      type: string
                    hostEncryptionEnabled:
                      type: boolean
                    hostGroupId:
                      type: string
                    kubeletConfig:
                      type: object
                      properties:
                        allowedUnsafeSysctls:
                          type: array
                          items:
                            type: string
                        containerLogMaxFiles:
                          type: integer
                        containerLogMaxLine:
                          type: integer
                        containerLogMaxSizeMb:
                          type: integer
                        cpuCfsQuotaEnabled:
                          type: boolean
                        cpuCfsQuotaPeriod:
                          type: string
                        cpuManagerPolicy:
                          type: string
                        imageGcHighThreshold:
                          type: integer
                        imageGcLowThreshold:
                          type: integer
                        podMaxPid:
                          type: integer
                        topologyManagerPolicy:
                          type: string
                    kubeletDiskType:
                      type: string
                    kubernetesClusterId:
                      type: string
                      x-kubernetes-validations:
                        - message: a pool cannot move to another cluster
                          rule: self == oldSelf
                      maxLength: 512
                    linuxOsConfig:
                      type: object
                      properties:
                        swapFileSizeMb:
                          type: integer
                        sysctlConfig:
                          type: object
                          properties:
                            fsAioMaxNr:
                              type: integer
                            fsFileMax:
                              type: integer
                            fsInotifyMaxUserWatches:
                              type: integer
                            fsNrOpen:
                              type: integer
                            kernelThreadsMax:
                              type: integer
                            netCoreNetdevMaxBacklog:
                              type: integer
                            netCoreOptmemMax:
                              type: integer
                            netCoreRmemDefault:
                              type: integer
                            netCoreRmemMax:
                              type: integer
                            netCoreSomaxconn:
                              type: integer
                            netCoreWmemDefault:
                              type: integer
                            netCoreWmemMax:
                              type: integer
                            netIpv4IpLocalPortRangeMax:
                              type: integer
                            netIpv4IpLocalPortRangeMin:
                              type: integer
                            netIpv4NeighDefaultGcThresh1:
                              type: integer
                            netIpv4NeighDefaultGcThresh2:
                              type: integer
                            netIpv4NeighDefaultGcThresh3:
                              type: integer
                            netIpv4TcpFinTimeout:
                              type: integer
                            netIpv4TcpKeepaliveIntvl:
                              type: integer
                            netIpv4TcpKeepaliveProbes:
                              type: integer
                            netIpv4TcpKeepaliveTime:
                              type: integer
                            netIpv4TcpMaxSynBacklog:
                              type: integer
                            netIpv4TcpMaxTwBuckets:
                              type: integer
                            netIpv4TcpTwReuse:
                              type: boolean
                            netNetfilterNfConntrackBuckets:
                              type: integer
                            netNetfilterNfConntrackMax:
                              type: integer
                            vmMaxMapCount:
                              type: integer
                            vmSwappiness:
                              type: integer
                            vmVfsCachePressure:
                              type: integer
                        transparentHugePage:
                          type: string
                        transparentHugePageDefrag:
                          type: string
                        transparentHugePageEnabled:
                          type: string
                    maxCount:
                      type: integer
                    maxPods:
                      type: integer
                    minCount:
                      type: integer
                    mode:
                      type: string
                    nodeCount:
                      type: integer
                    nodeLabels:
                      type: object
                      additionalProperties:
                        type: string
                    nodeNetworkProfile:
                      type: object
                      properties:
                        allowedHostPorts:
                          type: array
                          items:
                            type: object
                            properties:
                              portEnd:
                                type: integer
                              portStart:
                                type: integer
                              protocol:
                                type: string
                        applicationSecurityGroupIds:
                          type: array
                          items:
                            type: string
                        nodePublicIpTags:
                          type: object
                          additionalProperties:
                            type: string
                    nodePublicIpEnabled:
                      type: boolean
                    nodePublicIpPrefixId:
                      type: string
                    nodeTaints:
                      type: array
                      items:
                        type: string
                    orchestratorVersion:
                      type: string
                    osDiskSizeGb:
                      type: integer
                    osDiskType:
                      type: string
                    osSku:
                      type: string
                    osType:
                      type: string
                    podSubnetId:
                      type: string
                    priority:
                      type: string
                    proximityPlacementGroupId:
                      type: string
                    scaleDownMode:
                      type: string
                    snapshotId:
                      type: string
                    spotMaxPrice:
                      type: number
                    tags:
                      type: object
                      additionalProperties:
                        type: string
                    temporaryNameForRotation:
                      type: string
                    ultraSsdEnabled:
                      type: boolean
                    upgradeSettings:
                      type: object
                      properties:
                        drainTimeoutInMinutes:
                          type: integer
                        maxSurge:
                          type: string
                        maxUnavailable:
                          type: string
                        nodeSoakDurationInMinutes:
                          type: integer
                        undrainableNodeBehavior:
                          type: string
                    vmSize:
                      type: string
                    vnetSubnetId:
                      type: string
                    windowsProfile:
                      type: object
                      properties:
                        outboundNatEnabled:
                          type: boolean
                    workloadRuntime:
                      type: string
                    zones:
                      type: array
                      items:
                        type: string
                  required:
                    - kubernetesClusterId
                initProvider:
                  type: object
                  properties:
                    autoScalingEnabled:
                      type: boolean
                    capacityReservationGroupId:
                      type: string
                    enableAutoScaling:
                      type: boolean
                    enableHostEncryption:
                      type: boolean
                    enableNodePublicIp:
                      type: boolean
                    evictionPolicy:
                      type: string
                    fipsEnabled:
                      type: boolean
                    gpuDriver:
                      type: string
                    gpuInstance:
                      type: string
                    hostEncryptionEnabled:
                      type: boolean
                    hostGroupId:
                      type: string
                    kubeletConfig:
                      type: object
                      properties:
                        allowedUnsafeSysctls:
                          type: array
                          items:
                            type: string
                        containerLogMaxFiles:
                          type: integer
                        containerLogMaxLine:
                          type: integer
                        containerLogMaxSizeMb:
                          type: integer
                        cpuCfsQuotaEnabled:
                          type: boolean
                        cpuCfsQuotaPeriod:
                          type: string
                        cpuManagerPolicy:
                          type: string
                        imageGcHighThreshold:
                          type: integer
                        imageGcLowThreshold:
                          type: integer
                        podMaxPid:
                          type: integer
                        topologyManagerPolicy:
                          type: string
                    kubeletDiskType:
                      type: string
                    kubernetesClusterId:
                      type: string
                    linuxOsConfig:
                      type: object
                      properties:
                        swapFileSizeMb:
                          type: integer
                        sysctlConfig:
                          type: object
                          properties:
                            fsAioMaxNr:
                              type: integer
                            fsFileMax:
                              type: integer
                            fsInotifyMaxUserWatches:
                              type: integer
                            fsNrOpen:
                              type: integer
                            kernelThreadsMax:
                              type: integer
                            netCoreNetdevMaxBacklog:
                              type: integer
                            netCoreOptmemMax:
                              type: integer
                            netCoreRmemDefault:
                              type: integer
                            netCoreRmemMax:
                              type: integer
                            netCoreSomaxconn:
                              type: integer
                            netCoreWmemDefault:
                              type: integer
                            netCoreWmemMax:
                              type: integer
                            netIpv4IpLocalPortRangeMax:
                              type: integer
                            netIpv4IpLocalPortRangeMin:
                              type: integer
                            netIpv4NeighDefaultGcThresh1:
                              type: integer
                            netIpv4NeighDefaultGcThresh2:
                              type: integer
                            netIpv4NeighDefaultGcThresh3:
                              type: integer
                            netIpv4TcpFinTimeout:
                              type: integer
                            netIpv4TcpKeepaliveIntvl:
                              type: integer
                            netIpv4TcpKeepaliveProbes:
                              type: integer
                            netIpv4TcpKeepaliveTime:
                              type: integer
                            netIpv4TcpMaxSynBacklog:
                              type: integer
                            netIpv4TcpMaxTwBuckets:
                              type: integer
                            netIpv4TcpTwReuse:
                              type: boolean
                            netNetfilterNfConntrackBuckets:
                              type: integer
                            netNetfilterNfConntrackMax:
                              type: integer
                            vmMaxMapCount:
                              type: integer
                            vmSwappiness:
                              type: integer
                            vmVfsCachePressure:
                              type: integer
                        transparentHugePage:
                          type: string
                        transparentHugePageDefrag:
                          type: string
                        transparentHugePageEnabled:
                          type: string
                    maxCount:
                      type: integer
                    maxPods:
                      type: integer
                    minCount:
                      type: integer
                    mode:
                      type: string
                    nodeCount:
                      type: integer
                    nodeLabels:
                      type: object
                      additionalProperties:
                        type: string
                    nodeNetworkProfile:
                      type: object
                      properties:
                        allowedHostPorts:
                          type: array
                          items:
                            type: object
                            properties:
                              portEnd:
                                type: integer
                              portStart:
                                type: integer
                              protocol:
                                type: string
                        applicationSecurityGroupIds:
                          type: array
                          items:
                            type: string
                        nodePublicIpTags:
                          type: object
                          additionalProperties:
                            type: string
                    nodePublicIpEnabled:
                      type: boolean
                    nodePublicIpPrefixId:
                      type: string
                    nodeTaints:
                      type: array
                      items:
                        type: string
                    orchestratorVersion:
                      type: string
                    osDiskSizeGb:
                      type: integer
                    osDiskType:
                      type: string
                    osSku:
                      type: string
                    osType:
                      type: string
                    podSubnetId:
                      type: string
                    priority:
                      type: string
                    proximityPlacementGroupId:
                      type: string
                    scaleDownMode:
                      type: string
                    snapshotId:
                      type: string
                    spotMaxPrice:
                      type: number
                    tags:
                      type: object
                      additionalProperties:
                        type: string
                    temporaryNameForRotation:
                      type: string
                    ultraSsdEnabled:
                      type: boolean
                    upgradeSettings:
                      type: object
                      properties:
                        drainTimeoutInMinutes:
                          type: integer
                        maxSurge:
                          type: string
                        maxUnavailable:
                          type: string
                        nodeSoakDurationInMinutes:
                          type: integer
                        undrainableNodeBehavior:
                          type: string
                    vmSize:
                      type: string
                    vnetSubnetId:
                      type: string
                    windowsProfile:
                      type: object
                      properties:
                        outboundNatEnabled:
                          type: boolean
                    workloadRuntime:
                      type: string
                    zones:
                      type: array
                      items:
                        type: string
                deletionPolicy:
                  type: string
                  enum:
                    - Delete
                    - Orphan
                  default: Delete
                managementPolicies:
                  type: array
                  default:
                    - '*'
                  items:
                    type: string
                    enum:
                      - Observe
                      - Create
                      - Update
                      - Delete
                      - LateInitialize
                      - '*'
