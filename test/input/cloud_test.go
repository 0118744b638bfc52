package input

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/test/fakecluster"
)

func TestASnapshotLooksForWhatConfigConnectorRefersTo(t *testing.T) {
	const crd = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: computeroutes.compute.cnrm.cloud.google.com}, spec: {
  group: compute.cnrm.cloud.google.com, scope: Namespaced, names: {kind: ComputeRoute, plural: computeroutes},
  versions: [{name: v1beta1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {
    networkRef: {type: object, properties: {external: {type: string}, name: {type: string, description: The name of a ComputeNetwork resource.}}}}}}}}}]}}`
	object := func(kind, name, spec string) string {
		return fmt.Sprintf("{apiVersion: compute.cnrm.cloud.google.com/v1beta1, kind: %s, metadata: {name: %s, namespace: shop}, spec: {%s}}", kind, name, spec)
	}
	cluster := fakecluster.Cluster{Objects: []string{shop, object("ComputeNetwork", "main", "")}}
	status, _, stderr := record(t, cluster, crd, object("ComputeRoute", "a", "networkRef: {name: main}"), object("ComputeRoute", "b", "networkRef: {name: gone}"))
	require.Zero(t, status, stderr)
	_, stdout, _ := run("", "vet", "-o", "short", "--applier", "server", "--live", "live.yaml", "pkg")
	assert.Contains(t, stdout, "missing-cloud-reference: this refers to ComputeNetwork shop/gone")
	assert.Equal(t, 1, strings.Count(stdout, "\n"), stdout)
}
