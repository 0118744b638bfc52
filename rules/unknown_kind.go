package rules

import (
	"fmt"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/support/nearest"
)

var _ = analysis.Register(analysis.Rule{
	ID: "unknown-kind", Code: "KNV1021", Severity: diag.Warning, Blocks: diag.BlocksObject, Yields: true,
	Doc: `No CRD is at hand for a custom kind, so its objects go unchecked.

If the cluster has no such CRD either, the apply fails. Give knvet the CRD: in
the package, as a local-config item, through the crds setting or in a snapshot.
The unknown-kinds setting makes this an error, or silences it.`,
	Example: example.Example{Diff: `
 apiVersion: example.com/v1
 kind: Widget
 metadata:
   name: blue
== crd.yaml` + example.Added(exampleCRD)},
	Check: checkUnknownKind,
})

const exampleCRDSpec = `
 spec:
   group: example.com
   scope: Namespaced
   names: {kind: Widget, plural: widgets}
   versions:
   - name: v1
     storage: true
     schema:
       openAPIV3Schema: {type: object}`

const exampleCRDHead = `
 apiVersion: apiextensions.k8s.io/v1
 kind: CustomResourceDefinition
 metadata:`

const exampleCRD = exampleCRDHead + `
   name: widgets.example.com` + exampleCRDSpec + `
     served: true`

func checkUnknownKind(p *analysis.Pass) {
	if p.Settings.UnknownKinds == settings.IgnoreUnknown {
		return
	}
	missed := map[string]bool{}
	for object := range p.Applied() {
		if object.Availability != catalog.Unknown {
			continue
		}
		if _, asked := missed[object.Kind]; !asked {
			missed[object.Kind] = p.MayHaveMissed(known.CRD.Kind, object.Kind)
		}
		f := diag.Diagnostic{
			Path: diag.AtKind, Absence: true,
			Message: fmt.Sprintf("no CRD is known for %s in %s", object.Kind, object.GVK.Group),
			Help:    "name the CRD's file or directory in crds, or add it to the package as local config",
		}
		meant, misspelt := nearest.To(object.Kind, p.Catalog.KindsIn(object.GVK.Group))
		if meant == object.Kind {
			f.Help = "the package's CRD goes to other clusters only: select the two for the same ones"
		} else if misspelt {
			f.Help = "did you mean " + meant + "? If not, " + f.Help
		}
		if p.Settings.UnknownKinds == settings.RefuseUnknown {
			f.Severity = diag.Error
		} else {
			f.Message, f.Group = f.Message+", so it goes unchecked", object.GVK.Group
		}
		if !missed[object.Kind] {
			p.Report(object, p.Applier.OnUnknownKind.Of(f))
		}
	}
}
