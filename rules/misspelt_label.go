package rules

import (
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/kube/labelkey"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "misspelt-label", Severity: diag.Warning, OnKey: true,
	Doc: `The key of a label or annotation is a typo away from a well-known one.

Any key is valid, so the server accepts it. A selector with it then matches no
node or Pod, and a controller does not see the annotation.`,
	Example: example.Example{Diff: example.Deployment + `
       nodeSelector:
-        kubernetes.io/hostnmae: edge
+        kubernetes.io/hostname: edge`},
	Check: func(p *analysis.Pass) {
		for object := range p.Applied() {
			if !object.Is(known.CRD) && object.Content().Has(hasMisspeltKey) {
				reportMisspeltLabels(p, object)
			}
		}
	},
})

// labelKeyOf returns the key of a field or, in a selector's expression or a toleration, its value.
func labelKeyOf(key, text string) string {
	if key == "key" || key == "topologyKey" {
		return text
	}
	return key
}

func hasMisspeltKey(key, text string) bool {
	_, isMisspelt := labelkey.Meant(labelKeyOf(key, text))
	return isMisspelt
}

func reportMisspeltLabels(p *analysis.Pass, object *target.Object) {
	for path, node := range object.Tree().All() {
		key := labelKeyOf(node.Key, node.Text)
		if meant, found := labelkey.Meant(key); found {
			p.Report(object, diag.Finding{
				Path: slices.Clone(path), Group: key, Help: "did you mean " + meant + "?",
				Message: key + " is not a well-known key, so nothing that knows " + meant + " sets or reads it",
			})
		}
	}
}
