apiVersion: v1
kind: Service
metadata:
  name: {{ include "shop.name" . }}
spec:
  type: {{ .Values.service.type }}
  selector:
    app: shop
  ports:
  - port: {{ .Values.service.port }}
    targetPort: http
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: first-run
  annotations:
    helm.sh/hook: pre-install
data:
  seed: "1"
