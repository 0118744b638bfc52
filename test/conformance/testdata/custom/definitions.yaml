apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: routes.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Route, plural: routes}
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
      scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        x-kubernetes-validations: [{rule: "!self.metadata.name.startsWith('x')"}]
        properties:
          metadata: {type: object, properties: {name: {type: string, maxLength: 30}}}
          spec:
            type: object
            required: [hosts]
            x-kubernetes-validations:
            - {rule: self.replicas <= self.maxReplicas, message: replicas must not pass maxReplicas}
            - {rule: "self.mode != 'Secure' || has(self.tls)", message: Secure needs tls}
            properties:
              replicas: {type: integer, format: int32, default: 1}
              maxReplicas: {type: integer, default: 5, minimum: 1, maximum: 100}
              mode: {type: string, enum: [Plain, Secure], default: Plain}
              share: {type: number, minimum: 0, maximum: 1, exclusiveMaximum: true}
              step: {type: integer, multipleOf: 5}
              paused: {type: boolean, nullable: true}
              serial: {type: string, maxLength: 20, x-kubernetes-validations: [{rule: self == oldSelf}]}
              hosts:
                type: array
                minItems: 1
                maxItems: 3
                x-kubernetes-list-type: set
                items: {type: string, format: hostname, maxLength: 253}
              tls:
                type: object
                oneOf: [{required: [secretName]}, {required: [issuer]}]
                properties:
                  secretName: {type: string, minLength: 1, pattern: "^[a-z][a-z0-9-]*$"}
                  issuer: {type: string}
                  notAfter: {type: string, format: date-time}
                  roots: {type: string, format: byte}
              backends:
                type: array
                maxItems: 8
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name, protocol]
                x-kubernetes-validations: [{rule: "self.exists(b, b.weight > 0)", message: some backend needs a weight}]
                items:
                  type: object
                  required: [name, port]
                  properties:
                    name: {type: string, maxLength: 63}
                    protocol: {type: string, default: TCP, enum: [TCP, UDP]}
                    weight: {type: integer, default: 10, minimum: 0}
                    port:
                      x-kubernetes-int-or-string: true
                      anyOf: [{type: integer}, {type: string}]
                      x-kubernetes-validations: [{rule: "type(self) == string || self > 0"}]
                    timeout:
                      type: string
                      format: duration
                      x-kubernetes-validations: [{rule: "self <= duration('1h')"}]
              headers:
                type: object
                maxProperties: 3
                additionalProperties: {type: string, maxLength: 40}
              sources: {type: array, items: {type: string, format: cidr}}
          status:
            type: object
            properties:
              replicas: {type: integer, minimum: 0}
              conditions:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [type]
                items:
                  type: object
                  required: [type]
                  properties:
                    type: {type: string}
                    since: {type: string, format: date-time}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: bundles.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Bundle, plural: bundles}
  versions:
  - name: v1alpha1
    served: false
    storage: false
    schema:
      openAPIV3Schema: {type: object}
  - name: v1beta1
    served: true
    storage: false
    deprecated: true
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              anything: {x-kubernetes-preserve-unknown-fields: true}
              opaque: {type: object}
              loose: {type: object, additionalProperties: true}
              values:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  image: {type: object, required: [tag], properties: {tag: {type: string}, pinned: {type: boolean}}}
              resources:
                type: array
                items: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
              hook:
                type: object
                x-kubernetes-embedded-resource: true
                properties:
                  spec: {type: object, properties: {retries: {type: integer, maximum: 5}}}
              regions:
                type: object
                minProperties: 1
                additionalProperties:
                  type: object
                  anyOf: [{required: [address]}, {required: [contact]}]
                  not: {required: [address, retired]}
                  allOf: [{properties: {zones: {maxItems: 2}}}]
                  properties:
                    address: {type: string, format: ipv4}
                    contact: {type: string, format: email}
                    retired: {type: string, format: date}
                    zones: {type: array, items: {type: string, nullable: true}}
              grid: {type: array, items: {type: array, items: {type: integer, default: 0}}}
              retry:
                type: object
                default: {}
                x-kubernetes-map-type: atomic
                properties: {limit: {type: integer, default: 3, enum: [1, 3, 5]}}
          status: {type: object, properties: {phase: {type: string, enum: [Ready]}}}
