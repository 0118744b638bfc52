package rules

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiextensionsv1beta1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/catalog"
)

var _ = analysis.Register(analysis.Rule{
	ID: "malformed-crd", Code: "KNV1065", Severity: diag.Error,
	Requires: analysis.LikelyConfigSync, Blocks: diag.BlocksSync, Preempts: true,
	Doc: `A CRD has a value of the wrong type, at any depth.

Config Sync decodes each CRD to learn its kind, and stops at one that does not
decode. Correct the value.`,
	Example: example.Example{Diff: example.CRDHead + `
   name: widgets.example.com` + example.CRDSpec + `
-    served: "true"
+    served: true`},
	Check: checkMalformedCRD,
})

func checkMalformedCRD(p *analysis.Pass) {
	for _, crd := range p.OfKind(known.CRD) {
		faults := slices.DeleteFunc(slices.Clone(p.Verdicts[crd].Faults), func(fault apiserver.Fault) bool {
			return fault.Reason != apiserver.WrongType || !fault.Path.HasPrefix(diag.At("spec"))
		})
		// Decoding is slow, so the server's verdict stands in for it where there is one.
		if len(faults) == 0 && p.Sends(crd) && crd.Availability == catalog.Served {
			continue
		}
		_, err := specOf[apiextensionsv1.CustomResourceDefinitionSpec](crd)
		if crd.GVK.Version == "v1beta1" {
			_, err = specOf[apiextensionsv1beta1.CustomResourceDefinitionSpec](crd)
		}
		if err == nil {
			continue
		}
		if len(faults) == 0 {
			p.Report(crd, undecodable(crd, err))
		}
		for _, fault := range faults {
			p.Report(crd, fault.Finding)
		}
	}
}
