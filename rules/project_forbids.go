package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier/argocd"
	"github.com/knvet/knvet/internal/resolve/catalog"
)

var _ = analysis.Register(analysis.Rule{
	ID: argocd.ProjectForbids, Severity: diag.Error, Blocks: diag.BlocksSync,
	Doc: `An Application's AppProject forbids its repository, its destination or one of its objects.

Argo CD says that it "is not permitted in project", and syncs nothing. A project
permits no cluster-scoped kind unless it lists it. A project that is not in the
repository restricts nothing here.`,
	Example: example.Example{Args: example.ArgoArgs, Diff: example.Application + `
 ---
 apiVersion: argoproj.io/v1alpha1
 kind: AppProject
 metadata: {name: retail, namespace: argocd}
 spec:
   sourceRepos: ["*"]
   destinations: [{name: in-cluster, namespace: "*"}]
+  clusterResourceWhitelist: [{group: "", kind: Namespace}]
== apps/namespace.yaml
 apiVersion: v1
 kind: Namespace
 metadata: {name: shop}`},
	Check: func(p *analysis.Pass) {
		analysis.DeclarationFaults(p)
		forbids := p.Declaration.Forbids
		if forbids == nil {
			return
		}
		for _, c := range p.Placed {
			f := forbids(c.ID(), c.Scope != catalog.ClusterScoped)
			// A kind of unknown scope must be forbidden in both.
			if f != nil && p.Sends(c.Object) && c.Availability != catalog.Unserved && (c.Scope != catalog.UnknownScope || forbids(c.ID(), false) != nil) {
				p.Report(c.Object, *f)
			}
		}
	},
})
