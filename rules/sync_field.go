package rules

import (
	"fmt"
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/nearest"
)

var _ = analysis.Register(analysis.Rule{
	ID: "sync-field", Code: "KNV1067", Aliases: diag.Codes("KNV2009"), Severity: diag.Warning,
	Doc: `A RootSync or RepoSync has a field that Config Sync 1.25 does not know.

The cluster refuses a field that its CRD lacks. A later Config Sync may have
added this one, so knvet only warns. For the cluster's own verdict, give knvet
the CRD through the crds setting or a snapshot.`,
	Example: example.Example{Diff: example.RootSync + `
     auth: none
-    brach: main
+    branch: main`},
	Check: func(p *analysis.Pass) {
		for _, sync := range configsync.Syncs(p.Sync) {
			if sync.CRD.Source == nil {
				checkSyncFields(p, sync, nil, sync.Tree().Filter(func(field *tree.Node) bool {
					return !slices.Contains([]string{"apiVersion", "kind", "metadata", "status"}, field.Key)
				}), catalog.SyncFields())
			}
		}
	},
})

func checkSyncFields(p *analysis.Pass, sync *target.Object, at diag.Path, written, shape *tree.Node) {
	if shape.Kind() == tree.List {
		for i, item := range written.Items() {
			checkSyncFields(p, sync, at.Index(i), &item, &shape.Children[0])
		}
	}
	if shape.Kind() != tree.Map {
		return
	}
	for _, field := range written.Fields() {
		f := diag.Finding{
			Path: at.Key(field.Key),
			Help: "delete it or, if a newer Config Sync has it, name that release's CRD in crds",
		}
		f.Message = fmt.Sprintf("a %s has no field %s, so the cluster would refuse it", sync.Kind, f.Path)
		switch inner := shape.Get(field.Key); {
		case inner == nil:
			f.Help = guessSyncField(shape, field.Key) + f.Help
			p.Report(sync, f)
		case sync.Is(known.RepoSync) && catalog.IsRootSyncOnly(field.Key):
			f.Help = "delete it; only a RootSync has this field"
			p.Report(sync, f)
		default:
			checkSyncFields(p, sync, f.Path, &field, inner)
		}
	}
}

// guessSyncField offers a field that is spelt much alike, or the blocks that have one of the name.
func guessSyncField(shape *tree.Node, key string) string {
	var names []string
	for _, field := range shape.Children {
		names = append(names, field.Key)
	}
	if meant, near := nearest.To(key, names); near {
		return "did you mean " + meant + "? If not, "
	}
	if i := slices.IndexFunc(shape.Children, func(field tree.Node) bool { return field.Get(key) != nil }); i >= 0 {
		return "does it belong in a block such as " + names[i] + "? If not, "
	}
	return ""
}
