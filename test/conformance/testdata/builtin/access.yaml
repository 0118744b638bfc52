apiVersion: v1
kind: ServiceAccount
metadata: {name: robot, namespace: shop}
automountServiceAccountToken: false
secrets: [{name: robot}]
imagePullSecrets: [{name: registry}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: "shop:reader", namespace: shop}
rules:
- {apiGroups: [""], resources: [configmaps, pods/log], resourceNames: [settings], verbs: [get, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: monitor}
aggregationRule:
  clusterRoleSelectors: [{matchLabels: {example.com/monitor: "true"}}]
rules:
- {nonResourceURLs: [/metrics], verbs: [get]}
- {apiGroups: [apps], resources: ["*"], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: readers, namespace: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "shop:reader"}
subjects:
- {kind: ServiceAccount, name: robot}
- {kind: User, apiGroup: rbac.authorization.k8s.io, name: auditor@example.com}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: monitors}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: monitor}
subjects:
- {kind: ServiceAccount, name: robot, namespace: shop}
- {kind: Group, name: operators}
---
apiVersion: certificates.k8s.io/v1
kind: CertificateSigningRequest
metadata: {name: robot}
spec:
  signerName: example.com/robots
  expirationSeconds: 86400
  usages: [digital signature, client auth]
  request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlHUE1FTUNBUUF3RURFT01Bd0dBMVVFQXd3RmNtOWliM1F3S2pBRkJnTXJaWEFESVFBbk1ielFSbUFQY1lBVApha0tNaUlmcTdzTDNscllockRvOXZKc2FwOGxMTjZBQU1BVUdBeXRsY0FOQkFJTW53YjhCV0VKMEtvdllobmZECnBCcmRjNWlpOS8rVTNiM3djaDQ1RjNpVWdhbXAvSnIxZzlCMmJ2eWRPMlRkZ1JQWklEQXRKazBpd3BrTTZPU3MKMmdNPQotLS0tLUVORCBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0K
---
apiVersion: policy/v1beta1
kind: PodSecurityPolicy
metadata: {name: confined}
spec:
  privileged: false
  allowPrivilegeEscalation: false
  requiredDropCapabilities: [ALL]
  volumes: [configMap, secret]
  hostPorts: [{min: 8000, max: 9000}]
  runAsUser: {rule: MustRunAsNonRoot}
  seLinux: {rule: RunAsAny}
  supplementalGroups: {rule: MustRunAs, ranges: [{min: 1, max: 65535}]}
  fsGroup: {rule: RunAsAny}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: checks}
webhooks:
- name: pods.checks.example.com
  admissionReviewVersions: [v1, v1beta1]
  sideEffects: None
  failurePolicy: Ignore
  matchPolicy: Equivalent
  timeoutSeconds: 5
  clientConfig: {service: {namespace: shop, name: checks, path: /pods, port: 8443}, caBundle: aGVsbG8=}
  namespaceSelector: {matchExpressions: [{key: checked, operator: In, values: ["true"]}]}
  objectSelector: {matchLabels: {app: web}}
  rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods, pods/exec], scope: Namespaced}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: fillers}
webhooks:
- name: all.fillers.example.com
  admissionReviewVersions: [v1]
  sideEffects: NoneOnDryRun
  reinvocationPolicy: IfNeeded
  clientConfig: {url: "https://fillers.example.com/fill"}
  rules: [{apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: ["*"]}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: conditional}
webhooks:
- name: some.fillers.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {service: {namespace: shop, name: fillers}}
  matchConditions: [{name: people-only, expression: "!request.userInfo.username.startsWith('system:')"}]
---
apiVersion: [admissionregistration.k8s.io/v1, admissionregistration.k8s.io/v1beta1]
kind: ValidatingAdmissionPolicy
metadata: {name: few-replicas}
spec:
  failurePolicy: Fail
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints:
    resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}]
    excludeResourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: ["*"], resources: [deployments], resourceNames: [web]}]
  matchConditions: [{name: scaled, expression: has(object.spec.replicas)}]
  variables: [{name: most, expression: int(params.data.most)}]
  validations:
  - {expression: object.spec.replicas <= variables.most, message: too many, messageExpression: "'at most ' + params.data.most", reason: Forbidden}
  auditAnnotations: [{key: replicas, valueExpression: string(object.spec.replicas)}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: few-replicas}
spec:
  policyName: few-replicas
  validationActions: [Deny, Audit]
  paramRef: {name: limits, namespace: shop, parameterNotFoundAction: Deny}
  matchResources: {matchPolicy: Exact, namespaceSelector: {matchLabels: {team: shop}}}
---
apiVersion:
- flowcontrol.apiserver.k8s.io/v1
- flowcontrol.apiserver.k8s.io/v1beta3
- flowcontrol.apiserver.k8s.io/v1beta2
- flowcontrol.apiserver.k8s.io/v1beta1
kind: FlowSchema
metadata: {name: robots}
spec:
  priorityLevelConfiguration: {name: robots}
  matchingPrecedence: 900
  distinguisherMethod: {type: ByUser}
  rules:
  - subjects:
    - {kind: ServiceAccount, serviceAccount: {namespace: shop, name: robot}}
    - {kind: Group, group: {name: robots}}
    resourceRules: [{verbs: [list], apiGroups: [""], resources: [pods], namespaces: ["*"], clusterScope: true}]
    nonResourceRules: [{verbs: [get], nonResourceURLs: [/healthz/*]}]
---
apiVersion: [flowcontrol.apiserver.k8s.io/v1, flowcontrol.apiserver.k8s.io/v1beta3]
kind: PriorityLevelConfiguration
metadata: {name: robots}
spec:
  type: Limited
  limited:
    nominalConcurrencyShares: 10
    lendablePercent: 50
    borrowingLimitPercent: 20
    limitResponse: {type: Queue, queuing: {queues: 16, handSize: 4, queueLengthLimit: 50}}
---
apiVersion: [flowcontrol.apiserver.k8s.io/v1beta2, flowcontrol.apiserver.k8s.io/v1beta1]
kind: PriorityLevelConfiguration
metadata: {name: robots}
spec:
  type: Limited
  limited: {assuredConcurrencyShares: 10, limitResponse: {type: Reject}}
