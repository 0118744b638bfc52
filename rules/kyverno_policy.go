package rules

import (
	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
)

var _ = analysis.Register(analysis.Rule{
	ID: "kyverno-policy", Code: "KNV2009", Severity: diag.Error, Blocks: diag.BlocksObject,
	Doc: `An enforced Kyverno policy denies the object.

The policy comes from a sync of the cluster, a chart, local config or the
snapshot, and sees the object with its defaults and mutations. A rule that ends
in an error denies too, unless failurePolicy is Ignore. It is a warning if only
a workload's Pods are denied, and a policy that only audits is not reported.
Change the object, or exempt it with a PolicyException.`,
	Example: example.Example{Args: "--unknown-kinds ignore", Diff: example.KyvernoRule + `
       message: name an owner
       pattern:
         data: {owner: "?*"}
 ---
 apiVersion: v1
 kind: ConfigMap
 metadata:
   name: settings
   namespace: shop
 data:
   mode: fast
+  owner: sales`},
	Check: analysis.Denials(plugin.Kyverno),
})
