package rules

import (
	"fmt"
	"path"
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/support/nearest"
)

var _ = analysis.Register(analysis.Rule{
	ID: "misspelt-lifecycle", Severity: diag.Warning, Requires: analysis.Inventory,
	Doc: `A lifecycle annotation is not spelt exactly, and so does nothing.

Only cli-utils.sigs.k8s.io/on-remove: keep and
client.lifecycle.config.k8s.io/deletion: detach save an object from being
deleted when it leaves the package. With Keep, or deletion: keep, it is deleted.`,
	Example: example.Example{Diff: example.ConfigMap + `
   annotations:
-    cli-utils.sigs.k8s.io/on-remove: Keep
+    cli-utils.sigs.k8s.io/on-remove: keep`},
	Check: checkMisspeltLifecycle,
})

// lifecycleAnnotation is a key, its one value, and what happens without them.
type lifecycleAnnotation struct{ key, value, otherwise string }

var lifecycleAnnotations = []lifecycleAnnotation{
	{known.OnRemove, "keep", "the object is deleted when it leaves the package"},
	{known.Deletion, "detach", "the object is deleted when it leaves the package"},
	{known.Mutation, "ignore", "changes on the cluster are reverted"},
}

func checkMisspeltLifecycle(p *analysis.Pass) {
	for object := range p.Applied() {
		for _, written := range object.Annotations.Fields() {
			meant, found := lifecycleMeantBy(written.Key)
			if !found || written.Kind() != tree.String {
				continue
			}
			f := diag.Finding{Path: diag.AtAnnotations.Key(written.Key), Help: "write " + meant.key + ": " + meant.value}
			switch {
			case written.Key != meant.key:
				f.Message = fmt.Sprintf("no applier knows the annotation %s, so %s", written.Key, meant.otherwise)
			case written.Text == meant.value || written.Text == "delete" || written.Text == "false":
				continue
			default:
				f.Message = fmt.Sprintf("%s: %q means nothing, so %s", meant.key, written.Text, meant.otherwise)
			}
			p.Report(object, f)
		}
	}
}

// lifecycleMeantBy recognises a key, a typo in its name, and its name under another prefix of Kubernetes'.
func lifecycleMeantBy(key string) (lifecycleAnnotation, bool) {
	prefix, name := path.Split(strings.ToLower(key))
	ownPrefix := strings.Contains(prefix, "cli-util") || strings.Contains(prefix, "lifecycle.config.")
	if !ownPrefix && !strings.HasPrefix(prefix, "config.k") {
		return lifecycleAnnotation{}, false
	}
	for _, candidate := range lifecycleAnnotations {
		// Under another prefix, a name that is only alike is another annotation, as function is.
		if meant, near := nearest.To(name, []string{path.Base(candidate.key)}); near && (ownPrefix || name == meant) {
			return candidate, true
		}
	}
	return lifecycleAnnotation{}, false
}
