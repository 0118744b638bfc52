package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/applier/argocd"
)

var _ = analysis.Register(analysis.Rule{
	ID: "forced-server-side", Severity: diag.Error, Requires: analysis.ArgoCD, Blocks: diag.BlocksObject,
	Doc: `An object has the sync option Force=true, and is applied server-side.

kubectl refuses the two together, so every sync fails. To have Argo CD delete and
recreate the object, add Replace=true, which takes the place of the apply.`,
	Example: example.Example{Args: "--applier argocd --server-side", Diff: example.Job + `
   name: migrate
   annotations:
-    argocd.argoproj.io/sync-options: Force=true
+    argocd.argoproj.io/sync-options: Force=true,Replace=true`},
	Check: func(p *analysis.Pass) {
		for object := range p.Applied() {
			if argocd.HasSyncOption(object.Object, "Force=true") && p.ApplyOf(object).Method == applier.ServerSideApply {
				p.Report(object, diag.Finding{
					Path:    diag.AtAnnotations.Key(known.ArgoSyncOptions),
					Message: "Force=true cannot be used with a server-side apply",
					Help:    "add ServerSideApply=false or Replace=true to these options, or take out Force=true",
				})
			}
		}
	},
})
