apiVersion: fn.kpt.dev/v1alpha1
kind: Knvet
metadata:
  name: knvet
  annotations: {config.kubernetes.io/local-config: "true"}
spec:
  live: ../stored.yaml
