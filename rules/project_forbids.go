package rules

import (
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier/argocd"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: argocd.ProjectForbids, Severity: diag.Error, Blocks: diag.BlocksSync,
	Doc: `An Application's AppProject forbids its repository, its destination or one of its objects.

Argo CD says that it "is not permitted in project", and syncs nothing. A project
permits no cluster-scoped kind unless it lists it. A project that is not in the
repository restricts nothing here. A forbidden CreateNamespace=true is a warning,
since the sync passes once the namespace exists.`,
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
		checkCreatedNamespace(p)
		for _, c := range p.Placed {
			f := argocd.Forbidden(p.Sync, c.ID(), c.Scope != catalog.ClusterScoped)
			if f == nil || !p.Sends(c.Object) || c.Availability == catalog.Unserved {
				continue
			}
			// A kind of unknown scope must be forbidden in both.
			if c.Scope != catalog.UnknownScope || argocd.Forbidden(p.Sync, c.ID(), false) != nil {
				p.Report(c.Object, *f)
			}
		}
	},
})

// checkCreatedNamespace warns of CreateNamespace=true where the project forbids that and nothing else creates it.
func checkCreatedNamespace(p *analysis.Pass) {
	id := target.NamespaceID(p.Settings.Namespace)
	forbidden := argocd.Forbidden(p.Sync, id, false)
	if forbidden == nil || !p.Declaration.CreatesNamespace || id.Name == "" || argocd.ManagesNamespace(p.Sync) {
		return
	}
	isProvided := slices.ContainsFunc(p.Lookup(id).Providers, func(other target.Provider) bool {
		return other.Origin != target.Implied
	})
	isCreated := slices.ContainsFunc(namespaceCreators(p.Cluster)[id.Name], func(other *target.Sync) bool {
		return argocd.Forbidden(other, id, false) == nil
	})
	if isProvided || isCreated || id.Name == p.Declaration.Object.Namespace {
		return
	}
	path := diag.At("spec", "syncPolicy", "syncOptions")
	if p.Declaration.Object.Is(known.ApplicationSet) {
		path = slices.Concat(diag.At("spec", "template"), path)
	}
	p.ReportDeclaration(diag.Finding{
		Path: path, Accepted: true, Group: forbidden.Help, Help: forbidden.Help + ", or create the namespace first",
		Message: forbidden.Message + ", so with CreateNamespace=true the sync fails until " + id.Name + " exists",
	})
}

var namespaceCreators = target.PerCluster(func(c *target.Cluster) map[string][]*target.Sync {
	creators := map[string][]*target.Sync{}
	for _, t := range c.Syncs {
		if t.Declaration.CreatesNamespace {
			creators[t.Settings.Namespace] = append(creators[t.Settings.Namespace], t)
		}
	}
	return creators
})
