apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: shop}
immutable: true
data: {theme: dark, shop.ini: "[cart]\nsize = 20\n"}
binaryData: {logo: aGVsbG8=}
---
apiVersion: v1
kind: Secret
metadata: {name: keys, namespace: shop}
type: Opaque
immutable: false
data: {token: bm90IGEgc2VjcmV0}
stringData: {phrase: not a secret}
---
apiVersion: v1
kind: Secret
metadata: {name: shop-tls, namespace: shop}
type: kubernetes.io/tls
stringData: {tls.crt: placeholder, tls.key: placeholder}
---
apiVersion: v1
kind: Secret
metadata: {name: registry, namespace: shop}
type: kubernetes.io/dockerconfigjson
stringData: {.dockerconfigjson: '{"auths": {}}'}
---
apiVersion: v1
kind: Secret
metadata: {name: robot, namespace: shop, annotations: {kubernetes.io/service-account.name: robot}}
type: kubernetes.io/service-account-token
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: ledger, namespace: shop}
spec:
  accessModes: [ReadWriteOnce]
  volumeMode: Filesystem
  storageClassName: fast
  volumeName: ledger
  selector: {matchLabels: {disk: ssd}}
  resources: {requests: {storage: 10Gi}, limits: {storage: 20Gi}}
  dataSource: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: monday}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: alone, namespace: shop}
spec:
  accessModes: [ReadWriteOncePod]
  resources: {requests: {storage: 1Gi}}
  dataSourceRef: {apiGroup: example.com, kind: Seed, name: demo}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: tuned, namespace: shop}
spec:
  accessModes: [ReadWriteMany]
  volumeAttributesClassName: gold
  resources: {requests: {storage: 1Gi}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: ledger}
spec:
  capacity: {storage: 10Gi}
  accessModes: [ReadWriteOnce, ReadOnlyMany]
  persistentVolumeReclaimPolicy: Retain
  storageClassName: fast
  mountOptions: [noatime]
  claimRef: {namespace: shop, name: ledger}
  csi:
    driver: disk.example.com
    volumeHandle: disk-17
    fsType: ext4
    controllerExpandSecretRef: {name: keys, namespace: shop}
    nodeStageSecretRef: {name: keys, namespace: shop}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: local-1}
spec:
  capacity: {storage: 100Gi}
  accessModes: [ReadWriteOnce]
  volumeMode: Block
  local: {path: /dev/nvme1}
  nodeAffinity:
    required:
      nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}]
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast}
provisioner: disk.example.com
parameters: {type: ssd}
reclaimPolicy: Delete
allowVolumeExpansion: true
volumeBindingMode: WaitForFirstConsumer
mountOptions: [discard]
allowedTopologies: [{matchLabelExpressions: [{key: zone, values: [north, south]}]}]
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: disk.example.com}
spec:
  attachRequired: true
  podInfoOnMount: false
  storageCapacity: true
  requiresRepublish: true
  fsGroupPolicy: File
  volumeLifecycleModes: [Persistent, Ephemeral]
  tokenRequests: [{audience: disks, expirationSeconds: 3600}]
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: labelled.example.com}
spec: {seLinuxMount: true}
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata: {name: node-1}
spec:
  drivers: [{name: disk.example.com, nodeID: i-1, topologyKeys: [zone], allocatable: {count: 16}}]
---
apiVersion: [storage.k8s.io/v1, storage.k8s.io/v1beta1]
kind: CSIStorageCapacity
metadata: {name: north, namespace: shop}
storageClassName: fast
capacity: 1Ti
maximumVolumeSize: 100Gi
nodeTopology: {matchLabels: {zone: north}}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata: {name: ledger-on-node-1}
spec: {attacher: disk.example.com, nodeName: node-1, source: {persistentVolumeName: ledger}}
---
apiVersion: [storage.k8s.io/v1, storage.k8s.io/v1beta1]
kind: VolumeAttributesClass
metadata: {name: gold}
driverName: disk.example.com
parameters: {iops: "5000"}
