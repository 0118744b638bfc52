package rules

import (
	"cmp"
	"fmt"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: analysis.UncheckedSync, Severity: diag.Warning, OnRemoval: true,
	Doc: `A sync could not be followed, so its objects go unchecked.

It needs a chart, a base or a repository that knvet pull has not fetched, a
plugin or a generator that only the cluster can run, or an --enable flag. The
rest of the run goes on, and so does a kustomization with its local files.
Syncs with one cause are one finding; knvet syncs lists them all.

With --base, a change that touches, adds or removes such a sync has a finding of
its own, at the changed file, which neither --only-new nor a baseline hides. So
has a change to a sync that an older error keeps from being checked.`,
	Example: example.Example{Args: "./...", Diff: example.ConfigMap + `
== kustomization.yaml
 resources:
 - app.yaml
-- https://git.example.com/team/base.git`},
	Check: checkUncheckedSync,
})

func checkUncheckedSync(p *analysis.Pass) {
	sync := p.Declaration
	if p.Edit != nil && (sync.Unchecked != nil || p.Edit.FailedBefore) {
		reportUncheckedEdit(p)
		return
	}
	if sync.Unchecked == nil {
		return
	}
	why := sync.Unchecked.Why
	f := diag.Finding{Message: sync.Name + " is not checked: " + why, Help: sync.Unchecked.Help, Group: why}
	f.Unchecked = why
	if len(p.Declared) > 0 {
		f.Message, f.Group = sync.Name+" is checked only in part: "+why, "in part: "+why
	}
	switch {
	case sync.Object != nil:
		f.Path = sync.Field
		p.ReportDeclaration(f)
	case sync.File != nil:
		p.ReportDocument(&manifest.Document{File: sync.File}, f)
	default:
		p.ReportPackage(f)
	}
}

func reportUncheckedEdit(p *analysis.Pass) {
	sync := p.Declaration
	unchecked := cmp.Or(p.WhyUnchecked(), target.UnreadFile)
	f := diag.Finding{Help: unchecked.Help, Group: unchecked.Why, OfChange: true}
	switch {
	case !sync.Removed:
		f.Message = fmt.Sprintf("the change to %s is not checked: %s", sync.Name, unchecked.Why)
	case sync.PruneOnRemoval:
		f.Message = fmt.Sprintf("%s %s, and knvet cannot tell what is deleted with it: %s",
			sync.Name, sync.Removal, unchecked.Why)
		f.Help = "make sure that none of its claims, CRDs or Namespaces holds data that you need"
		f.Group = "deleted: " + unchecked.Why
	default:
		f.Message = fmt.Sprintf("%s %s, and knvet cannot tell what it leaves on the cluster: %s",
			sync.Name, sync.Removal, unchecked.Why)
		f.Help = "its objects are not pruned, so delete those that you no longer need"
		f.Group = "left: " + unchecked.Why
	}
	if p.Edit.Object == nil {
		p.ReportDocument(&manifest.Document{File: &manifest.File{Path: p.Edit.File}}, f)
		return
	}
	f.Path = p.Edit.Path
	p.Report(&target.Object{Object: p.Edit.Object, PlacementUnknown: true}, f)
}
