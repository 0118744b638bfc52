package rules

import (
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "server-warning", Severity: diag.Warning, Yields: true,
	Doc: `The API server would accept the object with a warning of its own.

kubectl prints these, but Config Sync and most pipelines hide them. They tell of
deprecated fields and labels, and of values that do not do what they seem to.`,
	Example: example.Example{Diff: example.Deployment + `
         resources:
-          requests: {memory: 128m}
+          requests: {memory: 128Mi}`},
	Check: func(p *analysis.Pass) {
		p.EachFault(apiserver.Advice, func(object *target.Object, f diag.Finding) {
			if p.Declaration.IsKnown() && object.CRD != nil && f.Path.HasPrefix(diag.AtAPIVersion) {
				// A CRD deprecates a version for all its objects at once.
				f.Group = f.Message
			}
			// The server dislikes the names of Argo CD's finalizers, which no user can change.
			if !isArgoCDFinalizer(object, f.Path) {
				p.Report(object, f)
			}
		})
	},
})

// isArgoCDFinalizer reports whether a path leads to such a name, or to a list that has no other without a domain.
func isArgoCDFinalizer(object *target.Object, path diag.Path) bool {
	if !path.HasPrefix(diag.At("metadata", "finalizers")) {
		return false
	}
	for _, finalizer := range object.Tree().At(path).All() {
		name := finalizer.Str()
		if name != "" && !strings.Contains(name, "/") && !strings.HasSuffix(name, ".argocd.argoproj.io") {
			return false
		}
	}
	return true
}
