package render

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// trace returns a document for each resource, tied to the one that it was made from.
func (b *build) trace(resources resmap.ResMap) ([]*manifest.Document, error) {
	written := map[*manifest.File][]*manifest.Object{}
	var documents []*manifest.Document
	for i, r := range resources.Resources() {
		origin, err := r.GetOrigin()
		if err != nil {
			return nil, err
		}
		if err := r.SetOrigin(nil); err != nil {
			return nil, err
		}
		document := &manifest.Document{File: b.fileOf(origin), Index: i, Rendered: true}
		if document.Data, err = r.MarshalJSON(); err != nil {
			return nil, err
		}
		if input := b.inputs[document.File.Absolute]; input != nil {
			document.File, document.FindWritten, document.Origin = input.File, input.FindWritten, input.Origin
		} else if origin != nil && origin.Path != "" {
			if _, parsed := written[document.File]; !parsed {
				written[document.File] = document.File.Objects(manifest.ParseOptions{Dialect: tree.YAML12})
			}
			original := ancestor(r, written[document.File])
			document.FindWritten = func() *manifest.Object { return original }
		}
		documents = append(documents, document)
	}
	return documents, nil
}

func (b *build) fileOf(origin *resource.Origin) *manifest.File {
	if origin == nil {
		return b.top
	}
	name := cmp.Or(origin.Path, origin.ConfiguredIn)
	if origin.Repo != "" || strings.Contains(name, "://") {
		return &manifest.File{Name: path.Base(name), Path: strings.TrimPrefix(origin.Repo+"/"+name, "/"), Explicit: true}
	}
	absolute := filepath.Join(b.root, name)
	return cmp.Or(b.files[absolute], b.files[resolve(b.from, b.root, name)], b.file(absolute))
}

// ancestor picks the object that a resource was made from. Overlays add
// prefixes and suffixes, so the longest name within the resource's wins.
func ancestor(r *resource.Resource, candidates []*manifest.Object) *manifest.Object {
	kind, name, namespace := r.GetKind(), r.GetName(), r.GetNamespace()
	var best *manifest.Object
	bestScore, ofKind := 0, 0
	for _, candidate := range candidates {
		if candidate.Kind != kind {
			continue
		}
		ofKind++
		score := 1
		if strings.Contains(name, candidate.Name) {
			score = 2 * (len(candidate.Name) + 1)
			if candidate.Namespace == namespace {
				score++
			}
		}
		if score > bestScore {
			best, bestScore = candidate, score
		}
	}
	if bestScore == 1 && ofKind > 1 {
		return nil
	}
	return best
}
