package render

import (
	"bytes"
	"path/filepath"
	"slices"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// references returns the CRDs and snapshots that are marked as local config, in
// the build's files or beside its kustomization. The output lacks them, though
// they are there for knvet to read.
func (b *build) references() []*manifest.Document {
	files := slices.Clone(b.read)
	beside, _ := b.from.ReadDir(b.root)
	for _, entry := range beside {
		path := filepath.Join(b.root, entry.Name())
		if slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(path)) && b.files[path] == nil {
			file := b.file(path)
			file.Load(b.from)
			files = append(files, file)
		}
	}
	var documents []*manifest.Document
	for _, file := range files {
		if !bytes.Contains(file.Data, []byte(known.LocalConfig)) {
			continue
		}
		for _, document := range file.Documents() {
			document = document.Parse(manifest.ParseOptions{Dialect: tree.YAML12})
			if !document.IsList && slices.ContainsFunc(document.Objects, isReference) {
				document.Rendered = true
				documents = append(documents, document)
			}
		}
	}
	return documents
}

func isReference(object *manifest.Object) bool {
	mark, _ := object.Annotation(known.LocalConfig)
	return mark != "" && mark != "false" && (object.Is(known.CRD) || object.Is(known.ConstraintTemplate) || object.Is(known.ClusterSnapshot))
}
