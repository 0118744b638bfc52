package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
)

var _ = analysis.Register(analysis.Rule{
	ID: "unused-inventory", Code: "KNV1063", Severity: diag.Warning, Requires: analysis.ConfigSync,
	Doc: `The Kptfile in a RootSync's source declares an inventory.

Config Sync never reads a Kptfile, and keeps an inventory of its own. If anyone
still runs kpt live apply on the package, the two take its objects from each
other. Delete the inventory.`,
	Example: example.Example{Args: "--applier config-sync", Diff: example.ConfigMap + example.Kptfile + `
-inventory:
-  name: inventory
-  namespace: shop
-  inventoryID: shop-1`},
	Check: func(p *analysis.Pass) {
		for _, object := range p.All {
			if object.Is(known.Kptfile) && !configsync.IsRepoSync(p.Sync) && object.Tree().Get("inventory").IsSet() {
				p.Report(object, diag.Finding{
					Path: diag.At("inventory"), Message: "Config Sync ignores the Kptfile's inventory and keeps its own",
					Help: "delete it, so that nobody applies the package with kpt as well",
				})
			}
		}
	},
})
