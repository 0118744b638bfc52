package rules

import (
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
)

var _ = analysis.Register(analysis.Rule{
	ID: "hierarchy-kind", Code: "KNV1032", Severity: diag.Error,
	Requires: analysis.LikelyConfigSync, Blocks: diag.BlocksSync,
	Doc: `An unstructured source holds a Repo or a HierarchyConfig.

These belong to the hierarchy format, and are left over when a source moves
from it. Delete them.`,
	Example: example.Example{Args: "--source-format unstructured", Diff: example.ConfigMap + example.Removed(example.Repo)},
	Check: func(p *analysis.Pass) {
		if configsync.IsHierarchy(p.Sync) {
			return
		}
		for _, object := range slices.Concat(p.OfKind(known.Repo), p.OfKind(known.HierarchyConfig)) {
			p.Report(object, diag.Finding{
				Path: diag.AtKind, Message: object.Kind + " belongs to the hierarchy format, and this source is unstructured",
				Help: "delete it or, if the source is a hierarchy, keep it in system/ and set source-format to hierarchy",
			})
		}
	},
})
