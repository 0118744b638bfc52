package rules

import (
	"fmt"

	"github.com/knvet/knvet/internal/known"
)

var _ = register(Rule{
	ID: "crd-name", Code: "KNV1048", Severity: Error, For: ConfigSyncSource, Stops: WholePackage, Preempts: true,
	Doc: `A CRD's name is not its plural and its group.

The name must be spec.names.plural, a dot, and spec.group.`,
	Example: Example{Diff: exampleCRDHead + `
-  name: widget.example.com
+  name: widgets.example.com` + exampleCRDSpec + `
     served: true`},
	Check: checkCRDName,
})

func checkCRDName(p *Pass) {
	for _, crd := range p.OfKind(known.CRD) {
		spec := crd.Tree().Get("spec")
		plural, group := spec.Get("names", "plural").Str(), spec.Get("group").Str()
		f := Finding{Path: atName, Message: fmt.Sprintf("the name of this CRD must be %s.%s", plural, group), Help: "rename it, or correct spec.names.plural or spec.group"}
		switch {
		case crd.Name == "" || crd.Name == plural+"."+group:
			continue
		case plural == "" || group == "":
			f.Message, f.Help = "a CRD is named after spec.names.plural and spec.group, and this one lacks one of them", "set both"
		}
		p.Report(crd, f)
	}
}
