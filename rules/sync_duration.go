package rules

import (
	"fmt"
	"time"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
)

var _ = analysis.Register(analysis.Rule{
	ID: "sync-duration", Severity: diag.Error, Blocks: diag.BlocksNothing,
	Doc: `A period or timeout of a RootSync or RepoSync is not a duration.

The cluster stores it, since the CRD asks only for a string. Config Sync's
reconciler-manager then cannot decode the object, and so fails to list the syncs
of that kind. Write a number and a unit, as in 90s or 1h30m. There is no unit of days.`,
	Example: example.Example{Diff: example.RootSync + `
     auth: none
-    period: 1d
+    period: 24h`},
	Check: checkSyncDuration,
})

func checkSyncDuration(p *analysis.Pass) {
	for _, sync := range configsync.Syncs(p.Sync) {
		root := sync.Tree()
		for _, at := range []diag.Path{
			diag.At("spec", "git", "period"), diag.At("spec", "oci", "period"), diag.At("spec", "helm", "period"),
			diag.At("spec", "override", "reconcileTimeout"), diag.At("spec", "override", "apiServerTimeout"),
		} {
			written := root.At(at)
			if _, err := time.ParseDuration(written.Str()); written.Kind() == tree.String && err != nil {
				p.Report(sync, diag.Finding{
					Path: at, Message: fmt.Sprintf("%s is %q, which is no duration, so Config Sync could not read this %s", at, written.Text, sync.Kind),
					Help: "write a number and one of the units ms, s, m and h, as in 90s or 1h30m",
				})
			}
		}
	}
}
