package rules

import (
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
)

var _ = analysis.Register(analysis.Rule{
	ID: "self-managing-sync", Code: "KNV1069", Severity: diag.Error,
	Requires: analysis.ConfigSync, Blocks: diag.BlocksSync,
	Doc: `A source declares the RootSync or RepoSync that syncs it.

A sync may not manage itself. Move the object to another sync's source. Without
the sync-name setting knvet only assumes the name, and warns, since the package
may be the one that bootstraps the sync.`,
	Example: example.Example{Args: "--sync-name fleet", Diff: strings.Replace(example.RootSync, "   name: apps", "-  name: fleet\n+  name: apps", 1) + `
     auth: none`},
	Check: checkSelfManagingSync,
})

func checkSelfManagingSync(p *analysis.Pass) {
	if p.Declaration.Searched && p.Settings.SyncName == "" && !p.Declaration.Listed {
		// Had one of its syncs led here, the package would be checked as that sync.
		return
	}
	self := configsync.SyncID(p.Sync)
	for _, sync := range p.OfKind(self.GroupKind) {
		if sync.Name != self.Name || self.GroupKind == known.RepoSync && sync.Namespace != self.Namespace {
			continue
		}
		f := diag.Finding{
			Path:    diag.AtName,
			Message: sync.String() + " syncs this source, and may not manage itself",
			Help:    "move it to the source of another sync",
		}
		if p.Settings.SyncName == "" {
			f.Message = "if " + sync.String() + " is what syncs this source, it may not manage itself"
			f.Doubts = f.Doubts.With(diag.SyncNameUnset, "")
		}
		p.Report(sync, f)
	}
}
