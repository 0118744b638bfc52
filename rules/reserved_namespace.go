package rules

import (
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
)

var _ = analysis.Register(analysis.Rule{
	ID: "reserved-namespace", Code: "KNV1034", Severity: diag.Error,
	Requires: analysis.LikelyConfigSync, Blocks: diag.BlocksSync,
	Doc: `A source declares one of Config Sync's own Namespaces.

config-management-system, config-management-monitoring and
resource-group-system belong to Config Sync. Delete the Namespace object;
objects in those namespaces are allowed.`,
	Example: example.Example{Diff: example.ConfigMap + `
   namespace: config-management-system
----
-apiVersion: v1
-kind: Namespace
-metadata:
-  name: config-management-system`},
	Check: func(p *analysis.Pass) {
		for _, namespace := range p.OfKind(known.Namespace) {
			if slices.Contains([]string{known.ControllerNamespace, "config-management-monitoring", "resource-group-system"}, namespace.Name) {
				p.Report(namespace, diag.Finding{
					Path: diag.AtName, Message: namespace.String() + " belongs to Config Sync, and a source may not declare it",
					Help: "delete this object; others may still be put in that namespace",
				})
			}
		}
	},
})
