package rules

// Pieces of the examples of several rules.

const examplePolicy = `
 apiVersion: admissionregistration.k8s.io/v1
 kind: ValidatingAdmissionPolicyBinding
 metadata:
   name: redundancy
 spec:
   policyName: redundancy
   validationActions: [Deny]
 ---
 apiVersion: admissionregistration.k8s.io/v1
 kind: ValidatingAdmissionPolicy
 metadata:
   name: redundancy
 spec:
   matchConstraints:
     resourceRules:
     - {apiGroups: [apps], apiVersions: [v1], resources: [deployments], operations: [CREATE, UPDATE]}
   validations:`

const exampleAggregatedRole = `
 apiVersion: rbac.authorization.k8s.io/v1
 kind: ClusterRole
 metadata:
   name: shop-admin
 aggregationRule:
   clusterRoleSelectors:`

const exampleTemplate = `
 apiVersion: constraints.gatekeeper.sh/v1beta1
 kind: NeedsOwner
 metadata:
   name: config-maps
 spec:
   match:
     kinds:
     - {apiGroups: [""], kinds: [ConfigMap]}
 ---
 apiVersion: templates.gatekeeper.sh/v1
 kind: ConstraintTemplate
 metadata:
   name: needsowner
 spec:
   crd:
     spec:
       names: {kind: NeedsOwner}
   targets:
   - target: admission.k8s.gatekeeper.sh
     rego: |
       package needsowner`
