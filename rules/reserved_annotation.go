package rules

import (
	"path"
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/support/nearest"
)

var _ = analysis.Register(analysis.Rule{
	ID: "reserved-annotation", Code: "KNV1010", Severity: diag.Error,
	Requires: analysis.LikelyConfigSync, Blocks: diag.BlocksSync,
	Doc: `An annotation has one of Config Sync's prefixes, and is not one that a source may set.

Config Sync writes most configmanagement.gke.io/ and configsync.gke.io/
annotations itself, so manifests copied from a cluster have them. Delete it.`,
	Example: example.Example{Diff: example.ConfigMap + `
   annotations:
-    configsync.gke.io/manager: ":root"
     configsync.gke.io/cluster-name-selector: east`},
	Check: checkReservedAnnotation,
})

func checkReservedAnnotation(p *analysis.Pass) {
	allowed := []string{known.Managed, known.SelectNamespaces, known.SelectClusters, known.SelectClusterNames, known.DeletionPropagation}
	var names []string
	for _, key := range allowed {
		names = append(names, path.Base(key))
	}
	for _, object := range p.Declared {
		for _, annotation := range object.Annotations.Fields() {
			if !known.IsReservedKey(annotation.Key) || slices.Contains(allowed, annotation.Key) {
				continue
			}
			f := diag.Finding{
				Path: diag.AtAnnotations.Key(annotation.Key), Help: "delete it; Config Sync sets its own annotations",
				Message: "the annotation " + annotation.Key + " is reserved for Config Sync",
			}
			// manager is Config Sync's own, though it is one letter from managed.
			if meant, near := nearest.To(path.Base(annotation.Key), names); near && path.Base(annotation.Key) != "manager" {
				f.Help = "did you mean " + allowed[slices.Index(names, meant)] + "? If not, delete it"
			}
			p.Report(object, f)
		}
	}
}
