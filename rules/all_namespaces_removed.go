package rules

import (
	"fmt"
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
)

var _ = analysis.Register(analysis.Rule{
	ID: "all-namespaces-removed", Code: "KNV2006", Severity: diag.Error,
	Requires: analysis.ConfigSync, Blocks: diag.BlocksSync,
	Doc: `A commit would remove every one of two or more Namespaces.

Config Sync takes that for an accident, such as a wrong directory, and refuses,
but only if its reconciler saw the commit before. After a restart it deletes them
with no error. If it is meant, remove all but one, let that sync, and then remove
the last. This needs a snapshot or --base.`,
	Example: example.Example{Diff: `
 apiVersion: rbac.authorization.k8s.io/v1
 kind: ClusterRole
 metadata:
   name: reader
+---
+apiVersion: v1
+kind: Namespace
+metadata: {name: cart}
+---
+apiVersion: v1
+kind: Namespace
+metadata: {name: shop}` + example.Snapshot + example.LiveRootInventory + `
     - {kind: Namespace, name: cart}
     - {kind: Namespace, name: shop}`},
	Check: func(p *analysis.Pass) {
		if names := allNamespacesRemoved(p); names != nil {
			listed := strings.Join(names[:min(len(names), analysis.MaxListed)], ", ")
			if len(names) > analysis.MaxListed {
				listed += ", ..."
			}
			p.ReportPackage(diag.Finding{
				Absence: true, Effect: "Config Sync may refuse the whole commit; if its reconciler restarts first, it deletes the Namespaces and all in them",
				Message: fmt.Sprintf("the source has no Namespace left of the %d that %s manages (%s)", len(names),
					configsync.SyncID(p.Sync), listed),
				Help: "put them back; if this is meant, remove all but one, let that sync, and then remove the last",
			})
		}
	},
})
