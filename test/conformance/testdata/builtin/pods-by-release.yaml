# Pods that only some releases accept, or none.
apiVersion: v1
kind: Pod
metadata: {name: min-domains, namespace: shop, labels: {app: shop, track: stable}}
spec:
  containers: [{name: main, image: "example.com/main:1"}]
  topologySpreadConstraints: [{maxSkew: 2, minDomains: 3, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]
---
apiVersion: v1
kind: Pod
metadata: {name: spread-policies, namespace: shop, labels: {app: shop, track: stable}}
spec:
  containers: [{name: main, image: "example.com/main:1"}]
  topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: zone
    whenUnsatisfiable: ScheduleAnyway
    labelSelector: {matchLabels: {app: shop}}
    matchLabelKeys: [track]
    nodeAffinityPolicy: Honor
    nodeTaintsPolicy: Ignore
---
apiVersion: v1
kind: Pod
metadata: {name: user-namespace, namespace: shop, labels: {app: shop, track: stable}}
spec:
  containers:
  - name: main
    image: example.com/main:1
    securityContext: {procMount: Unmasked}
  hostUsers: false
---
apiVersion: v1
kind: Pod
metadata: {name: gated, namespace: shop, labels: {app: shop, track: stable}}
spec:
  containers: [{name: main, image: "example.com/main:1"}]
  schedulingGates: [{name: example.com/quota}]
---
apiVersion: v1
kind: Pod
metadata: {name: claiming, namespace: shop, labels: {app: shop, track: stable}}
spec:
  containers:
  - name: main
    image: example.com/main:1
    resources: {claims: [{name: gpu, request: big}]}
  resourceClaims: [{name: gpu, resourceClaimTemplateName: gpus}, {name: nic, resourceClaimName: nic}]
---
apiVersion: v1
kind: Pod
metadata: {name: claiming-by-source, namespace: shop, labels: {app: shop, track: stable}}
spec:
  containers:
  - name: main
    image: example.com/main:1
    resources: {claims: [{name: gpu}]}
  resourceClaims: [{name: gpu, source: {resourceClaimName: gpu}}]
---
apiVersion: v1
kind: Pod
metadata: {name: resizable, namespace: shop, labels: {app: shop, track: stable}}
spec:
  containers:
  - name: main
    image: example.com/main:1
    resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}, {resourceName: memory, restartPolicy: RestartContainer}]
---
apiVersion: v1
kind: Pod
metadata: {name: sidecar, namespace: shop, labels: {app: shop, track: stable}}
spec:
  containers: [{name: main, image: "example.com/main:1"}]
  initContainers:
  - name: proxy
    image: example.com/proxy:1
    restartPolicy: Always
    readinessProbe: {httpGet: {port: 15021}}
    lifecycle: {preStop: {exec: {command: [drain]}}}
---
apiVersion: v1
kind: Pod
metadata: {name: sleepy, namespace: shop, labels: {app: shop, track: stable}}
spec:
  containers:
  - name: main
    image: example.com/main:1
    lifecycle: {preStop: {sleep: {seconds: 5}}}
  terminationGracePeriodSeconds: 10
---
apiVersion: v1
kind: Pod
metadata: {name: affinity-keys, namespace: shop, labels: {app: shop, track: stable}}
spec:
  containers: [{name: main, image: "example.com/main:1"}]
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - {topologyKey: zone, labelSelector: {matchLabels: {role: db}}, matchLabelKeys: [track], mismatchLabelKeys: [app]}
---
apiVersion: v1
kind: Pod
metadata: {name: trusting, namespace: shop, labels: {app: shop, track: stable}}
spec:
  containers: [{name: main, image: "example.com/main:1"}]
  volumes: [{name: roots, projected: {sources: [{clusterTrustBundle: {name: roots, path: ca.pem}}]}}]
---
apiVersion: v1
kind: Pod
metadata: {name: armoured, namespace: shop, labels: {app: shop, track: stable}}
spec:
  containers:
  - name: main
    image: example.com/main:1
    securityContext: {appArmorProfile: {type: Localhost, localhostProfile: shop}}
  securityContext: {appArmorProfile: {type: RuntimeDefault}}
---
apiVersion: v1
kind: Pod
metadata: {name: read-only, namespace: shop, labels: {app: shop, track: stable}}
spec:
  containers:
  - name: main
    image: example.com/main:1
    volumeMounts: [{name: data, mountPath: /data, readOnly: true, recursiveReadOnly: IfPossible}]
  volumes: [{name: data, emptyDir: {}}]
