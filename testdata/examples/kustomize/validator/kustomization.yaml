namespace: shop
resources:
  - ../base
buildMetadata: [originAnnotations]
validators:
  - knvet.yaml
