apiVersion: fn.kpt.dev/v1alpha1
kind: ClusterSnapshot
metadata:
  name: cluster
  annotations:
    config.kubernetes.io/local-config: "true"
formatVersion: 1
searched:
- kind: Service
  names: [web]
  namespace: shop
- group: rbac.authorization.k8s.io
  kind: ClusterRoleBinding
  only: reconciler-bindings
unread:
- group: rbac.authorization.k8s.io
  kind: ClusterRole
  names: [reader]
  reason: forbidden
serverVersion: v1.33.4
objects:
- apiVersion: v1
  kind: Service
  metadata: {name: web, namespace: shop}
  spec:
    clusterIP: 10.0.0.7
    clusterIPs: [10.0.0.7]
    ports: [{port: 80, protocol: TCP}]