---
apiVersion: v1
kind: Pod
metadata: {name: image-volume, namespace: shop, labels: {app: shop, track: stable}}
spec:
  containers:
  - name: main
    image: example.com/main:1
    volumeMounts: [{name: model, mountPath: /model}]
  volumes: [{name: model, image: {reference: "example.com/model:3", pullPolicy: Always}}]
---
apiVersion: v1
kind: Pod
metadata: {name: strict-groups, namespace: shop, labels: {app: shop, track: stable}}
spec:
  containers: [{name: main, image: "example.com/main:1"}]
  securityContext: {supplementalGroupsPolicy: Strict}
---
apiVersion: v1
kind: Pod
metadata: {name: relabelled, namespace: shop, labels: {app: shop, track: stable}}
spec:
  containers: [{name: main, image: "example.com/main:1"}]
  securityContext: {seLinuxChangePolicy: Recursive}
---
apiVersion: v1
kind: Pod
metadata: {name: pooled, namespace: shop, labels: {app: shop, track: stable}}
spec:
  containers:
  - name: main
    image: example.com/main:1
    resources: {requests: {cpu: 500m}, limits: {memory: 512Mi}}
  resources: {requests: {cpu: 1, memory: 1Gi}, limits: {cpu: 2, memory: 1Gi}}
---
apiVersion: v1
kind: Pod
metadata: {name: signalled, namespace: shop, labels: {app: shop, track: stable}}
spec:
  containers:
  - name: main
    image: example.com/main:1
    lifecycle: {stopSignal: SIGUSR1}
  os: {name: linux}
---
apiVersion: v1
kind: Pod
metadata: {name: renamed, namespace: shop, labels: {app: shop, track: stable}}
spec:
  containers: [{name: main, image: "example.com/main:1"}]
  hostnameOverride: shop.example.com
---
apiVersion: v1
kind: Pod
metadata: {name: env-file, namespace: shop, labels: {app: shop, track: stable}}
spec:
  containers:
  - name: main
    image: example.com/main:1
    env: [{name: KEY, valueFrom: {fileKeyRef: {volumeName: env, path: env.txt, key: KEY}}}]
  volumes: [{name: env, emptyDir: {}}]
---
apiVersion: v1
kind: Pod
metadata: {name: restart-rules, namespace: shop, labels: {app: shop, track: stable}}
spec:
  containers:
  - name: main
    image: example.com/main:1
    restartPolicy: Never
    restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [42]}}]
  restartPolicy: Never
---
apiVersion: v1
kind: Pod
metadata: {name: relaxed-env, namespace: shop, labels: {app: shop, track: stable}}
spec:
  containers:
  - name: main
    image: example.com/main:1
    env: [{name: "1st:choice", value: a}]
---
apiVersion: v1
kind: Pod
metadata: {name: relaxed-search, namespace: shop, labels: {app: shop, track: stable}}
spec:
  containers: [{name: main, image: "example.com/main:1"}]
  dnsConfig: {searches: [_tcp.example.com, .]}
---
apiVersion: v1
kind: Pod
metadata: {name: many-searches, namespace: shop, labels: {app: shop, track: stable}}
spec:
  containers: [{name: main, image: "example.com/main:1"}]
  dnsConfig: {searches: [a.example, b.example, c.example, d.example, e.example, f.example, g.example]}
---
apiVersion: v1
kind: Pod
metadata: {name: no-sleep, namespace: shop, labels: {app: shop, track: stable}}
spec:
  containers:
  - name: main
    image: example.com/main:1
    lifecycle: {preStop: {sleep: {seconds: 0}}}
---
apiVersion: v1
kind: Pod
metadata: {name: host-ips, namespace: shop, labels: {app: shop, track: stable}}
spec:
  containers:
  - name: main
    image: example.com/main:1
    env: [{name: IPS, valueFrom: {fieldRef: {fieldPath: status.hostIPs}}}]
---
apiVersion: v1
kind: Pod
metadata: {name: slashed-sysctl, namespace: shop, labels: {app: shop, track: stable}}
spec:
  containers: [{name: main, image: "example.com/main:1"}]
  securityContext: {sysctls: [{name: net/ipv4/conf/eth0.100/rp_filter, value: "1"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: host-sysctl, namespace: shop, labels: {app: shop, track: stable}}
spec:
  containers: [{name: main, image: "example.com/main:1"}]
  hostNetwork: true
  securityContext: {sysctls: [{name: net.ipv4.tcp_syncookies, value: "1"}]}
---
apiVersion: v1
kind: Pod
metadata: {name: debugged, namespace: shop, labels: {app: shop, track: stable}}
spec:
  containers: [{name: main, image: "example.com/main:1"}]
  ephemeralContainers: [{name: shell, image: "example.com/shell:1"}]
