package rules

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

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

If the cluster has no such CRD either, the apply fails. knvet crds pull fetches
the definitions of public kinds. Give knvet any other CRD in the package, as a
local-config item, through the crds setting or in a snapshot.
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
	missed, advice := map[string]bool{}, map[schema.GroupVersionKind]kindAdvice{}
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
		}
		if _, asked := advice[object.GVK]; !asked {
			advice[object.GVK] = adviseOnKind(p, object.GVK)
		}
		f.Help = advice[object.GVK].help
		if p.Settings.UnknownKinds == settings.RefuseUnknown {
			f.Severity = diag.Error
		} else {
			f.Message, f.Group = f.Message+", so it goes unchecked", advice[object.GVK].group
		}
		if !missed[object.Kind] {
			p.Report(object, p.Applier.OnUnknownKind.Of(f))
		}
	}
}

// kindAdvice is the help for an unknown kind, and the group of the findings that it is true of.
type kindAdvice struct{ help, group string }

func adviseOnKind(p *analysis.Pass, gvk schema.GroupVersionKind) kindAdvice {
	const provide = "run knvet crds pull, or name the CRD's file or directory in crds"
	var names, versions []string
	for _, near := range p.KindsIn(gvk.Group) {
		name := near.Kind
		if name == strings.ToLower(name) {
			name = nearest.CasedLike(name, gvk.Kind)
		}
		if names = append(names, name); name == gvk.Kind && near.Version != "" {
			versions = append(versions, near.Version)
		}
	}
	switch meant, found := nearest.To(gvk.Kind, names); {
	case len(versions) > 0:
		slices.Sort(versions)
		return kindAdvice{fmt.Sprintf("it is defined at %s only; if the cluster serves %s too, %s",
			strings.Join(slices.Compact(versions), " and "), gvk.Version, provide), gvk.String()}
	case meant == gvk.Kind:
		return kindAdvice{"the package's CRD goes to other clusters only: select the two for the same ones", gvk.Group}
	case found:
		return kindAdvice{"did you mean " + meant + "? If not, " + provide, gvk.GroupKind().String()}
	default:
		return kindAdvice{provide, gvk.Group}
	}
}
