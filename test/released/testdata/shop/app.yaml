apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  namespace: shop
  uid: exported
  annotations:
    configsync.gke.io/cluster-name-selector: east
data: {port: 80}
---
apiVersion: v1
kind: Service
metadata: {name: web, namespace: shop}
spec:
  clusterIP: None
  ports: [{port: 80}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: reader, namespace: shop}
---
apiVersion: example.com/v1
kind: Widget
metadata:
  name: blue
  namespace: shop
  annotations: {knvet/ignore: unknown-field}
spec: {size: large, shade: dark}
---
apiVersion: example.org/v1
kind: Gadget
metadata: {name: red, namespace: shop}
