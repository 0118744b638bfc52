package rules

import (
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/applier"
)

var _ = analysis.Register(analysis.Rule{
	ID: "repeated-key", Severity: diag.Error, Blocks: diag.BlocksSync,
	Doc: `A map has the same key twice.

kpt and the API server refuse the document. Config Sync takes the later value
and drops the earlier in silence, so there it is a warning. Merge the two. If
the keys are those of two objects, a --- is missing between them.`,
	Example: example.Example{Diff: example.ConfigMap + `
 data:
   mode: fast
-data:
   level: debug`},
	Check: checkRepeatedKey,
})

func checkRepeatedKey(p *analysis.Pass) {
	for _, object := range p.All {
		// kpt parses local config too.
		if object.Local && p.Applier.LocalConfig != applier.LocalConfigParsed {
			continue
		}
		for _, ambiguity := range object.Ambiguities {
			if ambiguity.Kind != tree.RepeatedKey {
				continue
			}
			f := diag.Finding{
				Path: ambiguity.Path, At: ambiguity.At,
				Message: "the key " + ambiguity.Path[len(ambiguity.Path)-1].Key + " is repeated",
				Help:    "merge the two, or delete one",
			}
			if !p.Applier.RefusesRepeatedKey {
				f.Accepted = true
				f.Message += ", and " + p.Applier.Title + " drops its earlier value"
			}
			joined := slices.Equal(ambiguity.Path, diag.AtAPIVersion) || slices.Equal(ambiguity.Path, diag.AtKind)
			if joined {
				f.Help = "put a line of --- between the two objects"
			}
			if p.Report(object, f); joined {
				break
			}
		}
	}
}
