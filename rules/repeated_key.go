package rules

import (
	"slices"

	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/settings"
)

var _ = register(Rule{
	ID: "repeated-key", Severity: Error, Stops: WholePackage,
	Doc: `A map has the same key twice.

kpt and the API server refuse the document. Config Sync takes the later value
and drops the earlier in silence, so there it is a warning. Merge the two. If
the keys are those of two objects, a --- is missing between them.`,
	Example: Example{Diff: exampleConfigMap + `
 data:
   mode: fast
-data:
   level: debug`},
	Check: checkRepeatedKey,
})

func checkRepeatedKey(p *Pass) {
	for _, object := range p.All {
		// kpt parses local config too.
		if object.Local && p.Applier != settings.Kpt {
			continue
		}
		for _, quirk := range object.Quirks {
			if quirk.Kind != tree.RepeatedKey {
				continue
			}
			f := Finding{
				Path: quirk.Path, At: quirk.At,
				Message: "the key " + quirk.Path[len(quirk.Path)-1].Key + " is repeated", Help: "merge the two, or delete one",
			}
			if p.Applier == settings.ConfigSync {
				f.Severity, f.Message = Warning, f.Message+", and Config Sync drops its earlier value"
			}
			joined := slices.Equal(quirk.Path, atAPIVersion) || slices.Equal(quirk.Path, atKind)
			if joined {
				f.Help = "put a line of --- between the two objects"
			}
			if p.Report(object, f); joined {
				break
			}
		}
	}
}
