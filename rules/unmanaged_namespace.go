package rules

import (
	"fmt"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = register(Rule{
	ID: "unmanaged-namespace", Code: "KNV1056", Severity: Error, For: ConfigSyncSource, Stops: WholePackage,
	Doc: `A managed object ends up in a Namespace whose management is disabled.

Config Sync manages nothing inside such a Namespace. Disable the object too, or
manage the Namespace. Inherited and selected copies count.`,
	Example: Example{Diff: exampleNamespace + `
   annotations:
     configmanagement.gke.io/managed: disabled
 ---` + exampleConfigMap + `
   namespace: shop
+  annotations:
+    configmanagement.gke.io/managed: disabled`},
	Check: checkUnmanagedNamespace,
})

func checkUnmanagedNamespace(p *Pass) {
	disabled := map[string]target.ClusterSet{}
	for _, namespace := range p.OfKind(known.Namespace) {
		if namespace.Unmanaged && !namespace.Unsure && namespace.Name != "" {
			disabled[namespace.Name] = disabled[namespace.Name].Or(namespace.On)
		}
	}
	if len(disabled) == 0 {
		return
	}
	for _, c := range p.Copies {
		if on := disabled[c.Namespace].And(c.On); on != "" && !c.Unsure && !c.Unmanaged {
			p.ReportCopy(c, Finding{
				Path: atNamespace, On: on,
				Message: fmt.Sprintf("%s is managed, but goes to the namespace %s, which is not", c.Object, c.Namespace),
				Help:    "annotate it with " + known.Managed + ": disabled too, or take that annotation off the Namespace",
			})
		}
	}
}
