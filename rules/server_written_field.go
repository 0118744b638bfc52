package rules

import (
	"time"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
)

var _ = register(Rule{
	ID: "server-written-field", Code: "KNV1045", Severity: Error, For: ConfigSyncSource, Stops: WholePackage, Preempts: true,
	Doc: `An object has a status, or metadata that the server writes.

Manifests exported from a cluster have uid, resourceVersion and the like, and
older generators give CRDs a placeholder status. Delete the field. Empty and
null values are allowed.`,
	Example: Example{Diff: exampleConfigMap + `
-  uid: 0b2f6c0e-7d1a-4c55-9a43-5d1c2e8f9b10
   creationTimestamp: null`},
	Check: checkServerWrittenField,
})

func checkServerWrittenField(p *Pass) {
	for _, object := range p.Declared {
		report := func(at diag.Path, fix *diag.Fix) {
			p.Report(object, Finding{Path: at, Message: at.String() + " is the cluster's to write, and a source may not set it", Help: "delete this field", Fix: fix})
		}
		if object.HasStatus && object.GVK.Group != known.ConfigManagementGroup {
			report(diag.At("status"), removal)
		}
		for _, field := range object.Metadata.Fields() {
			switch {
			case field.Key == "ownerReferences" && len(field.Items()) > 0:
				// No fix: without its owner, the object would outlive it.
				report(diag.At("metadata", field.Key), nil)
			case isServerWritten(&field):
				report(diag.At("metadata", field.Key), removal)
			}
		}
	}
}

func isServerWritten(field *tree.Node) bool {
	switch field.Key {
	case "selfLink", "uid", "resourceVersion":
		return field.Str() != ""
	case "generation":
		return field.Int() != 0
	case "creationTimestamp", "deletionTimestamp":
		at, err := time.Parse(time.RFC3339, field.Str())
		return err == nil && !at.IsZero()
	case "deletionGracePeriodSeconds":
		return field.Kind() == tree.Int
	default:
		return false
	}
}
