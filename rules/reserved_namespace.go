package rules

import (
	"slices"

	"github.com/knvet/knvet/internal/kube/known"
)

var _ = register(Rule{
	ID: "reserved-namespace", Code: "KNV1034", Severity: Error, For: ConfigSyncSource, Stops: WholePackage,
	Doc: `A source declares one of Config Sync's own Namespaces.

config-management-system, config-management-monitoring and
resource-group-system belong to Config Sync. Delete the Namespace object;
objects in those namespaces are allowed.`,
	Example: Example{Diff: exampleConfigMap + `
   namespace: config-management-system
----
-apiVersion: v1
-kind: Namespace
-metadata:
-  name: config-management-system`},
	Check: func(p *Pass) {
		for _, namespace := range p.OfKind(known.Namespace) {
			if slices.Contains([]string{known.ControllerNamespace, "config-management-monitoring", "resource-group-system"}, namespace.Name) {
				p.Report(namespace, Finding{
					Path: atName, Message: namespace.String() + " belongs to Config Sync, and a source may not declare it",
					Help: "delete this object; others may still be put in that namespace",
				})
			}
		}
	},
})
