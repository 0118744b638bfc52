package rules

import (
	"slices"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/settings"
)

var _ = register(Rule{
	ID: "hierarchy-kind", Code: "KNV1032", Severity: Error, For: ConfigSyncSource, Stops: WholePackage,
	Doc: `An unstructured source holds a Repo or a HierarchyConfig.

These belong to the hierarchy format, and are left over when a source moves
from it. Delete them.`,
	Example: Example{Args: "--source-format unstructured", Diff: exampleConfigMap + removed(exampleRepo)},
	Check: func(p *Pass) {
		if p.Format == settings.Hierarchy {
			return
		}
		for _, object := range slices.Concat(p.OfKind(known.Repo), p.OfKind(known.HierarchyConfig)) {
			p.Report(object, Finding{
				Path: atKind, Message: object.Kind + " belongs to the hierarchy format, and this source is unstructured",
				Help: "delete it or, if the source is a hierarchy, keep it in system/ and set source-format to hierarchy",
			})
		}
	},
})
