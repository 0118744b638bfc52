package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
)

var _ = analysis.Register(analysis.Rule{
	ID: "utf16-file", Code: "KNV1006", Aliases: diag.Codes("KNV2001"), Severity: diag.Error, Requires: analysis.Inventory, Blocks: diag.BlocksNothing,
	Doc: `A file of several documents is saved as UTF-16.

Windows PowerShell writes that with >. kpt and Config Sync look for --- in the
raw bytes, find none, and apply the first document alone, with no error. Save
the file as UTF-8.`,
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
	reported := map[*manifest.File]bool{}
	for _, document := range p.Documents {
		file := document.File
		if !file.UTF16 || file.Absolute == "" || document.Rendered || len(document.Objects) == 0 {
			continue
		}
		if done, seen := reported[file]; !seen {
			reported[file] = false
		} else if !done {
			reported[file] = true
			p.ReportDocument(document, diag.Diagnostic{
				Message: "the file is saved as UTF-16, so the applier would read its first object only and skip the rest",
				Help:    "save it as UTF-8; in PowerShell, use Out-File -Encoding utf8 in place of >",
			})
		}
	}
}
