package rules

import (
	"fmt"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/clusterset"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
)

var _ = analysis.Register(analysis.Rule{
	ID: "unmanaged-namespace", Code: "KNV1056", Severity: diag.Error,
	Requires: analysis.LikelyConfigSync, Blocks: diag.BlocksSync,
	Doc: `A managed object ends up in a Namespace whose management is disabled.

Config Sync manages nothing inside such a Namespace. Disable the object too, or
manage the Namespace. Inherited and selected copies count.`,
	Example: example.Example{Diff: example.Namespace + `
   annotations:
     configmanagement.gke.io/managed: disabled
 ---` + example.ConfigMap + `
   namespace: shop
+  annotations:
+    configmanagement.gke.io/managed: disabled`},
	Check: checkUnmanagedNamespace,
})

func checkUnmanagedNamespace(p *analysis.Pass) {
	disabled := map[string]clusterset.Set{}
	for _, namespace := range p.OfKind(known.Namespace) {
		if configsync.IsUnmanaged(namespace) && !namespace.PlacementUnknown && namespace.Name != "" {
			disabled[namespace.Name] = disabled[namespace.Name].Or(namespace.On)
		}
	}
	if len(disabled) == 0 {
		return
	}
	for _, c := range p.Placed {
		if on := disabled[c.Namespace].And(c.On); on != "" && !c.PlacementUnknown && !configsync.IsUnmanaged(c.Object) {
			p.ReportPlaced(c, diag.Finding{
				Path: diag.AtNamespace, On: on,
				Message: fmt.Sprintf("%s is managed, but goes to the namespace %s, which is not", c.Object, c.Namespace),
				Help:    "annotate it with " + known.Managed + ": disabled too, or take that annotation off the Namespace",
			})
		}
	}
}
