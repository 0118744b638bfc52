package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/catalog"
)

var _ = analysis.Register(analysis.Rule{
	ID: "api-resources-file", Code: "KNV1064", Severity: diag.Error,
	Requires: analysis.ConfigSync, Blocks: diag.BlocksNothing,
	Doc: `api-resources.txt is not what kubectl api-resources prints.

nomos vet and knvet read the scope of kinds from that file at the top of a
source. Write it again with a current kubectl, and without -o wide.`,
	Example: example.Example{Diff: example.ConfigMap + `
== api-resources.txt
-NAME      APIGROUP         NAMESPACED   KIND
-widgets   example.com      true         Widget
+NAME      APIVERSION       NAMESPACED   KIND
+widgets   example.com/v1   true         Widget`},
	Check: checkAPIResourcesFile,
})

func checkAPIResourcesFile(p *analysis.Pass) {
	file := p.Package.APIResources
	if file == nil {
		return
	}
	_, faults := catalog.ParseAPIResources(string(file.Data))
	if file.Err != nil {
		faults = []catalog.BadLine{{Line: 1, Problem: file.Err.Error()}}
	}
	document := &manifest.Document{File: file, Line: 1, Data: file.Data}
	for _, fault := range faults {
		p.ReportDocument(document, diag.Finding{
			At: diag.Position{Line: int32(fault.Line)}, Message: file.Name + " cannot be used: " + fault.Problem,
			Help: "write it again with kubectl api-resources > " + file.Name,
		})
	}
}
