package rules

import (
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/kube/quantity"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
)

var _ = analysis.Register(analysis.Rule{
	ID: "sync-override", Code: "KNV1061", Severity: diag.Error,
	Requires: analysis.LikelyConfigSync, Blocks: diag.BlocksNothing,
	Doc: `The override of a RootSync or RepoSync has a Role without a namespace, or a negative resource.

` + stalls,
	Example: example.Example{Diff: example.RootSync + `
     auth: none
   override:
     roleRefs:
     - kind: Role
       name: deployer
+      namespace: apps`},
	Check: checkSyncOverride,
})

func checkSyncOverride(p *analysis.Pass) {
	at := diag.At("spec", "override")
	for _, sync := range configsync.Syncs(p.Sync) {
		override := sync.Tree().At(at)
		for i, ref := range override.Get("roleRefs").Items() {
			if sync.Is(known.RootSync) && ref.Get("kind").Str() == "Role" && ref.Get("namespace").Str() == "" {
				p.Report(sync, diag.Finding{
					Path: at.Key("roleRefs").Index(i).Key("namespace"), Message: "this entry of roleRefs names a Role, but not its namespace",
					Help: "set namespace, or use kind ClusterRole",
				})
			}
		}
		for i, container := range override.Get("resources").Items() {
			for _, field := range container.Fields() {
				amount, err := quantity.Parse(field.Text)
				if err == nil && amount.Sign() < 0 && slices.Contains([]string{"cpuRequest", "cpuLimit", "memoryRequest", "memoryLimit"}, field.Key) {
					p.Report(sync, diag.Finding{
						Path:    at.Key("resources").Index(i).Key(field.Key),
						Message: field.Key + " is negative",
						Help:    "use a positive quantity",
					})
				}
			}
		}
	}
}
