package rules

import (
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
)

var _ = analysis.Register(analysis.Rule{
	ID: "crd-name", Code: "KNV1048", Severity: diag.Error,
	Requires: analysis.LikelyConfigSync, Blocks: diag.BlocksSync, Preempts: true,
	Doc: `A CRD's name is not its plural and its group.

The name must be spec.names.plural, a dot, and spec.group.`,
	Example: example.Example{Diff: example.CRDHead + `
-  name: widget.example.com
+  name: widgets.example.com` + example.CRDSpec + `
     served: true`},
	Check: checkCRDName,
})

func checkCRDName(p *analysis.Pass) {
	for _, crd := range p.OfKind(known.CRD) {
		spec := crd.Tree().Get("spec")
		plural, group := spec.Get("names", "plural").Str(), spec.Get("group").Str()
		f := diag.Finding{
			Path:    diag.AtName,
			Message: fmt.Sprintf("the name of this CRD must be %s.%s", plural, group),
			Help:    "rename it, or correct spec.names.plural or spec.group",
		}
		switch {
		case crd.Name == "" || crd.Name == plural+"."+group:
			continue
		case spec.Filter(func(field *tree.Node) bool { return field.Key == "names" || field.Key == "group" }).Decode(&apiextensionsv1.CustomResourceDefinitionSpec{}) != nil:
			continue // A wrong type is the fault, and has a rule of its own.
		case plural == "" || group == "":
			f.Message, f.Help = "a CRD is named after spec.names.plural and spec.group, and this one lacks one of them", "set both"
		}
		p.Report(crd, f)
	}
}
