package rules

import (
	"time"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
)

var _ = analysis.Register(analysis.Rule{
	ID: "server-written-field", Code: "KNV1045", Severity: diag.Error,
	Requires: analysis.LikelyConfigSync, Blocks: diag.BlocksSync, Preempts: true,
	Doc: `An object has a status, or metadata that the server writes.

Manifests exported from a cluster have uid, resourceVersion and the like, and
older generators give CRDs a placeholder status. Delete the field. Empty and
null values are allowed.`,
	Example: example.Example{Diff: example.ConfigMap + `
-  uid: 0b2f6c0e-7d1a-4c55-9a43-5d1c2e8f9b10
   creationTimestamp: null`},
	Check: checkServerWrittenField,
})

func checkServerWrittenField(p *analysis.Pass) {
	for _, object := range p.Declared {
		report := func(at diag.Path, fix *diag.Fix) {
			p.Report(object, diag.Finding{
				Path:    at,
				Message: at.String() + " is the cluster's to write, and a source may not set it",
				Help:    "delete this field",
				Fix:     fix,
			})
		}
		if object.HasStatus && object.GVK.Group != known.ConfigManagementGroup {
			if kind := object.Tree().Get("status").Kind(); kind == tree.Map {
				report(diag.At("status"), diag.Removal)
			} else {
				p.Report(object, diag.Finding{
					Path: diag.At("status"), Help: "delete this field", Fix: diag.Removal,
					Message: "status is " + kind.String() + ", not a map, which crashes Config Sync's reconciler",
				})
			}
		}
		for _, field := range object.Metadata.Fields() {
			switch {
			case field.Key == "ownerReferences" && len(field.Items()) > 0:
				// No fix: without its owner, the object would outlive it.
				report(diag.At("metadata", field.Key), nil)
			case isServerWritten(&field):
				report(diag.At("metadata", field.Key), diag.Removal)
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
