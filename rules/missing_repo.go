package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
)

var _ = analysis.Register(analysis.Rule{
	ID: "missing-repo", Code: "KNV1017", Severity: diag.Error, Requires: analysis.Hierarchy, Blocks: diag.BlocksSync,
	Doc: `A hierarchy has no Repo object.

Hierarchy is a RootSync's default format, so this is what a plain directory of
manifests gets when the sync does not say sourceFormat: unstructured. Say so
there or, for a real hierarchy, declare a Repo in system/. A kustomization at the
top has the same effect, since Config Sync then reads only its output.`,
	Example: example.Example{Args: "--source-format hierarchy", Diff: example.Added(example.Repo) + `
== namespaces/shop/namespace.yaml` + example.Namespace},
	Check: func(p *analysis.Pass) {
		if file := topKustomization(p); file != nil {
			p.ReportDocument(&manifest.Document{File: file}, diag.Finding{
				Message: "the source format is hierarchy, but Config Sync would read only this kustomization's output, which has no system/ with a Repo",
				Help:    "set sourceFormat: unstructured in the RootSync or, for a real hierarchy, delete the kustomization",
			})
		} else if len(p.OfKind(known.Repo)) == 0 && !p.MayHaveMissed(known.Repo.Kind) {
			p.ReportPackage(diag.Finding{
				Message: "the hierarchy has no Repo object", Absence: true,
				Help: "declare a configmanagement.gke.io/v1 Repo with spec.version 1.0.0 in system/, or use the unstructured format",
			})
		}
	},
})
