apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: cache
spec:
  accessModes:
    - {{ .Values.access }}
  resources:
    requests:
      storage: {{ .Values.size }}
