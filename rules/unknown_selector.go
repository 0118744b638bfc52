package rules

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/catalog"
	"github.com/knvet/knvet/internal/known"
	"github.com/knvet/knvet/internal/nearest"
	"github.com/knvet/knvet/internal/target"
)

var _ = register(Rule{
	ID: "unknown-selector", Code: "KNV1013", Severity: Error, For: ConfigSyncSource, Stops: WholePackage,
	Doc: `An annotation names a selector that the source does not declare.

Declare the ClusterSelector or NamespaceSelector, or correct the name. In a
hierarchy a NamespaceSelector serves only its own directory and those below.`,
	Example: Example{Diff: exampleNamespaceSelector + `
 ---` + exampleConfigMap + `
   annotations:
-    configmanagement.gke.io/namespace-selector: prd
+    configmanagement.gke.io/namespace-selector: prod`},
	Check: checkUnknownSelector,
})

const exampleNamespaceSelector = `
 apiVersion: configmanagement.gke.io/v1
 kind: NamespaceSelector
 metadata:
   name: prod
 spec:
   selector:
     matchLabels: {env: prod}`

func checkUnknownSelector(p *Pass) {
	for _, object := range p.Declared {
		if !known.IsDirective(object.GroupKind()) && !object.HasAnnotation(known.SelectClusterNames) {
			reportUnknownSelector(p, object, known.SelectClusters, known.ClusterSelector)
		}
		inTree := p.Tree != nil && object.Scope == catalog.UnknownScope && target.InTree(object)
		if object.On != "" && (inTree || object.Scope == catalog.Namespaced && !hasNamespace(p, object)) {
			reportUnknownSelector(p, object, known.SelectNamespaces, known.NamespaceSelector)
		}
	}
}

func reportUnknownSelector(p *Pass, object *target.Object, key string, kind schema.GroupKind) {
	name, annotated := object.Annotation(key)
	if !annotated {
		return
	}
	f := Finding{Path: atAnnotations.Key(key)}
	switch selector := p.Selector(kind, name); {
	case selector == nil && !p.MayHaveMissed(kind.Kind) && !slices.ContainsFunc(p.OfKind(kind), isNameless):
		f.Message, f.Absence = fmt.Sprintf("no %s is named %q", kind.Kind, name), true
		f.Help = "declare it in this source, or delete the annotation"
		var names []string
		for _, declared := range p.OfKind(kind) {
			names = append(names, declared.Name)
		}
		if meant, near := nearest.To(name, names); near {
			f.Help = "did you mean " + meant + "? If not, " + f.Help
		}
	// Config Sync compares the paths as plain strings.
	case selector != nil && kind == known.NamespaceSelector && p.Tree != nil && target.InTree(selector.Object) &&
		!strings.HasPrefix(object.Doc.File.Name, selector.Doc.File.Dir()):
		f.Message = fmt.Sprintf("%s is declared in %s, and serves only that directory and those below", selector, selector.Doc.File.Dir())
		f.Help = "move the selector up to a directory above both"
	default:
		return
	}
	p.Report(object, f)
}

func isNameless(o *target.Object) bool { return o.Name == "" }
