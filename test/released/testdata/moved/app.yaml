apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: yearly, namespace: 2024}
---
apiVersion: exmple.com/v1
kind: Widget
metadata: {name: blue}
