package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
)

var _ = analysis.Register(analysis.Rule{
	ID: "too-large", Code: "KNV2009", Severity: diag.Error, Blocks: diag.BlocksObject, Yields: true,
	Doc: `An object is too large to store, or to apply client-side.

Client-side apply copies the whole object into an annotation, and annotations
may hold 256 KiB in all; large CRDs pass that. Apply server-side instead. An
object past what the server stores must be split, or its data kept elsewhere.
Helm keeps a whole release, compressed, in one Secret of at most 1 MiB.`,
	Example: example.Example{Args: "--applier server --server-side=false", Diff: example.ConfigMap + `
 data:
-  dashboard: (300 KiB of text)
+  dashboard: (200 KiB of text)`},
	Check: func(p *analysis.Pass) {
		p.EachFault(apiserver.TooLarge, p.Report)
		analysis.RenderWarnings(p)
	},
})
