package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
	"github.com/knvet/knvet/internal/resolve/depends"
	"github.com/knvet/knvet/internal/resolve/snapshot"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "contested-field", Code: "KNV2005", Severity: diag.Warning, Requires: analysis.ConfigSync, Yields: true,
	Doc: `A controller on the cluster also sets a field that the source declares.

Config Sync puts the declared value back each time that the controller changes
it. Delete the field from the manifest, or annotate the object with
client.lifecycle.config.k8s.io/mutation: ignore. This needs a snapshot with
managedFields; kubectl get prints them with --show-managed-fields.`,
	Example: example.Example{Diff: example.ShopConfigMap + `
-data:
-  ca.crt: none` + example.Snapshot + example.LiveConfigMap + `
     managedFields:
     - manager: ca-injector
       operation: Update
       apiVersion: v1
       fieldsType: FieldsV1
       fieldsV1: {"f:data": {"f:ca.crt": {}}}
   data:
     ca.crt: MIIB`},
	Check: func(p *analysis.Pass) {
		p.EachLive(func(i int, c target.PlacedObject, live *manifest.Object) {
			if _, contested := configsync.ConflictingManager(p.Sync, live); !contested && !p.Plan().Skipped[i] &&
				live.Metadata.Get("managedFields") != nil {
				reportContested(p, c, live)
			}
		})
	},
})

func reportContested(p *analysis.Pass, c target.PlacedObject, live *manifest.Object) {
	declared, said, placeholders := c.Tree(), map[string]bool{}, depends.Placeholders(c.Object.Object)
	for _, claim := range snapshot.Claims(live, declared, known.ConfigSyncManager) {
		// Another rule grades the rules of an aggregated role.
		isAggregated := c.Is(known.ClusterRole) && claim.Path[0].Key == "rules" && declared.Get("aggregationRule").IsSet()
		if said[claim.Manager] || actsOnce(claim.Manager) || isAggregated || slices.ContainsFunc(placeholders, claim.Path.HasPrefix) {
			continue
		}
		said[claim.Manager] = true
		p.ReportPlaced(c, diag.Finding{
			Path:    claim.Path,
			Message: fmt.Sprintf("%s also sets %s on the cluster, so it and Config Sync would keep undoing each other", claim.Manager, claim.Path),
			Help:    "delete the field and leave it to that controller, or annotate the object with " + known.Mutation + ": ignore",
		})
	}
}

// actsOnce recognises the tools that a person runs, which do not come back to undo a change.
func actsOnce(manager string) bool {
	return strings.HasPrefix(manager, "kubectl") || slices.Contains([]string{"before-first-apply", "helm", "kpt", "k9s", "GoogleCloudConsole"}, manager)
}
