apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  namespace: shop # kpt-set: ${namespace}
data:
  mode: fast
