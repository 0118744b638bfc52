package catalog

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/support/memo"
)

// bundledFiles holds the appliers' own kinds, as tools/kindtable writes them.
//
//go:embed bundled/*.yaml
var bundledFiles embed.FS

var bundledCRDs memo.Map[schema.GroupVersionKind, *CRD]

// Bundled returns knvet's own definition of a kind that an applier installs, or nil. The cluster
// may have another release of the applier, so any other definition outranks it.
func Bundled(gvk schema.GroupVersionKind) *CRD {
	return bundledCRDs.Get(gvk, func() *CRD {
		data, err := bundledFiles.ReadFile("bundled/" + BundledName(gvk))
		if err != nil {
			return nil
		}
		root, _, err := tree.Parse(data, tree.YAML12)
		if err != nil {
			panic(fmt.Sprintf("the bundled definition of %s: %v", gvk, err))
		}
		crd := oneVersion(root.Get("definition"), "knvet's table of "+root.Get("release").Str())
		crd.FromCatalog, crd.IsBundled = true, true
		return crd
	})
}

// BundledKinds lists the kinds that Bundled defines.
func BundledKinds() (kinds []schema.GroupVersionKind) {
	entries, _ := bundledFiles.ReadDir("bundled")
	for _, entry := range entries {
		parts := strings.Split(strings.TrimSuffix(entry.Name(), ".yaml"), "_")
		kinds = append(kinds, schema.GroupVersionKind{Group: parts[0], Kind: parts[1], Version: parts[2]})
	}
	return kinds
}

// BundledName is the name of the file that defines a kind.
func BundledName(gvk schema.GroupVersionKind) string {
	return gvk.Group + "_" + gvk.Kind + "_" + gvk.Version + ".yaml"
}

// MarshalBundled returns the content of that file, for a CRD that has a single version.
func MarshalBundled(release string, definition *tree.Node) ([]byte, error) {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(struct {
		Release    string     `yaml:"release"`
		Definition *yaml.Node `yaml:"definition"`
	}{release, compactYAML(definition)}), encoder.Close())
	return text.Bytes(), err
}
