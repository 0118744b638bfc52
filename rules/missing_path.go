package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: follow.MissingPath, Code: "KNV2004", Severity: diag.Error, Blocks: diag.BlocksSync,
	Doc: `A sync names a directory that its source does not have.

The applier fetches the repository and then fails. Correct the path, or commit
the directory: Git keeps no empty one. A path starts at the top of the
repository, and may not leave it, by .. or by a link.

After knvet pull, this also reports a branch, a tag or a commit that the server
of another repository or of an artifact does not have.`,
	Example: example.Example{Args: "./...", Diff: example.Fleet + `
     syncs:
-    - path: shpo
+    - path: shop
== shop/app.yaml` + example.ConfigMap},
	Check: func(p *analysis.Pass) {
		analysis.DeclarationFaults(p)
		analysis.RenderFailure(p)
		if fault := p.Declaration.SourceFault; fault != nil {
			p.Report(&target.Object{Object: fault.Object, PlacementUnknown: true}, fault.Finding)
		}
	},
})
