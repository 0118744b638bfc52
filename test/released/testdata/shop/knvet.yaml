apiVersion: fn.kpt.dev/v1alpha1
kind: Knvet
metadata:
  name: knvet
  annotations: {config.kubernetes.io/local-config: "true"}
spec:
  applier: config-sync
  kubernetesVersion: "1.33"
  sourceFormat: unstructured
  syncName: root-sync
  clusters: [east, west]
  threshold: 100
  serverSide: true
  inventoryPolicy: strict
  crds: [../crds.yaml]
  unknownKinds: warn
  live: ../snapshot.yaml
  gkeFeatures: [none]
  exclude: ["draft-*.yaml"]
  failOn: error
  severity: {KNV1052: warning}
  ignore:
  - {rules: [server-written-field], files: [app.yaml], kind: ConfigMap, name: "set*", namespace: shop, reason: exported}
