# Pods that every release accepts.
apiVersion: v1
kind: Pod
metadata:
  name: storefront
  namespace: shop
  labels: {app.kubernetes.io/name: storefront, tier: web}
  annotations: {example.com/owner: checkout team, controller.kubernetes.io/pod-deletion-cost: "10"}
  finalizers: [example.com/drain]
  ownerReferences:
  - {apiVersion: apps/v1, kind: ReplicaSet, name: storefront, uid: 6f1c2b9e-1111-4222-8333-444455556666, controller: true}
spec:
  serviceAccountName: storefront
  automountServiceAccountToken: false
  restartPolicy: OnFailure
  terminationGracePeriodSeconds: 20
  activeDeadlineSeconds: 3600
  hostname: front
  subdomain: shop
  priorityClassName: high
  preemptionPolicy: Never
  runtimeClassName: sandbox
  schedulerName: packer
  enableServiceLinks: false
  shareProcessNamespace: true
  imagePullSecrets: [{name: registry}]
  readinessGates: [{conditionType: example.com/balanced}]
  hostAliases: [{ip: 192.0.2.7, hostnames: [ledger.internal]}]
  dnsPolicy: None
  dnsConfig:
    nameservers: [192.0.2.53]
    searches: [shop.svc.cluster.local]
    options: [{name: ndots, value: "2"}]
  initContainers:
  - {name: migrate, image: "example.com/migrate:2", command: [migrate], args: [--all]}
  containers:
  - name: web
    image: example.com/web:1.4
    imagePullPolicy: IfNotPresent
    workingDir: /srv
    stdin: true
    terminationMessagePolicy: FallbackToLogsOnError
    ports:
    - {name: http, containerPort: 8080, protocol: TCP}
    - {name: stats, containerPort: 8125, hostPort: 8125, protocol: UDP}
    envFrom:
    - {prefix: SHOP_, configMapRef: {name: settings, optional: true}}
    - secretRef: {name: keys}
    env:
    - {name: MODE, value: fast}
    - {name: NODE, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: spec.nodeName}}}
    - {name: HEAP, valueFrom: {resourceFieldRef: {containerName: web, resource: limits.memory, divisor: 1Mi}}}
    - {name: THEME, valueFrom: {configMapKeyRef: {name: settings, key: theme}}}
    - {name: TOKEN, valueFrom: {secretKeyRef: {name: keys, key: token, optional: false}}}
    resources:
      requests: {cpu: 250m, memory: 128Mi, ephemeral-storage: 1Gi}
      limits: {cpu: 1, memory: 256Mi, example.com/dongle: 1, hugepages-2Mi: 4Mi}
    livenessProbe:
      httpGet: {path: /live, port: http, scheme: HTTP, httpHeaders: [{name: X-Probe, value: live}]}
      initialDelaySeconds: 5
      successThreshold: 1
      terminationGracePeriodSeconds: 10
    readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 3, timeoutSeconds: 2, successThreshold: 2}
    startupProbe: {grpc: {port: 9090, service: boot}, failureThreshold: 30}
    lifecycle:
      postStart: {exec: {command: [warm]}}
      preStop: {httpGet: {path: /drain, port: 8080}}
---
apiVersion: v1
kind: Pod
metadata:
  name: locked-down
  namespace: shop
  annotations:
    container.apparmor.security.beta.kubernetes.io/main: runtime/default
spec:
  os: {name: linux}
  securityContext:
    runAsUser: 1000
    runAsGroup: 1000
    runAsNonRoot: true
    fsGroup: 2000
    fsGroupChangePolicy: OnRootMismatch
    supplementalGroups: [3000]
    seLinuxOptions: {level: "s0:c1,c2"}
    seccompProfile: {type: Localhost, localhostProfile: profiles/shop.json}
    sysctls: [{name: net.ipv4.tcp_syncookies, value: "1"}, {name: kernel.shm_rmid_forced, value: "0"}]
  containers:
  - name: main
    image: example.com/main:1
    securityContext:
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      procMount: Default
      runAsUser: 1001
      capabilities: {drop: [ALL], add: [NET_BIND_SERVICE]}
      seccompProfile: {type: RuntimeDefault}
---
apiVersion: v1
kind: Pod
metadata: {name: on-the-host, namespace: shop}
spec:
  hostNetwork: true
  hostPID: true
  hostIPC: true
  nodeName: node-1
  dnsPolicy: ClusterFirstWithHostNet
  overhead: {cpu: 100m}
  containers:
  - name: agent
    image: example.com/agent:1
    securityContext: {privileged: true}
    ports: [{containerPort: 9100, hostPort: 9100, hostIP: 127.0.0.1}]
    volumeMounts: [{name: root, mountPath: /host, mountPropagation: Bidirectional}]
  volumes: [{name: root, hostPath: {path: /var/lib, type: Directory}}]
