apiVersion: example.com/v1
kind: Route
metadata:
  name: shop
  namespace: shop
  labels: {app: web}
  annotations: {example.com/owner: checkout team}
  finalizers: [example.com/drain]
spec:
  replicas: 2
  maxReplicas: 4
  mode: Secure
  share: 0.25
  step: 10
  paused: false
  serial: r-17
  hosts: [shop.example.com, www.example.com, example.com]
  tls: {secretName: shop-tls, notAfter: "2030-01-01T00:00:00Z", roots: aGVsbG8=}
  backends:
  - {name: web, port: http, weight: 60, timeout: 30s}
  - {name: web, protocol: UDP, port: 8443}
  headers: {X-Shop: front, example.com/via: edge}
  sources: [192.0.2.0/24]
status:
  replicas: 2
  conditions: [{type: Ready, since: "2024-05-01T10:00:00Z"}]
---
apiVersion: example.com/v1
kind: Route
metadata: {name: least, namespace: shop}
spec:
  hosts: [shop.example.com]
  tls: {issuer: internal}
---
apiVersion: [example.com/v1, example.com/v1beta1, example.com/v1alpha1, example.com/v2]
kind: Bundle
metadata: {name: shop}
spec:
  anything: [1, {two: 2}]
  opaque: {}
  loose: {size: 3}
  values: {replicas: 2, image: {tag: "1.4", pinned: true}}
  resources:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: settings, namespace: shop, labels: {app: web}}
    data: {theme: dark}
  hook: {apiVersion: batch/v1, kind: Job, metadata: {generateName: hook-}, spec: {retries: 2}}
  regions:
    north.example.com: {address: 192.0.2.1, zones: [a, b]}
    south: {contact: south@example.com, retired: "2024-05-01"}
  grid: [[1, 2], [3]]
  retry: {limit: 5}
status: {phase: Ready}
