package rules

import (
	"fmt"
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/check/configconnector"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/snapshot"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "immutable-cloud-field", Code: "KNV2009", Severity: diag.Error, Blocks: diag.BlocksObject,
	Doc: `A field of a Config Connector object changes, and its CRD calls it immutable.

For the kinds that are built on Terraform or DCL, a webhook refuses the update
with "cannot make changes to immutable field(s)". For other kinds, and inside a
list of objects, it is a warning: the update is accepted, and the controller
then fails to make it. Restore the value. For a resource that differs, declare
a new object under another name and move the data; deleting the old object
deletes its cloud resource. This needs --base or a snapshot.`,
	Example: example.Example{Diff: example.Bucket + `
 spec:
-  location: EU
+  location: US` + example.CloudCRDs + example.Snapshot + example.LiveBucket + `
   spec:
     location: US`},
	Check: func(p *analysis.Pass) {
		for _, update := range configconnector.Updates(p.Sync) {
			for _, change := range update.ImmutableChanges() {
				if !serverRefuses(p, update.Object, change.Path) {
					p.ReportPlaced(update.PlacedObject, describeImmutableChange(update, change))
				}
			}
		}
	},
})

// serverRefuses reports whether the CRD's own schema or rules already refuse the field.
func serverRefuses(p *analysis.Pass, object *target.Object, path diag.Path) bool {
	return slices.ContainsFunc(p.Verdicts[object].Faults, func(f apiserver.Fault) bool {
		return f.Reason != apiserver.Advice && f.Path.HasPrefix(path) || f.Reason == apiserver.Immutable && path.HasPrefix(f.Path)
	})
}

func describeImmutableChange(update configconnector.Update, change configconnector.Change) diag.Finding {
	verb, restore := "changes", "restore its value"
	switch {
	case !change.Before.IsSet():
		verb, restore = "is set for the first time", "delete this field"
	case !change.After.IsSet():
		verb, restore = "is removed", "put it back"
	}
	// A value that may be secret is a map, and so is never shown.
	if change.Before.IsSet() && change.Before.Kind() < tree.List && change.Before.Text != snapshot.Withheld {
		restore += fmt.Sprintf(", %.80q", change.Before.Text)
	}
	f := diag.Finding{
		Path:    change.Path,
		Message: fmt.Sprintf("%s %s, and Config Connector's webhook refuses that: it is immutable in %s", change.Path, verb, update.Kind),
		Help:    restore + "; " + replaceCloudResource,
	}
	if !change.Refused {
		f.Accepted = true
		f.Message = fmt.Sprintf("%s %s, and is immutable in %s; if the update is accepted, Config Connector fails to make it", change.Path, verb, update.Kind)
	}
	return f
}
