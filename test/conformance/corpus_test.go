//go:build conformance

package conformance

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"
)

const customDefinitions = "testdata/custom/definitions.yaml"

// manifest is one object to check.
type manifest struct {
	content map[string]any
	// origin names the manifest of the corpus, and change what was done to it.
	origin, change string
}

func newManifest(content map[string]any) manifest {
	object := unstructured.Unstructured{Object: content}
	return manifest{content: content, origin: fmt.Sprintf("%s %s %s", object.GetAPIVersion(), object.GetKind(), object.GetName()), change: "as written"}
}

func (m manifest) gvk() schema.GroupVersionKind {
	return (&unstructured.Unstructured{Object: m.content}).GroupVersionKind()
}

func (m manifest) text(t testing.TB) string {
	text, err := yaml.Marshal(m.content)
	require.NoError(t, err)
	return string(text)
}

// load reads the files that match a pattern. A list in apiVersion stands for one manifest in each version.
func load(t testing.TB, pattern string) []manifest {
	files, err := filepath.Glob(pattern)
	require.NoError(t, err)
	require.NotEmpty(t, files)
	var manifests []manifest
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		for document := range strings.SplitSeq(string(text), "\n---\n") {
			var content map[string]any
			require.NoError(t, utilyaml.UnmarshalStrict([]byte(document), &content), file)
			versions, several := content["apiVersion"].([]any)
			if !several {
				versions = []any{content["apiVersion"]}
			}
			for _, version := range versions {
				content["apiVersion"] = version
				manifests = append(manifests, newManifest(runtime.DeepCopyJSON(content)))
			}
		}
	}
	return manifests
}

// ruleDefinitions makes a CRD of each schema in testdata/rules.yaml.
func ruleDefinitions(t testing.TB) []manifest {
	text, err := os.ReadFile("testdata/rules.yaml")
	require.NoError(t, err)
	var manifests []manifest
	for line := range strings.Lines(string(text)) {
		property, isEntry := strings.CutPrefix(strings.TrimSpace(line), "- ")
		if !isEntry {
			continue
		}
		var content map[string]any
		require.NoError(t, utilyaml.UnmarshalStrict(fmt.Appendf(nil, `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: rules.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Rule, plural: rules}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: %s}}}}]
`, property), &content))
		manifests = append(manifests, manifest{content: content, origin: "the CRD of " + property, change: "as written"})
	}
	return manifests
}