---
apiVersion: v1
kind: Pod
metadata: {name: on-windows, namespace: shop}
spec:
  os: {name: windows}
  hostNetwork: true
  securityContext:
    windowsOptions: {hostProcess: true, runAsUserName: 'NT AUTHORITY\SYSTEM', gmsaCredentialSpecName: shop}
  containers: [{name: main, image: "example.com/main:1"}]
---
apiVersion: v1
kind: Pod
metadata: {name: placed, namespace: shop, labels: {app: placed}}
spec:
  nodeSelector: {kubernetes.io/os: linux}
  tolerations:
  - {key: example.com/spot, operator: Equal, value: "true", effect: NoSchedule}
  - {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 30}
  topologySpreadConstraints:
  - {maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: placed}}}
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
        - matchExpressions: [{key: pool, operator: In, values: [general, burst]}, {key: cores, operator: Gt, values: ["4"]}]
          matchFields: [{key: metadata.name, operator: NotIn, values: [node-9]}]
      preferredDuringSchedulingIgnoredDuringExecution:
      - {weight: 10, preference: {matchExpressions: [{key: disk, operator: In, values: [ssd]}]}}
    podAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: topology.kubernetes.io/zone
        namespaces: [cache]
        labelSelector: {matchExpressions: [{key: app, operator: In, values: [cache]}]}
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 100
        podAffinityTerm:
          topologyKey: kubernetes.io/hostname
          labelSelector: {matchLabels: {app: placed}}
          namespaceSelector: {matchExpressions: [{key: team, operator: Exists}]}
  containers: [{name: main, image: "example.com/main:1"}]
---
apiVersion: v1
kind: Pod
metadata: {name: mounted, namespace: shop}
spec:
  containers:
  - name: main
    image: example.com/main:1
    volumeMounts:
    - {name: scratch, mountPath: /tmp}
    - {name: settings, mountPath: /etc/shop.ini, subPath: shop.ini, readOnly: true}
    - {name: ledger, mountPath: /data, subPathExpr: $(POD)}
    volumeDevices: [{name: raw, devicePath: /dev/raw}]
  volumes:
  - {name: scratch, emptyDir: {medium: Memory, sizeLimit: 64Mi}}
  - {name: settings, configMap: {name: settings, defaultMode: 420, items: [{key: ini, path: shop.ini, mode: 256}]}}
  - {name: keys, secret: {secretName: keys, optional: true}}
  - {name: ledger, persistentVolumeClaim: {claimName: ledger, readOnly: false}}
  - {name: raw, persistentVolumeClaim: {claimName: raw}}
  - {name: about, downwardAPI: {items: [{path: labels, fieldRef: {fieldPath: metadata.labels}}]}}
  - name: identity
    projected:
      defaultMode: 288
      sources:
      - serviceAccountToken: {audience: vault, expirationSeconds: 3600, path: token}
      - configMap: {name: roots, items: [{key: ca, path: ca.crt}]}
      - secret: {name: keys}
      - downwardAPI: {items: [{path: cpu, resourceFieldRef: {containerName: main, resource: limits.cpu}}]}
  - name: work
    ephemeral:
      volumeClaimTemplate:
        metadata: {labels: {use: work}}
        spec: {accessModes: [ReadWriteOnce], storageClassName: fast, resources: {requests: {storage: 1Gi}}}
  - {name: vault, csi: {driver: secrets.example.com, readOnly: true, volumeAttributes: {class: shop}, nodePublishSecretRef: {name: keys}}}
---
apiVersion: v1
kind: Pod
metadata: {name: old-disks, namespace: shop}
spec:
  containers: [{name: main, image: "example.com/main:1"}]
  volumes:
  - {name: nfs, nfs: {server: files.internal, path: /exports}}
  - {name: iscsi, iscsi: {targetPortal: "192.0.2.9:3260", iqn: "iqn.2001-04.com.example:disk", lun: 1}}
  - {name: gce, gcePersistentDisk: {pdName: disk, partition: 1}}
  - {name: aws, awsElasticBlockStore: {volumeID: vol-1, fsType: ext4}}
  - {name: azure, azureFile: {secretName: keys, shareName: share}}
  - {name: fc, fc: {targetWWNs: ["500a0982991b8dc5"], lun: 2}}
  - {name: git, gitRepo: {repository: "https://example.com/site.git", directory: site}}
  - {name: ceph, rbd: {monitors: ["192.0.2.10:6789"], image: disk}}
  - {name: flex, flexVolume: {driver: example.com/lvm, options: {size: large}}}
---
apiVersion: v1
kind: PodTemplate
metadata: {name: worker, namespace: shop}
template:
  metadata: {labels: {app: worker}}
  spec:
    containers: [{name: main, image: "example.com/main:1"}]
