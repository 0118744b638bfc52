package rules

import (
	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
)

var _ = analysis.Register(analysis.Rule{
	ID: "limit-range", Code: "KNV2009", Severity: diag.Error, Blocks: diag.BlocksObject,
	Doc: `A Pod or claim is outside the bounds of its namespace's LimitRange.

Minimums, maximums and ratios count once the LimitRange's defaults are filled
in, and a request above the default limit is refused too. For a workload this is
a warning: it is stored, so the apply succeeds, and it never gets a Pod or
volume. Set requests and limits within the bounds, or widen the LimitRange.`,
	Example: example.Example{Diff: `
 apiVersion: v1
 kind: LimitRange
 metadata:
   name: modest
 spec:
   limits:
   - type: Container
     max: {cpu: 2}
 ---` + example.Deployment + `
         resources:
-          limits: {cpu: 4}
+          limits: {cpu: 2}`},
	Check: analysis.Denials(plugin.LimitRanger),
})
