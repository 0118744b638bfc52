package rules

import (
	"cmp"
	"fmt"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/configconnector"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "missing-cloud-context", Severity: diag.Warning,
	Doc: `A Config Connector object lies in a namespace that has no ConfigConnectorContext.

In namespaced mode no controller looks at such an object, so it is stored and never
becomes ready. The mode shows in the ConfigConnector object, or in a context for
another namespace. A namespace that no sync declares may have got its context
elsewhere, so of those only default is reported.`,
	Example: example.Example{Args: "--unknown-kinds ignore", Diff: `
 apiVersion: core.cnrm.cloud.google.com/v1beta1
 kind: ConfigConnectorContext
 metadata: {name: configconnectorcontext.core.cnrm.cloud.google.com, namespace: shop}
 spec: {googleServiceAccount: robot@example.com}
 ---
 apiVersion: storage.cnrm.cloud.google.com/v1beta1
 kind: StorageBucket
 metadata:
   name: shop-logs
-  namespace: default
+  namespace: shop`},
	Check: checkMissingCloudContext,
})

func checkMissingCloudContext(p *analysis.Pass) {
	if !configconnector.IsNamespaced(p.Cluster) {
		return
	}
	for _, c := range p.Placed {
		// Whoever applies a published package gives it a namespace.
		isOpen := c.PlacementUnknown || (c.Namespace == "" && p.Published)
		if !configconnector.Manages(c.GVK.Group) || !p.Sends(c.Object) || isOpen {
			continue
		}
		namespace := cmp.Or(c.Namespace, "default")
		answer := p.Lookup(configconnector.ContextID(namespace))
		isOwn := namespace == "default" || len(p.Cluster.Find(target.NamespaceID(namespace))) > 0
		if answer.Presence == target.Absent && (isOwn || answer.Searched) {
			p.ReportPlaced(c, diag.Finding{
				Path: diag.AtNamespace, Group: namespace, Absence: true,
				Message: fmt.Sprintf("the namespace %s has no %s, so Config Connector never looks at this %s",
					namespace, configconnector.Context.Kind, c.Kind),
				Help: "put the object in a namespace that has one, or add one to " + namespace,
			})
		}
	}
}
