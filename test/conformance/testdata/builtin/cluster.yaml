apiVersion: v1
kind: Namespace
metadata: {name: shop, labels: {team: shop}, annotations: {example.com/cost-centre: "41"}}
spec: {finalizers: [kubernetes]}
---
apiVersion: v1
kind: Node
metadata: {name: node-1, labels: {pool: general}}
spec:
  podCIDRs: [10.8.0.0/24]
  providerID: example://node-1
  unschedulable: true
  taints: [{key: example.com/spot, value: "true", effect: NoSchedule}]
status:
  capacity: {cpu: 4, pods: 110}
  addresses: [{type: InternalIP, address: 192.0.2.4}]
---
apiVersion: v1
kind: LimitRange
metadata: {name: sizes, namespace: shop}
spec:
  limits:
  - type: Container
    min: {cpu: 10m}
    defaultRequest: {cpu: 100m}
    default: {cpu: 200m, memory: 256Mi}
    max: {cpu: 2, memory: 4Gi}
    maxLimitRequestRatio: {cpu: 4}
  - {type: PersistentVolumeClaim, max: {storage: 50Gi}}
  - {type: Pod, max: {cpu: 4}}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: compute, namespace: shop}
spec:
  hard: {pods: 40, requests.cpu: 20, limits.memory: 64Gi, count/jobs.batch: 10}
  scopes: [NotTerminating]
  scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [high]}]}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: gold, namespace: shop}
spec:
  hard: {requests.storage: 1Ti}
  scopeSelector: {matchExpressions: [{scopeName: VolumeAttributesClass, operator: In, values: [gold]}]}
---
apiVersion: v1
kind: Event
metadata: {name: web.1, namespace: shop}
involvedObject: {apiVersion: v1, kind: Pod, namespace: shop, name: web}
reason: Started
message: started the container
type: Normal
count: 2
source: {component: kubelet}
firstTimestamp: "2024-05-01T10:00:00Z"
---
apiVersion: [events.k8s.io/v1, events.k8s.io/v1beta1]
kind: Event
metadata: {name: web.2, namespace: shop}
eventTime: "2024-05-01T10:00:00.000000Z"
regarding: {apiVersion: v1, kind: Pod, namespace: shop, name: web}
action: Binding
reason: Scheduled
note: placed on node-1
type: Normal
reportingController: example.com/packer
reportingInstance: packer-1
series: {count: 3, lastObservedTime: "2024-05-01T10:05:00.000000Z"}
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: packer, namespace: shop}
spec: {holderIdentity: packer-1, leaseDurationSeconds: 15, leaseTransitions: 2, renewTime: "2024-05-01T10:00:00.000000Z"}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: high}
value: 1000
globalDefault: false
preemptionPolicy: Never
description: for the storefront
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: sandbox}
handler: runsc
overhead: {podFixed: {cpu: 100m, memory: 64Mi}}
scheduling:
  nodeSelector: {sandbox: "true"}
  tolerations: [{key: sandbox, operator: Exists, effect: NoSchedule}]
---
apiVersion: node.k8s.io/v1beta1
kind: RuntimeClass
metadata: {name: sandbox}
handler: runsc
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1beta1.metrics.example.com}
spec:
  group: metrics.example.com
  version: v1beta1
  groupPriorityMinimum: 100
  versionPriority: 10
  insecureSkipTLSVerify: true
  service: {namespace: shop, name: metrics, port: 443}
---
apiVersion: [resource.k8s.io/v1, resource.k8s.io/v1beta2]
kind: DeviceClass
metadata: {name: gpu.example.com}
spec:
  selectors: [{cel: {expression: device.driver == 'gpu.example.com'}}]
  config: [{opaque: {driver: gpu.example.com, parameters: {sharing: none}}}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: gpu, namespace: shop}
spec:
  devices:
    requests:
    - name: big
      exactly:
        deviceClassName: gpu.example.com
        allocationMode: ExactCount
        count: 2
        selectors: [{cel: {expression: "device.attributes['gpu.example.com'].model == 'large'"}}]
    - name: any
      firstAvailable: [{name: one, deviceClassName: gpu.example.com}, {name: all, deviceClassName: gpu.example.com, allocationMode: All}]
    constraints: [{requests: [big], matchAttribute: gpu.example.com/numa}]
    config: [{requests: [any/one], opaque: {driver: gpu.example.com, parameters: {slices: 2}}}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: gpus, namespace: shop}
spec:
  metadata: {labels: {use: training}}
  spec:
    devices:
      requests: [{name: one, exactly: {deviceClassName: gpu.example.com, tolerations: [{key: hot, operator: Exists}]}}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: node-1-gpus}
spec:
  driver: gpu.example.com
  nodeName: node-1
  pool: {name: node-1, generation: 1, resourceSliceCount: 1}
  devices:
  - name: gpu-0
    attributes: {model: {string: large}, numa: {int: 0}, firmware: {version: 1.2.3}}
    capacity: {memory: {value: 80Gi}}
