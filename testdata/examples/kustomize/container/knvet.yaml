apiVersion: fn.kpt.dev/v1alpha1
kind: Knvet
metadata:
  name: knvet
  annotations:
    config.kubernetes.io/function: |
      container:
        image: localhost/knvet:dev
spec:
  kustomizeRole: validator
