package rules

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "placeholder-left", Severity: diag.Warning,
	Doc: `A base leaves a value for its overlays to fill in, and this overlay does not.

A text such as REPLACE_IN_OVERLAY or PATCH_ME is applied as it is written. So is
one with a $NAME, which counts if another overlay replaces it. Patch the field in
the overlay.`,
	Example: example.Example{Args: "prod", Diff: `
== base/kustomization.yaml
 resources:
 - settings.yaml
== base/settings.yaml` + example.ShopConfigMap + `
 data:
   region: REPLACE_IN_OVERLAY
== prod/kustomization.yaml
 resources:
 - ../base
+patches:
+- target: {kind: ConfigMap}
+  patch: |
+    - {op: replace, path: /data/region, value: eu}`},
	Check: checkPlaceholderLeft,
})

var placeholderText = regexp.MustCompile(`(?i)^[<_]*((to[ _-]be[ _-])?` +
	`(replace|patch|set|update|overrid+e|change)[dn]?(ed)?` +
	`[ _-]?(me|this)?[ _-](in|by|via)[ _-][\w -]*(overlay|kustomiz|patch)\w*|(replace|patch)[ _-]?me)[>_]*$`)

func checkPlaceholderLeft(p *analysis.Pass) {
	if p.Package.Dir == "" {
		return
	}
	for _, placed := range p.Placed {
		object := placed.Object
		// A base that is checked by itself is meant to have them.
		isOwn := workspace.Within(filepath.FromSlash(object.Doc.File.Path), p.Package.Dir)
		isBase := isOwn && !p.Declaration.IsKnown()
		if isBase || !object.Doc.Rendered || !p.Sends(object) || object.Is(known.CRD) || object.Is(known.Secret) {
			continue
		}
		if !object.Content().Has(func(_, text string) bool { return mayBePlaceholder(text) }) {
			continue
		}
		for path, node := range object.Tree().All() {
			if text := node.Str(); isPlaceholder(p, placed, path, text) && !refuses(p, object, path) {
				p.Report(object, diag.Finding{
					Path: slices.Clone(path), Message: p.Package.Path() + " does not replace the placeholder " + text,
					Help: "patch this field there, or else the text is applied as it is written",
				})
			}
		}
	}
}

// maxPlaceholder is the length of the longest text that is taken for one.
const maxPlaceholder = 120

var shellVariable = regexp.MustCompile(`^\S*\$[A-Z][A-Z_]{2,}\S*$`)

func mayBePlaceholder(text string) bool {
	switch {
	case len(text) < len("patchme") || len(text) > maxPlaceholder:
		return false
	case strings.Contains(text, "$"):
		return shellVariable.MatchString(text)
	default:
		return placeholderText.MatchString(text)
	}
}

func isPlaceholder(p *analysis.Pass, o target.PlacedObject, path diag.Path, text string) bool {
	switch {
	case !mayBePlaceholder(text):
		return false
	case !strings.Contains(text, "$"):
		return true
	case p.Cluster.Unapplied == nil:
		return false
	}
	others := p.Cluster.Unapplied.Find(o.ID())
	return slices.ContainsFunc(others[:min(len(others), analysis.MaxCounted)], func(other target.ClusterObject) bool {
		replaced := other.At(path).Str()
		return other.Doc.File.Path == o.Doc.File.Path && replaced != "" && !strings.Contains(replaced, "$")
	})
}
