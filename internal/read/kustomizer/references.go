package kustomizer

import (
	"bytes"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// references returns the CRDs and snapshots that are marked as local config, in
// the build's files or beside its kustomization. The output lacks them, though
// they are there for knvet to read.
func (b *build) references() []*manifest.Document {
	paths := slices.Clone(b.inputs)
	if b.Input == nil {
		isInput := sets.New(paths...)
		beside, _ := b.from.ReadDir(b.root)
		for _, entry := range beside {
			path := filepath.Join(b.root, entry.Name())
			if !isInput.Has(path) && slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(path)) {
				paths = append(paths, path)
			}
		}
	}
	var documents []*manifest.Document
	for i, file := range b.Open(paths, true) {
		if !bytes.Contains(file.Data, []byte(known.LocalConfig)) {
			continue
		}
		for _, document := range b.file(paths[i]).Documents() {
			if !bytes.Contains(document.Data, []byte(known.LocalConfig)) {
				continue
			}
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
