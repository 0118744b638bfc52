package rules

import (
	"fmt"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "management-conflict", Code: "KNV1060", Severity: diag.Error,
	Requires: analysis.ConfigSync, Blocks: diag.BlocksObject,
	Doc: `Another RootSync, RepoSync or inventory manages a declared object.

Two RootSyncs keep taking the object from each other. A RepoSync skips one that
is any other's, kpt's included. A RootSync takes one from a RepoSync, which then
reports the conflict, so that is a warning. Declare the object in one source
only. This needs a snapshot, and sync-name unless the sync has the usual name.`,
	Example: example.Example{Diff: example.ShopConfigMap + example.Snapshot + example.LiveConfigMap + `
-    annotations:
-      configmanagement.gke.io/managed: enabled
-      configsync.gke.io/manager: ":root_platform"
-      configsync.gke.io/resource-id: _configmap_shop_settings`},
	Check: func(p *analysis.Pass) {
		p.EachLive(func(i int, c target.PlacedObject, live *manifest.Object) {
			rival, contested := configsync.ConflictingManager(p.Sync, live)
			if !contested && !configsync.NotOwned(p.Sync, c) {
				return
			}
			manager, _ := live.Annotation(known.ManagerMark)
			f := diag.Finding{
				Path: diag.AtName, Help: "remove it from one of the two sources",
				Message: fmt.Sprintf("%s is managed by %s (manager %s)", c.ID(), rival, manager),
			}
			if !contested {
				owner, _ := live.Annotation(known.OwningInventory)
				f.Message = fmt.Sprintf("the live %s has the owning-inventory %q", c.ID(), owner)
				f.Help = "remove it from one of the two; if that inventory is gone, delete the annotation from the live object"
			}
			switch {
			case configsync.IsRepoSync(p.Sync):
				f.Message += fmt.Sprintf(", so %s would skip it%s", configsync.SyncID(p.Sync), p.AndItsDependents(i))
			case rival.GroupKind == known.RootSync:
				f.Message += fmt.Sprintf(", so that and %s would keep taking it from each other", configsync.SyncID(p.Sync))
			default:
				f.Accepted = true
				f.Message += fmt.Sprintf("; %s would take it, and the RepoSync report a conflict for as long as it declares it",
					configsync.SyncID(p.Sync))
			}
			if contested && p.Settings.SyncName == "" && rival.Namespace == configsync.SyncID(p.Sync).Namespace {
				f.Help += "; if this source is that sync's own, set sync-name to " + rival.Name
			}
			p.ReportPlaced(c, f)
		})
	},
})
