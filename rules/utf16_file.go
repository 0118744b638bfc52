package rules

import "github.com/knvet/knvet/internal/read/manifest"

var _ = register(Rule{
	ID: "utf16-file", Code: "KNV1006", Aliases: codes("KNV2001"), Severity: Error, For: KptAndConfigSync,
	Doc: `A file of several documents is saved as UTF-16.

Windows PowerShell writes that with >. kpt and Config Sync look for --- in the
raw bytes, find none, and apply the first document alone, with no error. Save
the file as UTF-8.`,
	Example: Example{Diff: `
== app.yaml (UTF-16)` + removed(exampleTwoObjects) + `
== app.yaml` + added(exampleTwoObjects)},
	Check: checkUTF16File,
})

const exampleTwoObjects = exampleConfigMap + `
 ---
 apiVersion: v1
 kind: ServiceAccount
 metadata:
   name: web`

func checkUTF16File(p *Pass) {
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
			p.ReportDocument(document, Finding{
				Message: "the file is saved as UTF-16, so the applier would read its first object only and skip the rest",
				Help:    "save it as UTF-8; in PowerShell, use Out-File -Encoding utf8 in place of >",
			})
		}
	}
}
