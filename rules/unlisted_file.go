package rules

import (
	"fmt"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "unlisted-file", Severity: diag.Warning,
	Requires: &analysis.Requirement{
		Holds: func(t *target.Sync) bool { return len(t.Declaration.Unlisted) > 0 },
		Note:  ", under DIR/...",
	},
	Doc: `A manifest, patch or directory lies beside a kustomization, and nothing lists it.

kustomize builds only what is listed, so the file has no effect. Add it to the
kustomization, or delete it. If it is switched off on purpose, keep its entry as a
comment, or name it in exclude.`,
	Example: example.Example{Args: "./...", Diff: `
== shop/kustomization.yaml
 resources:
 - namespace.yaml
+- settings.yaml
== shop/namespace.yaml` + example.Namespace + `
== shop/settings.yaml` + example.ShopConfigMap},
	Check: checkUnlistedFile,
})

func checkUnlistedFile(p *analysis.Pass) {
	type name struct{ kind, name string }
	applied := map[name]bool{}
	for _, object := range p.Declared {
		applied[name{object.Kind, object.Name}] = true
	}
	for _, entry := range p.Declaration.Unlisted {
		isPatch := !entry.IsDir && applied[name{entry.Doc.Objects[0].Kind, entry.Doc.Objects[0].Name}]
		if entry.Beside == nil && !isPatch {
			continue
		}
		f := diag.Finding{Message: "no kustomization lists " + entry.Name + ", so it is not applied"}
		list, kustomization := "resources", "a kustomization"
		if entry.Beside != nil {
			kustomization = entry.Beside.Path
		}
		if entry.IsDir {
			f.Message = "no kustomization lists the directory " + entry.Name + ", so nothing in it is applied"
		} else if isPatch {
			f.Message = fmt.Sprintf("no kustomization lists the patch %s, so it does not change %s", entry.Name,
				entry.Doc.Objects[0])
			list = "patches"
		}
		f.Help = fmt.Sprintf("add it to %s in %s, or delete it; an entry in a comment counts as meant",
			list, kustomization)
		p.ReportDocument(entry.Doc, f)
	}
}
