package rules

import (
	"fmt"
	"path"
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/configconnector"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/nearest"
)

var _ = analysis.Register(analysis.Rule{
	ID: "misspelt-deletion-policy", Severity: diag.Warning,
	Doc: `A Config Connector object's deletion policy is misspelt, and so does nothing.

Deleting the object deletes its cloud resource, unless it has exactly the
annotation cnrm.cloud.google.com/deletion-policy: abandon. Nothing on the
cluster checks the key or the value, so the typo shows only once the resource
is gone.`,
	Example: example.Example{Diff: example.Bucket + `
   annotations:
-    cnrm.cloud.google.com/deletion-policy: Abandon
+    cnrm.cloud.google.com/deletion-policy: abandon` + example.CloudCRDs},
	Check: func(p *analysis.Pass) {
		for object := range p.Applied() {
			if configconnector.Manages(object.GVK.Group) {
				checkDeletionPolicy(p, object)
			}
		}
	},
})

func checkDeletionPolicy(p *analysis.Pass, object *target.Object) {
	const key = configconnector.DeletionPolicy
	report := func(at diag.Path, cause string) {
		p.Report(object, diag.Finding{
			Path:    at,
			Message: cause + ", so deleting this object would delete its cloud resource",
			Help:    fmt.Sprintf("to keep the resource, write the annotation %s: %s", key, configconnector.Abandon),
		})
	}
	if policy, set := object.Annotation(key); set {
		// A value that is no text is a fault of its own.
		if object.Annotations.Get(key).Kind() == tree.String && policy != configconnector.Abandon && policy != configconnector.Delete {
			report(diag.AtAnnotations.Key(key), fmt.Sprintf("the deletion policy %.80q is neither %s nor %s", policy, configconnector.Abandon, configconnector.Delete))
		}
		return
	}
	for _, annotation := range object.Annotations.Fields() {
		if resemblesDeletionPolicy(annotation.Key) && annotation.Text != configconnector.Delete {
			report(diag.AtAnnotations.Key(annotation.Key), "Config Connector knows no annotation "+annotation.Key)
		}
	}
	if policy, _ := object.Label(key); policy == configconnector.Abandon {
		report(diag.AtLabels.Key(key), "the deletion policy is a label, and Config Connector reads only the annotation")
	}
}

// resemblesDeletionPolicy lets another tool's annotation of that name pass.
func resemblesDeletionPolicy(key string) bool {
	prefix, name := path.Split(key)
	wantedPrefix, wantedName := path.Split(configconnector.DeletionPolicy)
	_, nearName := nearest.To(name, []string{wantedName})
	_, nearPrefix := nearest.To(prefix, []string{wantedPrefix})
	return nearName && (prefix == "" || nearPrefix || strings.Contains(prefix, "cnrm") || prefix == "cloud.google.com/")
}
