apiVersion: fn.kpt.dev/v1alpha1
kind: ClusterSnapshot
metadata:
  name: cluster
  annotations:
    config.kubernetes.io/local-config: "true"
formatVersion: 1
serverVersion: v1.34.3
searched:
- group: apps
  kind: Deployment
  namespace: shop
  names: [web]
objects:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web, namespace: shop}
  spec:
    selector:
      matchLabels: {app: storefront}
    template:
      metadata:
        labels: {app: storefront}
      spec:
        containers:
        - {name: web, image: "nginx:1.27"}
