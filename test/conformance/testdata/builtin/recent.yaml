# Kinds and fields that work, or first appear, from 1.35.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata: {name: label-pods}
spec:
  failurePolicy: Fail
  reinvocationPolicy: IfNeeded
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
  matchConditions: [{name: unlabelled, expression: "!has(object.metadata.labels)"}]
  variables: [{name: team, expression: "'shop'"}]
  mutations:
  - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{metadata: Object.metadata{labels: {'team': variables.team}}}"}}
  - {patchType: JSONPatch, jsonPatch: {expression: "[JSONPatch{op: 'add', path: '/spec/hostUsers', value: false}]"}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata: {name: label-pods}
spec:
  policyName: label-pods
  paramRef: {name: teams, namespace: shop, parameterNotFoundAction: Deny}
  matchResources: {namespaceSelector: {matchLabels: {team: shop}}}
---
apiVersion: certificates.k8s.io/v1
kind: ClusterTrustBundle
metadata: {name: "example.com:robots:roots"}
spec:
  signerName: example.com/robots
  trustBundle: |
    -----BEGIN CERTIFICATE-----
    MIIBNDCB56ADAgECAhR6cWAq6gN8eE5DFrBd4QNkZch5jzAFBgMrZXAwDzENMAsG
    A1UEAwwEcm9vdDAgFw0yNjEyMjYwNjQyMjFaGA8yMTI2MTIwMjA2NDIyMVowDzEN
    MAsGA1UEAwwEcm9vdDAqMAUGAytlcAMhAHA1yUKlfCAB9+t5T8FDnmXXewZvpxoN
    gVXcqcyTaZ75o1MwUTAdBgNVHQ4EFgQUvhmQ3rORJ86hY6GkXK4Tx5S4I20wHwYD
    VR0jBBgwFoAUvhmQ3rORJ86hY6GkXK4Tx5S4I20wDwYDVR0TAQH/BAUwAwEB/zAF
    BgMrZXADQQC/MeXhP7o7ZlCaIvsRlQfJpgoGJCwsjZ6Co0pB9IInz1Z2NBv1oTi6
    8GuLKvkKPveAuYOPQrnRi+TYlBu+LSQL
    -----END CERTIFICATE-----
---
apiVersion: certificates.k8s.io/v1
kind: PodCertificateRequest
metadata: {name: web-1, namespace: shop}
spec:
  signerName: example.com/robots
  podName: web-1
  podUID: pod-uid
  serviceAccountName: web
  serviceAccountUID: account-uid
  nodeName: node-1
  nodeUID: node-uid
  maxExpirationSeconds: 7200
  unverifiedUserAnnotations: {example.com/use: mesh}
  stubPKCS10Request: MH8wMwIBADAAMCowBQYDK2VwAyEAcDXJQqV8IAH363lPwUOeZdd7Bm+nGg2BVdypzJNpnvmgADAFBgMrZXADQQDewX2+NmR+jaPPOQJqVP7730hTIhd9D9E89wMFX+oT4KHywXaEYMr2u8SNbsfML8f10FS96T+kVndG41L0SysE
---
apiVersion: storagemigration.k8s.io/v1
kind: StorageVersionMigration
metadata: {name: widgets}
spec:
  resource: {group: example.com, resource: widgets}
---
apiVersion: resource.k8s.io/v1
kind: DeviceTaintRule
metadata: {name: overheated}
spec:
  deviceSelector: {driver: gpu.example.com, pool: node-1, device: gpu-0}
  taint: {key: example.com/hot, value: very, effect: NoSchedule}
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: extended.example.com}
spec: {extendedResourceName: example.com/gpu}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: share, namespace: shop}
spec:
  devices:
    requests:
    - name: part
      exactly:
        deviceClassName: gpu.example.com
        capacity: {requests: {memory: 8Gi}}
        tolerations: [{key: example.com/hot, operator: Equal, value: very, effect: NoExecute, tolerationSeconds: 60}]
    constraints: [{distinctAttribute: gpu.example.com/numa}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: rack-counters}
