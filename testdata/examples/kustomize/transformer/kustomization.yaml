namespace: shop
resources:
  - ../base
buildMetadata: [originAnnotations]
transformers:
  - knvet.yaml
