package rules

import (
	"cmp"
	"fmt"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "too-large", Code: "KNV2009", Severity: diag.Error, Blocks: diag.BlocksObject, Yields: true,
	Doc: `An object is too large to store, or to apply client-side.

Client-side apply copies the whole object into an annotation, and annotations
may hold 256 KiB in all; large CRDs pass that. Apply server-side instead. An
object past what the server stores must be split, or its data kept elsewhere.
Helm keeps a whole release, compressed, in one Secret of at most 1 MiB.
The annotations that Config Sync adds count toward the 256 KiB.`,
	Example: example.Example{Args: "--applier server --server-side=false", Diff: example.ConfigMap + `
 data:
-  dashboard: (300 KiB of text)
+  dashboard: (200 KiB of text)`},
	Check: func(p *analysis.Pass) {
		p.EachFault(apiserver.TooLarge, func(object *target.Object, f diag.Finding) {
			if f.Path.HasPrefix(diag.AtAnnotations) {
				f.Help = cmp.Or(p.ApplyOf(object).ServerSideHelp, f.Help)
				// Each sync chooses its method, and this package's is not known.
				if p.Applier.Is(applier.ArgoCD, applier.Helm) && p.Inferred && p.Declaration.Object == nil {
					f.Doubts = f.Doubts.With(diag.MethodUnknown, "")
				}
			}
			p.Report(object, f)
		})
		analysis.RenderWarnings(p)
		if p.Applier.Is(applier.ConfigSync) {
			checkAddedAnnotations(p)
		}
	},
})

func checkAddedAnnotations(p *analysis.Pass) {
	const limit = apivalidation.TotalAnnotationSizeLimitB
	for _, c := range p.Placed {
		own := 0
		for _, annotation := range c.Annotations.Fields() {
			own += len(annotation.Key) + len(annotation.Text)
		}
		// Past the limit by themselves, they are the server's to report.
		if own < limit/2 || own > limit || !p.Sends(c.Object) || p.NeverUpdates(c) {
			continue
		}
		if added := configsync.AddedAnnotationBytes(p.Sync, c); own+added > limit {
			p.ReportPlaced(c, diag.Finding{
				Path: diag.AtAnnotations, Help: "shorten the annotations by at least a KiB, or move their bulk to a ConfigMap",
				Message: fmt.Sprintf("the annotations take %d bytes, and Config Sync adds at least %d, which is past the limit of %d", own, added, limit),
			})
		}
	}
}
