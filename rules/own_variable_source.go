package rules

import (
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier/flux"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "own-variable-source", Severity: diag.Warning, Requires: analysis.Flux,
	Doc: `A Kustomization takes its variables from an object that only it applies.

Flux reads substituteFrom before it applies anything, so on a new cluster the
sync never gets through. Move the ConfigMap or Secret to a sync that comes
first, or mark the entry as optional.`,
	Example: example.Example{Args: example.FluxArgs, Diff: example.FluxApp + example.ConfigMap + `
   namespace: flux-system` + example.FluxSync + `
   postBuild:
     substituteFrom:
     - kind: ConfigMap
       name: settings
+      optional: true`},
	Check: checkOwnVariableSource,
})

func checkOwnVariableSource(p *analysis.Pass) {
	sync := p.Declaration.Object
	if sync == nil {
		return
	}
	for _, source := range flux.VariableSources(sync) {
		id := source.ID
		declared := p.Cluster.Find(id)
		byOthers := slices.ContainsFunc(declared, func(a target.ClusterObject) bool { return a.By != p.Sync })
		if len(declared) > 0 && !byOthers && !source.Optional && p.Live.Get(id) == nil {
			p.ReportDeclaration(diag.Finding{
				Path:    source.Path,
				Message: "only this Kustomization applies " + id.String() + ", which it needs first, so its first apply on a cluster fails",
				Help:    "move the " + id.Kind + " to a sync that this one depends on, or set optional: true",
			})
		}
	}
}
