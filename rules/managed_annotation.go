package rules

import (
	"fmt"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
)

var _ = analysis.Register(analysis.Rule{
	ID: "managed-annotation", Code: "KNV1005", Severity: diag.Error,
	Requires: analysis.LikelyConfigSync, Blocks: diag.BlocksSync,
	Doc: `The annotation configmanagement.gke.io/managed has another value than disabled.

Config Sync writes enabled on live objects itself, so manifests copied from a
cluster have it. In a source, the annotation can only switch management off.`,
	Example: example.Example{Diff: example.ConfigMap + `
-  annotations:
-    configmanagement.gke.io/managed: enabled`},
	Check: func(p *analysis.Pass) {
		for _, object := range p.Declared {
			if value, found := object.Annotation(known.Managed); found && !configsync.IsUnmanaged(object) {
				p.Report(object, diag.Finding{
					Path:    diag.AtAnnotations.Key(known.Managed),
					Message: fmt.Sprintf("%s is %q, but a source may set it only to disabled", known.Managed, value),
					Help:    "delete the annotation to have the object managed, or write disabled to have it left alone",
				})
			}
		}
	},
})