spec:
  driver: gpu.example.com
  allNodes: true
  pool: {name: rack, generation: 1, resourceSliceCount: 2}
  sharedCounters: [{name: board, counters: {memory: {value: 80Gi}}}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: rack-devices}
spec:
  driver: gpu.example.com
  perDeviceNodeSelection: true
  pool: {name: rack, generation: 1, resourceSliceCount: 2}
  devices:
  - name: half
    nodeName: node-1
    consumesCounters: [{counterSet: board, counters: {memory: {value: 40Gi}}}]
    taints: [{key: example.com/hot, effect: NoSchedule}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: node-1-links}
spec:
  driver: net.example.com
  nodeName: node-1
  pool: {name: node-1, generation: 1, resourceSliceCount: 1}
  devices:
  - name: link-0
    allowMultipleAllocations: true
    bindsToNode: true
    bindingConditions: [Attached]
    bindingFailureConditions: [Failed]
    capacity: {bandwidth: {value: 10G, requestPolicy: {default: 1G, validRange: {min: 1G, max: 10G, step: 1G}}}}
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: tokens.example.com}
spec:
  tokenRequests: [{audience: vault}]
  serviceAccountTokenInSecrets: true
  nodeAllocatableUpdatePeriodSeconds: 60
  preventPodSchedulingIfMissing: true
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: tolerant, namespace: shop}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 5
  behavior: {scaleUp: {tolerance: 50m}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: to-zero, namespace: shop}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 0
  maxReplicas: 5
  metrics: [{type: External, external: {metric: {name: queue}, target: {type: Value, value: 10}}}]
---
apiVersion: v1
kind: Service
metadata: {name: 1st-shop, namespace: shop}
spec: {ports: [{port: 80}], trafficDistribution: PreferSameNode}
---
apiVersion: v1
kind: Pod
metadata: {name: certified, namespace: shop}
spec:
  containers: [{name: main, image: "example.com/main:1"}]
  volumes:
  - name: identity
    projected:
      sources:
      - podCertificate:
          signerName: example.com/robots
          keyType: ED25519
          maxExpirationSeconds: 7200
          credentialBundlePath: bundle.pem
          userAnnotations: {example.com/use: mesh}
---
apiVersion: v1
kind: Pod
metadata: {name: restart-all, namespace: shop}
spec:
  restartPolicy: Never
  containers:
  - name: main
    image: example.com/main:1
    restartPolicy: Never
    restartPolicyRules: [{action: RestartAllContainers, exitCodes: {operator: NotIn, values: [0]}}]
---
apiVersion: v1
kind: Pod
metadata: {name: numeric-toleration, namespace: shop}
spec:
  containers: [{name: main, image: "example.com/main:1"}]
  tolerations: [{key: example.com/sla, operator: Gt, value: "950"}]
---
apiVersion: v1
kind: Pod
metadata: {name: grouped, namespace: shop}
spec:
  containers: [{name: main, image: "example.com/main:1"}]
  schedulingGroup: {podGroupName: trainers}
---
apiVersion: v1
kind: Pod
metadata: {name: in-workload, namespace: shop}
spec:
  containers: [{name: main, image: "example.com/main:1"}]
  workloadRef: {name: training, podGroup: trainers}
---
apiVersion: v1
kind: Pod
metadata: {name: gated-off, namespace: shop}
spec:
  evictionResponders: [{name: example.com/drainer, priority: 10}]
  containers:
  - name: main
    image: example.com/main:1
    readinessProbe: {grpc: {port: 9000, mode: TLS}}
    livenessProbe: {httpGet: {port: 8080, protocol: HTTP2}}
    volumeMounts: [{name: scratch, mountPath: /scratch, bindMountOptions: [noexec]}]
  volumes:
  - {name: scratch, emptyDir: {mode: 448}}
  - {name: settings, configMap: {name: settings, defaultUser: 1000, items: [{key: a, path: a, user: 1001}]}}
