package rules

import (
	"slices"
	"sync"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/applier/argocd"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "fails-on-resync", Severity: diag.Error, Requires: analysis.ArgoCD, Blocks: diag.BlocksObject, Yields: true,
	Doc: `Argo CD can create an object, and then fails on it at each later sync.

Under Replace=true, a Job is replaced without the selector that the server gave it,
and a bound claim without its volumeName; both are immutable. An object that was
exported with its resourceVersion conflicts with the live one, which has another.
It is an error where a base or a snapshot shows that the object exists and the sync
runs again. Otherwise it is a warning, as it always is for a claim.`,
	Example: example.Example{Args: "--applier argocd", Diff: example.Job + `
   name: migrate
   annotations:
-    argocd.argoproj.io/sync-options: Replace=true
+    argocd.argoproj.io/sync-options: Replace=true,Force=true`},
	Check: checkFailsOnResync,
})

func checkFailsOnResync(p *analysis.Pass) {
	isEdited := func(c target.PlacedObject) bool {
		_, edited := p.EditOf(c)
		return edited
	}
	runsAgain := sync.OnceValue(func() bool { return p.Base == nil || slices.ContainsFunc(p.Placed, isEdited) })
	for _, c := range p.Placed {
		if !p.Actuates(c) || p.Applier.Recreates.Of(c.Object.Object) {
			continue
		}
		f, fails := whyResyncFails(p, c)
		if !fails {
			continue
		}
		isSent := isEdited(c) || !argocd.HasOption(p.Sync, "ApplyOutOfSyncOnly=true")
		f.Accepted = f.Accepted || p.LiveOf(c) == nil || !isSent || !runsAgain()
		p.ReportPlaced(c, f)
	}
}

func whyResyncFails(p *analysis.Pass, c target.PlacedObject) (f diag.Finding, fails bool) {
	version := c.Metadata.Get("resourceVersion").Str()
	isClaim := c.Kind == "PersistentVolumeClaim" && c.GVK.Group == ""
	if version == "" && c.Kind != "Job" && !isClaim {
		return f, false
	}
	apply := p.ApplyOf(c.Object)
	switch {
	case apply.Force:
		return f, false
	case version != "":
		// One that was exported again, or that the snapshot confirms, may be the live one.
		live := p.LiveOf(c)
		isStale := live == nil || p.FromBase(live) == (live.Metadata.Get("resourceVersion").Str() == version)
		return diag.Finding{
			Path: diag.At("metadata", "resourceVersion"), Group: "resourceVersion",
			Message: "the live object will have another resourceVersion than this, so each later apply of it conflicts",
			Help:    "delete resourceVersion and uid, which the server writes itself",
		}, isStale
	case isClaim:
		return diag.Finding{
				Path: diag.AtKind, Accepted: true,
				Message: "under Replace=true each sync replaces this claim, which the server refuses once it is bound",
				Help:    "move Replace=true from the Application to the annotation of the objects that need it",
			}, apply.Method == applier.Replace && len(apply.KeepsLive) == 0 && !c.Get("spec", "volumeName").IsSet() &&
				!hasImmutableChange(p, c)
	default:
		spec := c.Tree().Get("spec")
		isLeft := !spec.Get("ttlSecondsAfterFinished").IsSet() && !spec.Get("manualSelector").Bool()
		return diag.Finding{
			Path:    diag.AtKind,
			Message: "under Replace=true each later sync replaces this Job, which the server refuses for its generated selector",
			Help:    "add Force=true to its " + known.ArgoSyncOptions + ", or make it a hook; either runs it at each sync",
		}, c.GVK.Group == "batch" && apply.Method == applier.Replace && isLeft && !hasImmutableChange(p, c)
	}
}

// hasImmutableChange reports whether the server's own verdict on the update has a finding already.
func hasImmutableChange(p *analysis.Pass, c target.PlacedObject) bool {
	isImmutable := func(f apiserver.Fault) bool { return f.Reason == apiserver.Immutable }
	return slices.ContainsFunc(p.Verdicts[c.Object].Faults, isImmutable)
}
