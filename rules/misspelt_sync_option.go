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
	ID: "misspelt-sync-option", Severity: diag.Warning,
	Doc: `Argo CD does not know a sync option, or does not read it in this place.

It compares options as whole texts, in their exact case, and passes over the rest
without a word. Some count only in an Application's syncOptions, and Force only in
an object's annotation.`,
	Example: example.Example{Args: example.ArgoArgs, Diff: example.Application + `
   syncPolicy:
-    syncOptions: [createNamespace=true]
+    syncOptions: [CreateNamespace=true]` + example.AppSettings},
	Check: checkMisspeltSyncOption,
})

func checkMisspeltSyncOption(p *analysis.Pass) {
	for object := range p.Applied() {
		report := func(path diag.Path, option string, place argocd.OptionPlace) {
			if message, help := argocd.CheckOption(option, place); message != "" && !object.Unknown.Touches(path) {
				p.Report(object, diag.Finding{Path: path, Message: message, Help: help, Group: option})
			}
		}
		if p.Applier.Is(applier.ArgoCD) {
			for _, option := range applier.ListIn(object.Object, known.ArgoSyncOptions) {
				report(diag.AtAnnotations.Key(known.ArgoSyncOptions), option, argocd.OnObject)
			}
		}
		for _, option := range argocd.SyncOptions(object.Object) {
			report(option.Path, option.Str(), argocd.OnApplication)
		}
	}
}
