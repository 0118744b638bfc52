package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/catalog"
)

var _ = analysis.Register(analysis.Rule{
	ID: "deprecated-api", Severity: diag.Warning,
	Doc: `The cluster serves this API version, but has deprecated it.

The apply works today, and fails after the upgrade that removes the version.
Move to the successor that the finding names.`,
	Example: example.Example{Args: "--kubernetes-version 1.24", Diff: `
-apiVersion: node.k8s.io/v1beta1
+apiVersion: node.k8s.io/v1
 kind: RuntimeClass
 metadata:
   name: sandbox
 handler: runsc`},
	Check: checkDeprecatedAPI,
})

func checkDeprecatedAPI(p *analysis.Pass) {
	for object := range p.Applied() {
		if object.Availability != catalog.Served || object.CRD != nil {
			continue
		}
		if message, help, deprecated := p.Version.Minor.Deprecation(object.GVK); deprecated {
			p.Report(object, diag.Finding{Path: diag.AtAPIVersion, Message: message, Help: help})
		}
	}
}
