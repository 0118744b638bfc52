package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier/argocd"
)

var _ = analysis.Register(analysis.Rule{
	ID: "excluded-resource", Severity: diag.Warning, Requires: analysis.ArgoCD,
	Doc: `Argo CD excludes an object's kind, and so never applies the object.

The sync succeeds, with an ExcludedResourceWarning. resource.exclusions and
resource.inclusions in argocd-cm decide that; Events and Leases are always
excluded. The argocd-cm that comes with Argo CD 3 excludes Endpoints too.`,
	Example: example.Example{Args: example.ArgoArgs, Diff: example.Application + `
 ---
 apiVersion: v1
 kind: ConfigMap
 metadata: {name: argocd-cm, namespace: argocd}
 data:
-  resource.exclusions: "[{kinds: [ConfigMap, Endpoints]}]"
+  resource.exclusions: "[{kinds: [Endpoints]}]"` + example.AppSettings},
	Check: func(p *analysis.Pass) {
		for _, object := range p.Declared {
			if !object.Unsent {
				continue
			}
			f := diag.Finding{Path: diag.AtKind, Group: object.GroupKind().String()}
			switch argocd.ExclusionOf(p.Sync, object.GroupKind()) {
			case argocd.NotExcluded:
				continue
			case argocd.AlwaysExcluded:
				f.Message = "Argo CD never applies the kind " + object.Kind
				f.Help = "delete the object, or create it by other means"
			case argocd.ExcludedBySettings:
				f.Message = "argocd-cm excludes the kind " + object.Kind + ", so Argo CD would not apply this"
				f.Help = "change resource.exclusions or resource.inclusions there, or delete the object"
			}
			p.Report(object, f)
		}
	},
})
