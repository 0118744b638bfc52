package rules

import (
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/flux"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/nearest"
)

var _ = analysis.Register(analysis.Rule{
	ID: "undeclared-sync", Severity: diag.Warning,
	Requires: &analysis.Requirement{
		Holds: func(t *target.Target) bool {
			return len(t.Cluster.Syncs) > 1 && !slices.ContainsFunc(t.Cluster.Syncs, func(other *target.Target) bool { return other.Declaration.LacksParent })
		},
		Note: ", where syncs are followed",
	},
	Doc: `dependsOn names a Kustomization or a HelmRelease that no sync declares.

Unless something else creates it on the cluster, Flux waits for ever, at
DependencyNotReady. Correct the name. One in another namespace needs that
namespace too.`,
	Example: example.Example{Args: example.FluxArgs, Diff: example.FluxApp + example.ShopConfigMap + example.FluxSync + `
-  dependsOn:
-  - name: database`},
	Check: checkUndeclaredSync,
})

func checkUndeclaredSync(p *analysis.Pass) {
	for _, kind := range kindsWithDependsOn {
		for _, object := range p.OfKind(kind) {
			for _, dependency := range flux.Dependencies(object.Object) {
				if id := dependency.On; id.Namespace != "" && !object.Unknown.Touches(dependency.Path[:len(dependency.Path)-1]) && !mayDeclareSync(p, id) {
					p.Report(object, diag.Diagnostic{
						Path: dependency.Path, Group: id.String(), Help: dependencyHelp(p, id),
						Message: "no sync of this cluster declares " + id.String() + ", and Flux waits until it exists",
					})
				}
			}
		}
	}
}

// mayDeclareSync allows for a sync that does not build, and for a name or a namespace that is unknown.
func mayDeclareSync(p *analysis.Pass, id known.ID) bool {
	return len(p.Cluster.Find(id)) > 0 || p.Live.Get(id) != nil ||
		slices.ContainsFunc(p.Cluster.OfKind(id.GroupKind), func(a target.Applied) bool {
			return a.Unknown.Covers(diag.AtName) || a.Name == id.Name && (a.Unsure || a.Namespace == "")
		}) ||
		slices.ContainsFunc(p.Cluster.Syncs, func(t *target.Target) bool { return t.Applier.FillsInValues && t.MayHaveMissed(id.Kind, id.Name) })
}

func dependencyHelp(p *analysis.Pass, id known.ID) string {
	var names []string
	for _, other := range p.Cluster.OfKind(id.GroupKind) {
		if other.Name == id.Name {
			return "did you mean the one in " + other.Namespace + "? Then give the entry that namespace"
		}
		names = append(names, other.Name)
	}
	if meant, found := nearest.To(id.Name, names); found {
		return "did you mean " + meant + "?"
	}
	return "correct the name or delete the entry; if a directory above declares both, list it under this cluster in the fleet setting"
}
