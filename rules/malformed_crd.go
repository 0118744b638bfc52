package rules

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/knvet/knvet/internal/apiserver"
	"github.com/knvet/knvet/internal/catalog"
	"github.com/knvet/knvet/internal/finding"
	"github.com/knvet/knvet/internal/known"
)

var _ = register(Rule{
	ID: "malformed-crd", Code: "KNV1065", Severity: Error, For: ConfigSyncSource, Stops: WholePackage, Preempts: true,
	Doc: `A CRD has a value of the wrong type, at any depth.

Config Sync decodes each CRD to learn its kind, and stops at one that does not
decode. Correct the value.`,
	Example: Example{Diff: exampleCRDHead + `
   name: widgets.example.com` + exampleCRDSpec + `
-    served: "true"
+    served: true`},
	Check: checkMalformedCRD,
})

func checkMalformedCRD(p *Pass) {
	for _, crd := range p.OfKind(known.CRD) {
		if !p.Sends(crd) || crd.Standing != catalog.Served {
			// No server has judged it, but Config Sync decodes it all the same.
			reportUndecodable[apiextensionsv1.CustomResourceDefinitionSpec](p, crd)
		}
		for _, fault := range p.Verdicts[crd].Faults {
			if fault.Reason == apiserver.WrongType && fault.Path.HasPrefix(finding.At("spec")) {
				p.Report(crd, fromFault(fault))
			}
		}
	}
}
