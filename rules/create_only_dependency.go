package rules

import (
	"fmt"
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
)

var _ = analysis.Register(analysis.Rule{
	ID: "create-only-dependency", Code: "KNV2009", Severity: diag.Error,
	Requires: analysis.ConfigSync, Blocks: diag.BlocksObject,
	Doc: `Objects depend on one that has mutation: ignore.

From 1.23, Config Sync skips such an object once it exists, and with it what
depends on it: by an annotation, by being in that Namespace, or by being of that
CRD's kind. The first sync goes through, so this is a warning until a snapshot or
--base shows the object. Delete the annotation, and leave the fields that others
change out of the manifest.`,
	Example: example.Example{Diff: example.Namespace + `
-  annotations:
-    client.lifecycle.config.k8s.io/mutation: ignore
 ---` + example.ShopConfigMap},
	Check: checkCreateOnlyDependency,
})

func checkCreateOnlyDependency(p *analysis.Pass) {
	if len(p.Plan().Links) == 0 {
		return
	}
	for i, c := range p.Placed {
		if !p.ApplyOf(c.Object).CreateOnly || configsync.NotOwned(p.Sync, c) {
			continue
		}
		// One that is create-only itself would not be sent anyway.
		skipped := slices.DeleteFunc(p.Plan().Dependents([]int{i}, analysis.MaxCounted), func(j int) bool {
			return j == i || p.ApplyOf(p.Placed[j].Object).CreateOnly && (!p.NeverUpdates(c) || p.NeverUpdates(p.Placed[j]))
		})
		if len(skipped) == 0 {
			continue
		}
		f := diag.Finding{
			Path: diag.AtAnnotations.Key(known.Mutation), Effect: "Config Sync would skip those objects and apply the rest",
			Message: fmt.Sprintf("%s exists and has mutation: ignore, so Config Sync would skip it and what depends on it: %s",
				c.ID(), p.ListPlaced(skipped)),
			Help: "delete this annotation, and leave out the fields that others change; or end the dependency",
		}
		if !p.NeverUpdates(c) {
			f.Accepted = true
			f.Message = fmt.Sprintf("%s has mutation: ignore, so once it exists Config Sync skips it and "+
				"what depends on it: %s", c.ID(), p.ListPlaced(skipped))
		}
		p.ReportPlaced(c, f)
	}
}
