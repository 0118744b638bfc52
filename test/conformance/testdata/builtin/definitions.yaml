# These are never installed. Those of ../custom are compared too.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: crates.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Crate, listKind: CrateList, plural: crates, singular: crate, shortNames: [cr], categories: [stock]}
  conversion:
    strategy: Webhook
    webhook:
      conversionReviewVersions: [v1]
      clientConfig: {service: {namespace: shop, name: crates, path: /convert, port: 443}}
  versions:
  - name: v1
    served: true
    storage: true
    additionalPrinterColumns: [{name: Weight, type: integer, format: int32, priority: 1, jsonPath: .spec.weight}]
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: object, properties: {weight: {type: integer, default: 1, minimum: 1}}}
  - name: v1alpha1
    served: false
    storage: false
    deprecated: true
    deprecationWarning: use v1
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: shelves.stock.k8s.io
  annotations: {api-approved.kubernetes.io: "unapproved, experimental"}
spec:
  group: stock.k8s.io
  scope: Namespaced
  names: {kind: Shelf, plural: shelves}
  versions:
  - name: v1
    served: true
    storage: true
    selectableFields: [{jsonPath: .colour}]
    schema:
      openAPIV3Schema: {type: object, properties: {colour: {type: string}}}
