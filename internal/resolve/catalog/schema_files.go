package catalog

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/support/memo"
)

// schemaFiles is a schema catalogue: JSON schemas laid out as GROUP/KIND_VERSION.json.
type schemaFiles struct {
	from workspace.FS
	// byGroup is keyed as SchemaAt spells kinds.
	byGroup map[string]map[schema.GroupVersionKind]*manifest.File
	// read maps a schema.GroupVersionKind to a func() (*CRD, error).
	read memo.Results[schema.GroupVersionKind, *CRD]
}

var versionName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^v\d+[a-z\d]*$`) })

// SchemaAt returns the kind, in lower case, whose schema a catalogue keeps at a slash-separated path.
func SchemaAt(name string) (gvk schema.GroupVersionKind, isSchema bool) {
	stem, isJSON := strings.CutSuffix(strings.ToLower(path.Base(name)), ".json")
	gvk.Group = path.Base(path.Dir(name))
	last := strings.LastIndex(stem, "_")
	gvk.Kind, gvk.Version = stem[:max(last, 0)], stem[last+1:]
	return gvk, isJSON && gvk.Kind != "" && versionName().MatchString(gvk.Version)
}

// InLowerCase spells a kind as SchemaAt does.
func InLowerCase(gvk schema.GroupVersionKind) schema.GroupVersionKind {
	return gvk.GroupVersion().WithKind(strings.ToLower(gvk.Kind))
}

// findSchemas tells the schemas from the files that may hold CRDs. It reads only the
// first that is named like a schema, to make sure that it is no CRD saved as JSON.
func findSchemas(from workspace.FS, files []*manifest.File) (schemas *schemaFiles, others []*manifest.File) {
	schemas = &schemaFiles{from: from, byGroup: map[string]map[schema.GroupVersionKind]*manifest.File{}}
	for _, file := range files {
		gvk, named := SchemaAt(filepath.ToSlash(file.Absolute))
		if !named || len(schemas.byGroup) == 0 && holdsObject(from, file) {
			others = append(others, file)
			continue
		}
		if schemas.byGroup[gvk.Group] == nil {
			schemas.byGroup[gvk.Group] = map[schema.GroupVersionKind]*manifest.File{}
		}
		schemas.byGroup[gvk.Group][gvk] = cmp.Or(schemas.byGroup[gvk.Group][gvk], file)
	}
	if len(schemas.byGroup) > 0 {
		// A catalogue's table of contents is long, and defines nothing.
		others = slices.DeleteFunc(others, func(f *manifest.File) bool { return f.Name == "index.yaml" })
	}
	return schemas, others
}

// definesAny is false for schemas that do not lie in their groups' directories. A custom kind's group has a dot.
func (s *schemaFiles) definesAny() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(s.byGroup)), func(group string) bool { return strings.Contains(group, ".") })
}

func holdsObject(from workspace.FS, file *manifest.File) bool {
	file.Load(from)
	return bytes.Contains(file.Data, []byte(known.CRD.Group+"/")) && len(file.Objects(manifest.ParseOptions{})) > 0
}

// find returns nil if there is no schema for the kind at that version.
func (s *schemaFiles) find(gvk schema.GroupVersionKind) (*CRD, error) {
	listed := s.byGroup[gvk.Group][InLowerCase(gvk)]
	if listed == nil {
		return nil, nil
	}
	return s.read.Get(gvk, func() (*CRD, error) {
		file := *listed
		if file.Load(s.from); file.Err != nil {
			return nil, fmt.Errorf("%s: %w", file.Path, file.Err)
		}
		if objects := source.ObjectsOfKind(&file, known.CRD.Kind); len(objects) > 0 {
			return NewCRD(objects[0]), nil
		}
		definition, err := DefinitionFromSchema(gvk, file.Data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Path, err)
		}
		crd := oneVersion(definition, file.Path)
		crd.FromCatalog = true
		return crd, nil
	})
}

// DefinitionFromSchema returns a CRD, without a scope, that holds objects to a JSON schema.
func DefinitionFromSchema(gvk schema.GroupVersionKind, data []byte) (*tree.Node, error) {
	root, _, err := tree.ParseJSON(data)
	if err != nil {
		return nil, err
	}
	if root.Kind() != tree.Map {
		return nil, fmt.Errorf("a JSON schema is a map, not %s", root.Kind())
	}
	structural := structuralSchema(root)
	version := jsonObject{"name": gvk.Version, "served": true, "schema": jsonObject{"openAPIV3Schema": structural}}
	// Schemas do not say whether the server discards the status. Nearly every CRD has it do so.
	if required, _ := structural["required"].([]any); !slices.Contains(required, any("status")) {
		version["subresources"] = jsonObject{"status": jsonObject{}}
	}
	plural := guessPlural(gvk.Kind)
	return tree.From(jsonObject{
		"apiVersion": known.CRD.Group + "/v1", "kind": known.CRD.Kind,
		"metadata": jsonObject{"name": plural + "." + gvk.Group},
		"spec":     jsonObject{"group": gvk.Group, "names": jsonObject{"kind": gvk.Kind, "plural": plural}, "versions": []any{version}},
	})
}

func guessPlural(kind string) string {
	name := strings.ToLower(kind)
	endsIn := func(endings ...string) bool {
		return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) })
	}
	switch {
	case endsIn("s", "x", "ch", "sh"):
		return name + "es"
	case endsIn("y") && !endsIn("ay", "ey", "oy"):
		return strings.TrimSuffix(name, "y") + "ies"
	default:
		return name + "s"
	}
}
