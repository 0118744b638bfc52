package catalog

import (
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
)

// syncFields gives the fields of a RootSync, as of Config Sync 1.25, in the
// shape of a manifest with each value's type in its place.
const syncFields = `
spec:
  sourceFormat: string
  sourceType: string
  git:
    <<: &source
      auth: string
      gcpServiceAccountEmail: string
      period: string
      secretRef: {name: string}
      caCertSecretRef: {name: string}
    repo: string
    branch: string
    revision: string
    dir: string
    proxy: string
    noSSLVerify: boolean
  oci: {<<: *source, image: string, dir: string}
  helm:
    <<: *source
    repo: string
    chart: string
    version: string
    releaseName: string
    includeCRDs: boolean
    values: any
    valuesFileRefs: [{name: string, dataKey: string}]
    namespace: string
    deployNamespace: string
  monitoring: {enabled: boolean}
  override:
    apiServerTimeout: string
    reconcileTimeout: string
    statusMode: string
    enableShellInRendering: boolean
    gitSyncDepth: integer
    logLevels: [{containerName: string, logLevel: integer}]
    resources: [{containerName: string, cpuRequest: any, cpuLimit: any, memoryRequest: any, memoryLimit: any}]
    namespaceStrategy: string
    roleRefs: [{kind: string, name: string, namespace: string}]
`

// SyncFields returns the known fields of a RootSync, which include those of a
// RepoSync. A list has one item, and a scalar is the name of a type.
var SyncFields = sync.OnceValue(func() *tree.Node {
	fields, _, err := tree.Parse([]byte(syncFields), tree.YAML12)
	if err != nil {
		panic(err)
	}
	return fields
})

// IsRootSyncOnly reports whether a RepoSync lacks the field of this name.
func IsRootSyncOnly(field string) bool {
	return slices.Contains([]string{"namespace", "deployNamespace", "namespaceStrategy", "roleRefs"}, field)
}

// syncConstraints is what the CRDs demand beyond types, by the path of a field within spec.
const syncConstraints = `
git: {required: [auth, repo]}
oci: {required: [auth, image]}
helm: {required: [auth, chart, repo]}
git.auth: {enum: [none, gcenode, gcpserviceaccount, ssh, cookiefile, token, githubapp]}
oci.auth: &registry {enum: [none, gcenode, gcpserviceaccount, k8sserviceaccount, token]}
helm.auth: *registry
sourceType: {enum: [git, oci, helm]}
sourceFormat: {enum: [hierarchy, unstructured, ""]}
monitoring.enabled: {default: true}
override.gitSyncDepth: {minimum: 0}
override.statusMode: {enum: [enabled, disabled, ""]}
override.namespaceStrategy: {enum: [implicit, explicit]}
override.logLevels: {x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [containerName]}
override.logLevels[]: {required: [containerName, logLevel]}
override.logLevels[].logLevel: {minimum: -10, maximum: 10}
override.logLevels[].containerName: &container
  enum: [reconciler, git-sync, oci-sync, helm-sync, hydration-controller, gcenode-askpass-sidecar, otel-agent]
override.resources[].containerName: *container
override.resources[].cpuRequest: &quantity
  x-kubernetes-int-or-string: true
  anyOf: [{type: integer}, {type: string}]
  pattern: '^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+))?$'
override.resources[].cpuLimit: *quantity
override.resources[].memoryRequest: *quantity
override.resources[].memoryLimit: *quantity
override.roleRefs[]: {required: [kind, name]}
override.roleRefs[].kind: {enum: [Role, ClusterRole]}
`

// syncDefinition checks the known fields. It lets other fields pass, as a release can add some.
func syncDefinition(kind schema.GroupKind) func() *tree.Node {
	return func() *tree.Node {
		type object = map[string]any
		constraints, _, err := tree.Parse([]byte(syncConstraints), tree.YAML12)
		if err != nil {
			panic(err)
		}
		validation := object{"openAPIV3Schema": schemaOf(SyncFields(), "", constraints)}
		crd, err := tree.From(object{
			"apiVersion": known.CRD.Group + "/v1",
			"metadata":   object{"name": "of " + kind.Kind},
			"spec":       object{"versions": []object{{"name": "v1beta1", "schema": validation}, {"name": "v1alpha1", "schema": validation}}},
		})
		if err != nil {
			panic(err)
		}
		return crd
	}
}

func schemaOf(field *tree.Node, path string, constraints *tree.Node) map[string]any {
	const open = "x-kubernetes-preserve-unknown-fields"
	schema := constraints.Get(strings.TrimPrefix(path, ".spec.")).Object()
	switch {
	case field.Kind() == tree.List:
		schema["type"], schema["items"] = "array", schemaOf(&field.Children[0], path+"[]", constraints)
	case field.Kind() == tree.Map:
		properties := map[string]any{}
		for _, child := range field.Children {
			properties[child.Key] = schemaOf(&child, path+"."+child.Key, constraints)
		}
		schema["type"], schema["properties"], schema[open] = "object", properties, true
		schema["nullable"] = slices.Contains([]string{"secretRef", "caCertSecretRef", "override"}, field.Key)
	case field.Text != "any":
		schema["type"] = field.Text
	case len(schema) == 0:
		schema["nullable"], schema[open] = true, true
	}
	return schema
}
