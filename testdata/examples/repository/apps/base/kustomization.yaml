namespace: shop
resources:
  - namespace.yaml
  - web.yaml
