package helm

import (
	"bytes"
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/helm/sdk"
	"github.com/knvet/knvet/internal/read/manifest"
)

// addDocuments ties each document to its template.
func (j *job) addDocuments(result *sdk.Result) {
	var doubts diag.Doubts
	if j.Known == PlaceholderValues {
		doubts = doubts.With(diag.ReleaseNameAssumed, j.Name)
	}
	for _, source := range result.CRDs {
		from := j.originOf(source)
		for _, piece := range (&manifest.File{Data: from.template.text}).Documents() {
			// Flux leaves out whatever is no CRD.
			isDropped := j.Installer == sdk.Flux && !bytes.Contains(piece.Data, []byte(known.CRD.Kind))
			if !isDropped && len(bytes.Trim(piece.Data, "- \r\n")) > 0 {
				j.addDocument(from, piece.Data, doubts, CRDFile)
			}
		}
	}
	var from *origin
	for _, document := range result.Documents {
		if from == nil || from.source != document.Source {
			from = j.originOf(document.Source)
		}
		j.store.NoteSum(document.Data, document.Sum)
		part := Ordinary
		if document.IsHook {
			part = Hook
		}
		j.addDocument(from, document.Data, slices.Concat(doubts, document.Doubts), part)
	}
}

func (j *job) originOf(source string) *origin {
	return &origin{template: j.templateNamed(source), sources: j.sources}
}

func (j *job) addDocument(from *origin, data []byte, doubts diag.Doubts, part Part) {
	var file *manifest.File
	if from.doc != nil {
		file = from.doc.File
	} else {
		declaring := j.declaringFile()
		file = &manifest.File{Name: from.source, Path: declaring.Path, Absolute: declaring.Absolute, Explicit: true}
	}
	j.rendered.Documents = append(j.rendered.Documents, &manifest.Document{
		File: file, Index: len(j.rendered.Documents), Data: data, Rendered: true, Origin: from, Doubts: doubts,
	})
	j.rendered.Parts = append(j.rendered.Parts, part)
}

// declaringFile spares the search for a line, which may build a kustomization again.
func (j *job) declaringFile() *manifest.File {
	if j.Declared.Object != nil {
		return j.Declared.Object.Doc.File
	}
	return j.declaredSite().Doc.File
}
