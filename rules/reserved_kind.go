package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
)

var _ = analysis.Register(analysis.Rule{
	ID: "reserved-kind", Code: "KNV1043", Severity: diag.Error,
	Requires: analysis.LikelyConfigSync, Blocks: diag.BlocksSync,
	Doc: `A source holds a Sync object, or a CRD in one of Config Sync's API groups.

Config Sync installs its own CRDs, and does not sync them. Delete the object or,
if it is there for tools to read, mark it as local config.`,
	Example: example.Example{Diff: example.ConfigMap + `
----
-apiVersion: configmanagement.gke.io/v1
-kind: Sync
-metadata:
-  name: roles`},
	Check: checkReservedKind,
})

func checkReservedKind(p *analysis.Pass) {
	const help = "delete it, or annotate it with " + markLocal
	for _, object := range p.OfKind(known.Sync) {
		p.Report(object, diag.Finding{
			Path:    diag.AtKind,
			Message: "Sync is internal to Config Sync, and a source may not declare one",
			Help:    help,
		})
	}
	for _, crd := range p.OfKind(known.CRD) {
		if group := crd.Tree().Get("spec", "group").Str(); group == known.ConfigManagementGroup || group == known.ConfigSyncGroup {
			p.Report(crd, diag.Finding{
				Path:    diag.At("spec", "group"),
				Message: "the API group " + group + " is reserved for Config Sync's own CRDs",
				Help:    help,
			})
		}
	}
}
