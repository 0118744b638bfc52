package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
)

var _ = analysis.Register(analysis.Rule{
	ID: "utf16-file", Code: "KNV1006", Aliases: diag.Codes("KNV2001"), Severity: diag.Error, Requires: analysis.Inventory, Blocks: diag.BlocksNothing,
	Doc: `A file is saved as UTF-16.

Windows PowerShell writes that with >. Config Sync cannot decode it. kpt looks
for --- in the raw bytes, finds none, and applies the first document alone, with
no error. Save the file as UTF-8.`,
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
	objects := map[*manifest.File]int{}
	for _, document := range p.Documents {
		if !document.File.UTF16 || !isReadAsSaved(document) {
			continue
		}
		f := diag.Diagnostic{Help: "save it as UTF-8; in PowerShell, use Out-File -Encoding utf8NoBOM in place of >"}
		objects[document.File] += min(len(document.Objects), 1)
		switch {
		case p.Applier.ValidatesSource && document.Index == 0:
			f.Message, f.Blocks = "the file is saved as UTF-16, which Config Sync cannot decode", diag.BlocksSync
		case !p.Applier.ValidatesSource && objects[document.File] == 2 && len(document.Objects) > 0:
			f.Message = "the file is saved as UTF-16, so " + p.Applier.Title + " would read its first object only and skip the rest"
		default:
			continue
		}
		p.ReportDocument(document, f)
	}
}
