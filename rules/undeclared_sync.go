package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier/flux"
	"github.com/knvet/knvet/internal/resolve/target"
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
				id, entry := dependency.On, dependency.Path[:len(dependency.Path)-1]
				if id.Namespace == "" || object.Unknown.Touches(entry) {
					continue
				}
				if answer := p.Lookup(id); len(answer.Providers) == 0 && !isOutOfSight(p, id) {
					p.Report(object, unlessUnread(answer, diag.Finding{
						Path: dependency.Path, Group: id.String(), Help: dependencyHelp(p, id),
						Message: "no sync of this cluster declares " + id.String() + ", and Flux waits until it exists",
					}))
				}
			}
		}
	}
}

// isOutOfSight reports whether a file of the repository has the object, and may be applied without knvet seeing it.
func isOutOfSight(p *analysis.Pass, id known.ID) bool {
	isWritten := len(p.WrittenAs(id.GroupKind, id.Name)) > 0
	for gap := range p.Cluster.Gaps(id) {
		if gap.Cause == target.BrokenFile || isWritten && gap.Cause != target.UnreadChart {
			return true
		}
	}
	return isWritten && p.Cluster.IsFragment()
}

func dependencyHelp(p *analysis.Pass, id known.ID) string {
	if namespaces := p.Cluster.NamespacesOf(id.GroupKind, id.Name); len(namespaces) > 0 {
		return "did you mean the one in " + namespaces[0] + "? Then give the entry that namespace"
	}
	if meant, found := p.Cluster.NearestName(id); found {
		return "did you mean " + meant + "?"
	}
	return "correct the name or delete the entry, unless something outside the repository creates it"
}
