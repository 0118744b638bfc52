package rules

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/nearest"
)

var _ = analysis.Register(analysis.Rule{
	ID: "unknown-selector", Code: "KNV1013", Severity: diag.Error,
	Requires: analysis.LikelyConfigSync, Blocks: diag.BlocksSync,
	Doc: `An annotation names a selector that the source does not declare.

Declare the ClusterSelector or NamespaceSelector, or correct the name. In a
hierarchy a NamespaceSelector serves only its own directory and those below.`,
	Example: example.Example{Diff: example.NamespaceSelector + `
 ---` + example.ConfigMap + `
   annotations:
-    configmanagement.gke.io/namespace-selector: prd
+    configmanagement.gke.io/namespace-selector: prod`},
	Check: checkUnknownSelector,
})

func checkUnknownSelector(p *analysis.Pass) {
	checkCluster := selectorChecker(p, known.SelectClusters, known.ClusterSelector)
	checkNamespace := selectorChecker(p, known.SelectNamespaces, known.NamespaceSelector)
	for object := range p.Selected() {
		if !known.IsSelecting(object.GroupKind()) && !object.HasAnnotation(known.SelectClusterNames) {
			checkCluster(object)
		}
		inTree := configsync.IsHierarchy(p.Sync) && object.Scope == catalog.UnknownScope && configsync.InTree(object)
		if inTree || object.Scope == catalog.Namespaced && !hasNamespace(p, object) {
			checkNamespace(object)
		}
	}
}

// selectorChecker returns the check of the annotation that names a selector of one kind.
func selectorChecker(p *analysis.Pass, key string, kind schema.GroupKind) func(*target.Object) {
	var names []string
	for _, declared := range p.OfKind(kind) {
		names = append(names, declared.Name)
	}
	missed := p.MayHaveMissed(kind.Kind) || slices.Contains(names, "")
	index := nearest.NewIndex(names)
	return func(object *target.Object) {
		name, annotated := object.Annotation(key)
		if !annotated {
			return
		}
		switch selector := configsync.SelectorsOf(p.Sync).Get(kind, name); {
		case selector == nil && !missed:
			p.Report(object, diag.Finding{
				Path: diag.AtAnnotations.Key(key), Message: fmt.Sprintf("no %s is named %q", kind.Kind, name),
				Help: unknownSelectorHelp(p, kind, name, index), Absence: true,
			})
		// Config Sync compares the paths as plain strings.
		case selector != nil && kind == known.NamespaceSelector && configsync.IsHierarchy(p.Sync) &&
			configsync.InTree(selector.Object) && configsync.InTree(object) &&
			!selector.Ambiguous && !strings.HasPrefix(object.Doc.File.Name, selector.Doc.File.Dir()):
			p.Report(object, diag.Finding{
				Path: diag.AtAnnotations.Key(key), Help: "move the selector up to a directory above both",
				Message: fmt.Sprintf("%s is declared in %s, and serves only that directory and those below", selector, selector.Doc.File.Dir()),
			})
		}
	}
}

func unknownSelectorHelp(p *analysis.Pass, kind schema.GroupKind, name string, names *nearest.Index) string {
	const help = "declare it in this source, or delete the annotation"
	meant, near := names.To(name)
	switch {
	case kind == known.NamespaceSelector && configsync.IsRepoSync(p.Sync):
		return "delete the annotation; a RepoSync has only its own namespace, and may declare no selector"
	case strings.Contains(name, ","):
		return "name one selector, not a list"
	case near:
		return "did you mean " + meant + "? Correct the one of the two names that is misspelt, or " + help
	default:
		return help
	}
}
