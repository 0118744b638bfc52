package rules

import (
	"fmt"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/configconnector"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
)

var _ = analysis.Register(analysis.Rule{
	ID: "changed-cloud-project", Code: "KNV2009", Severity: diag.Error, Blocks: diag.BlocksObject,
	Doc: `The project-id annotation of a Config Connector object changes.

A cloud resource cannot move to another project. For the kinds that are built on
Terraform or DCL, a webhook refuses the update with "cannot make changes to
container annotation" or "cannot add/change container annotation". For other
kinds it is a warning. Restore the annotation, and declare a new object for the
other project. This needs --base or a snapshot.`,
	Example: example.Example{Diff: example.Bucket + `
   annotations:
-    cnrm.cloud.google.com/project-id: shop-next
+    cnrm.cloud.google.com/project-id: shop-prod` + example.CloudCRDs + example.Snapshot + example.LiveBucket + `
     annotations:
       cnrm.cloud.google.com/project-id: shop-prod`},
	Check: func(p *analysis.Pass) {
		for _, update := range configconnector.Updates(p.Sync) {
			if change, changed := update.ProjectChange(); changed {
				p.ReportPlaced(update.PlacedObject, describeProjectChange(change))
			}
		}
	},
})

func describeProjectChange(change configconnector.ProjectChange) diag.Finding {
	f := diag.Finding{
		Path: configconnector.AtProject, Help: fmt.Sprintf("set it to %q; %s", change.Before, replaceCloudResource),
	}
	switch {
	case change.Before == "":
		f.Message, f.Help = "the annotation project-id is added to an object that is placed by projectRef", "delete the annotation"
	case change.After == "":
		f.Message, f.Help = "the annotation project-id is removed", fmt.Sprintf("put it back, as %q", change.Before)
	default:
		f.Message = fmt.Sprintf("project-id changes the project from %q to %q", change.Before, change.After)
	}
	if change.Refused {
		f.Message += ", and Config Connector's webhook refuses that"
	} else {
		f.Accepted = true
		f.Message += ", and Config Connector cannot move a resource to another project"
	}
	return f
}
