package rules

import (
	"iter"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/rbac"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
	"github.com/knvet/knvet/internal/resolve/target"
)

// What the rules on a reconciler's rights share.

// writtenByReconciler yields the copies that go where something is known of the reconciler's rights, which may be nil.
func writtenByReconciler(p *analysis.Pass, rights *rbac.Rights) iter.Seq[target.PlacedObject] {
	return func(yield func(target.PlacedObject) bool) {
		if rights == nil {
			return
		}
		for _, c := range p.Placed {
			if !p.Actuates(c) || c.PlacementUnknown || c.On != p.Everywhere || c.Resource == "" ||
				configsync.IsRepoSync(p.Sync) && c.Namespace != p.Settings.Namespace {
				continue
			}
			if rights.Evidence(c.Namespace) != rbac.Unknown && !yield(c) {
				return
			}
		}
	}
}

func gradedByEvidence(p *analysis.Pass, evidence rbac.Evidence, f diag.Finding) diag.Finding {
	switch {
	case evidence != rbac.Proved:
		f.Doubts = f.Doubts.With(diag.BindingsIncomplete, "")
	case p.Settings.SyncName == "" && p.Live.Lacks(configsync.SyncID(p.Sync)):
		f.Doubts = f.Doubts.With(diag.SyncNameAssumed, "")
	}
	return f
}
