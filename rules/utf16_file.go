package rules

import (
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/applier"
)

var _ = analysis.Register(analysis.Rule{
	ID: "utf16-file", Code: "KNV1006", Aliases: diag.Codes("KNV2001"), Severity: diag.Error, Blocks: diag.BlocksNothing,
	Doc: `A file is saved as UTF-16.

Windows PowerShell writes that with >. Config Sync cannot decode it. kpt looks
for --- in the raw bytes, finds none, and applies the first document alone, with
no error. So does kustomize, of which this is a warning. Save the file as UTF-8.`,
	Example: example.Example{Diff: `
== app.yaml (UTF-16)` + example.Removed(exampleTwoObjects) + `
== app.yaml` + example.Added(exampleTwoObjects)},
	Check: checkUTF16File,
})

const exampleTwoObjects = example.ConfigMap + `
 ---
 apiVersion: v1
 kind: ServiceAccount
 metadata:
   name: web`

func checkUTF16File(p *analysis.Pass) {
	seen := map[*manifest.File]bool{}
	for _, document := range p.Documents {
		file := document.File
		if !file.UTF16 || seen[file] {
			continue
		}
		seen[file] = true
		f := diag.Finding{Help: "save it as UTF-8; in PowerShell, use Out-File -Encoding utf8NoBOM in place of >"}
		second := secondDocument(file)
		switch {
		case isReadAsSaved(document) && p.Applier.Is(applier.ConfigSync):
			f.Message, f.Blocks = "the file is saved as UTF-16, which Config Sync cannot decode", diag.BlocksSync
			p.ReportDocument(document, f)
		case second == nil:
		case document.Rendered:
			f.Accepted = true
			f.Message = "the file is saved as UTF-16, so kustomize reads its first object only and skips the rest"
			p.ReportDocument(second, f)
		case isReadAsSaved(document) && p.Applier.Is(applier.Kpt):
			f.Message = "the file is saved as UTF-16, so " + p.Applier.Title + " would read its first object only and skip the rest"
			p.ReportDocument(second, f)
		}
	}
}

// secondDocument returns the second of a file's documents that are not empty, or nil.
func secondDocument(file *manifest.File) *manifest.Document {
	filled := slices.DeleteFunc(file.Documents(), func(d *manifest.Document) bool { return !hasContent(d.Data) })
	if len(filled) < 2 {
		return nil
	}
	return filled[1]
}
