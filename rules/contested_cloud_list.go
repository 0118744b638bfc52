package rules

import (
	"fmt"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/configconnector"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
)

var _ = analysis.Register(analysis.Rule{
	ID: "contested-cloud-list", Code: "KNV2005", Severity: diag.Warning, Requires: analysis.ConfigSync,
	Doc: `Config Connector and Config Sync would keep undoing each other's version of a list.

With state-into-spec: merge, Config Connector writes the cloud's defaults into the
entries of some lists. A list is replaced as a whole, so Config Sync puts the
declared one back. The annotation cannot change on an object that exists.`,
	Example: example.Example{Args: "--unknown-kinds ignore", Diff: example.Bucket + `
   annotations:
-    cnrm.cloud.google.com/state-into-spec: merge
+    cnrm.cloud.google.com/state-into-spec: absent
 spec:
   lifecycleRule:
   - {action: {type: Delete}, condition: {age: 30}}`},
	Check: func(p *analysis.Pass) {
		for _, c := range p.Placed {
			lists := configconnector.MergedLists(p.Sync, c)
			if len(lists) == 0 || !p.Sends(c.Object) || p.ApplyOf(c.Object).CreateOnly {
				continue
			}
			p.ReportPlaced(c, diag.Finding{
				Path: lists[0],
				Message: fmt.Sprintf("Config Connector writes defaults into %s, so it and Config Sync "+
					"would keep undoing each other", lists[0]),
				Help: "before the object is first applied, annotate it with " + configconnector.StateIntoSpec +
					": absent; for one that exists, copy the defaults from the cluster into the list",
			})
		}
	},
})
