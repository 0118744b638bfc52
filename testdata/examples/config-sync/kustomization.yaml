namespace: shop
resources:
  - ../kustomize/base
buildMetadata: [originAnnotations]
validators:
  - knvet.yaml
