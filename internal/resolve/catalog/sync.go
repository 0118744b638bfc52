package catalog

import (
	"slices"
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

// syncDefinition checks the types of the known fields, which no release of an
// API version can change. It lets other fields pass, as a release can add some.
func syncDefinition(kind schema.GroupKind) func() *tree.Node {
	return func() *tree.Node {
		type object = map[string]any
		validation := object{"openAPIV3Schema": openSchema(SyncFields())}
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

func openSchema(field *tree.Node) map[string]any {
	const open = "x-kubernetes-preserve-unknown-fields"
	switch {
	case field.Kind() == tree.List:
		return map[string]any{"type": "array", "items": openSchema(&field.Children[0])}
	case field.Kind() == tree.Map:
		properties := map[string]any{}
		for _, child := range field.Children {
			properties[child.Key] = openSchema(&child)
		}
		nullable := slices.Contains([]string{"secretRef", "caCertSecretRef", "override"}, field.Key)
		return map[string]any{"type": "object", "properties": properties, "nullable": nullable, open: true}
	case field.Text == "any":
		return map[string]any{"nullable": true, open: true}
	default:
		return map[string]any{"type": field.Text}
	}
}
