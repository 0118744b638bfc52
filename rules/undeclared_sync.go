package rules

import (
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/applier/flux"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/nearest"
)

var _ = analysis.Register(analysis.Rule{
	ID: "undeclared-sync", Severity: diag.Warning,
	Requires: &analysis.Requirement{
		Holds: func(t *target.Sync) bool { return len(t.Cluster.Syncs) > 1 },
		Note:  ", where syncs are followed",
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
					p.Report(object, diag.Finding{
						Path: dependency.Path, Group: id.String(), Help: dependencyHelp(p, id),
						Message: "no sync of this cluster declares " + id.String() + ", and Flux waits until it exists",
					})
				}
			}
		}
	}
}

// mayDeclareSync allows for the Kustomization that an installation of Flux makes, for a name or a
// namespace that is unknown, and for one that is written in a part of the cluster that is out of sight.
func mayDeclareSync(p *analysis.Pass, id known.ID) bool {
	return len(p.Cluster.Find(id)) > 0 || p.Live.Get(id) != nil ||
		id == known.ID{GroupKind: known.FluxKustomization, Namespace: flux.Namespace, Name: flux.Namespace} ||
		slices.ContainsFunc(p.Cluster.OfKind(id.GroupKind), func(a target.ClusterObject) bool {
			return a.Unknown.Covers(diag.AtName) || a.Name == id.Name && (a.PlacementUnknown || a.Namespace == "")
		}) ||
		slices.ContainsFunc(p.Cluster.Syncs, func(t *target.Sync) bool {
			return len(t.Defects) > 0 && t.MayHaveMissed(id.Kind, id.Name)
		}) ||
		slices.ContainsFunc(p.Written(id.GroupKind), func(o *manifest.Object) bool { return o.Name == id.Name }) && isPartOfCluster(p.Cluster)
}

// isPartOfCluster reports whether some sync does not build, or the entry
// points neither declare a source nor lead to syncs that declare others.
func isPartOfCluster(c *target.Cluster) bool {
	return slices.ContainsFunc(c.Syncs, func(t *target.Sync) bool {
		return t.Applier.FillsInValues && t.MayHaveMissed()
	}) ||
		!slices.ContainsFunc(c.Syncs, func(t *target.Sync) bool {
			if t.Declaration.Object != nil {
				return len(t.OfKind(known.FluxKustomization)) > 0
			}
			return slices.ContainsFunc(t.Declared, func(o *target.Object) bool { return o.GVK.Group == flux.SourceGroup })
		})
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
	return "correct the name or delete the entry, unless something outside the repository creates it"
}
