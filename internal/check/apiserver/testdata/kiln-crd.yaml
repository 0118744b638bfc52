apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: kilns.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Kiln, plural: kilns}
  versions:
  - name: v1beta1
    served: true
    storage: false
    deprecated: true
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
      scale: {specReplicasPath: .spec.shelves, statusReplicasPath: .status.shelves}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          metadata:
            type: object
            properties:
              name: {type: string, maxLength: 12}
          status:
            type: object
            properties:
              shelves: {type: integer, maximum: 3}
              cooled: {type: string, format: date-time}
              firings:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [id]
                items: {type: object, required: [id], properties: {id: {type: string}}}
              seen: {type: array, x-kubernetes-list-type: set, items: {type: string}}
          spec:
            type: object
            x-kubernetes-validations:
            - {rule: "!has(self.low) || self.low <= self.high", message: low must not pass high, fieldPath: .low}
            properties:
              low: {type: integer}
              high: {type: integer, default: 100, maximum: 1300}
              shelves: {type: integer, format: int32}
              seconds: {type: integer, format: int32}
              glaze: {type: string, enum: [matte, gloss]}
              label: {type: string, pattern: "^[a-z]+$"}
              short: {type: string, format: k8s-short-name}
              lit: {type: string, format: date-time}
              seal: {type: string, format: byte}
              vented: {type: boolean}
              note: {type: string, nullable: true}
              port: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}
              bare: {type: object}
              free:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  fixed: {type: object, properties: {a: {type: string}}}
              byHost:
                type: object
                additionalProperties: {type: object, properties: {weight: {type: integer, minimum: 1}}}
              tags: {type: array, x-kubernetes-list-type: set, items: {type: string}}
              pairs:
                type: array
                x-kubernetes-list-type: set
                items: {type: object, x-kubernetes-map-type: atomic, properties: {a: {type: string}}}
              burners:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name, side]
                items:
                  type: object
                  required: [name]
                  properties:
                    name: {type: string}
                    side: {type: string, default: left}
              fuel:
                type: object
                oneOf: [{required: [gas]}, {required: [wood]}]
                properties: {gas: {type: string}, wood: {type: string}, price: {type: number}}
              ramp:
                type: object
                required: [minutes]
                x-kubernetes-validations: [{rule: self.minutes > 0}]
                properties: {minutes: {type: integer}, degrees: {type: integer}}
              cones:
                type: array
                maxItems: 2000
                items: {type: integer}
                x-kubernetes-validations: [{rule: "self.all(a, self.all(b, a + b >= 0))"}]
              serial: {type: string, x-kubernetes-validations: [{rule: self == oldSelf}]}
              extra:
                type: object
                x-kubernetes-embedded-resource: true
                properties:
                  stringData: {type: object, additionalProperties: {type: string, pattern: "^a"}}
