package rules

import (
	"fmt"

	"github.com/knvet/knvet/internal/kube/known"
)

var _ = register(Rule{
	ID: "managed-annotation", Code: "KNV1005", Severity: Error, For: ConfigSyncSource, Stops: WholePackage,
	Doc: `The annotation configmanagement.gke.io/managed has another value than disabled.

Config Sync writes enabled on live objects itself, so manifests copied from a
cluster have it. In a source, the annotation can only switch management off.`,
	Example: Example{Diff: exampleConfigMap + `
-  annotations:
-    configmanagement.gke.io/managed: enabled`},
	Check: func(p *Pass) {
		for _, object := range p.Declared {
			if value, found := object.Annotation(known.Managed); found && !object.Unmanaged {
				p.Report(object, Finding{
					Path:    atAnnotations.Key(known.Managed),
					Message: fmt.Sprintf("%s is %q, but a source may set it only to disabled", known.Managed, value),
					Help:    "delete the annotation to have the object managed, or write disabled to have it left alone",
				})
			}
		}
	},
})
