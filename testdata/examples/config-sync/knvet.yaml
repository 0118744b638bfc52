apiVersion: fn.kpt.dev/v1alpha1
kind: Knvet
metadata:
  name: knvet
  annotations:
    config.kubernetes.io/function: |
      exec:
        path: ./knvet
spec:
  kustomizeRole: validator
  applier: config-sync
