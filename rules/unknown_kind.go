package rules

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/check/hint"
	"github.com/knvet/knvet/internal/check/order"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/memo"
	"github.com/knvet/knvet/internal/support/nearest"
)

var _ = analysis.Register(analysis.Rule{
	ID: "unknown-kind", Code: "KNV1021", MoreAliases: diag.Codes("KNV2009"), Severity: diag.Warning, Blocks: diag.BlocksObject, Yields: true,
	Doc: `No CRD is available for a custom kind, so its objects go unchecked.

If the cluster has no such CRD either, the apply fails. knvet crds pull fetches
the definitions of public kinds. Give knvet any other CRD in the package, as a
local-config item, through the crds setting or in a snapshot. The unknown-kinds
setting makes this an error, or silences it. It is an error too where a snapshot
proves that the cluster lacks the kind and no sync applies its CRD, even if the
CRD is available, or where kpt would look the kind up before its definition comes.`,
	Example: example.Example{Diff: `
 apiVersion: example.com/v1
 kind: Widget
 metadata:
   name: blue
== crd.yaml` + example.Added(example.CRD)},
	Check: func(p *analysis.Pass) {
		checkUnknownKind(p)
		reportLateKinds(p)
	},
})

func checkUnknownKind(p *analysis.Pass) {
	var missed memo.Map[string, bool]
	var advice memo.Map[schema.GroupVersionKind, hint.KindAdvice]
	for object := range p.Selected() {
		unknown := object.Availability == catalog.Unknown
		// Config Sync looks up the kind of an unmanaged object too.
		looksUp := p.Sends(object) || (configsync.IsUnmanaged(object) && p.Applier.Is(applier.ConfigSync))
		if !looksUp || object.Availability == catalog.Unserved || unknown && p.Settings.UnknownKinds == settings.IgnoreUnknown {
			continue
		}
		if answer := p.LookupKind(object); answer.Searched {
			reportAbsentKind(p, object, answer)
			continue
		}
		if !unknown || missed.Get(object.Kind, func() bool { return p.MayHaveMissed(known.CRD.Kind, object.Kind) }) {
			continue
		}
		a := advice.Get(object.GVK, func() hint.KindAdvice { return hint.Kind(p.Sync, object.GVK) })
		f := diag.Finding{
			Path:    a.Path,
			Absence: true,
			Message: fmt.Sprintf("no CRD is known for %s in %s", object.Kind, object.GVK.Group),
			Help:    a.Help,
		}
		if p.Settings.UnknownKinds == settings.RefuseUnknown {
			f.Severity = diag.Error
		} else {
			f.Message, f.Group = f.Message+", so it goes unchecked", a.Group
			p.MarkUnchecked(object, analysis.NoCRD)
			if !a.Specific {
				f.Unchecked = analysis.NoCRD
			}
		}
		p.Report(object, p.Applier.Effect(applier.UnknownKind).Of(f))
	}
}

func reportLateKinds(p *analysis.Pass) {
	if p.Live == nil || !p.Applier.Is(applier.Kpt) {
		return
	}
	for _, d := range order.Deadlocks(p.Sync) {
		if !d.StopsKpt(p.Sync) {
			continue
		}
		object := d.PlacedObject.Object
		p.Report(object, p.Applier.Effect(applier.UnknownKind).Of(diag.Finding{
			Path: diag.AtKind, Severity: diag.Error, Group: d.Group, Help: d.Help,
			Message: fmt.Sprintf("the snapshot shows that the cluster has no kind %s in %s yet, "+
				"and kpt looks it up before it applies anything", object.Kind, object.GVK.Group),
		}))
	}
}

func reportAbsentKind(p *analysis.Pass, object *target.Object, answer target.Answer) {
	f := p.Applier.Effect(applier.UnknownKind).Of(diag.Finding{
		Path: diag.AtKind, Severity: diag.Error, Absence: true, Group: object.GroupKind().String(),
		Message: fmt.Sprintf("the snapshot shows that the cluster has no kind %s in %s, and nothing applies its CRD", object.Kind, object.GVK.Group),
		Help:    "install the CRD first, or apply it with the package; if the cluster has it by now, record the snapshot again",
	})
	if object.CRD == nil {
		if kind, near := nearest.To(object.Kind, p.Catalog.KindsIn(object.GVK.Group)); near && kind != object.Kind {
			f.Help = "did you mean " + kind + "? If not, " + f.Help
		}
	} else if p.Applier.Is(applier.ConfigSync) && declaresDefinition(p, object) {
		// Config Sync learns the scope from an unmanaged CRD, and then finds no such resource.
		if !p.Sends(object) {
			return
		}
		f = p.Applier.Effect(applier.UnknownVersion).Of(f)
		f.Aliases, f.Help = diag.Codes("KNV2009"), "its CRD in "+object.CRD.Source.Where()+" has management disabled: manage it, or install it first"
	}
	p.Report(object, unlessUnread(answer, f))
}

// declaresDefinition reports whether the sync declares the object's CRD on some cluster that gets the object.
func declaresDefinition(p *analysis.Pass, object *target.Object) bool {
	return slices.ContainsFunc(p.OfKind(known.CRD), func(crd *target.Object) bool {
		return crd.Object == object.CRD.Source && crd.On.And(object.On) != ""
	})
}
