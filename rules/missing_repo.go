package rules

import "github.com/knvet/knvet/internal/kube/known"

var _ = register(Rule{
	ID: "missing-repo", Code: "KNV1017", Severity: Error, For: HierarchyOnly, Stops: WholePackage,
	Doc: `A hierarchy has no Repo object.

Hierarchy is a RootSync's default format, so this is what a plain directory of
manifests gets when the sync does not say sourceFormat: unstructured. Say so
there or, for a real hierarchy, declare a Repo in system/.`,
	Example: Example{Args: "--source-format hierarchy", Diff: added(exampleRepo)},
	Check: func(p *Pass) {
		if len(p.OfKind(known.Repo)) == 0 && !p.MayHaveMissed(known.Repo.Kind) {
			p.ReportPackage(Finding{
				Message: "the hierarchy has no Repo object", Absence: true,
				Help: "declare a configmanagement.gke.io/v1 Repo with spec.version 1.0.0 in system/, or use the unstructured format",
			})
		}
	},
})
