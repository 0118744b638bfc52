package rules

import (
	"fmt"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
)

var _ = analysis.Register(analysis.Rule{
	ID: "removed-crd", Code: "KNV1047", Aliases: diag.Codes("KNV2009"), Severity: diag.Error,
	Requires: analysis.ConfigSync, Blocks: diag.BlocksSync,
	Doc: `A CRD has left the source, and objects of its kind are still there.

Deleting the CRD would delete them too. Config Sync refuses the commit if its
reconciler saw the one before, and after a restart fails with KNV2009. Remove the
objects in the same commit or an earlier one, or put the CRD back. This needs a
snapshot or --base.`,
	Example: example.Example{Args: "--unknown-kinds ignore", Diff: `
 apiVersion: example.com/v1
 kind: Widget
 metadata:
   name: blue
== crd.yaml` + example.Added(example.CRD) + example.Snapshot + example.LiveRootInventory + `
     - {group: apiextensions.k8s.io, kind: CustomResourceDefinition, name: widgets.example.com}`},
	Check: func(p *analysis.Pass) {
		for object, crd := range orphans(p) {
			p.Report(object, diag.Finding{
				Path: diag.AtKind, Group: crd.Name, Absence: true,
				Effect:  "Config Sync may refuse the whole commit; if its reconciler restarts first, the apply fails with KNV2009",
				Message: fmt.Sprintf("the CRD %s has been removed from the source, which still declares %s", crd.Name, object),
				Help:    "remove the objects of that kind as well, or put the CRD back",
			})
		}
	},
})
