replicas: 2
image:
  repository: images.example.com/shop
  pullPolicy: IfNotPresent
resources:
  limits:
    memory: 256Mi
podLabels:
  team: retail
env:
  - name: MODE
    value: fast
service:
  type: ClusterIP
  port: 80
cache:
  size: 1Gi
