package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "refused-update", Code: "KNV2009", Severity: diag.Error, Blocks: diag.BlocksObject, Yields: true,
	Doc: `The API server would refuse to change the live object so.

A field is immutable, a CRD's transition rule forbids the change, or the result
is invalid together with what the live object keeps. knvet merges the manifest
as the applier would, and runs the server's own update validation. Restore the
value, or replace the object as the finding says: deleting a CRD, a Namespace or
a volume claim loses data. This needs a snapshot or --base.`,
	Example: example.Example{Diff: example.ShopConfigMap + `
 immutable: true
 data:
-  mode: fast
+  mode: safe` + example.Snapshot + example.LiveConfigMap + `
   immutable: true
   data:
     mode: safe`},
	Check: func(p *analysis.Pass) {
		p.EachFault(apiserver.Immutable, func(object *target.Object, f diag.Finding) {
			if !p.ApplyOf(object).Force {
				p.Report(object, f)
			}
		})
	},
})
